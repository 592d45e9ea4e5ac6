"""A model at work on new patients: the form, a list, and the reasons for an answer."""
