"""From the ways in which users name a study's data sets to named tables."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from bagwise.errors import InputError, quoted, suggestion, warn
from bagwise.files import PathLike
from bagwise.readers.builtin import BUILT_IN
from bagwise.readers.data_file import DataFile
from bagwise.readers.read import read_table
from bagwise.table.encode import make_table
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.workflows.study.metrics import StudyMetric, Wanted, table_metrics

_SEVERAL = (list, tuple, Set, Iterator)  # A frame or a text is iterable too.
# What counts as a data set in a folder. A file that is named by itself may end in anything.
_SUFFIXES = (".arff", ".csv", ".tsv", ".tab", ".dat", ".data", ".libsvm", ".xlsx", ".parquet")


class Source(NamedTuple):
    """A data set that has not been read: a DataFile or (X, y[, weights])."""

    data: Any
    costs: Any = None
    positive: Any = None


def named_sources(
    datasets: Any, out: PathLike | None = None, costs: Any = None, positive: Any = None
) -> dict[str, Source]:
    """Take DATA, a list of it, or a mapping from names to DATA or to (X, y[, weights])."""
    if isinstance(datasets, Mapping):
        named = {str(name): each for name, each in datasets.items()}
    else:
        named = _named(datasets if isinstance(datasets, _SEVERAL) else [datasets], out)
    is_nested = isinstance(costs, Mapping) and any(isinstance(e, Mapping) for e in costs.values())
    costs_of = costs if is_nested else dict.fromkeys(named, costs)
    positive_of = positive if isinstance(positive, Mapping) else dict.fromkeys(named, positive)
    _check_names("costs", costs_of, named)
    _check_names("positive", positive_of, named)
    sources = {}
    for name, data in named.items():
        own = {"costs": costs_of.get(name), "positive": positive_of.get(name)}
        if isinstance(data, str | os.PathLike):
            data = DataFile(os.fspath(data))
        if isinstance(data, DataFile):  # A command gives each file its own.
            own |= {key: value for key, value in data.options.items() if key in own}
            data = data._replace(options={k: v for k, v in data.options.items() if k not in own})
        sources[name] = Source(data, **own)
    return sources


def read_tables(
    sources: Mapping[str, Source], groups: Mapping[str, Any] | None = None, *, encode: bool = True
) -> dict[str, Table]:
    """Without `encode`, data in memory is left as it is, for methods alone."""
    if not isinstance(groups, Mapping | None):
        raise InputError("groups must map the names of data sets to each row's group.")
    _check_names("groups", groups or {}, sources)
    tables = {}
    for name, source in sources.items():
        with naming_dataset(name):
            tables[name] = _table(source.data, (groups or {}).get(name), encode)
            check_learnable(tables[name])
    return tables


def metrics_by_dataset(
    wanted: Mapping[str, Wanted], sources: Mapping[str, Source], tables: Mapping[str, Table]
) -> dict[str, dict[str, StudyMetric]]:
    metrics = {}
    for name, (_, costs, positive) in sources.items():
        with naming_dataset(name):
            metrics[name] = table_metrics(wanted, tables[name], costs, positive)
    return metrics


def input_files(sources: Mapping[str, Source]) -> list[str]:
    files = (each.data for each in sources.values() if isinstance(each.data, DataFile))
    return [file.source for file in files if Path(file.source).is_file()]


@contextmanager
def naming_dataset(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Data set {name!r}: {error}") from error


def _check_names(option: str, given: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    for name in given.keys() - known.keys():
        raise InputError(f"{option} names no data set {name!r}. {suggestion(name, known)}")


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


def _table(data: Any, groups: Any, encode: bool) -> Table:
    if isinstance(data, DataFile):
        if groups is not None:
            raise InputError("groups go with (X, y). Read the file with read_data first.")
        return read_table(data.source, **data.options)
    if not isinstance(data, tuple | list) or len(data) not in (2, 3):
        raise InputError(f"Expected a file, a built-in name or (X, y), not {type(data).__name__}.")
    X, y, weights = (*data, None)[:3]
    return make_table(X, y, weights=weights, groups=groups, encode=encode)
