"""From a workflow's data, in memory or in a file, to a table."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from bagwise.errors import BagwiseWarning, InputError
from bagwise.files import PathLike, check_outputs
from bagwise.learners.protocol import Learner
from bagwise.model_file.file import can_save
from bagwise.readers.data_file import DataFile
from bagwise.readers.read import read_table
from bagwise.records import Record
from bagwise.table.encode import make_table
from bagwise.table.table import Table

Result = TypeVar("Result", bound=Record)


class Data(NamedTuple):
    """A table, with its name and the warnings from reading it."""

    table: Table
    title: str
    warnings: tuple[str, ...]

    def result(self, kind: type[Result], record: Any) -> Result:
        """The public form of a record about this table."""
        about = {"title": self.title, "warnings": self.warnings + record.warnings}
        return kind(**vars(record) | about)


def load(
    learners: Iterable[Learner],
    X: Any,
    y: Any,
    outputs: Iterable[PathLike | None] = (),
    **per_row: Any,
) -> Data:
    """Check the workflow's `outputs`, then encode (X, y), or read X if it is a DataFile."""
    is_file = isinstance(X, DataFile)
    check_outputs(outputs, [X.source] if is_file else [])
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", BagwiseWarning)
            table = (
                read_table(X.source, **X.options) if is_file else _encode(learners, X, y, per_row)
            )
    finally:
        for each in caught:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    ours = tuple(str(each.message) for each in caught if each.category is BagwiseWarning)
    return Data(table, Path(X.source).name if is_file else "Your table", ours)


def _encode(learners: Iterable[Learner], X: Any, y: Any, per_row: dict[str, Any]) -> Table:
    try:
        return make_table(X, y, **per_row)
    except InputError:
        if any(map(can_save, learners)):
            raise
    # The user's own pipelines may cope with values that bagwise cannot encode, such as free text.
    return make_table(X, y, **per_row, encode=False)
