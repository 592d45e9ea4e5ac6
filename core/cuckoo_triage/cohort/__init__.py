"""From a Table to a Cohort: the codebook and the checks."""
