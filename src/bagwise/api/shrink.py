"""`bagwise.shrink`."""

import math
import os
from dataclasses import replace
from typing import Any

from bagwise import defaults
from bagwise.api.data import RowRoles, load_labelled
from bagwise.api.models import ensemble_of
from bagwise.api.progress import reporting
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError, check_fraction, warn
from bagwise.files import PathLike, check_outputs
from bagwise.model_file.file import can_save, check_savable, write_model
from bagwise.quantities import parse_bytes
from bagwise.report.model.shrink import over_budget_text
from bagwise.tasks import Progress
from bagwise.workflows.shrink.shrink import Shrunk, shrink_model


def shrink(
    model: Any,
    X: Any,
    y: Any,
    *,
    within: float | None = None,
    max_flash: str | float | None = None,
    groups: Any = None,
    time: Any = None,
    in_order: bool = False,
    sample_weight: Any = None,
    output: PathLike | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> Shrunk:
    """Make a fitted forest or bag smaller, judged by the metric that it was made for.

    The parameters that are not listed are those of `advise`.

    Parameters
    ----------
    model : classifier or path
        scikit-learn's `RandomForestClassifier`, `ExtraTreesClassifier` or `BaggingClassifier` of
        trees, whose metric is the error; or one of bagwise's models, or its file.
    X, y : DataFrame or array-like
        Rows that the model was not trained on, and their true classes.
    within : float, default=0.005
        Keep the fewest members whose score is this near to that of all. 0 keeps them all, which
        turns a scikit-learn forest into a native model with the same labels.
    max_flash : str or int, optional
        Instead, give the best model whose compact C links to at most this, such as "8kB": some of
        the members, or a refined forest that learns from the model and the rows.
    output : path, optional
        Where to save the smaller model.

    Returns
    -------
    Shrunk
        With `model`, its `members` and expected `score`, the `curve` of the score by size, which
        `to_frame()` gives as a table, and under a budget `flash`, `stack` and `fits`.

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
    budget, within = parse_bytes("flash", max_flash), defaults.WITHIN if within is None else within
    if within != 0:
        check_fraction("within", within)
    is_file = isinstance(model, str | os.PathLike)
    check_outputs([output], [model] if is_file else [])
    is_ours = any(kind.__module__.startswith("bagwise.") for kind in type(model).__mro__)
    if is_theirs := not (is_file or is_ours):
        from bagwise.estimators.from_sklearn import native_forest, was_trained_on
    ensemble = native_forest(model) if is_theirs else ensemble_of(model)
    if output is not None:
        check_savable(ensemble.recipe.learner)
    if math.isfinite(budget) and not can_save(ensemble.recipe.learner):
        raise InputError(
            "max_flash needs a bag of bagwise's own learners, or one of scikit-learn's forests."
        )
    data = load_labelled(ensemble, X, y, [output], RowRoles(sample_weight, groups, time, in_order))
    is_seen = is_theirs and was_trained_on(model, data.table)
    with reporting(progress) as tell:
        seed = as_seed(random_state)
        found = shrink_model(ensemble, data.table, within, budget, is_seen, seed, n_jobs, tell)
    if output is not None:
        write_model(found.ensemble, output)
    if not found.fits:
        warn(message := over_budget_text(found, output))
        found = replace(found, warnings=(*found.warnings, message))
    return replace(data.about(found), output=output)
