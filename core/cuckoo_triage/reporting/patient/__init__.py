"""What is shown of new patients. None of it goes into a report."""
