"""Fumera, Roli and Serrau (2008): the equations, on a problem with known posteriors."""
