"""The model file: arrays, JSON and a format version."""
