"""A study's results."""
