"""The parts of NBTree: its node models, their cross-validation and the fitted trees. Internal."""
