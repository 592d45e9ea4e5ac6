"""How a model did on patients that it had never seen."""
