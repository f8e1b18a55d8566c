"""Warnings about a class that the score hides."""

import numpy as np

from bagwise.analysis.metrics import Metric
from bagwise.arrays import Floats
from bagwise.errors import InputError, as_argument, counted, quoted
from bagwise.table.table import Table

_RARE = 0.1  # As a share of the largest class.
_SELDOM, _NEARLY_ALWAYS = 0.5, 0.9


def class_warnings(table: Table, metric: Metric, recall: Floats | None = None) -> list[str]:
    """Name the class that is found least, if it is rare or seldom found. `recall` is by code."""
    if table.schema.is_regression:
        return []
    totals = table.class_totals()
    rare = (totals > 0) & (totals < _RARE * totals.max())
    is_weighed = metric.balanced or metric.tunes_rule  # The user has said what mistakes matter.
    if recall is None:
        doubtful, order = rare & (not is_weighed), totals
    else:
        seldom = recall < np.where(totals < 0.75 * totals.max(), _SELDOM, _SELDOM / 2)
        doubtful, order = (
            seldom & rare if is_weighed else seldom | (rare & (recall < _NEARLY_ALWAYS)),
            recall,
        )
    if not doubtful.any():
        return []
    code, *others = (
        k for k in np.lexsort((-totals if recall is not None else totals, order)) if doubtful[k]
    )
    name, share = str(table.schema.classes[code]), totals[code] / totals.sum()
    size = f"{100 * share:.2g}% of the rows, {np.count_nonzero(table.y == code):,} in all"
    if recall is None:
        text = f"Class {name!r} is rare ({size}), so the model may seldom find it."
    else:
        found = f"the model finds {recall[code]:.0%} of it (its recall)"
        text = f"Class {name!r} is {f'rare ({size})' if rare[code] else size}, and {found}."
    if others:
        names = quoted(table.schema.classes[k] for k in others[:3]) + ", ..." * (len(others) > 3)
        text += f" {counted(len(others), 'more class')} may be missed too: {names}."
    cost = as_argument(f"{name}=N")
    if metric.costs is not None:
        return [f"{text} To give it more weight, raise its cost: --cost {cost}."]
    return [
        f"{text} To give it more weight, say what a missed row costs with --cost {cost}, or use "
        f"--metric balanced-error, or --metric f1 with --positive {as_argument(name)}."
    ]


def untested_warnings(tested: Table, known: Floats, metric: Metric) -> list[str]:
    """Name the `known` classes that no tested row has. Refuse if the score needs one."""
    is_tested = tested.class_totals() > 0
    names = [tested.schema.classes[k] for k in np.flatnonzero((known > 0) & ~is_tested)]
    if not names:
        return []
    text = f"No tested row is of the class {quoted(names[:5])}{', ...' * (len(names) > 5)}"
    lacks_positive = metric.positive is not None and not is_tested[metric.positive]
    if lacks_positive or (metric.pseudo_values and is_tested.sum() < 2):
        raise InputError(f"{text}, so there is no {metric.title}.")
    return [f"{text}, so the score says nothing about how well the model finds it."]
