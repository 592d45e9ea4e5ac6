"""How a cohort is split for testing: into folds, by site, or by time."""
