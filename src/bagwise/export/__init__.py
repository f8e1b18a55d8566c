"""Fitted ensembles as model files, C source and ONNX. Internal."""
