"""From the ways in which users name a study's data sets to named tables."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import PurePath
from typing import Any

from bagwise.errors import InputError, suggestion
from bagwise.readers.data_file import DataFile
from bagwise.readers.read import read_table
from bagwise.table.encode import make_table
from bagwise.table.table import Table

_SEVERAL = (list, tuple, Set, Iterator)  # A frame or a text is iterable too.


def named_tables(datasets: Any, groups: Mapping[str, Any] | None = None) -> dict[str, Table]:
    """Take DATA, a list of it, or a mapping from names to DATA or to (X, y[, weights])."""
    if isinstance(datasets, Mapping):
        named = {str(name): each for name, each in datasets.items()}
    else:
        named = _named(datasets if isinstance(datasets, _SEVERAL) else [datasets])
    if not isinstance(groups, Mapping | None):
        raise InputError("groups must map the names of data sets to each row's group.")
    for name in (groups or {}).keys() - named.keys():
        raise InputError(f"groups names no data set {name!r}. {suggestion(name, named)}")
    tables = {}
    for name, each in named.items():
        try:
            tables[name] = _table(each, (groups or {}).get(name))
        except InputError as error:
            raise InputError(f"Data set {name!r}: {error}") from error
    return tables


def _named(datasets: Iterable[Any]) -> dict[str, DataFile]:
    """Name each after its file, or after its whole path where two files share a name."""
    files = []
    for each in datasets:
        if not isinstance(each, str | os.PathLike | DataFile):
            raise InputError(
                "Data in memory needs a name: pass a mapping such as {'credit': (X, y)}."
            )
        file = each if isinstance(each, DataFile) else DataFile(os.fspath(each))
        if file not in files:
            files.append(file)
    stems = [PurePath(file.source.removesuffix(".gz")).stem for file in files]
    uses = Counter(file.name or stem for file, stem in zip(files, stems, strict=True))
    named: dict[str, DataFile] = {}
    for file, stem in zip(files, stems, strict=True):
        name = file.name or (stem if uses[stem] == 1 else file.source)
        if named.setdefault(name, file) is not file:
            raise InputError(f"Two data sets are called {name!r}. Give each a name of its own.")
    return named


def _table(data: Any, groups: Any) -> Table:
    if isinstance(data, str | os.PathLike):
        data = DataFile(os.fspath(data))
    if isinstance(data, DataFile):
        if groups is not None:
            raise InputError("groups go with (X, y). Read the file with read_data first.")
        return read_table(data.source, **data.options)
    if not isinstance(data, tuple | list) or len(data) not in (2, 3):
        raise InputError(f"Expected a file, a built-in name or (X, y), not {type(data).__name__}.")
    X, y, weights = (*data, None)[:3]
    return make_table(X, y, weights=weights, groups=groups)
