"""Which learners `advise` compares: by default, and under a budget of flash."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bagwise.ensemble.schemes import applies
from bagwise.errors import InputError, quoted
from bagwise.export.exportable import EXPORTABLE, can_export
from bagwise.learners.names import split_names
from bagwise.learners.protocol import Learner
from bagwise.learners.refined.layout import empty_flash, workable_budget
from bagwise.learners.registry import FOREST_TREE, REGISTRY, native_learner
from bagwise.learners.resolve import named_learners
from bagwise.table.sparse import is_sparse
from bagwise.table.table import Table

_REFINED = "refined-forest"
_OTHER_BUDGETS = (1 / 3, 1 / 9, 3, 9)  # The first few of these that make sense show the trend.
_ROOM_FOR_TREES = 300
_LARGEST_ABOVE = 10_000  # A forest over the budget is only for comparison, so it must be quick.
_FEWEST_COLUMNS = 16
_FEWEST_STEPS = 1_000


def default_learners(wanted: Any, scheme: str) -> dict[str, Learner]:
    """The learners that the user named, or else every one to which the scheme applies."""
    if wanted is not None:
        return named_learners(wanted)
    every = named_learners(list(REGISTRY))
    return {n: each for n, each in every.items() if applies(scheme, each) and not each.is_ensemble}


def learners_for(table: Table) -> dict[str, Learner]:
    """What joins the default learners on this table.

    Where most columns mostly hold one value, as one-hot ones do, `random-tree` wastes its draws on
    those that are constant in a node. A forest that skips them then errs less.
    """
    sample = table.spaced_values()
    ordered = np.sort(np.nan_to_num(sample, nan=np.inf), axis=1)
    half = sample.shape[1] // 2
    lopsided = (ordered[:, : sample.shape[1] - half] == ordered[:, half:]).any(axis=1)
    wins = table.schema.n_columns >= _FEWEST_COLUMNS and (
        is_sparse(table) or 2 * lopsided.sum() > len(lopsided)
    )
    return named_learners(FOREST_TREE) if wins else {}


def flash_learners(
    learners: Mapping[str, Learner], wanted: Any, max_flash: float, n_classes: int, effort: str
) -> tuple[dict[str, Learner], list[str]]:
    """Those that export, and warnings. Refined forests join unless the user's list has none."""
    if math.isinf(max_flash):
        return dict(learners), []
    kept = {name: learner for name, learner in learners.items() if can_export(learner)}
    is_open = wanted is None or (
        isinstance(wanted, str) and "all" in map(str.casefold, split_names(wanted))
    )
    if is_open or kept.get(_REFINED) == native_learner(_REFINED):
        kept.pop(_REFINED, None)
        kept |= _refined_forests(int(max_flash), n_classes, 0 if effort == "quick" else 2)
    if not kept:
        raise InputError(f"--max-flash needs a learner that exports: {', '.join(EXPORTABLE)}.")
    dropped = [name for name, learner in learners.items() if not can_export(learner)]
    if dropped and not is_open:
        return kept, [f"Left out {quoted(dropped)}: only models that export have a size in flash."]
    return kept, []


def _refined_forests(budget: int, n_classes: int, n_others: int) -> dict[str, Learner]:
    forests, empty = {_REFINED: workable_budget(budget, n_classes)}, empty_flash(n_classes)
    others = (int(float(f"{budget * factor:.2g}")) for factor in _OTHER_BUDGETS)
    sensible = [n for n in others if empty + _ROOM_FOR_TREES <= n <= max(budget, _LARGEST_ABOVE)]
    forests |= {f"{_REFINED}(max_flash={n})": n for n in sensible[:n_others]}
    return {name: native_learner(_REFINED, max_flash=n) for name, n in forests.items()}


def rounding_warnings(table: Table) -> list[str]:
    """Compact C takes floats, whose 24 bits are too few for a small range on a large offset."""
    sample = table.spaced_values()
    low, high = np.fmin.reduce(sample, axis=1), np.fmax.reduce(sample, axis=1)
    step = np.maximum(abs(low), abs(high)) * np.finfo(np.float32).eps
    coarse = np.flatnonzero((low < high) & (high - low < _FEWEST_STEPS * step))
    if not len(coarse):
        return []
    return [
        f"The values of {quoted(table.schema.names[k] for k in coarse)} are too large for their "
        "range: the floats of compact C hardly tell them apart, and the scores include that loss. "
        "Subtract an offset, here and on the chip."
    ]
