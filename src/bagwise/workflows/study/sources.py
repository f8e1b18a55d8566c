"""From the ways in which users name a study's data sets to named tables."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np

from bagwise import defaults
from bagwise.errors import InputError, quoted, suggestion, warn
from bagwise.files import PathLike
from bagwise.readers.data_file import BUILT_IN, DataFile
from bagwise.table.table import Table
from bagwise.validation.checks.table import Checked

_SEVERAL = (list, tuple, Set, Iterator)  # A frame or a text is iterable too.
# What counts as a data set in a folder. A file that is named by itself may end in anything.
_SUFFIXES = (".arff", ".csv", ".tsv", ".tab", ".dat", ".data", ".libsvm", ".xlsx", ".parquet")


class Source(NamedTuple):
    """A data set that has not been read, a DataFile or (X, y[, weights]), with its own options."""

    data: Any
    costs: Any = None
    positive: Any = None
    groups: Any = None
    time: Any = None
    in_order: bool = False
    use: Any = ()
    validation: str = defaults.VALIDATION
    task: str | None = None


class CheckedDataset(NamedTuple):
    """`whole` keeps the IDs that `checked` lacks, for a pipeline that picks its own columns."""

    checked: Checked
    whole: Table


def named_sources(datasets: Any, out: PathLike | None = None, **options: Any) -> dict[str, Source]:
    """Take DATA, a list of it, or a mapping from names to DATA or to (X, y[, weights]).

    Each option is one value for all, or a mapping from the names of data sets to their own.
    """
    if isinstance(datasets, Mapping):
        named = {str(name): each for name, each in datasets.items()}
    else:
        named = _named(datasets if isinstance(datasets, _SEVERAL) else [datasets], out)
    own: dict[str, dict[str, Any]] = {name: {} for name in named}
    for option, value in options.items():
        is_by_name = isinstance(value, Mapping) and (
            option != "costs" or any(isinstance(each, Mapping) for each in value.values())
        )
        if not is_by_name and option in ("groups", "time") and np.ndim(value):
            raise InputError(f"{option} must map the names of data sets to their own values.")
        for name, each in (value if is_by_name else dict.fromkeys(named, value)).items():
            if name not in named:
                raise InputError(f"{option} names no data set {name!r}. {suggestion(name, named)}")
            own[name][option] = each
    for name, data in named.items():
        if isinstance(data, str | os.PathLike):
            named[name] = DataFile(os.fspath(data))
        elif isinstance(data, DataFile):  # A command gives each file its own.
            given = dict(data.options)
            own[name] |= {key: given.pop(key) for key in Source._fields if key in given}
            named[name] = data._replace(options=given)
    return {name: Source(data, **own[name]) for name, data in named.items()}


def input_files(sources: Mapping[str, Source]) -> list[str]:
    files = (each.data for each in sources.values() if isinstance(each.data, DataFile))
    return [file.source for file in files if Path(file.source).is_file()]


@contextmanager
def naming_dataset(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Data set {name!r}: {error}") from error


def _named(datasets: Iterable[Any], out: PathLike | None) -> dict[str, DataFile]:
    """Name each after its file, or after its whole path where two files share a name."""
    files = []
    for each in datasets:
        if not isinstance(each, str | os.PathLike | DataFile):
            raise InputError(
                "Data in memory needs a name: pass a mapping such as {'credit': (X, y)}."
            )
        given = each if isinstance(each, DataFile) else DataFile(os.fspath(each))
        files += [file for file in _files_in(given, out) if file not in files]
    stems = [PurePath(file.source.removesuffix(".gz")).stem for file in files]
    uses = Counter(file.name or stem for file, stem in zip(files, stems, strict=True))
    named: dict[str, DataFile] = {}
    for file, stem in zip(files, stems, strict=True):
        name = file.name or (stem if uses[stem] == 1 else file.source)
        if named.setdefault(name, file) is not file:
            raise InputError(f"Two data sets are called {name!r}. Give each a name of its own.")
    return named


def _files_in(given: DataFile, out: PathLike | None) -> list[DataFile]:
    folder = Path(given.source)
    if given.source in BUILT_IN or not given.source or not folder.is_dir():
        return [given]
    if out is not None and folder.resolve() == Path(out).resolve():
        raise InputError(
            f"The report would join the data sets in '{folder}'. Choose another --out."
        )
    # Spreadsheet programs mark an open workbook with a file whose name starts with ~$.
    paths = sorted(
        (p for p in folder.iterdir() if p.is_file() and not p.name.startswith((".", "~$"))),
        key=str,  # Windows would order paths without regard to case.
    )
    found = [path for path in paths if path.name.lower().removesuffix(".gz").endswith(_SUFFIXES)]
    if not found:
        raise InputError(f"No file in the folder '{folder}' ends in {', '.join(_SUFFIXES)}.")
    if others := [path.name for path in paths if path not in found]:
        warn(f"In '{folder}', {quoted(others)} did not count as data. Name a file to include it.")
    return [given._replace(source=str(path)) for path in found]
