"""From DATA, as the user names it, to an opened source."""

import difflib
import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from bagwise.errors import InputError, quoted
from bagwise.files import PathLike
from bagwise.readers.arff import is_arff, open_arff
from bagwise.readers.data_file import BUILT_IN
from bagwise.readers.delimited import open_delimited
from bagwise.readers.libsvm import is_libsvm, open_libsvm
from bagwise.readers.options import FileOptions
from bagwise.readers.parquet import open_parquet
from bagwise.readers.source import OpenedFile
from bagwise.readers.text import TextFile

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {b"%PDF": "PDF", b"SQLite format": "SQLite", b"\xfd7zXZ": "xz", b"BZh9": "bzip2"}


def open_source(data: PathLike, options: FileOptions, expected: Collection[str] = ()) -> OpenedFile:
    """A file's format is told by its content. A file comes before a built-in set of its name.

    `expected` are the columns of the model that the rows are for.
    """
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"Expected the name of a file or data set, not a {type(data).__name__}.")
    name = os.fspath(data)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own raises on "~$book.xlsx".
    if path.is_file():
        return _open_file(path, options, expected)
    if name.lower() in BUILT_IN:
        return open_arff(TextFile.open(BUILT_IN[name.lower()], None))
    if name.lower().startswith("openml:"):
        from bagwise.readers.openml import open_openml

        return open_openml(name.partition(":")[2].strip())
    if path.is_dir():
        raise InputError(f"'{name}' is a folder. Name a file in it.")
    if path.exists() or name == "-":
        raise InputError(f"'{name}' is a pipe or a device. Save the data to a file first.")
    raise InputError(f"There is no file '{name}'. {_nearest(path)}")


def _open_file(path: Path, options: FileOptions, expected: Collection[str]) -> OpenedFile:
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise InputError(f"'{path}' is empty.")
    if start.startswith(_WORKBOOKS):
        from bagwise.readers.excel import open_workbook

        return open_workbook(path, options)
    if options.sheet is not None:
        raise InputError(f"'{path}' is not a workbook, so it has no sheets. Leave out --sheet.")
    if start.startswith(b"PAR1\x15") or path.suffix.lower() == ".parquet":
        return replace(open_parquet(path), decimal=options.usual_decimal or ".")
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise InputError(f"'{path}' is in {kind} format. Save it as CSV, xlsx or Parquet.")
    text = TextFile.open(path, options.encoding)
    first = next(filter(str.strip, text.head), "").strip().lower()
    if first.startswith(('{"', "[{", "<?xml", "<!doctype", "<html")) or first in ("{", "["):
        raise InputError(f"'{path}' is JSON or markup. Save it as CSV, xlsx or Parquet.")
    if is_arff(text):
        return open_arff(text)
    return open_libsvm(text, expected) if is_libsvm(text) else open_delimited(text, options)


def _nearest(path: Path) -> str:
    neighbours = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
    known = {name: str(path.parent / name) for name in neighbours} | {k: k for k in BUILT_IN}
    nearest = difflib.get_close_matches(path.name, known, n=1)
    if nearest:
        return f"Did you mean {known[nearest[0]]!r}?"
    return f"The built-in data sets are {quoted(BUILT_IN)}."
