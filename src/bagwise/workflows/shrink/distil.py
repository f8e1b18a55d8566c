"""A small model that learns from a larger one as well as from the rows.

A few rows hold little of what the model knows. So new rows are made by crossing each row with a
near one, and the model labels them.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from bagwise.analysis.metrics import ERROR
from bagwise.analysis.prediction_intervals import fit_intervals
from bagwise.arrays import Floats, Indices
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import single_recipe
from bagwise.learners.protocol import Learner
from bagwise.learners.refined.layout import workable_budget
from bagwise.learners.refined.members import RefinedMembers
from bagwise.learners.refined.refit import softmax
from bagwise.learners.registry import native_learner
from bagwise.learners.resolve import as_learner
from bagwise.table.fingerprint import RowSketch
from bagwise.table.folds import count_units
from bagwise.table.limits import MIN_ROWS
from bagwise.table.schema import Schema
from bagwise.table.table import Table
from bagwise.tasks import Progress, run_tasks
from bagwise.validation.interval import loss_interval
from bagwise.validation.resampling import Resampling
from bagwise.validation.rules import cross_validated_rules
from bagwise.workflows.budget import shallow_tree
from bagwise.workflows.options import Options

_ROWS = 10_000  # given and made
_MADE_FROM_EACH = 20
_NEIGHBOURS_TRIED = 8
_FOLDS = 3
_POWERS = np.geomspace(0.2, 5, 25)


def students(schema: Schema, max_flash: float) -> list[Learner]:
    """The learners to try: a refined forest, or for a numeric target three small models."""
    if schema.is_regression:
        return list(map(as_learner, ["linear", "mlp(epochs=100)", shallow_tree(max_flash, 1)]))
    return [native_learner("refined-forest", max_flash=workable_budget(max_flash, schema))]


def distil(
    teacher: Ensemble,
    table: Table,
    learner: Learner,
    makes_rows: bool,
    options: Options,
    progress: Progress,
) -> tuple[Ensemble, float, tuple[float, float]]:
    """The model from all the rows, and its cross-validated loss with an interval.

    `makes_rows` is false if the teacher was trained on these rows, since the labels that it gives
    to made rows would then leak the test folds' classes.
    """
    metric, seed = teacher.metric, options.seed
    by_group = table.times is None and count_units(table) >= _FOLDS
    cv = Resampling.of(table if by_group else replace(table, groups=None), metric, seed, _FOLDS)
    splits = list(cv.splits())
    trains = [*(each.train for each in splits), np.arange(table.n_rows)]

    def fit(rows: Indices) -> Ensemble:
        more, rng = table.take(rows), np.random.default_rng(seed)
        more = _with_made_rows(teacher, more, rng) if makes_rows else more
        return fit_ensemble(single_recipe(learner), more, 1, seed)

    models = []
    for model in run_tasks(fit, trains, options.n_jobs):
        models.append(model)
        progress("Fitting small models", len(models), len(trains))
    proba = np.empty((table.n_rows, table.schema.n_outputs))
    for split, each in zip(splits, models, strict=False):
        proba[split.test] = each.proba(table.take(split.test))
    scored, proba = cv.scored_table, proba[cv.scored]
    if isinstance(members := model.members, RefinedMembers):
        power = _best_power(proba, scored)
        proba = _raised(proba, power)
        members = replace(members, steps=members.steps * np.float32(power))
    else:
        found = fit_intervals(scored.y, proba[:, 0], np.zeros(len(proba)), scored.weights, 1)
        model = replace(model, intervals=found if found.rows >= MIN_ROWS else None)
    rule = by_row = teacher.class_weights
    if metric.tunes_rule:
        rule, by_row = cross_validated_rules(cv, proba)
    loss = metric.as_score(metric.score(proba, scored.y, scored.weights, by_row))
    model = replace(model, members=members, class_weights=rule, scoring=metric.scoring)
    interval = loss_interval(cv, metric.row_losses(proba, cv.targets(), by_row)[None])
    return replace(model, sketch=RowSketch.of(table)), loss, interval


def _with_made_rows(teacher: Ensemble, table: Table, rng: np.random.Generator) -> Table:
    """A made row shares its first parent's group, weight and time."""
    n_rows, n_made = table.n_rows, min(_ROWS - table.n_rows, _MADE_FROM_EACH * table.n_rows)
    if n_made <= 0:
        return table
    first = np.arange(n_made) % n_rows
    ranks = pd.DataFrame(table.values.T).rank(pct=True).fillna(0.5).to_numpy(np.float32)
    tried = rng.integers(n_rows, size=(_NEIGHBOURS_TRIED, n_made))
    distances = [np.abs(ranks[first] - ranks[each]).sum(axis=1) for each in tried]
    second = tried[np.argmin(distances, axis=0), np.arange(n_made)]
    made = table.take(first)
    is_swapped = rng.random(made.values.shape) < rng.uniform(0.1, 0.5, n_made)
    made.values[is_swapped] = table.values[:, second][is_swapped]
    if teacher.metric == ERROR or table.schema.is_regression:
        labels = teacher.predict(made)
    else:  # Drawn labels teach the probabilities too, at the price of some noise.
        proba = _raised(teacher.proba(made), _best_power(teacher.proba(table), table))
        labels = (proba.cumsum(axis=1)[:, :-1] < rng.random((n_made, 1))).sum(axis=1)
    parents = np.append(np.arange(n_rows), first)
    both = replace(
        table.take(parents),
        values=np.hstack([table.values, made.values]),
        y=np.append(table.y, labels).astype(table.y.dtype),
        groups=parents.astype(np.int32) if table.groups is None else table.groups[parents],
    )
    return both.take(parents.argsort(kind="stable"))


def _raised(proba: Floats, power: float) -> Floats:
    return softmax(power * np.log(proba.clip(1e-30)))


def _best_power(proba: Floats, table: Table) -> float:
    """The power of the probabilities that gives the least Brier score."""
    truth = np.eye(proba.shape[1])[table.y]
    losses = (((_raised(proba, power) - truth) ** 2).sum(axis=1) for power in _POWERS)
    return float(_POWERS[np.argmin([np.average(each, weights=table.weights) for each in losses])])
