"""The decorators that compile kernels.

Kernels are serial, release the GIL, divide as NumPy does and do not check bounds.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, overload

from bagwise.jit.compiler import Kernel, KernelOptions

F = TypeVar("F", bound=Callable[..., Any])


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(
    *, inline: bool = ..., reorder: bool = ..., borrow: bool = ..., unroll: bool = ...
) -> Callable[[F], F]: ...
def kernel(
    function: Any = None,
    /,
    *,
    inline: bool = False,
    reorder: bool = False,
    borrow: bool = False,
    unroll: bool = True,
) -> Any:
    """Compile a function on its first call, and keep the result on disk where that is possible.

    `inline` pastes a small helper into its callers.

    `reorder` lets the compiler regroup and fuse floating-point arithmetic, so that sums vectorise
    at the price of their exact rounding.

    `borrow` is for a kernel that neither creates nor returns an array, and turns off reference
    counting. Numba otherwise updates an atomic counter for every array in every tuple at every
    call, which costs more than searching a small node and makes threads fight over shared arrays.

    Without `unroll`, loops stay as written: unrolling short ones costs more than it saves.
    """
    decorate = partial(Kernel, options=KernelOptions(inline, reorder, borrow, unroll))
    return decorate if function is None else decorate(function)


def inner(function: F) -> F:
    """A borrowing kernel whose loops are not unrolled."""
    return kernel(borrow=True, unroll=False)(function)


def inlined(function: F) -> F:
    """An inner kernel that is pasted into its callers."""
    return kernel(inline=True, borrow=True, unroll=False)(function)
