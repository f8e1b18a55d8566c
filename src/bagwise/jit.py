"""The decorators that compile kernels.

Kernels are serial, release the GIL, divide as NumPy does and do not check bounds. Numba's own cache
misses edits to a helper in another file, so each module's cache folder is named after its source
and that of every bagwise module it imports, directly or not.
"""

import hashlib
import re
import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import platformdirs

F = TypeVar("F", bound=Callable[..., Any])

_IMPORT = re.compile(r"^from (bagwise[\w.]*) import", re.MULTILINE)
_SOURCE_ROOT = Path(__file__).parent.parent
# Full fastmath would also assume away NaN, which marks missing values.
_REORDERING = {"reassoc", "contract", "arcp", "nsz"}
_config: Any = numba.config
_config_lock = threading.Lock()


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
    compile_lazily = partial(
        cast(Any, numba.njit),
        nogil=True,
        error_model="numpy",
        forceinline=inline,
        fastmath=_REORDERING if reorder else False,
        no_cfunc_wrapper=True,
        no_cpython_wrapper=not from_python,
        **({"_nrt": False} if borrow else {}),
    )
    with _config_lock:
        chosen = _config.CACHE_DIR
        root = Path(chosen or platformdirs.user_cache_dir("bagwise"))
        _config.CACHE_DIR = str(root / "kernels" / _fingerprint(function.__module__))
        try:
            return compile_lazily(cache=True)(function)
        except RuntimeError:  # No folder is writable.
            return compile_lazily(cache=False)(function)
        finally:
            _config.CACHE_DIR = chosen


@cache
def _fingerprint(module: str) -> str:
    reached, waiting = {module}, [module]
    while waiting:
        imported = set(_IMPORT.findall(_source(waiting.pop()))) - reached
        reached |= imported
        waiting += imported
    sources = "".join(_source(name) for name in sorted(reached))
    return hashlib.sha256(f"{_config.BOUNDSCHECK}{sources}".encode()).hexdigest()[:16]


@cache
def _source(module: str) -> str:
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""
