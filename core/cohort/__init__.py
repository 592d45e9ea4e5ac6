"""From a file to a Cohort: reading, the codebook and the checks."""
