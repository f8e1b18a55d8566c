"""The options of advise, size, select and fit, checked before any work starts."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from bagwise import defaults
from bagwise.analysis.combine import COMBINE_RULES
from bagwise.analysis.metrics import METRICS, Metric
from bagwise.ensemble.schemes import SCHEMES, Recipe, make_recipe
from bagwise.ensemble.scoring import check_costs, choose_metric
from bagwise.errors import InputError, check_choice, check_fraction, check_whole
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.table.table import Table
from bagwise.validation.checks.table import VALIDATIONS
from bagwise.validation.pool import SMALLEST_POOL
from bagwise.workflows.budget import NO_BUDGET, Budget

EFFORTS = {"quick": 0.1, "normal": 1.0, "full": math.inf}
"""The factor on the work that a learner is allowed."""

CHOICES: dict[str, Collection[str]] = {
    "metric": METRICS,
    "scheme": SCHEMES,
    "combine": COMBINE_RULES,
    "effort": EFFORTS,
    "validation": VALIDATIONS,
}
LARGEST_POOL = 300


@dataclass(frozen=True, kw_only=True)
class Options:
    """`pool` is the number of members fitted in each fold; None leaves it to the plan."""

    metric: str | None = None
    costs: Mapping[Any, float] | None = None
    positive: Any = None
    within: float = defaults.WITHIN
    scheme: str = defaults.SCHEME
    combine: str = defaults.COMBINE
    effort: str = defaults.EFFORT
    validation: str = defaults.VALIDATION
    pool: int | None = None
    budget: Budget = NO_BUDGET
    seed: int = defaults.SEED
    n_jobs: int | None = None
    others: Mapping[str, Any] = field(default_factory=dict)  # The data's and the learners'.

    def __post_init__(self) -> None:
        for name, known in CHOICES.items():
            if (value := getattr(self, name)) is not None or name != "metric":
                check_choice("combining rule" if name == "combine" else name, value, known)
        check_costs(self.metric, self.costs)
        if not (
            isinstance(self.within, Real)
            and (self.within == 0 or (self.costs and self.within >= 1))
        ):
            check_fraction("within", self.within)
        if self.pool is not None:
            check_whole("pool", self.pool, SMALLEST_POOL)
            if self.pool > LARGEST_POOL:
                raise InputError(
                    f"pool must be at most {LARGEST_POOL}, not {self.pool}. "
                    "Larger sizes are forecast."
                )

    @property
    def size_within(self) -> float:
        """The tolerance for a bag's size. With none, members are added until they stop paying."""
        return self.within or defaults.WITHIN / 5

    @property
    def least_gain(self) -> float:
        """The gain from bagging that counts as help."""
        return self.within or defaults.WITHIN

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
        return {k: v for k, v in found.items() if k not in ("others", "budget", "n_jobs")}

    def recipe(self, learner: Learner, table: Table) -> Recipe:
        # An SVM's probabilities are shares of its pairwise votes. Their average favours a class
        # that is always second, and can give worse labels than one model, so the members vote.
        is_pairwise = registered_name(learner) == "svm" and len(table.schema.classes) > 2
        votes = is_pairwise and self.combine == "average" and self.metric_for(table).of_labels
        return make_recipe(learner, table.schema, self.scheme, "vote" if votes else self.combine)

    def metric_for(self, table: Table) -> Metric:
        totals = table.class_totals()
        return choose_metric(self.metric, table.schema, totals, self.costs, self.positive)
