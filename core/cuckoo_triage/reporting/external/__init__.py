"""What is shown of a model at other sites, at later times and in other cohorts."""
