"""Parts of the Patient page."""
