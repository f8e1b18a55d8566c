"""`bagwise.selection_curve`."""

from collections.abc import Mapping
from typing import Any

from bagwise import defaults
from bagwise.api.data import RowRoles, load
from bagwise.api.progress import reporting
from bagwise.ensemble.sampling import as_seed
from bagwise.learners.resolve import one_learner
from bagwise.tasks import Progress
from bagwise.workflows.options import Options
from bagwise.workflows.select import Selection, measure_selection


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
    data = load(
        [learner],
        X,
        y,
        [],
        RowRoles(sample_weight, groups, time, in_order, ignore, use, options.implied_task),
    )
    with reporting(progress) as tell:
        return data.about(measure_selection(data.table, name, learner, options, tell))
