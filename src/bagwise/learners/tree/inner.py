"""Decorators for borrowing kernels that only other kernels call. Python must never call them.

They leave out the code that unpacks Python's arguments, which is much of the time spent compiling.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from bagwise.jit import kernel
from bagwise.learners.tree.borrowing import borrowing

F = TypeVar("F", bound=Callable[..., Any])


def inner(function: F, *, inline: bool = False) -> F:
    compiled = borrowing(kernel(inline=inline)(function))
    getattr(cast(Any, compiled), "targetoptions", {})["no_cpython_wrapper"] = True
    return compiled


def inlined(function: F) -> F:
    """An inner kernel that is pasted into its callers."""
    return inner(function, inline=True)
