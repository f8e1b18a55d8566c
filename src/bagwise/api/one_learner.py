"""The workflows on one learner: `size_curve`, `selection_curve` and `fit_model`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bagwise import defaults
from bagwise.api.data import RowRoles, load
from bagwise.api.progress import reporting
from bagwise.ensemble.grow import Size
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError, check_whole
from bagwise.files import PathLike
from bagwise.learners.resolve import one_learner
from bagwise.model_file.file import check_savable, write_model
from bagwise.tasks import Progress
from bagwise.workflows.fit import Fit, fit_learner
from bagwise.workflows.options import Options
from bagwise.workflows.select import Selection, measure_selection
from bagwise.workflows.size import SizeCurve, find_size

if TYPE_CHECKING:
    from bagwise.estimators.base import EnsembleEstimator


def size_curve(
    learner: Any,
    X: Any,
    y: Any,
    *,
    within: float | None = None,
    share: float | None = None,
    task: str = defaults.TASK,
    metric: str | None = None,
    costs: Mapping[Any, float] | None = None,
    positive: Any = None,
    scheme: str = defaults.SCHEME,
    combine: str = defaults.COMBINE,
    effort: str = defaults.EFFORT,
    pool: int | None = None,
    groups: Any = None,
    time: Any = None,
    in_order: bool = False,
    validation: str = defaults.VALIDATION,
    ignore: Any = (),
    use: Any = (),
    sample_weight: Any = None,
    plot: PathLike | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> SizeCurve:
    """Give one learner's expected score for every ensemble size, and the size that is enough.

    The parameters that are not listed are those of `advise`.

    Parameters
    ----------
    learner : str or classifier
        A name such as ``"c45"``, or any scikit-learn classifier or pipeline.
    within, share : float, optional
        What is enough: a score `within` of the limit, or else a `share` of the reduction from one
        member to the limit, as in Fumera, Roli and Serrau (2008).
    plot : path, optional
        Where to draw the curve.

    Returns
    -------
    SizeCurve
        With `members`, `members_interval`, `single`, `limit`, `law_holds`, `curve`, `to_frame()`,
        `to_dict()` and `plot(path)`. In the curve, one member is one bootstrap member.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("wine")
    >>> bagwise.size_curve("tree", X, y, metric="brier", share=0.9).members
    10
    """
    if within is not None and share is not None:
        raise InputError("Give either --within or --share, not both.")
    options = Options(
        task=task,
        metric=metric,
        costs=costs,
        positive=positive,
        within=within,
        scheme=scheme,
        combine=combine,
        effort=effort,
        pool=pool,
        validation=validation,
        seed=as_seed(random_state),
        n_jobs=n_jobs,
    )
    name, learner = one_learner(learner)
    if plot is not None:
        from bagwise.report.render.figure import check_figure_path

        check_figure_path(plot)
    roles = RowRoles(sample_weight, groups, time, in_order, ignore, use, options.implied_task)
    data = load([learner], X, y, [plot], roles)
    with reporting(progress) as tell:
        size = data.about(find_size(data.table, name, learner, options, share, tell))
    if plot is not None:
        size.plot(plot)
    return size


def selection_curve(
    learner: Any,
    X: Any,
    y: Any,
    *,
    pool: int = defaults.POOL,
    within: float | None = None,
    task: str = defaults.TASK,
    metric: str | None = None,
    costs: Mapping[Any, float] | None = None,
    positive: Any = None,
    scheme: str = defaults.SCHEME,
    combine: str = defaults.COMBINE,
    groups: Any = None,
    time: Any = None,
    in_order: bool = False,
    validation: str = defaults.VALIDATION,
    ignore: Any = (),
    use: Any = (),
    sample_weight: Any = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> Selection:
    """Find whether choosing the members gives a smaller bag than taking them as they come.

    In each fold of a cross-validation, `pool` members are fitted and ordered on their out-of-bag
    rows, as `BaggingClassifier.select` does. The test fold, which had no part in that, scores the
    first 1, 2, ... of them. The other parameters are those of `advise`.

    Returns
    -------
    Selection
        With `members` and `random_members`, the sizes that come `within` the whole pool's score
        with and without selection, and the `curve`, which `to_frame()` gives as a table.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("wine")
    >>> list(bagwise.selection_curve("stump", X, y, pool=10).to_frame().columns)
    ['selected', 'random', 'gain', 'gain_interval']
    """
    options = Options(
        task=task,
        metric=metric,
        costs=costs,
        positive=positive,
        within=within,
        scheme=scheme,
        combine=combine,
        pool=pool,
        validation=validation,
        seed=as_seed(random_state),
        n_jobs=n_jobs,
    )
    name, learner = one_learner(learner)
    roles = RowRoles(sample_weight, groups, time, in_order, ignore, use, options.implied_task)
    data = load([learner], X, y, [], roles)
    with reporting(progress) as tell:
        return data.about(measure_selection(data.table, name, learner, options, tell))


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
    fitted = _fit(learner, X, y, options, roles, members, select, output, progress)
    return as_estimator(fitted.ensemble)


def fit_file(in_order: bool, random_state: int, **given: Any) -> Fit:
    """`fit_model` without the import of scikit-learn, for which a command should not wait."""
    names = "learner", "X", "y", "members", "select", "output", "progress"
    own = {name: given.pop(name) for name in names}
    options = Options(seed=random_state, **given)
    return _fit(options=options, roles=RowRoles(in_order=in_order), **own)


def _fit(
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
    if members != "auto":
        check_whole("The number of members, unless it is 'auto',", members)
    if select is not None:
        check_whole("select", select)
    name, learner = one_learner(learner)
    if output is not None:
        check_savable(learner)
    data = load([learner], X, y, [output], roles._replace(task=options.implied_task))
    others = {"learner": name, "members": members} | ({"select": select} if select else {})
    options = replace(options, others=data.options | others)
    with reporting(progress) as tell:
        fitted = fit_learner(data.table, name, learner, options, members, select, tell)
    if output is None:
        return fitted
    write_model(fitted.ensemble, output)
    return replace(fitted, bytes=Path(output).stat().st_size, output=output)
