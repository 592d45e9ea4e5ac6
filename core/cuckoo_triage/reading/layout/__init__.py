"""Where the table of patients stands in a Grid."""
