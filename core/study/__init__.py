"""A cohort with its runs: background jobs, where they execute, and saving."""
