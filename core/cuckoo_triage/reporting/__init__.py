"""Charts, tables, print files and the report."""
