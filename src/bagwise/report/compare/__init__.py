"""A comparison's results."""
