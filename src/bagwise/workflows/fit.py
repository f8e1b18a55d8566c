"""`fit`: one learner, trained on all rows."""

from dataclasses import dataclass, field, replace

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import ERROR, metric_named
from bagwise.ensemble.grow import Size, fit_ensemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import single_recipe
from bagwise.ensemble.scoring import check_costs
from bagwise.errors import warned
from bagwise.files import PathLike
from bagwise.learners.protocol import Learner
from bagwise.records import Result
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.checks.classes import class_warnings
from bagwise.validation.checks.table import Validation
from bagwise.validation.pool import SMALLEST_POOL, score_pool
from bagwise.validation.size import make_sizing
from bagwise.workflows.options import Options
from bagwise.workflows.plan import is_never_bagged
from bagwise.workflows.setup import prepare, set_up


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
    checked = prepare(table, options)
    table = checked.table
    if members == "auto" and is_never_bagged(learner):
        members = 1
    recipe = single_recipe(learner)
    if members != 1 or not learner.is_ensemble:
        recipe = options.recipe(learner, table)
    # The out-of-bag curve is of the error rate, and takes the rows to be independent.
    named, rule, recall = metric_named(check_costs(options.metric, options.costs)), None, None
    if named.tunes_rule or (members == "auto" and (named != ERROR or table.times is not None)):
        if members != "auto":
            options = replace(options, pool=int(np.clip(members, SMALLEST_POOL, defaults.POOL)))
        cv, schedule, _ = set_up(checked, {name: learner}, options)
        scores = score_pool(cv, schedule.plans[0], options.n_jobs, progress)
        if members == "auto":
            members = make_sizing(scores, options.within).members
            select = select and min(select, members)
        held_out = scores.held_out(members)
        metric, rule, recall = cv.metric, held_out.rules.final, held_out.recall(cv)
    else:
        metric = options.metric_for(table)
    warned(class_warnings(table, metric, recall))
    model = fit_ensemble(
        single_recipe(learner) if members == 1 else recipe,
        table,
        members,
        options.seed,
        metric=metric,
        rule=rule,
        within=options.within,
        select=select,
        n_jobs=options.n_jobs,
        progress=progress,
    )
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
        ensemble=model,
    )
