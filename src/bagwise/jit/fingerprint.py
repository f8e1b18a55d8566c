"""A digest of everything that decides a kernel's machine code, and of nothing else.

Numba copies the kernels and constants that a kernel uses into it, from whatever module or
`__init__.py` they come. So the digest follows the names in its bytecode. Paths and line numbers
play no part, which lets all installs of the same kernels share one cache.
"""

import hashlib
import sys
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import llvmlite
import numba
import numpy as np
from numba import extending, types


def fingerprint(kernel: Any, argument_types: tuple[Any, ...], processor: object) -> str:
    return _digest(_compiler(), processor, _of_kernel(kernel), _describe(argument_types))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@cache
def _compiler() -> str:
    config = cast(Any, numba.config)
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    own = [path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]
    return _digest(versions, config.BOUNDSCHECK, int(config.OPT), own)


@cache
def _of_kernel(kernel: Any) -> str:
    function, options = kernel.py_func, kernel.options
    names = _names(function.__code__)
    used = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    parts = function, function.__code__, function.__defaults__, options, cells, used
    return _digest(_describe(parts, names))


def _names(code: CodeType) -> tuple[str, ...]:
    """The globals and attributes that a function, or one nested in it, refers to."""
    nested = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return sum(nested, code.co_names)


def _describe(value: Any, attributes: tuple[str, ...] = ()) -> object:
    """A value in a form whose repr is complete and the same in every process."""
    if extending.is_jitted(value):
        return _of_kernel(value)
    if isinstance(value, CodeType):
        constants = _describe(value.co_consts)
        return value.co_code, value.co_names, value.co_varnames, value.co_argcount, constants
    if isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in ("numpy", "math"):
        rest = {name: tuple(each for each in attributes if each != name) for name in attributes}
        return [_describe(vars(value)[name], rest[name]) for name in rest if name in vars(value)]
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type | FunctionType):
        defaults = getattr(value, "_field_defaults", None)
        return value.__module__, value.__qualname__, getattr(value, "_fields", None), defaults
    if isinstance(value, types.BaseTuple):
        return _describe([getattr(value, "instance_class", None), *cast(Any, value).types])
    if isinstance(value, tuple | list):
        return _describe(type(value)), [_describe(each, attributes) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return value
