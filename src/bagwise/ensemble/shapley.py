"""Each column's Shapley value: its mean effect on a prediction, over all orders of learning them.

A column that is not yet known has the value of a *reference* row. That is a blank where the learner
averages over a blank or fills it in, and otherwise the typical value in training. Trees are solved
exactly. Any other model predicts every set of known columns if there are few, and otherwise
the sets along some fixed orders and their reverses. A row's values depend on that row alone.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from bagwise.arrays import Array, Bools, Floats, Indices
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, warn
from bagwise.learners.registry import registered_name
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.learners.tree.shapley import shares_blanks, tree_shapley
from bagwise.table.summary import training_values, typical_row
from bagwise.table.table import Table
from bagwise.tasks import Progress, run_tasks

MAX_COLUMNS = 2_000  # in which a row differs from the reference, unless the model is of trees
_SETS_PER_ROW = 1_024, 8_192  # The second is for a row whose first reason is in doubt.
_CLOSE = 0.85
_VALUES_PER_CALL = 2_000_000
_ROWS_PER_TASK = 16
_TAKE_BLANKS = ("logistic", "linear", "svm", "naive-bayes", "nbtree", "part")


def shapley_values(
    model: Ensemble, table: Table, outputs: Indices, n_jobs: int | None, progress: Progress
) -> tuple[Array, Floats, Floats]:
    """The rows' cells, the (rows, columns) values of each row's output, and each row's base."""
    cells, reference, as_table = _cells(model, table)
    members, rows = model.members, np.arange(table.n_rows)

    # The exact method for trees ignores calibration, which matters most with over two classes.
    # So up to this many columns, calibrated trees take the slower, general method.
    most_columns = 0 if model.calibration is None else 100 if model.positive is None else 10
    is_mean = not model.votes and len(reference) > most_columns

    def predict(some: Array) -> Floats:
        return known_outputs(model, as_table(some))

    def solve(block: slice) -> Floats:
        if isinstance(members, TreeMembers) and is_mean:
            trees = members._forest, model.weights, model.schema.arities
            return tree_shapley(*trees, reference, cells[block], outputs[block])
        return np.array(
            [*map(partial(_from_predictions, predict, reference), cells[block], outputs[block])]
        )

    values = np.zeros(cells.shape)
    blocks = [slice(start, start + _ROWS_PER_TASK) for start in rows[::_ROWS_PER_TASK]]
    for block, part in zip(blocks, run_tasks(solve, blocks, n_jobs), strict=True):
        values[block] = part
        progress("Explaining rows", min(block.stop, len(rows)), len(rows))
    # The trees' values are those of their plain mean. What calibration adds is shared pro rata.
    base, sizes = predict(reference[None])[0, outputs], abs(values)
    rest = known_outputs(model, table, n_jobs)[rows, outputs] - base - values.sum(axis=1)
    return cells, values + sizes * (rest / sizes.sum(axis=1).clip(1e-300))[:, None], base


def effects_against_training(model: Ensemble, table: Table, outputs: Indices) -> Floats:
    """(rows, columns): how far each output falls, on average, if one column takes training values.

    It is 0 where the reference row is blank, since the Shapley values then show this already.
    """
    effects, rows = np.zeros((table.n_rows, model.schema.n_columns)), np.arange(table.n_rows)
    if _takes_blanks(model) or not len(table.values):
        return effects
    own, changed = model.proba(table)[rows, outputs], replace(table, values=table.values.copy())
    for at, column in enumerate(model.schema.columns):
        for value, share in training_values(column):
            changed.values[at] = value
            effects[:, at] += share * (own - model.proba(changed)[rows, outputs])
        changed.values[at] = table.values[at]
    return effects


def known_outputs(model: Ensemble, table: Table, n_jobs: int | None = None) -> Floats:
    """The predictions, with no probability for a class that had no training row."""
    proba = model.proba(table, n_jobs)
    if model.class_weights is None or model.class_weights.all():
        return proba
    proba *= model.class_weights > 0
    return proba / proba.sum(axis=1, keepdims=True).clip(1e-300)


def _cells(model: Ensemble, table: Table) -> tuple[Array, Array, Callable[[Array], Table]]:
    """The (rows, columns) cells, the reference row, and a way to make a table of such cells."""
    schema = model.schema
    members: Any = model.members
    if not getattr(members, "takes_source", False):
        cells = np.ascontiguousarray(table.values.T)
        return cells, _reference(model), lambda some: Table(schema, np.ascontiguousarray(some.T))
    source, (typical,) = table.source, members.typical
    if typical is None:
        raise InputError("This bag is from a release that kept no typical row. Fit it again.")
    convert: Callable[[Array], Any] = np.asarray
    if isinstance(typical, pd.DataFrame):
        both = pd.concat([typical, pd.DataFrame(source).set_axis(typical.columns, axis=1)])
        cells, types = both.to_numpy(object), both.dtypes
        convert = lambda some: pd.DataFrame(some, columns=types.index).astype(types)  # noqa: E731
    elif sparse.issparse(source):
        cells, convert = np.vstack([typical, source.toarray()]), sparse.csr_array
    else:
        cells = np.vstack([typical, source])
    return cells[1:], cells[0], lambda c: Table(schema, np.empty((0, len(c))), source=convert(c))


def _takes_blanks(model: Ensemble) -> bool:
    if isinstance(model.members, TreeMembers):
        return shares_blanks(model.members._forest, model.schema.arities)
    return registered_name(model.recipe.learner) in _TAKE_BLANKS


def _reference(model: Ensemble) -> Floats:
    blanks = np.full(model.schema.n_columns, np.nan)
    if _takes_blanks(model):
        return blanks
    if (typical := typical_row(model.schema)) is None:
        warn(
            "This model does not know its columns' typical values, so its reasons compare each row "
            "with a blank one, which can mislead. A model that is fitted again from a table does."
        )
    return blanks if typical is None else typical


def _from_predictions(
    predict: Callable[[Array], Floats], reference: Array, row: Array, output: int
) -> Floats:
    # pandas compares its own kinds of blank, where NumPy would raise.
    is_same = pd.Series(row).eq(pd.Series(reference)) | (pd.isna(row) & pd.isna(reference))
    differing, values = np.flatnonzero(~is_same), np.zeros(len(row))
    if not len(differing):
        return values
    step, n = max(1, _VALUES_PER_CALL // len(row)), len(differing)
    for n_sets in _SETS_PER_ROW:
        sets, without, with_it, weights = _design(n, n_sets)
        found = []
        for some in np.split(sets, range(step, len(sets), step)):
            mixed = np.tile(reference, (len(some), 1))
            mixed[:, differing] = np.where(some, row[differing], reference[differing])
            found.append(predict(mixed)[:, output])
        predicted = np.concatenate(found)
        values[differing] = ((predicted[with_it] - predicted[without]) * weights).sum(axis=1)
        if 2**n <= n_sets or not _is_close(values):
            break
    return values


def _is_close(values: Floats) -> bool:
    """Whether an estimate leaves the first reason, for or against, in doubt."""
    ordered = np.sort(values)
    return bool(ordered[-2] > _CLOSE * ordered[-1] > 0 or ordered[1] < _CLOSE * ordered[0] < 0)


@lru_cache(32)
def _design(n: int, n_sets: int) -> tuple[Bools, Indices, Indices, Floats | float]:
    """The sets of known columns. For each column: sets without it, those with it, and weights."""
    if n > MAX_COLUMNS:
        raise InputError(
            f"A row has {n:,} columns to explain. Only trees take more than {MAX_COLUMNS:,}."
        )
    if 2**n <= n_sets:
        bits = 1 << np.arange(n)
        sets = np.arange(2**n)[:, None] & bits > 0
        without = np.array([np.flatnonzero(~each) for each in sets.T])
        by_size = np.array([1 / (n * comb(n - 1, size)) for size in range(n)])
        return sets, without, without + bits[:, None], by_size[sets.sum(axis=1)[without]]
    rng = np.random.default_rng(0)
    ranks = np.array([rng.permutation(n) for _ in range(max(2, n_sets // (2 * n)))])
    ranks = np.vstack([ranks, n - 1 - ranks])
    sets = (ranks[:, None] < np.arange(n + 1)[:, None]).reshape(-1, n)
    without = ranks.T + (n + 1) * np.arange(len(ranks))
    return sets, without, without + 1, 1 / len(ranks)
