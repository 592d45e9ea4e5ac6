"""Forests and boosting, and the one grower of trees that they share."""
