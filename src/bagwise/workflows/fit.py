"""`fit`: one learner, trained on all rows."""

from dataclasses import dataclass, field, replace

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import ERROR, RMSE
from bagwise.ensemble.grow import Size, fit_ensemble
from bagwise.ensemble.model import Ensemble, Promise
from bagwise.ensemble.schemes import single_recipe
from bagwise.errors import InputError, warn, warned
from bagwise.files import PathLike
from bagwise.learners.protocol import Learner
from bagwise.records import Result
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.checks.classes import class_warnings
from bagwise.validation.checks.table import Validation
from bagwise.validation.guess import Guess
from bagwise.validation.interval import loss_interval
from bagwise.validation.pool import SMALLEST_POOL, PoolPlan, PoolScores, score_pool
from bagwise.validation.size import make_sizing
from bagwise.workflows.options import Options
from bagwise.workflows.plan import is_never_bagged
from bagwise.workflows.setup import make_promise, prepare, resampling_for, set_up, task_note

_SECONDS_FOR_THE_PROMISE, _FEWEST_SCORED_ROWS = 1.0, 300


@dataclass(frozen=True, kw_only=True, repr=False)
class Fit(Result):
    """A fitted model, and its file if it was saved."""

    rows: int
    columns: int
    learner: str
    members: int
    scheme: str
    combine: str
    metric: str
    validation: Validation
    ignored: dict[str, str]
    bytes: int | None = None
    task_note: str = field(default="", repr=False)
    ensemble: Ensemble = field(repr=False)
    output: PathLike | None = field(default=None, repr=False)


def fit_learner(
    table: Table,
    name: str,
    learner: Learner,
    options: Options,
    members: Size,
    select: int | None = None,
    progress: Progress = no_progress,
) -> Fit:
    """One member means the single model."""
    checked, options = prepare(table, options), options.for_table(table)
    table = checked.table
    if members == "auto" and is_never_bagged(learner):
        members = 1
    recipe = single_recipe(learner)
    if members != 1 or not learner.is_ensemble:
        recipe = options.recipe(learner, table)
    # The out-of-bag curve is of the error rate or the RMSE, and takes the rows to be independent.
    metric, rule, recall = options.metric_for(table), None, None
    given, scores, has_curve = options, None, metric in (ERROR, RMSE) and table.times is None
    if metric.tunes_rule or (members == "auto" and not has_curve):
        if members != "auto":
            options = replace(options, pool=int(np.clip(members, SMALLEST_POOL, defaults.POOL)))
        cv, schedule, _ = set_up(checked, {name: learner}, options)
        scores = score_pool(cv, schedule.plans[0], options.n_jobs, progress)
        if members == "auto":
            members = make_sizing(scores, options.size_within).members
            select = select and min(select, members)
        held_out = scores.held_out(members)
        rule, recall = held_out.rules.final, held_out.recall(cv)
    warned(class_warnings(table, metric, recall))
    model = fit_ensemble(
        single_recipe(learner) if members == 1 else recipe,
        table,
        members,
        options.seed,
        metric=metric,
        rule=rule,
        within=options.size_within,
        select=select,
        n_jobs=options.n_jobs,
        progress=progress,
    )
    promise = Promise(workflow="fit", options=given.to_keywords(), rows=table.n_rows)
    if scores := scores or _quick_scores(table, name, learner, len(model), options, progress):
        cv, losses, fall = scores.cv, scores.losses(len(model)), scores.forecast_fall(len(model))
        (low, high), loss = loss_interval(cv, losses), float(metric.clip_to_range(cv.mean(losses)))
        found = Guess(cv).loss, loss, (low, high + fall)
        if loss >= found[0]:
            warn("This model does not beat guessing on held-out rows. Try `bagwise advise`.")
        promise = make_promise("fit", given, checked.validation, cv, *found)
        if model.intervals is None or cv.in_order:
            model = replace(model, intervals=scores.held_out(len(model)).intervals(cv.scored_table))
    return Fit(
        rows=table.n_rows,
        columns=table.schema.n_columns,
        learner=name,
        members=len(model),
        scheme=model.recipe.scheme,
        combine=model.recipe.combine,
        metric=metric.name,
        validation=checked.validation,
        ignored=checked.ignored,
        task_note=task_note(table, options),
        ensemble=replace(model, promise=promise),
    )


def _quick_scores(
    table: Table, name: str, learner: Learner, members: int, options: Options, progress: Progress
) -> PoolScores | None:
    """A small pool, on as many folds as cost little, unless the table cannot be cross-validated."""
    try:
        cv = resampling_for(table, options)
    except InputError:
        return None
    recipe = options.recipe(learner, table) if members > 1 else single_recipe(learner)
    plan = PoolPlan(name, learner, recipe, 1, min(members, SMALLEST_POOL) * (members > 1))
    n_folds = max(1, int(cv.folds_run * _SECONDS_FOR_THE_PROMISE / plan.seconds(cv)))
    scored = cv.scored[cv.folds[0][cv.scored] < n_folds]
    if not cv.in_order and table.groups is None and len(scored) >= _FEWEST_SCORED_ROWS:
        cv = replace(cv, scored=scored)
    return score_pool(replace(cv, folds=cv.folds[:1]), plan, options.n_jobs, progress)
