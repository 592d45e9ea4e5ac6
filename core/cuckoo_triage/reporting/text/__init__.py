"""Figures and methods in words."""
