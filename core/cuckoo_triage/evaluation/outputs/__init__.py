"""What the command line writes for scripts: predictions.csv and summary.json."""
