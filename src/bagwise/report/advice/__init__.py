"""The results of advise, size and select."""
