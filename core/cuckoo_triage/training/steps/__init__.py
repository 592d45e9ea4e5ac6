"""The steps of a Recipe that come before and after its learner."""
