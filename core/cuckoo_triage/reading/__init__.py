"""From a file to a Table: its format, its layout and its cells."""
