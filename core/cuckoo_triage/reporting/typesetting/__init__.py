"""A document as plain content, and that content in Word and HTML."""
