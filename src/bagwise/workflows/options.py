"""The options of advise, size, select and fit, checked before any work starts."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, Self

from bagwise import defaults
from bagwise.analysis.combine import COMBINE_RULES
from bagwise.analysis.metrics import ALL_METRICS, Metric, default_metric
from bagwise.ensemble.schemes import SCHEMES, Recipe, make_recipe
from bagwise.ensemble.scoring import check_costs, choose_metric
from bagwise.errors import InputError, check_choice, check_fraction, check_whole
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.table.table import Table
from bagwise.table.target import TASKS
from bagwise.validation.checks.table import VALIDATIONS
from bagwise.validation.pool import SMALLEST_POOL
from bagwise.workflows.budget import NO_BUDGET, Budget

EFFORTS = {"quick": 0.1, "normal": 1.0, "full": math.inf}
"""The factor on the work that a learner is allowed."""

CHOICES: dict[str, Collection[str]] = {
    "task": TASKS,
    "metric": ALL_METRICS,
    "scheme": SCHEMES,
    "combine": COMBINE_RULES,
    "effort": EFFORTS,
    "validation": VALIDATIONS,
}
LARGEST_POOL = 300
_NO_KEYWORDS = ("others", "budget", "n_jobs", "usual_within")


@dataclass(frozen=True, kw_only=True)
class Options:
    """`pool` is the number of members fitted in each fold; None leaves it to the plan."""

    task: str = defaults.TASK
    metric: str | None = None
    costs: Mapping[Any, float] | None = None
    positive: Any = None
    within: Any = None  # `for_table` replaces None by `usual_within`.
    scheme: str = defaults.SCHEME
    combine: str = defaults.COMBINE
    effort: str = defaults.EFFORT
    validation: str = defaults.VALIDATION
    pool: int | None = None
    budget: Budget = NO_BUDGET
    seed: int = defaults.SEED
    n_jobs: int | None = None
    others: Mapping[str, Any] = field(default_factory=dict)  # The data's and the learners'.
    usual_within: float = defaults.WITHIN

    def __post_init__(self) -> None:
        for name, known in CHOICES.items():
            if (value := getattr(self, name)) is not None or name != "metric":
                check_choice("combining rule" if name == "combine" else name, value, known)
        check_costs(self.metric, self.costs)
        is_cost = self.costs and isinstance(self.within, Real) and float(self.within) >= 1
        if self.within not in (None, 0) and not is_cost:
            check_fraction("within", self.within)
        if self.pool is not None:
            check_whole("pool", self.pool, SMALLEST_POOL)
            if self.pool > LARGEST_POOL:
                raise InputError(
                    f"pool must be at most {LARGEST_POOL}, not {self.pool}. "
                    "Larger sizes are forecast."
                )

    @property
    def implied_task(self) -> str:
        is_numeric = self.metric is not None and ALL_METRICS[self.metric].task == "regression"
        return "regression" if is_numeric and self.task == "auto" else self.task

    def for_table(self, table: Table) -> Self:
        """With the defaults of the table's kind of target."""
        usual = default_metric(table.schema.task).default_within
        return replace(
            self, usual_within=usual, within=usual if self.within is None else self.within
        )

    @property
    def size_within(self) -> float:
        """The tolerance for a bag's size. With none, members are added until they stop paying."""
        return self.within or self.usual_within / 5

    @property
    def least_gain(self) -> float:
        """The gain from bagging that counts as help."""
        return self.within or self.usual_within

    def to_keywords(self) -> dict[str, Any]:
        """Those that differ from their defaults and affect the result, as plain values."""
        found = dict(self.others)
        for each in fields(self):
            if (value := getattr(self, each.name)) != each.default and value != {}:
                found["random_state" if each.name == "seed" else each.name] = value
        found |= {name: limit for name, limit in self.budget._asdict().items() if limit < math.inf}
        if self.costs:
            found["costs"] = {str(label): float(cost) for label, cost in self.costs.items()}
        if self.positive is not None:
            found["positive"] = str(self.positive)
        if self.within == self.usual_within:
            del found["within"]
        return {name: value for name, value in found.items() if name not in _NO_KEYWORDS}

    def recipe(self, learner: Learner, table: Table) -> Recipe:
        # An SVM's probabilities are shares of its pairwise votes. Their average favours a class
        # that is always second, and can give worse labels than one model, so the members vote.
        is_pairwise = registered_name(learner) == "svm" and len(table.schema.classes) > 2
        votes = is_pairwise and self.combine == "average" and self.metric_for(table).of_labels
        return make_recipe(learner, table.schema, self.scheme, "vote" if votes else self.combine)

    def metric_for(self, table: Table) -> Metric:
        totals = table.class_totals()
        return choose_metric(self.metric, table.schema, totals, self.costs, self.positive)
