"""`bagwise.advise` and `bagwise.size_curve`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bagwise.advice.budget import parse_budget
from bagwise.advice.options import AdviceOptions
from bagwise.advice.records import AdviceRecord, SizeRecord
from bagwise.advice.workflow import default_learners, find_size, give_advice
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError
from bagwise.files import PathLike, write_text
from bagwise.learners.protocol import Learner
from bagwise.learners.resolve import named_learners
from bagwise.model_file.file import can_save
from bagwise.report.advice.size import size_text
from bagwise.report.advice.text import advice_text
from bagwise.table.encode import make_table
from bagwise.table.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bagwise.estimators.base import EnsembleClassifier

_TITLE = "Your table"


@dataclass(frozen=True, kw_only=True, repr=False)
class Advice(AdviceRecord):
    """The result of `advise`. Its attributes are the keys of `bagwise advise --json`."""

    @cached_property
    def model(self) -> "EnsembleClassifier":
        """The recommended model, with the metric's decision rule. It is fitted on first use."""
        from bagwise.estimators.wrap import as_estimator

        return as_estimator(self.final_fit.build())

    def to_html(self, path: PathLike | None = None, *, title: str = _TITLE) -> str:
        """Return the report, one self-contained page, and write it to `path` if there is one."""
        from bagwise.report.advice.page import advice_page

        page = advice_page(self, title)
        if path is not None:
            write_text(path, page)
        return page

    def __repr__(self) -> str:
        return advice_text(self, _TITLE)

    def _repr_html_(self) -> str:
        from bagwise.report.render.page import embedded

        return embedded(self.to_html())


@dataclass(frozen=True, kw_only=True, repr=False)
class SizeCurve(SizeRecord):
    """The result of `size_curve`. Its attributes are the keys of `bagwise size --json`."""

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the curve, and save it to `path` (.png, .svg or .pdf) if there is one."""
        from bagwise.report.advice.size_figures import size_figure
        from bagwise.report.render.figure import save_figure

        figure = size_figure(self)
        if path is not None:
            save_figure(figure, path)
        return figure

    def __repr__(self) -> str:
        return size_text(self, _TITLE)


def advise(
    X: Any,
    y: Any,
    *,
    learners: Any = None,
    metric: str = "error",
    within: float = 0.005,
    max_size: float | str | None = None,
    max_latency: float | str | None = None,
    scheme: str = "bagging",
    combine: str = "average",
    effort: str = "normal",
    pool: int | None = None,
    groups: Any = None,
    sample_weight: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> Advice:
    """Find whether bagging helps, with which learner, and how few members are enough.

    Each learner is cross-validated, single and bagged, on the same folds and bootstrap samples. The
    recommendation is the cheapest model `within` of the best, which may be a single one.

    Parameters
    ----------
    X, y
        The predictors (a frame, which may have text columns and blanks, or an array) and classes.
    learners
        Names such as ``"c45,naive-bayes"``, a list of names and scikit-learn classifiers or
        pipelines, or a dict of them under your own names. By default the twelve and ``tree``.
    metric
        ``"error"``, ``"balanced-error"``, ``"auc"``, ``"brier"`` or ``"log-loss"``.
    within
        The loss of score that you accept for a smaller model.
    max_size, max_latency
        A budget for the model's file and for predicting one row: bytes and seconds, or text such
        as ``"200kB"`` and ``"50us"``.
    scheme
        ``"bagging"``, ``"subspace"``, or for trees ``"randomized-tree"`` and ``"forest"``.
    combine
        ``"average"``, ``"vote"`` or ``"weighted"``.
    effort
        ``"quick"``, ``"normal"`` or ``"full"``, which never samples rows or leaves a learner out.
    pool
        The members to fit in each fold, from 10 to 300. By default 50, or fewer if they are slow.
    groups
        One label a row. A group stays on one side of every fold and is drawn whole into bags.
    sample_weight
        One weight a row, for both training and scoring.
    random_state, n_jobs
        The seed, and the number of threads, which does not change the result.

    Returns
    -------
    Advice
        With `learner`, `members` (1 means do not bag), `score`, `beats_guessing`, `learners`, the
        fitted `model`, `to_frame()`, `to_dict()` and `to_html(path)`.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("wine")
    >>> advice = bagwise.advise(X, y, learners="naive-bayes,stump")
    >>> advice.learner, advice.members
    ('naive-bayes', 1)
    """
    options = AdviceOptions(
        metric=metric,
        within=within,
        scheme=scheme,
        combine=combine,
        effort=effort,
        pool=pool,
        seed=as_seed(random_state),
    )
    budget, named = parse_budget(max_size, max_latency), default_learners(learners, scheme)
    table = table_for(named.values(), X, y, sample_weight, groups)
    return Advice(**vars(give_advice(table, named, options, budget, n_jobs)))


def size_curve(
    learner: Any,
    X: Any,
    y: Any,
    *,
    within: float | None = None,
    share: float | None = None,
    metric: str = "error",
    scheme: str = "bagging",
    combine: str = "average",
    effort: str = "normal",
    pool: int | None = None,
    groups: Any = None,
    sample_weight: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> SizeCurve:
    """Give one learner's expected score for every ensemble size, and the size that is enough.

    Parameters
    ----------
    learner
        A name such as ``"c45"``, or any scikit-learn classifier or pipeline.
    within, share
        What is enough: a score `within` of the limit (0.005 by default), or else a `share` of the
        reduction from one member to the limit, as in Fumera, Roli and Serrau (2008).

    The other parameters are those of `advise`.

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
        raise InputError("Give either within or share, not both.")
    options = AdviceOptions(
        metric=metric,
        within=AdviceOptions.within if within is None else within,
        scheme=scheme,
        combine=combine,
        effort=effort,
        pool=pool,
        seed=as_seed(random_state),
    )
    named = named_learners(learner)
    table = table_for(named.values(), X, y, sample_weight, groups)
    return SizeCurve(**vars(find_size(table, named, options, share, n_jobs)))


def table_for(learners: Iterable[Learner], X: Any, y: Any, weights: Any, groups: Any) -> Table:
    try:
        return make_table(X, y, weights=weights, groups=groups)
    except InputError:
        if any(map(can_save, learners)):
            raise
    # The user's own pipelines may cope with cells that bagwise cannot encode, such as free text.
    return make_table(X, y, weights=weights, groups=groups, encode=False)
