"""The workflows on one learner: `size_curve`, `selection_curve` and `fit_model`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bagwise import defaults
from bagwise.api.data import Data, RowRoles, load
from bagwise.api.progress import reporting
from bagwise.ensemble.grow import Size
from bagwise.errors import InputError, check_whole
from bagwise.files import PathLike
from bagwise.learners.protocol import Learner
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
    keywords = locals().copy()
    if plot is not None:
        from bagwise.report.render.figure import check_figure_path

        check_figure_path(plot)
    name, learner, options, data = _loaded(keywords, plot)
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
    name, learner, options, data = _loaded(locals())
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
    keywords = locals().copy()
    from bagwise.estimators.wrap import as_estimator

    return as_estimator(fit(**keywords).ensemble)


def fit(members: Size, select: int | None, output: PathLike | None, **keywords: Any) -> Fit:
    """`fit_model` without the import of scikit-learn, for which a command should not wait."""
    if members != "auto":
        check_whole("The number of members, unless it is 'auto',", members)
    if select is not None:
        check_whole("select", select)
    name, learner, options, data = _loaded(keywords, output, saves=output is not None)
    others = {"learner": name, "members": members} | ({"select": select} if select else {})
    options = replace(options, others=data.options | others)
    with reporting(keywords["progress"]) as tell:
        fitted = fit_learner(data.table, name, learner, options, members, select, tell)
    if output is None:
        return fitted
    write_model(fitted.ensemble, output)
    return replace(fitted, bytes=Path(output).stat().st_size, output=output)


def _loaded(
    keywords: Mapping[str, Any], output: PathLike | None = None, saves: bool = False
) -> tuple[str, Learner, Options, Data]:
    """Check the options and the learner, and only then read the data."""
    options, (name, learner) = Options.of(keywords), one_learner(keywords["learner"])
    if saves:
        check_savable(learner)
    roles = RowRoles.of(keywords, options.implied_task)
    return name, learner, options, load([learner], keywords["X"], keywords["y"], [output], roles)
