"""Every choice that turns a Table into a Cohort, and its file."""
