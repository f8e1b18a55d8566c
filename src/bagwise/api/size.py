"""`bagwise.size_curve`."""

from collections.abc import Mapping
from typing import Any

from bagwise import defaults
from bagwise.api.data import RowRoles, load
from bagwise.api.progress import reporting
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.learners.resolve import one_learner
from bagwise.tasks import Progress
from bagwise.workflows.options import Options
from bagwise.workflows.size import SizeCurve, find_size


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
    data = load(
        [learner],
        X,
        y,
        [plot],
        RowRoles(sample_weight, groups, time, in_order, ignore, use, options.implied_task),
    )
    with reporting(progress) as tell:
        size = data.about(find_size(data.table, name, learner, options, share, tell))
    if plot is not None:
        size.plot(plot)
    return size
