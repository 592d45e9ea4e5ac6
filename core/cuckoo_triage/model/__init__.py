"""The finished model as plain data, and its predictions."""
