"""From a workflow's data, in memory or in a file, to a table."""

import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.tables import rows_for, table_for
from bagwise.errors import BagwiseWarning, InputError
from bagwise.files import PathLike, check_outputs
from bagwise.learners.protocol import Learner
from bagwise.model_file.file import can_save
from bagwise.readers.aligned import read_labelled
from bagwise.readers.data_file import DataFile
from bagwise.readers.read import read_table
from bagwise.records import Result
from bagwise.table.convert import matrix_numbers
from bagwise.table.encode import make_table
from bagwise.table.labelled import align_labelled
from bagwise.table.sparse import is_sparse
from bagwise.table.table import Table
from bagwise.table.weights import with_mean_weight_one

AnyResult = TypeVar("AnyResult", bound=Result)


class Data(NamedTuple):
    """A table, with its name and the warnings from reading it."""

    table: Table
    title: str
    warnings: tuple[str, ...]

    def about(self, result: AnyResult) -> AnyResult:
        """The result, with this table's name and warnings."""
        found: Any = result
        return replace(found, title=self.title, warnings=self.warnings + found.warnings)


class RowRoles(NamedTuple):
    """What the caller says about each row, beside its class."""

    weights: Any = None
    groups: Any = None
    time: Any = None
    in_order: bool = False

    def per_row(self) -> dict[str, Any]:
        return {"weights": self.weights, "groups": self.groups, "times": self.time}


def load(
    learners: Iterable[Learner], X: Any, y: Any, outputs: Iterable[PathLike | None], roles: RowRoles
) -> Data:
    """Check the workflow's `outputs`, then encode (X, y), or read X if it is a DataFile."""
    learners, per_row = list(learners), roles.per_row()

    def table() -> Table:
        if isinstance(X, DataFile):
            return _from_file(learners, X)
        try:
            return table_for(learners, X, partial(make_table, X, y, **per_row))
        except InputError:
            if any(map(can_save, learners)):
                raise
        # The user's own pipelines may cope with values that bagwise cannot encode, such as text.
        return make_table(X, y, **per_row, encode=False)

    # A bag draws as many rows as there are, so the single model's must weigh as much in all.
    return _load(lambda: with_mean_weight_one(table()), X, outputs, roles)


def load_labelled(
    model: Ensemble, X: Any, y: Any, outputs: Iterable[PathLike | None], roles: RowRoles
) -> Data:
    """The same for new rows and their classes, in a fitted model's schema."""

    def table() -> Table:
        if isinstance(X, DataFile):
            sparse = model.recipe.learner.takes_sparse
            return read_labelled(X.source, model.schema, sparse=sparse, **X.options)
        align = partial(align_labelled, model.schema, X, y, **roles.per_row())
        return rows_for(model, X, align).without_source()

    return _load(table, X, outputs, roles)


def _from_file(learners: list[Learner], file: DataFile) -> Table:
    table = read_table(file.source, sparse=True, **file.options)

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
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", BagwiseWarning)
            table = make()
    finally:
        for each in caught:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    if roles.in_order:
        table = replace(table, times=np.arange(table.n_rows, dtype=np.float64))
    elif table.times is not None:
        table = table.take(np.argsort(table.times, kind="stable"))
    ours = tuple(str(each.message) for each in caught if each.category is BagwiseWarning)
    return Data(table, Path(X.source).name if is_file else "Your table", ours)


def _check_not_code(output: Path) -> None:
    """The learners are loaded by now, so their files, and what those import, are among these."""
    for module in list(sys.modules.values()) if output.exists() else ():
        with suppress(OSError, KeyError, TypeError):  # Not every module has a file.
            if output.samefile(vars(module)["__file__"]):
                raise InputError(
                    f"Writing '{output}' would replace Python code that is in use, such as an "
                    "estimator's. Choose another name."
                )
