"""`bagwise.fit_model`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bagwise import defaults
from bagwise.api.data import RowRoles, load
from bagwise.api.progress import reporting
from bagwise.ensemble.grow import Size
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import check_whole
from bagwise.files import PathLike
from bagwise.learners.resolve import one_learner
from bagwise.model_file.file import check_savable, write_model
from bagwise.tasks import Progress
from bagwise.workflows.fit import Fit, fit_learner
from bagwise.workflows.options import Options

__all__ = ["Options", "RowRoles", "fit", "fit_model"]

if TYPE_CHECKING:
    from bagwise.estimators.base import EnsembleEstimator


def fit_model(
    learner: Any,
    X: Any,
    y: Any,
    *,
    members: Size = "auto",
    select: int | None = None,
    task: str = defaults.TASK,
    metric: str | None = None,
    costs: Mapping[Any, float] | None = None,
    positive: Any = None,
    within: float | None = None,
    scheme: str = defaults.SCHEME,
    combine: str = defaults.COMBINE,
    effort: str = defaults.EFFORT,
    groups: Any = None,
    time: Any = None,
    in_order: bool = False,
    validation: str = defaults.VALIDATION,
    ignore: Any = (),
    use: Any = (),
    sample_weight: Any = None,
    output: PathLike | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> "EnsembleEstimator":
    """Train a learner on all rows, single or bagged, with the metric's decision rule.

    The parameters that are not listed are those of `advise`.

    Parameters
    ----------
    learner : str or classifier
        A name such as ``"c45"``, or any scikit-learn classifier or pipeline.
    members : int or "auto", default="auto"
        1 is the single model. "auto" finds the size out of bag for the error rate of independent
        rows, and otherwise as `size_curve` does.
    select : int, optional
        Keep only so many members: those that do best together out of bag.
    output : path, optional
        Where to save the model.

    Returns
    -------
    classifier
        The learner's own class for a single model, and otherwise a `BaggingClassifier`.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("wine")
    >>> len(bagwise.fit_model("c45", X, y, members=7))
    7
    """
    from bagwise.estimators.wrap import as_estimator

    options = Options(
        task=task,
        metric=metric,
        costs=costs,
        positive=positive,
        within=within,
        scheme=scheme,
        combine=combine,
        effort=effort,
        validation=validation,
        seed=as_seed(random_state),
        n_jobs=n_jobs,
    )
    roles = RowRoles(sample_weight, groups, time, in_order, ignore, use)
    return as_estimator(
        fit(learner, X, y, options, roles, members, select, output, progress).ensemble
    )


def fit(
    learner: Any,
    X: Any,
    y: Any,
    options: Options,
    roles: RowRoles,
    members: Size,
    select: int | None,
    output: PathLike | None,
    progress: bool | Progress,
) -> Fit:
    """`fit_model` without the import of scikit-learn, for which a command should not wait."""
    name, learner = one_learner(learner)
    if members != "auto":
        check_whole("The number of members, unless it is 'auto',", members)
    if select is not None:
        check_whole("select", select)
    if output is not None:
        check_savable(learner)
    data = load([learner], X, y, [output], roles._replace(task=options.implied_task))
    others = {"learner": name, "members": members} | ({"select": select} if select else {})
    table, options = data.table, replace(options, others=data.options | others)
    with reporting(progress) as tell:
        fitted = fit_learner(table, name, learner, options, members, select, tell)
    if output is None:
        return fitted
    write_model(fitted.ensemble, output)
    return replace(fitted, bytes=Path(output).stat().st_size, output=output)
