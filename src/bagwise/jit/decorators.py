"""The decorators that compile kernels.

Kernels are serial, release the GIL, divide as NumPy does and do not check bounds.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import codegen, compiler

from bagwise.jit.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# Full fastmath would also assume away NaN, which marks missing values.
_REORDERING = {"reassoc", "contract", "arcp", "nsz"}
_Compiler: Any = compiler.Compiler
_Library: Any = codegen.JITCodeLibrary


class _SizeLibrary(_Library):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration:
                function.attributes.add("optsize")
        super().add_ir_module(module)


class _SizeCompiler(_Compiler):  # type: ignore[misc]
    """Marks the kernel `optsize`, which stops LLVM from unrolling its loops."""

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = _SizeLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(
    *,
    inline: bool = ...,
    reorder: bool = ...,
    borrow: bool = ...,
    unroll: bool = ...,
    from_python: bool = ...,
) -> Callable[[F], F]: ...
def kernel(
    function: Any = None,
    /,
    *,
    inline: bool = False,
    reorder: bool = False,
    borrow: bool = False,
    unroll: bool = True,
    from_python: bool = True,
) -> Any:
    """Compile a function on its first call, and keep the result on disk where that is possible.

    `inline` pastes a small helper into its callers.

    `reorder` lets the compiler regroup and fuse floating-point arithmetic, so that sums vectorise
    at the price of their exact rounding.

    `borrow` is for a kernel that neither creates nor returns an array, and turns off reference
    counting. Numba otherwise updates an atomic counter for every array in every tuple at every
    call, which costs more than searching a small node and makes threads fight over shared arrays.

    Without `unroll`, loops stay as written: unrolling short ones costs more than it saves.

    Without `from_python`, only kernels may call it, and a call from Python would crash. It then
    lacks the code that unpacks Python's arguments, which is much of the time spent compiling.
    """

    def decorate(function: Any) -> Any:
        dispatcher = cast(Any, numba.njit)(
            function,
            nogil=True,
            error_model="numpy",
            forceinline=inline,
            fastmath=_REORDERING if reorder else False,
            no_cfunc_wrapper=True,
            no_cpython_wrapper=not from_python,
            pipeline_class=_Compiler if unroll else _SizeCompiler,
            **({"_nrt": False} if borrow else {}),
        )
        dispatcher._cache = KernelCache(dispatcher)
        return dispatcher

    return decorate if function is None else decorate(function)


def inner(function: F) -> F:
    """A borrowing kernel with rolled loops, which only other kernels may call."""
    return kernel(borrow=True, unroll=False, from_python=False)(function)


def inlined(function: F) -> F:
    """An inner kernel that is pasted into its callers."""
    return kernel(inline=True, borrow=True, unroll=False, from_python=False)(function)
