"""Model files and study files: the archive, its lock, and what is checked on opening."""
