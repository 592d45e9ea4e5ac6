"""A visitor's workspace: the cohort, its runs and its jobs."""
