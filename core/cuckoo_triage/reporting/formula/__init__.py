"""A readable model on paper and in other people's hands."""
