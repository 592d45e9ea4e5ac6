"""Choosing which predictors a model uses."""
