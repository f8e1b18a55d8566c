"""Reading and checking the data sets of a study."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from bagwise.api.data import RowRoles, from_memory
from bagwise.errors import InputError, quoted
from bagwise.learners.protocol import Learner
from bagwise.readers.data_file import DataFile
from bagwise.readers.read import read_table
from bagwise.table.convert import as_rows
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.validation.checks.table import check_table
from bagwise.workflows.study.sources import CheckedDataset, Source, naming_dataset


def checked_tables(
    sources: Mapping[str, Source], entries: Collection[Learner]
) -> dict[str, CheckedDataset]:
    found = {}
    for name, source in sources.items():
        with naming_dataset(name):
            found[name] = checked_table(source, entries)
    numeric = [name for name, each in found.items() if each.whole.schema.is_regression]
    if 0 < len(numeric) < len(found):
        raise InputError(
            f"The target is a number in {quoted(numeric)}, and classes in the other data sets. "
            "Run two studies, or say which is meant with --task."
        )
    return found


def checked_table(source: Source, entries: Collection[Learner]) -> CheckedDataset:
    """IDs are left out and copies stay together. For other dependence, the stated folds stand."""
    if source.in_order and source.time is not None:
        raise InputError("Give either --time or --in-order, not both.")
    table = _read(source, entries)
    check_learnable(table)
    if source.in_order:
        table = replace(table, times=np.arange(table.n_rows, dtype=np.float64))
    elif table.times is not None:
        table = table.take(np.argsort(table.times, kind="stable"))
    if all(each.picks_columns for each in entries):  # A pipeline may ask for any column by name.
        table = replace(table, used=table.schema.names)
    checked = check_table(table, source.validation, adopt=["copies"])
    return CheckedDataset(checked, replace(table, groups=checked.table.groups, keys={}))


def _read(source: Source, entries: Collection[Learner]) -> Table:
    data = source.data
    if isinstance(data, DataFile):
        if np.ndim(source.groups) or np.ndim(source.time):
            raise InputError("Values for each row go with (X, y). Read the file with read_data.")
        named = {
            "group": source.groups,
            "time": source.time,
            "use": source.use,
            "task": source.task,
        }
        return read_table(data.source, **{**data.options, **{k: v for k, v in named.items() if v}})
    if not isinstance(data, tuple | list) or len(data) not in (2, 3):
        raise InputError(f"Expected a file, a built-in name or (X, y), not {type(data).__name__}.")
    X, y, weights = (*data, None)[:3]
    roles = RowRoles(weights, source.groups, source.time, use=source.use, task=source.task)
    return from_memory(list(entries), as_rows(X), y, roles)
