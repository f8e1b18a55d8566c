"""Encoded rows and their schema. Internal."""
