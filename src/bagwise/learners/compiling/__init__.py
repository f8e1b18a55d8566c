"""Compiling the kernels of several learners before they are needed, side by side."""
