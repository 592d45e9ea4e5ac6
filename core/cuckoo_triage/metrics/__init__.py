"""Statistics of plain arrays, each written once."""
