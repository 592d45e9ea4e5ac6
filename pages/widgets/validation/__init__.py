"""A finished model on other patients: a run's on Results, and an opened file's beside the Patient page."""
