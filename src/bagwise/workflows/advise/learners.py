"""Which learners `advise` compares: by default, and under a budget of flash."""

import math
from collections.abc import Mapping
from typing import Any

from bagwise.ensemble.schemes import applies
from bagwise.errors import InputError, quoted
from bagwise.export.exportable import EXPORTABLE, can_export
from bagwise.learners.names import split_names
from bagwise.learners.protocol import Learner
from bagwise.learners.refined.layout import empty_flash, workable_budget
from bagwise.learners.registry import FOREST_TREE, REGISTRY, TWELVE, native_learner
from bagwise.learners.resolve import named_learners
from bagwise.table.schema import Schema
from bagwise.table.table import Table
from bagwise.workflows.budget import NO_BUDGET, shallow_tree
from bagwise.workflows.options import Options

DEFAULT_KINDS = "tree,mlp,logistic"
"""Stands for the default learners until the table is known."""

_REFINED = "refined-forest"
_NUMERIC = "forest-tree,tree,linear,knn(n_neighbors=5),mlp(epochs=200)"
_OTHER_BUDGETS = (1 / 3, 1 / 9, 3, 9)  # The first few of these that make sense show the trend.
_ROOM_FOR_TREES = 300
_LARGEST_ABOVE = 10_000  # A forest over the budget is only for comparison, so it must be quick.
_UPDATES = 90_000  # About as many as a network gets: its epochs times the rows.


def default_learners(table: Table, options: Options) -> dict[str, Learner]:
    """The few that measurably improve the choice: unstable trees, a network and a stable model.

    A larger table supports deeper trees, and trains a network in fewer passes.
    """
    if options.budget.limits_flash or options.scheme not in ("bagging", "subspace"):
        every = named_learners(list(REGISTRY)).items()
        return {
            n: each for n, each in every if applies(options.scheme, each) and not each.is_ensemble
        }
    depth = round(math.log2(table.n_rows)) - 3
    epochs = 10 * max(1, round(_UPDATES / 10 / table.n_rows))
    shallow = "shallow-tree" + f"(max_depth={depth})" * (depth > 6)
    network = "quick-mlp" + f"(epochs={epochs})" * (epochs < 60)
    small = [] if options.budget == NO_BUDGET else ["c45", "stump", "naive-bayes"]
    return named_learners([FOREST_TREE, "tree", shallow, network, "logistic", *small])


def numeric_learners(named: Mapping[str, Learner], wanted: Any, scheme: str) -> dict[str, Learner]:
    """For a numeric target, "all" and the default are the learners that have a regression."""
    if not _is_open(wanted):
        return dict(named)
    usual = {n: each for n, each in named_learners(_NUMERIC).items() if applies(scheme, each)}
    return usual | {n: each for n, each in named.items() if wanted is not None and n not in TWELVE}


def _is_open(wanted: Any) -> bool:
    return wanted is None or (
        isinstance(wanted, str) and "all" in map(str.casefold, split_names(wanted))
    )


def flash_learners(
    learners: Mapping[str, Learner], wanted: Any, max_flash: float, schema: Schema, effort: str
) -> tuple[dict[str, Learner], list[str]]:
    """Those that export, and warnings. Refined forests join unless the user's list has none."""
    if math.isinf(max_flash):
        return dict(learners), []
    kept = {name: learner for name, learner in learners.items() if can_export(learner)}
    is_open = _is_open(wanted)
    if schema.is_regression and is_open:
        kept |= named_learners([shallow_tree(max_flash, members) for members in (3, 12)])
    elif is_open or kept.get(_REFINED) == native_learner(_REFINED):
        kept.pop(_REFINED, None)
        kept |= _refined_forests(int(max_flash), schema, 0 if effort == "quick" else 2)
    if not kept:
        raise InputError(f"--max-flash needs a learner that exports: {', '.join(EXPORTABLE)}.")
    dropped = [name for name, learner in learners.items() if not can_export(learner)]
    if dropped and not is_open:
        return kept, [f"Left out {quoted(dropped)}: only models that export have a size in flash."]
    return kept, []


def _refined_forests(budget: int, schema: Schema, n_others: int) -> dict[str, Learner]:
    forests, empty = {_REFINED: workable_budget(budget, schema)}, empty_flash(schema.n_classes)
    others = (int(float(f"{budget * factor:.2g}")) for factor in _OTHER_BUDGETS)
    sensible = [n for n in others if empty + _ROOM_FOR_TREES <= n <= max(budget, _LARGEST_ABOVE)]
    forests |= {f"{_REFINED}(max_flash={n})": n for n in sensible[:n_others]}
    return {name: native_learner(_REFINED, max_flash=n) for name, n in forests.items()}
