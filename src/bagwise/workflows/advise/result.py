"""What `advise` finds. The fields are the keys of its JSON, and scores are fractions."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from bagwise.records import Result
from bagwise.validation.gain import Gain
from bagwise.validation.size import CurvePoint, Sizing
from bagwise.workflows.advise.final_fit import FinalFit
from bagwise.workflows.review import Review
from bagwise.workflows.setup import Setup

if TYPE_CHECKING:
    from bagwise.estimators.base import EnsembleEstimator


@dataclass(frozen=True, kw_only=True)
class _Scores:
    name: str
    single: float
    bagged: float


@dataclass(frozen=True, kw_only=True)
class LearnerAdvice(Gain, _Scores):
    """One learner, single and at its recommended size. The bytes come from one fold's members.

    A refined forest is not bagged: it has no `sizing`, and NaN for the bag and its gain.
    """

    members: int
    members_interval: tuple[int, int]
    pool: int
    forecast: bool
    single_bytes: int
    bagged_bytes: int
    single_flash: int | None  # only under a budget of flash
    bagged_flash: int | None
    curve: tuple[CurvePoint, ...] = ()
    single_latency: float = field(repr=False, compare=False)
    bagged_latency: float = field(repr=False, compare=False)
    sizing: Sizing | None = field(default=None, repr=False, compare=False)
    # The flash of a bag of one member, and that of each further member.
    flash_line: tuple[float, float] = field(default=(0, 0), repr=False, compare=False)


@dataclass(frozen=True)
class ScoredModel:
    """A learner at a size, with its cross-validated score. One member is the single model."""

    learner: str
    members: int
    score: float

    def __str__(self) -> str:
        name, size = repr(self.learner), self.members
        return f"a single {name} model" if size == 1 else f"a bag of {size:,} {name} members"


@dataclass(frozen=True)
class Reference:
    """A user's method on the same folds. A positive `gain` means that it beats the choice."""

    name: str
    score: float
    gain: float
    gain_interval: tuple[float, float]


@dataclass(frozen=True)
class Reliance:
    """The few columns that nearly all of the score rests on, and the score without them."""

    columns: tuple[str, ...]
    score_without: float


@dataclass(frozen=True)
class Probabilities:
    """Whether the choice's were `calibrated` on the held-out folds, and can then be used."""

    usable: bool
    reason: str | None
    calibrated: bool


@dataclass(frozen=True, kw_only=True)
class BudgetOutcome:
    """`cost` is the score given up against `unlimited`, the choice without any budget.

    The final model was measured: `latency`, in seconds, only if it has a limit.
    """

    max_size: float | None
    max_latency: float | None
    max_flash: float | None
    latency: float | None
    fits: bool
    cost: float
    unlimited: ScoredModel


@dataclass(frozen=True, kw_only=True, repr=False)
class Advice(Result, Setup):
    """The result of `advise`. Its attributes are the keys of `bagwise advise --json`.

    `score` is `cv_score` corrected for the choice, and `guess` the score of ignoring the columns.
    """

    learner: str
    members: int
    score: float
    score_interval: tuple[float, float]
    cv_score: float
    bytes: int
    exportable: bool
    exportable_rival: ScoredModel | None  # The best model that exports, if the choice does not.
    flash: int | None  # Under a budget of flash: the final model's, as compact C.
    stack: int | None
    tolerance: float
    recall: dict[str, float]
    probabilities: Probabilities
    interval_width: (
        float | None
    )  # For a numeric target: of a prediction's 90% interval, on average.
    relies_on: Reliance | None
    guess: float
    majority: str
    beats_guessing: bool
    best_beats_guessing: bool
    best: ScoredModel
    rivals: tuple[ScoredModel, ...]
    budget: BudgetOutcome | None
    left_out: tuple[str, ...]
    learners: tuple[LearnerAdvice, ...]
    methods: tuple[Reference, ...]
    latency: float = field(repr=False, compare=False)
    final_fit: FinalFit = field(repr=False, compare=False)

    @cached_property
    def model(self) -> "EnsembleEstimator":
        """The recommended model, with the metric's decision rule. It is fitted on first use."""
        from bagwise.estimators.wrap import as_estimator

        return as_estimator(self.final_fit.build())

    @property
    def review(self) -> Review:
        """The choice on its held-out folds, with the attributes that `evaluate` gives."""
        return self.final_fit.review()

    @property
    def choice(self) -> ScoredModel:
        return ScoredModel(self.learner, self.members, self.cv_score)

    @property
    def chosen(self) -> LearnerAdvice:
        """The entry of `learners` for the recommended learner."""
        return next(each for each in self.learners if each.name == self.learner)

    def to_frame(self) -> pd.DataFrame:
        """One row for each learner, and one for each method."""
        rows = [each.to_dict() for each in self.learners]
        rows += [{"name": each.name, "single": each.score, "members": 1} for each in self.methods]
        return pd.DataFrame(rows).drop(columns="curve")
