"""Fitted ensembles as C source and ONNX."""
