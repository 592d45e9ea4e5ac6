"""What can be wrong with a cohort, and the remedies."""
