"""NumPy's scalar types for use in kernels, declared as the plain values that they are there.

A kernel that is passed a literal compiles again for it, and a signed index is checked for being
negative. A cast avoids both.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

intp = cast(Callable[[Any], int], np.intp)
uintp = cast(Callable[[Any], int], np.uintp)
uint32 = cast(Callable[[Any], int], np.uint32)
bool_ = cast(Callable[[Any], bool], np.bool_)


def record(**fields: Any) -> np.dtype[Any]:
    """The dtype of a C struct. A kernel reads and writes its fields as attributes."""
    return np.dtype(list(fields.items()), align=True)
