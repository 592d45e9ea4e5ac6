"""Background jobs, and the workers and Spark clusters that run them."""
