"""The scikit-learn classes, a thin shell on the engine. Internal."""
