"""The public API: thin faces on the same code, for notebooks and scikit-learn."""
