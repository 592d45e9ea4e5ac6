"""From a complete patient's values to calibrated risks."""
