"""`bagwise.selection_curve`."""

from typing import Any

from bagwise.advice.options import AdviceOptions
from bagwise.advice.selection import SelectionRecord, measure_selection
from bagwise.api.advice import table_for
from bagwise.ensemble.sampling import as_seed
from bagwise.learners.resolve import as_learner


def selection_curve(
    learner: Any,
    X: Any,
    y: Any,
    *,
    pool: int = 50,
    within: float = 0.005,
    metric: str = "error",
    scheme: str = "bagging",
    combine: str = "average",
    groups: Any = None,
    sample_weight: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> SelectionRecord:
    """Find whether choosing the members gives a smaller bag than taking them as they come.

    In each fold of a cross-validation, `pool` members are fitted and ordered on their out-of-bag
    rows, as `BaggingClassifier.select` does. The test fold, which had no part in that, scores the
    first 1, 2, ... of them. The other parameters are those of `advise`.

    Returns
    -------
    SelectionRecord
        With `members` and `random_members`, the sizes that come `within` the whole pool's score
        with and without selection, and the `curve`, which `to_frame()` gives as a table.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("wine")
    >>> list(bagwise.selection_curve("stump", X, y, pool=10).to_frame().columns)
    ['selected', 'random', 'gain', 'gain_interval']
    """
    options = AdviceOptions(
        metric=metric,
        within=within,
        scheme=scheme,
        combine=combine,
        pool=pool,
        seed=as_seed(random_state),
    )
    table = table_for([as_learner(learner)], X, y, sample_weight, groups)
    return measure_selection(table, learner, options, n_jobs)
