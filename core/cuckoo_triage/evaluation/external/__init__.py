"""A finished model on other patients: validating it, and updating it for them."""
