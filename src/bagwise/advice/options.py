"""What the user asks, checked before any work starts."""

import math
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from bagwise.analysis.combine import COMBINE_RULES
from bagwise.analysis.metrics import METRICS
from bagwise.ensemble.schemes import SCHEMES
from bagwise.errors import InputError, check_choice, check_whole

EFFORTS = {"quick": 0.1, "normal": 1.0, "full": math.inf}
"""The factor on the work that a learner is allowed."""

SMALLEST_POOL = 10
LARGEST_POOL = 300


@dataclass(frozen=True, kw_only=True)
class AdviceOptions:
    """`pool` is the number of members fitted in each fold; None leaves it to the plan."""

    metric: str = "error"
    within: float = 0.005
    scheme: str = "bagging"
    combine: str = "average"
    effort: str = "normal"
    pool: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("metric", self.metric, METRICS)
        check_choice("scheme", self.scheme, SCHEMES)
        check_choice("combining rule", self.combine, COMBINE_RULES)
        check_choice("effort", self.effort, EFFORTS)
        check_fraction("within", self.within, "0.005 for half a percentage point")
        if self.pool is not None:
            check_whole("pool", self.pool, SMALLEST_POOL)
            if self.pool > LARGEST_POOL:
                raise InputError(
                    f"pool must be at most {LARGEST_POOL}, not {self.pool}. "
                    "Larger sizes are forecast."
                )


def take_question(options: dict[str, Any]) -> AdviceOptions:
    """Remove a question's fields from a command's options."""
    return AdviceOptions(**{each.name: options.pop(each.name) for each in fields(AdviceOptions)})


def check_fraction(name: str, value: Any, example: str) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie between 0 and 1, such as {example}, not {value!r}.")
