"""The name of a file or data set, with the options for reading it."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class DataFile(NamedTuple):
    """A file, openml:ID or a built-in name, with the readers' options and perhaps a name."""

    source: str
    options: Mapping[str, Any] = {}
    name: str | None = None
