"""`bagwise.evaluate`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import COST, Metric, metric_named
from bagwise.api.data import RowRoles, load_labelled
from bagwise.api.models import ensemble_of, is_ours
from bagwise.api.progress import reporting
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.sampling import as_seed
from bagwise.ensemble.scoring import choose_metric
from bagwise.files import PathLike, check_outputs
from bagwise.table.table import Table
from bagwise.tasks import Progress
from bagwise.workflows.evaluate import Evaluation, check_unseen, evaluate_model


def evaluate(
    model: Any,
    X: Any,
    y: Any,
    *,
    metric: str | None = None,
    costs: Mapping[Any, float] | None = None,
    positive: Any = None,
    groups: Any = None,
    time: Any = None,
    in_order: bool = False,
    sample_weight: Any = None,
    lenient: bool = False,
    allow_seen: bool = False,
    report: PathLike | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> Evaluation:
    """Score a fitted model on new rows, class by class and column by column.

    The parameters that are not listed are those of `advise`.

    Parameters
    ----------
    model : classifier or path
        One of bagwise's fitted models or its file, or a fitted scikit-learn estimator or Pipeline.
    X, y : DataFrame or array-like
        Rows that the model was not trained on, and their true classes.
    metric, costs, positive : optional
        By default those that the model was made for. They do not change its labels.
    groups, time, in_order : optional
        Rows that depend on each other, for which the interval is widened.
    lenient : bool, default=False
        Only warn of rows that a strict model would refuse as misread.
    allow_seen : bool, default=False
        Score rows that the model recognises as its training rows, which are otherwise refused.
    report : path, optional
        Where to write the page of `to_html`.

    Returns
    -------
    Evaluation
        With `score` and `score_interval`, beside `promised` and `guess`;
        `classes`, and in their order `confusion` (a row for each
        true class), `precision` and `recall`; `calibration`; and `importances`, by column name.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> found = bagwise.evaluate(bagwise.C45().fit(X[::2], y[::2]), X[1::2], y[1::2])
    >>> found.classes[0], found.confusion[0], len(found.importances)
    ('setosa', (23, 2, 0), 4)
    """
    check_outputs([report], [model])
    if is_theirs := not is_ours(model):
        from bagwise.estimators.pipelines import as_one_member, check_agreement
    ensemble = as_one_member(model, X) if is_theirs else ensemble_of(model)
    roles, strict = RowRoles(sample_weight, groups, time, in_order), getattr(model, "strict", True)
    data = load_labelled(ensemble, X, y, [report], roles, strict and not lenient)
    if is_theirs:
        check_agreement(model, ensemble, data.table)
    seen = ensemble.sketch.share_seen(data.table) if ensemble.sketch else 0
    data = data._replace(warnings=data.warnings + check_unseen(seen, allow_seen))
    chosen = metric_for(ensemble, data.table, metric, costs, positive)
    with reporting(progress) as tell:
        found = evaluate_model(ensemble, data.table, chosen, as_seed(random_state), n_jobs, tell)
    result = data.about(found)
    if report is not None:
        result.to_html(report)
    return result


def metric_for(
    model: Ensemble, table: Table, name: str | None, costs: Any, positive: Any
) -> Metric:
    """The model's own metric, but for what the caller names."""
    own, classes = model.metric, model.schema.classes
    name = name or (COST.name if costs else own.name)
    if name == COST.name and not costs and own.costs:
        costs = dict(zip(classes, own.costs, strict=True))
    if positive is None and own.positive is not None and metric_named(name).takes_positive:
        positive = classes[own.positive]
    known = np.ones(len(classes)) if model.class_weights is None else model.class_weights > 0
    return choose_metric(name, model.schema, table.class_totals() + known, costs, positive)
