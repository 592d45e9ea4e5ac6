"""What the text of a cell is worth."""
