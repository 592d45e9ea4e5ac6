"""From a Cohort and a Recipe to a Model."""
