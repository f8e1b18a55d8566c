"""`bagwise.explain`."""

from typing import Any

import pandas as pd

from bagwise import defaults
from bagwise.api.models import ensemble_of, is_ours
from bagwise.api.progress import reporting
from bagwise.errors import InputError
from bagwise.table.align import align_rows
from bagwise.table.limits import check_size
from bagwise.tasks import Progress
from bagwise.workflows.explain import Explanation, explain_rows


def explain(
    model: Any,
    X: Any,
    *,
    background: Any = None,
    lenient: bool = False,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> Explanation:
    """Give each column's contribution to each row's prediction: its Shapley value.

    A row's result is the same in any batch and for any `n_jobs`.

    Parameters
    ----------
    model : estimator or path
        One of bagwise's fitted models or its file, or a fitted scikit-learn estimator or Pipeline.
    X : DataFrame, dicts or array-like
        The rows, as `predict` takes them.
    background : DataFrame or array-like, optional
        Training rows, which give the typical values that a scikit-learn model does not store.
    lenient : bool, default=False
        Warn of rows that a strict model would refuse.

    Returns
    -------
    Explanation
        `contributions` is a frame of rows by columns. A row's add up to the probability of its
        `label` less `base`, the probability when no column is known. Of two classes `label` is the
        positive one, and of more it is the `prediction`. `reasons(n)` gives words; `plot()` draws.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> bagwise.explain(bagwise.C45().fit(X, y), X[:1]).reasons(1).iloc[0, 0]
    'petal_width = 0.2'
    """
    if is_ours(model) == (background is not None):
        raise InputError(
            "Give background, some training rows, for a scikit-learn model or Pipeline, and only "
            "for those. bagwise's own models know their typical values."
        )
    if is_theirs := not is_ours(model):
        from bagwise.estimators.pipelines import as_one_member, check_agreement
    ensemble = as_one_member(model, background, typical=True) if is_theirs else ensemble_of(model)
    encode = not getattr(ensemble.members, "takes_source", False)
    strict = getattr(model, "strict", True) and not lenient
    table = align_rows(ensemble.schema, X, encode=encode, strict=strict)
    if table.n_rows == 0:
        raise InputError("X has no rows to explain.")
    check_size(table.n_rows, ensemble.schema.n_columns)
    if is_theirs:
        check_agreement(model, ensemble, table)
    index = X.index if isinstance(X, pd.DataFrame) else None
    with reporting(progress) as tell:
        return explain_rows(ensemble, table, n_jobs, tell, index)
