"""Sequential minimal optimisation for a linear machine with a free intercept (Platt 1998).

Each row has a sign y and a *pull* y * alpha, between 0 and y times its bound. The pulls add up to
0, and the weights w are the sum of pull * x. A row's *residual* is w . x - y. At the optimum, no
row whose pull can fall has a larger residual than one whose pull can rise (Keerthi et al. 2001).

A pass finds the residuals of the active rows, pairs those that should rise with those that should
fall, and moves each pair's pulls as far as is best. With w at hand a move costs only the length of
a row, so no kernel matrix is needed. Rows that rest at a bound are left out until the next review.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Floats, Indices
from bagwise.errors import warn
from bagwise.jit import kernel
from bagwise.tasks import stop_if_abandoned

_TOLERANCE = 0.002
_GAIN_PER_REVIEW = 0.2
_CELLS_PER_CALL = 200_000_000
_MAX_VISITS_PER_ROW = 20_000
_MAX_VISITS_AT_LEAST = 100_000_000


class _Problem(NamedTuple):
    inputs: Floats  # (rows, inputs)
    limits: Floats  # (rows,): the sign times the bound
    pulls: Floats  # (rows,)
    plane: Floats  # w, then the intercept


def fit_plane(inputs: Floats, limits: Floats) -> Floats:
    """The weights, then the intercept. `limits` are the rows' bounds, with their classes' signs."""
    problem = _Problem(inputs, limits, np.zeros(len(inputs)), np.zeros(inputs.shape[1] + 1))
    visits = max(_CELLS_PER_CALL // (inputs.shape[1] + 30), 100 * len(inputs))
    for _ in range(0, max(_MAX_VISITS_PER_ROW * len(inputs), _MAX_VISITS_AT_LEAST), visits):
        stop_if_abandoned()
        if _improve(problem, visits):
            break
    else:
        warn("An svm stopped short of its optimum. Lower C or the row weights to reach it.")
    return problem.plane


@kernel
def _improve(problem: _Problem, visits: int) -> bool:
    """Make passes until the optimum is reached, or about this many rows have been looked at."""
    n_rows = len(problem.pulls)
    active, residuals = np.arange(n_rows), np.empty(n_rows)
    risers, fallers = np.empty(n_rows, dtype=np.intp), np.empty(n_rows, dtype=np.intp)
    n_active, review_at, shuffler = n_rows, 0.0, np.uint64(visits)
    while visits > 0:
        visits -= n_active
        riser, faller, level = _find_residuals(problem, active[:n_active], residuals)
        lowest, highest = residuals[riser], residuals[faller]
        problem.plane[-1] = -(lowest + highest) / 2
        if n_active == n_rows:
            if highest - lowest <= _TOLERANCE:
                return True
            review_at = max(_TOLERANCE, _GAIN_PER_REVIEW * (highest - lowest))
        elif highest - lowest <= review_at:
            n_active = n_rows
            continue

        n_kept = n_risers = n_fallers = 0
        for place in range(n_active):
            row = active[place]
            can_rise, can_fall = _room(problem, row, 1) > 0, _room(problem, row, -1) > 0
            residual = residuals[row]
            risers[n_risers], fallers[n_fallers] = row, row
            n_risers += can_rise & (residual < level)
            n_fallers += can_fall & (residual > level)
            active[place], active[n_kept] = active[n_kept], row
            n_kept += (can_rise & (residual <= highest)) | (can_fall & (residual >= lowest))
        n_active = n_kept

        _move(problem, riser, faller)  # The worst pair alone guarantees progress.
        while n_risers and n_fallers:
            shuffler = shuffler * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            i = (np.intp(shuffler >> np.uint64(40)) * n_risers) >> 24
            j = (np.intp(shuffler >> np.uint64(16) & np.uint64(2**24 - 1)) * n_fallers) >> 24
            riser, faller = risers[i], fallers[j]
            _move(problem, riser, faller)
            # If just one of the two reached its bound, the other gets a new partner.
            risen, fallen = _room(problem, riser, 1) == 0, _room(problem, faller, -1) == 0
            if risen or not fallen:
                n_risers -= 1
                risers[i] = risers[n_risers]
            if fallen or not risen:
                n_fallers -= 1
                fallers[j] = fallers[n_fallers]
    return False


@kernel(inline=True, borrow=True)
def _room(problem: _Problem, row: int, direction: int) -> float:
    """How far a row's pull can rise (direction 1) or fall (-1)."""
    return max(direction * problem.limits[row], 0.0) - direction * problem.pulls[row]


@kernel(reorder=True, borrow=True)
def _find_residuals(problem: _Problem, rows: Indices, residuals: Floats) -> tuple[int, int, float]:
    """Return the lowest row that can rise, the highest that can fall, and a level between them."""
    riser = faller = rows[0]
    lowest, highest, free_total, n_free = np.inf, -np.inf, 0.0, 0
    for row in rows:
        x, residual = problem.inputs[row], 0.0
        for j in range(len(x)):
            residual += problem.plane[j] * x[j]
        residuals[row] = residual = residual - np.sign(problem.limits[row])
        can_rise, can_fall = _room(problem, row, 1) > 0, _room(problem, row, -1) > 0
        if can_rise & (residual < lowest):
            riser, lowest = row, residual
        if can_fall & (residual > highest):
            faller, highest = row, residual
        free_total += residual * (can_rise & can_fall)
        n_free += can_rise & can_fall
    return riser, faller, (free_total + (lowest + highest) / 2) / (n_free + 1)


@kernel(reorder=True, borrow=True)
def _move(problem: _Problem, riser: int, faller: int) -> None:
    """Shift the best amount of pull from one row to another."""
    inputs, limits, pulls, plane = problem
    up, down = inputs[riser], inputs[faller]
    gap, curvature = 0.0, 0.0
    for j in range(len(up)):
        gap += plane[j] * (down[j] - up[j])
        curvature += (down[j] - up[j]) * (down[j] - up[j])
    gap += np.sign(limits[riser]) - np.sign(limits[faller])
    if gap <= 0:
        return
    above, below = _room(problem, riser, 1), _room(problem, faller, -1)
    amount = min(gap / curvature, above, below)
    # A pull that reaches its bound is set to it, so that rounding leaves no sliver of room.
    slack = amount * (1 + 1e-10)
    pulls[riser] = pulls[riser] + amount if above > slack else max(limits[riser], 0.0)
    pulls[faller] = pulls[faller] - amount if below > slack else min(limits[faller], 0.0)
    for j in range(len(up)):
        plane[j] -= amount * (down[j] - up[j])
