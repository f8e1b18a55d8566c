"""Fumera, Roli and Serrau (2008): the experiments on 20 data sets."""
