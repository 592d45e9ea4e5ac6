"""What names and words commonly mean in English and Chinese hospital files."""
