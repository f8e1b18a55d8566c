"""The decorators that compile kernels.

Kernels are serial, release the GIL, divide as NumPy does and do not check bounds.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast, overload

import numba

from bagwise.jit.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# Full fastmath would also assume away NaN, which marks missing values.
_REORDERING = {"reassoc", "contract", "arcp", "nsz"}


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(*, inline: bool = ..., reorder: bool = ..., borrow: bool = ...) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function on its first call, and keep the result on disk where that is possible.

    `inline` pastes a small helper into its callers.

    `reorder` lets the compiler regroup and fuse floating-point arithmetic, so that sums vectorise
    at the price of their exact rounding.

    `borrow` is for a kernel that neither creates nor returns an array, and turns off reference
    counting. Numba otherwise updates an atomic counter for every array in every tuple at every
    call, which costs more than searching a small node and makes threads fight over shared arrays.
    """
    return partial(_compile, **options) if function is None else _compile(function, **options)


def inner(function: F) -> F:
    """A borrowing kernel that only other kernels may call: a call from Python would crash.

    It lacks the code that unpacks Python's arguments, which is much of the time spent compiling.
    """
    return _compile(function, borrow=True, from_python=False)


def inlined(function: F) -> F:
    """An inner kernel that is pasted into its callers."""
    return _compile(function, inline=True, borrow=True, from_python=False)


def _compile(
    function: F,
    *,
    inline: bool = False,
    reorder: bool = False,
    borrow: bool = False,
    from_python: bool = True,
) -> F:
    dispatcher = cast(Any, numba.njit)(
        function,
        nogil=True,
        error_model="numpy",
        forceinline=inline,
        fastmath=_REORDERING if reorder else False,
        no_cfunc_wrapper=True,
        no_cpython_wrapper=not from_python,
        **({"_nrt": False} if borrow else {}),
    )
    dispatcher._cache = KernelCache(dispatcher)
    return dispatcher
