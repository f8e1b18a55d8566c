"""What `advise` and `size` find. The fields are their JSON's keys, and scores are fractions."""

from dataclasses import asdict, dataclass, field

import pandas as pd

from bagwise.analysis.chance import is_decided
from bagwise.records import Record
from bagwise.workflows.advise.final_fit import FinalFit

_MILESTONES = (1, 3, 5, 10, 15, 25, 50, 100)


@dataclass(frozen=True)
class CurvePoint:
    """`law` is Fumera's; `low` and `high` span 95% of the ensembles of this size."""

    members: int
    score: float
    law: float
    low: float
    high: float
    measured: bool


@dataclass(frozen=True, kw_only=True)
class Sizing(Record):
    """One learner's curve. `remark` says what is unusual about it, if anything is.

    `members` has a margin. `least_members` has none, and is what `members_interval` is about.
    """

    learner: str
    metric: str
    within: float
    share: float | None
    members: int
    least_members: int
    members_interval: tuple[int, int]
    score: float
    single: float
    limit: float
    law_holds: bool
    remark: str
    pool: int
    curve: tuple[CurvePoint, ...]

    def milestones(self, *sizes: int) -> tuple[CurvePoint, ...]:
        """The curve at a few round sizes, and at these."""
        return tuple(self.curve[size - 1] for size in sorted({*_MILESTONES, *sizes}))

    def to_frame(self) -> pd.DataFrame:
        """The curve, with one row for each size."""
        return pd.DataFrame(map(asdict, self.curve))


@dataclass(frozen=True, kw_only=True)
class Setting(Record):
    """The table, and how it was cross-validated."""

    rows: int
    columns: int
    classes: int
    target: str
    groups: int | None
    in_order: bool
    metric: str
    costs: dict[str, float] | None
    positive: str | None
    within: float
    scheme: str
    combine: str
    folds: int
    repeats: int
    seed: int
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    title: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Gain(Record):
    """A bag against the single model. Positive is better; `helps` is yes, no or unclear.

    `chance` is the probability that it gains more than `within` on new rows.
    """

    gain: float
    gain_interval: tuple[float, float]
    helps: str
    chance: float
    rows_to_settle: int | None

    @property
    def is_decided(self) -> bool:
        return is_decided(self.chance)


@dataclass(frozen=True, kw_only=True)
class SizeRecord(Gain, Sizing, Setting):
    pass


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
class Model:
    """A learner at a size, with its cross-validated score. One member is the single model."""

    learner: str
    members: int
    score: float

    def __str__(self) -> str:
        name, size = repr(self.learner), self.members
        return f"a single {name} model" if size == 1 else f"a bag of {size:,} {name} members"


@dataclass(frozen=True)
class Probabilities:
    """Whether the choice's can be used; if not, why, and the best model whose can."""

    usable: bool
    reason: str | None
    rival: Model | None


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
    unlimited: Model


@dataclass(frozen=True, kw_only=True)
class AdviceRecord(Setting):
    """`score` is `cv_score` corrected for the choice; `guess` is that of ignoring the columns."""

    learner: str
    members: int
    score: float
    score_interval: tuple[float, float]
    cv_score: float
    bytes: int
    exportable: bool
    exportable_rival: Model | None  # The best model that exports, if the choice does not.
    flash: int | None  # Under a budget of flash: the final model's, as compact C.
    stack: int | None
    tolerance: float
    recall: dict[str, float]
    probabilities: Probabilities
    guess: float
    majority: str
    beats_guessing: bool
    best_beats_guessing: bool
    best: Model
    rivals: tuple[Model, ...]
    budget: BudgetOutcome | None
    left_out: tuple[str, ...]
    learners: tuple[LearnerAdvice, ...]
    latency: float = field(repr=False, compare=False)
    final_fit: FinalFit = field(repr=False, compare=False)

    @property
    def choice(self) -> Model:
        return Model(self.learner, self.members, self.cv_score)

    @property
    def chosen(self) -> LearnerAdvice:
        """The entry of `learners` for the recommended learner."""
        return next(each for each in self.learners if each.name == self.learner)

    def to_frame(self) -> pd.DataFrame:
        """One row for each learner."""
        rows = [each.to_dict() for each in self.learners]
        return pd.DataFrame(rows).drop(columns="curve")
