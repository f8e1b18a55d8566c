"""`bagwise.fit_model`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bagwise import defaults
from bagwise.api.data import load
from bagwise.api.progress import reporting
from bagwise.ensemble.grow import Size
from bagwise.ensemble.model import Ensemble
from bagwise.errors import check_whole
from bagwise.files import PathLike
from bagwise.model_file.file import check_savable, write_model
from bagwise.records import Result
from bagwise.tasks import Progress
from bagwise.workflows.fit import fit_chosen
from bagwise.workflows.options import AdviceOptions
from bagwise.workflows.setup import one_learner

if TYPE_CHECKING:
    from bagwise.estimators.base import EnsembleClassifier


@dataclass(frozen=True, repr=False)
class Fit(Result):
    """A fitted model, and its file if it was saved."""

    rows: int
    columns: int
    learner: str
    members: int
    scheme: str
    combine: str
    metric: str
    bytes: int | None
    ensemble: Ensemble = field(repr=False)
    output: PathLike | None = field(repr=False)


def fit_model(
    learner: Any,
    X: Any,
    y: Any,
    *,
    members: Size = "auto",
    select: int | None = None,
    metric: str = defaults.METRIC,
    costs: Mapping[Any, float] | None = None,
    positive: Any = None,
    within: float = defaults.WITHIN,
    scheme: str = defaults.SCHEME,
    combine: str = defaults.COMBINE,
    effort: str = defaults.EFFORT,
    groups: Any = None,
    time: Any = None,
    in_order: bool = False,
    sample_weight: Any = None,
    output: PathLike | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> "EnsembleClassifier":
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
    fitted = fit(**locals())
    from bagwise.estimators.wrap import as_estimator

    return as_estimator(fitted.ensemble)


def fit(learner: Any, X: Any, y: Any, **arguments: Any) -> Fit:
    """`fit_model` without the import of scikit-learn, for which a command should not wait."""
    options, named = AdviceOptions.of(arguments), one_learner(learner)
    members, select, output = (arguments[name] for name in ("members", "select", "output"))
    if members != "auto":
        check_whole("The number of members, unless it is 'auto',", members)
    if select is not None:
        check_whole("select", select)
    if output is not None:
        check_savable(*named.values())
    table = load(named.values(), X, y, [output], arguments).table
    with reporting(arguments["progress"]) as tell:
        model = fit_chosen(table, named, options, members, select, arguments["n_jobs"], tell)
    if output is not None:
        write_model(model, output)
    return Fit(
        rows=table.n_rows,
        columns=table.schema.n_columns,
        learner=next(iter(named)),
        members=len(model),
        scheme=model.recipe.scheme,
        combine=model.recipe.combine,
        metric=model.metric.name,
        bytes=None if output is None else Path(output).stat().st_size,
        ensemble=model,
        output=output,
    )
