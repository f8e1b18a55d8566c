"""The parts of the refined forest. `refined_forest.py` describes the method."""
