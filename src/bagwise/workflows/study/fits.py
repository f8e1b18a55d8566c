"""The fits that a data set gets on each fold, and the keys of their cells."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from bagwise.ensemble.schemes import make_recipe, single_recipe
from bagwise.learners.protocol import Learner
from bagwise.table.table import Table
from bagwise.workflows.study.cell import CELL_VERSION
from bagwise.workflows.study.inputs import Inputs
from bagwise.workflows.study.keys import digest, learner_key
from bagwise.workflows.study.metrics import StudyMetric
from bagwise.workflows.study.own_labels import needs_own_labels
from bagwise.workflows.study.plan import METHODS, Settings
from bagwise.workflows.study.predictions import Model


class Scored(NamedTuple):
    """A fit at one size, by one metric. With a split and a fold, `key` gives a cell's key."""

    key: str
    metric: StudyMetric
    members: int


class Fit(NamedTuple):
    """An entry's single model or its bag. `key` is that of its predictions."""

    entry: str
    table: Table
    model: Model
    key: str
    scored: list[list[Scored]]  # For each metric, at each size.
    member_seconds: float


def is_method(learner: Learner) -> bool:
    return getattr(learner, "as_is", False)  # The class itself would import scikit-learn.


def entry_key(learner: Learner) -> str:
    return learner.key() if hasattr(learner, "key") else learner_key(learner)


def models_of(learner: Learner, table: Table, settings: Settings) -> list[Model]:
    """The single model and, unless this is a method, the bag."""
    if is_method(learner):
        return [Model(single_recipe(learner), is_estimator=True, own_labels=True)]
    estimator = getattr(learner, "estimator", None)
    is_estimator = estimator is not None
    own_labels = is_estimator and needs_own_labels(estimator, table.schema)
    bag = make_recipe(learner, table.schema, settings.scheme, settings.combine)
    return [Model(single_recipe(learner), is_estimator, own_labels), Model(bag, is_estimator)]


def plan_fits(
    table: Table,
    entries: Mapping[str, Learner],
    entry_keys: Mapping[str, str],
    settings: Settings,
    sizes: Sequence[int],
    metrics: Sequence[StudyMetric],
) -> list[Fit]:
    inputs = Inputs(table)
    has_scorers = any(metric.scorer for metric in metrics)
    tested = table.n_rows // settings.folds
    fits = []
    for name, learner in entries.items():
        cost = learner.cost(table.schema, table.n_rows - tested)
        for method, model in zip(METHODS, models_of(learner, table, settings), strict=False):
            seen, seen_key = inputs.of(learner, needs_source=has_scorers)
            key = partial(_key, seen_key, entry_keys[name], method, model, settings.seed)
            own_sizes = [1] if method == "single" else sizes
            scored = [[Scored(key(m, metric), metric, m) for m in own_sizes] for metric in metrics]
            seconds = cost.fit + tested * cost.predict
            fits.append(Fit(name, seen, model, key(None, None), scored, seconds))
    return fits


def model_keys(fits: Sequence[Fit]) -> dict[str, list[str]]:
    """For each entry, by metric and then by variant, as the plan has them."""
    by_entry: dict[str, list[Fit]] = {}
    for fit in fits:
        by_entry.setdefault(fit.entry, []).append(fit)
    return {
        entry: [
            each.key
            for by_metric in zip(*(fit.scored for fit in own), strict=True)
            for by_size in by_metric
            for each in by_size
        ]
        for entry, own in by_entry.items()
    }


def _key(
    table: str,
    entry: str,
    method: str,
    model: Model,
    seed: int,
    members: int | None,
    metric: StudyMetric | None,
) -> str:
    kind = [method, members, model.recipe.scheme, model.recipe.combine]
    return digest(CELL_VERSION, table, entry, kind, [metric and metric.identity, seed])
