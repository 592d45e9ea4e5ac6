"""Each table is a function that returns a Sheet."""
