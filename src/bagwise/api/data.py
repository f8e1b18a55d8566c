"""From a workflow's data, in memory or in a file, to a table."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from bagwise import defaults
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.tables import rows_for, table_for
from bagwise.errors import InputError, collecting_warnings, quoted
from bagwise.files import PathLike, check_outputs
from bagwise.learners.protocol import Learner
from bagwise.model_file.file import can_save
from bagwise.readers.aligned import read_labelled
from bagwise.readers.data_file import DataFile
from bagwise.readers.options import find_column
from bagwise.readers.read import read_table
from bagwise.records import Result
from bagwise.table.convert import as_rows, matrix_numbers
from bagwise.table.encode import column_names, make_table
from bagwise.table.labelled import align_labelled
from bagwise.table.sparse import is_sparse
from bagwise.table.table import Table
from bagwise.table.weights import with_mean_weight_one
from bagwise.validation.checks.table import identifiers

AnyResult = TypeVar("AnyResult", bound=Result)


class Data(NamedTuple):
    """A table, with its name and the warnings from reading it."""

    table: Table
    title: str
    warnings: tuple[str, ...]
    column: str | None = None  # The one that was given for the time or the groups.
    options: dict[str, Any] = {}  # noqa: RUF012  The keywords that read this table again.

    def about(self, result: AnyResult) -> AnyResult:
        """The result, with this table's name and warnings."""
        found: Any = result
        if self.column is not None and hasattr(found, "validation"):
            found = replace(found, validation=replace(found.validation, column=self.column))
        return replace(found, title=self.title, warnings=self.warnings + found.warnings)


class RowRoles(NamedTuple):
    """What the caller says about the rows and columns. `groups` and `time` may name a column."""

    sample_weight: Any = None
    groups: Any = None
    time: Any = None
    in_order: bool = False
    ignore: Any = ()
    use: Any = ()
    task: str | None = None

    def per_row(self, X: Any) -> dict[str, Any]:
        groups, times = (
            pd.DataFrame(as_rows(X)).iloc[:, _positions(X, each)[0]] if _is_name(each) else each
            for each in (self.groups, self.time)
        )
        return {"weights": self.sample_weight, "groups": groups, "times": times}

    def options(self, X: Any) -> dict[str, Any]:
        """Those that name columns or say how the file is written. Rows' own values are left out."""
        given: dict[str, Any] = {"in_order": self.in_order or None}
        for key, each in ("group", self.groups), ("time", self.time):
            given[key] = each if _is_name(each) else getattr(each, "name", None)
        for key, each in ("ignore", self.ignore), ("use", self.use):
            given[key] = [each] if _is_name(each) else each
        given |= X.options if isinstance(X, DataFile) else {}
        plain = {k: v if np.isscalar(v) else list(v) for k, v in given.items() if v is not None}
        return {key: each for key, each in plain.items() if each != []}


def load(
    learners: Iterable[Learner], X: Any, y: Any, outputs: Iterable[PathLike | None], roles: RowRoles
) -> Data:
    """Check the workflow's `outputs`, then encode (X, y), or read X if it is a DataFile."""
    learners = list(learners)
    if roles.task == "auto" and all("classification" not in each.tasks for each in learners):
        roles = roles._replace(task="regression")

    def table() -> Table:
        if isinstance(X, DataFile):
            return _from_file(learners, X, roles.task or defaults.TASK)
        return from_memory(learners, as_rows(X), y, roles)

    # A bag draws as many rows as there are, so the single model's must weigh as much in all.
    data = _load(lambda: with_mean_weight_one(table()), X, outputs, roles)
    check_picking(data.table, learners)
    if any(each.picks_columns for each in learners):
        return data._replace(table=replace(data.table, used=data.table.schema.names))
    return data


def check_picking(table: Table, learners: Iterable[Learner]) -> None:
    """A pipeline may ask for any column, by name or position, so none can be left out unasked."""
    if len({each.picks_columns for each in learners}) > 1 and (ids := identifiers(table)):
        raise InputError(
            "A pipeline picks its own columns, but the other learners would learn from IDs: "
            f"{quoted(ids)}. Name them in --ignore, or in --use to keep them."
        )


def load_labelled(
    model: Ensemble,
    X: Any,
    y: Any,
    outputs: Iterable[PathLike | None],
    roles: RowRoles,
    strict: bool = False,
) -> Data:
    """As `load`, for new rows and their true targets, in a fitted model's schema."""

    def table() -> Table:
        if isinstance(X, DataFile):
            sparse = model.recipe.learner.takes_sparse
            return read_labelled(X.source, model.schema, sparse=sparse, strict=strict, **X.options)
        align = partial(align_labelled, model.schema, X, y, strict=strict, **roles.per_row(X))
        return rows_for(model, X, align).without_source()

    return _load(table, X, outputs, roles)


def from_memory(learners: list[Learner], X: Any, y: Any, roles: RowRoles) -> Table:
    names, per_row = column_names(X), roles.per_row(X)
    unused = _positions(X, roles.ignore) + _positions(X, list(filter(_is_name, roles[1:3])))
    if len(set(unused)) == len(names) > 0:
        raise InputError("No column is left to learn from.")
    if unused and isinstance(X, pd.DataFrame):  # Their values need not be fit to encode.
        X = X.copy(deep=False)
        for at in unused:
            X.isetitem(at, np.zeros(len(X)))
    used = [names[at] for at in _positions(X, roles.use)]
    make = partial(make_table, X, y, **per_row, used=used, task=roles.task)
    try:
        table = table_for(learners, X, make)
    except InputError:
        if any(map(can_save, learners)):
            raise
        # The user's own pipelines may cope with values that bagwise cannot encode, such as text.
        table = make(encode=False)
    return table.without({names[at] for at in unused})


def _is_name(role: Any) -> bool:
    return isinstance(role, str | int)


def _positions(X: Any, wanted: Any) -> list[int]:
    """Of one column or several, given by name or, where the columns have none, by number."""
    wanted = [wanted] if _is_name(wanted) else list(() if wanted is None else wanted)
    names = column_names(as_rows(X)) if wanted else []
    spelt = (
        f"x{each}" if f"x{each}" in names and str(each) not in names else each for each in wanted
    )
    return [names.index(find_column(each, names)) for each in spelt]


def _from_file(learners: list[Learner], file: DataFile, task: str) -> Table:
    table = read_table(file.source, sparse=True, task=task, **file.options)

    def make(encode: bool) -> Table:
        return replace(table, values=matrix_numbers(table.source), source=None) if encode else table

    return table_for(learners, table.source, make) if is_sparse(table) else table


def _load(
    make: Callable[[], Table], X: Any, outputs: Iterable[PathLike | None], roles: RowRoles
) -> Data:
    is_file = isinstance(X, DataFile)
    outputs = [each for each in outputs if each is not None]
    check_outputs(outputs, [X.source] if is_file else [])
    for output in outputs:
        _check_not_code(Path(output))
    time = X.options.get("time") if is_file else roles.time
    if roles.in_order and time is not None:
        raise InputError("Give either --time or --in-order, not both.")
    with collecting_warnings() as warned:
        table = make()
    if roles.in_order:
        table = replace(table, times=np.arange(table.n_rows, dtype=np.float64))
    elif table.times is not None:
        table = table.take(np.argsort(table.times, kind="stable"))
    title = Path(X.source).name if is_file else "Your table"
    options = {"target": table.schema.target} | roles.options(X)
    column = options.get("group" if table.times is None else "time")
    return Data(table, title, tuple(warned), None if column is None else str(column), options)


def _check_not_code(output: Path) -> None:
    """The learners are loaded by now, so their files, and what those import, are among these."""
    for module in list(sys.modules.values()) if output.exists() else ():
        with suppress(OSError, KeyError, TypeError):  # Not every module has a file.
            if output.samefile(vars(module)["__file__"]):
                raise InputError(
                    f"Writing '{output}' would replace Python code that is in use, such as an "
                    "estimator's. Choose another name."
                )
