"""Designs, nested runs and their comparison."""
