"""Running WEKA as a black box, to time it and to record its predictions."""
