"""Outer folds, metrics, intervals and comparison."""
