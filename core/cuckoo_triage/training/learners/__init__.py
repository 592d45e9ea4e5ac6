"""One learner a file. Each imports scikit-learn only when it is fitted, so that pages can list them at once."""
