"""Warnings about a class that the score hides."""

import numpy as np

from bagwise.analysis.metrics import Metric
from bagwise.arrays import Floats
from bagwise.errors import as_argument, counted, quoted
from bagwise.table.table import Table

_RARE = 0.1  # As a share of the largest class.
_SELDOM, _NEARLY_ALWAYS = 0.5, 0.9


def class_warnings(table: Table, metric: Metric, recall: Floats | None = None) -> list[str]:
    """Name the class that is found least, if it is rare or seldom found. `recall` is by code."""
    totals = table.class_totals()
    rare = (totals > 0) & (totals < _RARE * totals.max())
    is_weighed = metric.balanced or metric.tunes_rule  # The user has said what mistakes matter.
    if recall is None:
        doubtful, order = rare & (not is_weighed), totals
    else:
        seldom = recall < np.where(totals < 0.75 * totals.max(), _SELDOM, _SELDOM / 2)
        doubtful, order = (
            seldom & rare if is_weighed else seldom | (rare & ~np.isnan(recall)),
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
        joint = "but" if recall[code] >= _NEARLY_ALWAYS else "and"
        text = f"Class {name!r} is {f'rare ({size})' if rare[code] else size}, {joint} {found}."
    if others:
        names = quoted(table.schema.classes[k] for k in others[:3]) + ", ..." * (len(others) > 3)
        text += f" {counted(len(others), 'more class')} may be missed too: {names}."
    cost = as_argument(f"{name}=N")
    return [
        f"{text} To give it more weight, say what a missed row costs with --cost {cost}, or use "
        f"--metric balanced-error, or --metric f1 with --positive {as_argument(name)}."
    ]
