"""The six pages, one file each."""
