"""One learner's score by ensemble size, and the size that is enough."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from bagwise.analysis.ensemble_size import (
    MAX_MEMBERS,
    interval_for_share,
    interval_within,
    least_size,
    size_for_share,
    size_within,
)
from bagwise.analysis.forecast import law_past_pool, spread
from bagwise.analysis.size_law import FUMERA, Law
from bagwise.arrays import Floats
from bagwise.records import Record
from bagwise.validation.pool import SMALLEST_POOL, PoolScores

_SIZES_SHOWN = 100
_NORMAL_95 = 1.96
_LAW_CHECKED_FROM = 5
_LAW_SLACK = 0.2  # As a share of the reduction.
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


def make_sizing(scores: PoolScores, within: float, share: float | None = None) -> Sizing:
    cv, measured = scores.cv, scores.curve
    metric = cv.metric
    fitted = law_past_pool(metric, measured)
    limit = float(metric.clip_to_range(fitted.limit))
    resampled = cv.bootstrap.drawn(scores.pool.mean(axis=0))
    tolerance = metric.tolerance(within, min(limit, measured[-1]) or measured[-1])
    if share is None:
        members = size_within(metric, measured, tolerance)
        low, high = interval_within(metric, resampled, tolerance)
    else:
        members = size_for_share(measured, share) if measured[0] - limit > tolerance else 1
        if metric.law_of_square and members > 1:  # Its law is exact, and needs no fitted shift.
            members = least_size(metric, measured, (1 - share) * (measured[0] - limit))
        low, high = interval_for_share(resampled, share)

    pool = len(measured)
    sizes = np.arange(1, max(_SIZES_SHOWN, pool, members) + 1)
    losses = np.concatenate([measured, metric.clip_to_range(fitted(sizes[pool:]))])
    law = (fitted if metric.law_of_square else Law(limit, measured[0] - limit, FUMERA))(sizes)
    margin = _NORMAL_95 * spread(metric, scores.variance, len(sizes))
    band = np.sort(
        metric.as_score(metric.clip_to_range([losses - margin, losses + margin])), axis=0
    )
    columns = (sizes, metric.as_score(losses), metric.as_score(law), *band, sizes <= pool)
    remark = _deviation_from_law(measured, law[:pool], limit, tolerance)
    law_holds = not remark
    if members == MAX_MEMBERS:
        remark += f" Even {MAX_MEMBERS:,} members may not be enough; try a wider --within."
    return Sizing(
        learner=scores.plan.name,
        metric=metric.name,
        within=within,
        share=share,
        members=members,
        least_members=members if share else min(members, least_size(metric, measured, tolerance)),
        members_interval=(min(low, members), max(high, members)),
        score=float(metric.as_score(losses[members - 1])),
        single=metric.as_score(cv.mean(scores.single)),
        limit=metric.as_score(limit),
        law_holds=law_holds,
        remark=remark.strip(),
        pool=pool,
        curve=tuple(map(CurvePoint, *(column.tolist() for column in columns))),
    )


def _deviation_from_law(measured: Floats, law: Floats, limit: float, within: float) -> str:
    """Why Fumera's law does not describe the curve, if it does not."""
    if len(measured) < SMALLEST_POOL:
        return "Too few members were fitted to check Fumera's law."
    reduction = measured[0] - limit
    checked = slice(_LAW_CHECKED_FROM - 1, None)
    if reduction > within and np.abs(measured - law)[checked].max() <= _LAW_SLACK * reduction:
        return ""
    best = int(measured.argmin()) + 1
    if 2 * best <= len(measured) and measured[-1] - measured[best - 1] > within:
        return f"The score is best at a size of {best}, and more members make it worse."
    if reduction <= within:
        return "There is no reduction to speak of: one member does about as well as many."
    slower = (measured - law)[checked].mean() > 0
    return f"The score improves {'more slowly' if slower else 'sooner'} than Fumera's law predicts."
