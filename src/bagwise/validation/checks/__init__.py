"""Checks of a table, made before its folds are planned."""
