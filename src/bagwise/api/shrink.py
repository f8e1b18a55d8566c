"""`bagwise.shrink`."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bagwise import defaults
from bagwise.api.data import RowRoles, load_labelled
from bagwise.api.evaluate import metric_for
from bagwise.api.models import ensemble_of, is_ours
from bagwise.api.progress import reporting
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError, check_fraction, refuse_to_save
from bagwise.files import PathLike, check_outputs
from bagwise.model_file.file import can_save, check_savable, write_model
from bagwise.quantities import parse_bytes
from bagwise.table.fingerprint import fingerprint
from bagwise.table.summary import summarized_schema
from bagwise.tasks import Progress
from bagwise.workflows.budget import Budget
from bagwise.workflows.options import Options
from bagwise.workflows.shrink.shrink import Shrunk, shrink_model


def shrink(
    model: Any,
    X: Any,
    y: Any,
    *,
    within: float | None = None,
    max_flash: str | float | None = None,
    metric: str | None = None,
    costs: Mapping[Any, float] | None = None,
    positive: Any = None,
    groups: Any = None,
    time: Any = None,
    in_order: bool = False,
    sample_weight: Any = None,
    allow_seen: bool = False,
    output: PathLike | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> Shrunk:
    """Make a fitted forest or bag smaller.

    The parameters that are not listed are those of `advise`.

    Parameters
    ----------
    model : classifier or path
        scikit-learn's `RandomForestClassifier`, `ExtraTreesClassifier` or `BaggingClassifier` of
        trees; one of bagwise's models, or its file; or a Pipeline that ends in one.
    X, y : DataFrame or array-like
        Rows that the model was not trained on, and their true classes. A bootstrapped forest that
        is still in memory also takes its training rows, and is scored on them out of bag.
    within : float, optional
        Keep the fewest members whose score is this near to that of all. 0 keeps them all, which
        turns a scikit-learn forest into a native model with the same labels.
    max_flash : str or int, optional
        Instead, give the best model whose compact C links to at most this, such as "8kB": some of
        the members, or a refined forest that learns from the model and the rows.
    metric, costs, positive : optional
        What to keep. By default the model's own metric, which for scikit-learn's is the error.
    allow_seen : bool, default=False
        As in `evaluate`.
    output : path, optional
        Where to save the smaller model. If none fits, none is written and `InputError` is raised.

    Returns
    -------
    Shrunk
        With `model` (a Pipeline, if one was given), its `members` and expected `score`, the `curve`
        of the score by size, also as `to_frame()`, and under a budget `flash`, `stack` and `fits`.

    Examples
    --------
    >>> import bagwise
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> X, y = bagwise.read_data("wdbc")
    >>> forest = RandomForestClassifier(100, random_state=0).fit(X[::2], y[::2])
    >>> bagwise.shrink(forest, X[1::2], y[1::2]).members < 50
    True
    """
    if within is not None and max_flash is not None:
        raise InputError("Give either --within or --max-flash, not both.")
    budget = parse_bytes("flash", max_flash)
    if within not in (None, 0):
        check_fraction("within", within)
    check_outputs([output], [model])
    roles, pipeline = RowRoles(sample_weight, groups, time, in_order), None
    if not is_ours(model):
        from bagwise.estimators import from_sklearn, pipelines

        if (last := pipelines.last_step(model)) is not model:
            if output is not None:
                raise InputError("A model file cannot hold a Pipeline. Pickle the result's model.")
            pipeline, model = model, last
            given = roles.per_row(X)  # They may name columns that the last step never gets.
            roles = roles._replace(groups=given["groups"], time=given["times"])
    is_theirs = not is_ours(model)
    ensemble = from_sklearn.native_forest(model) if is_theirs else ensemble_of(model)
    if output is not None:
        check_savable(ensemble.recipe.learner)
    if math.isfinite(budget) and not can_save(ensemble.recipe.learner):
        raise InputError(
            "max_flash needs a bag of bagwise's own learners, or one of scikit-learn's forests."
        )
    X = X if pipeline is None else pipelines.rows_of_last_step(pipeline, X)
    data = load_labelled(ensemble, X, y, [output], roles)
    if is_theirs:
        pipelines.check_agreement(model, ensemble, data.table)
        ensemble = replace(ensemble, schema=summarized_schema(data.table))
        is_training = from_sklearn.was_trained_on(model, data.table)
    else:
        is_training = hasattr(model, "origin_") and model.origin_.data == fingerprint(data.table)
    drawn = None
    if is_training:
        samples, n_rows = model.estimators_samples_, data.table.n_rows
        drawn = np.array([np.bincount(each, minlength=n_rows) > 0 for each in samples])
    elif is_theirs and from_sklearn.was_trained_on_in_any_order(model, data.table):
        drawn = np.ones((len(ensemble), data.table.n_rows), dtype=bool)  # Any may have been.
    chosen = metric_for(ensemble, data.table, metric, costs, positive)
    ensemble = replace(ensemble, scoring=chosen.scoring)
    options = Options(
        metric=metric,
        costs=costs,
        positive=positive,
        within=within,
        budget=Budget(max_flash=budget),
        others=data.options,
        seed=as_seed(random_state),
        n_jobs=n_jobs,
    )
    with reporting(progress) as tell:
        found = shrink_model(ensemble, data.table, options, drawn, allow_seen, tell)
    found, as_loss = replace(data.about(found), pipeline=pipeline), chosen.as_score
    if output is None:
        return found
    if not found.fits:
        refuse_to_save("No model fits the budget", output, found)
    if as_loss(found.score) >= as_loss(found.guess) > as_loss(found.original_score):
        refuse_to_save("No smaller model beats guessing", output, found)
    write_model(found.ensemble, output)
    return replace(found, output=output)
