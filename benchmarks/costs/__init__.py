"""Calibrating and checking the costs from which `advise` plans its work."""
