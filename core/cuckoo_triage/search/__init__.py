"""Optimizers. They know a space and its scores, and nothing of patients."""
