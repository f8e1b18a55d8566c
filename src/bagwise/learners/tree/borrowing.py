"""Kernels that only borrow their arrays."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def borrowing(compiled: F) -> F:
    """Turn off reference counting in a kernel that neither creates nor returns an array.

    Numba otherwise updates an atomic counter for every array in every tuple at every call, which
    costs more than searching a small node, and makes threads fight over the arrays they share.
    """
    options = getattr(cast(Any, compiled), "targetoptions", {})  # Absent when Numba is disabled.
    options["_nrt"] = False
    return compiled
