"""Compiling with Numba. No other package touches Numba's private parts or llvmlite."""

from bagwise.jit.decorators import inlined, inner, kernel

__all__ = ["inlined", "inner", "kernel"]
