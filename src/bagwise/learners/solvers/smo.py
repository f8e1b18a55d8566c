"""Sequential minimal optimisation for a linear SVM with a free intercept (Platt 1998).

Each row has a sign y and a *dual* coefficient y * alpha, between 0 and y times its bound. The duals
add up to 0, and the weights w are the sum of dual * x. A row's *gradient* is w . x - y. At the
optimum, no row whose dual can go down has a larger gradient than one whose dual can go up (Keerthi
et al. 2001).

A pass finds the gradients of the active rows, pairs those that should go up with those that should
go down, and optimises each pair. With w at hand that costs only the length of a row, so no kernel
matrix is needed. Rows that rest at a bound are left out for some passes (shrinking).
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Floats, Indices
from bagwise.errors import warn
from bagwise.jit import kernel
from bagwise.tasks import stop_if_abandoned

_TOLERANCE = 0.002
_UNSHRINK_AT = 0.2
_VALUES_PER_CALL = 200_000_000
_MAX_VISITS_PER_ROW = 20_000
_MAX_VISITS_AT_LEAST = 100_000_000


class _Problem(NamedTuple):
    inputs: Floats  # (rows, inputs)
    indicators: Indices  # (rows, columns): the place in `plane` of each column's one input of 1
    limits: Floats  # (rows,): the sign times the bound
    duals: Floats  # (rows,)
    plane: Floats  # w, then the intercept


def fit_plane(inputs: Floats, indicators: Indices, limits: Floats, n_weights: int) -> Floats:
    """The weights of the inputs, then those of the indicators, then the intercept.

    `limits` are the rows' bounds, with their classes' signs.
    """
    problem = _Problem(inputs, indicators, limits, np.zeros(len(inputs)), np.zeros(n_weights + 1))
    work = inputs.shape[1] + indicators.shape[1] + 30
    visits = max(_VALUES_PER_CALL // work, 100 * len(inputs))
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
    n_rows = len(problem.duals)
    active, gradients = np.arange(n_rows), np.empty(n_rows)
    ups, downs = np.empty(n_rows, dtype=np.intp), np.empty(n_rows, dtype=np.intp)
    n_active, unshrink_gap, random_state = n_rows, 0.0, np.uint64(visits)
    while visits > 0:
        visits -= n_active
        up, down, level = _find_gradients(problem, active[:n_active], gradients)
        lowest, highest = gradients[up], gradients[down]
        problem.plane[-1] = -(lowest + highest) / 2
        if n_active == n_rows:
            if highest - lowest <= _TOLERANCE:
                return True
            unshrink_gap = max(_TOLERANCE, _UNSHRINK_AT * (highest - lowest))
        elif highest - lowest <= unshrink_gap:
            n_active = n_rows
            continue

        n_kept = n_ups = n_downs = 0
        for index in range(n_active):
            row = active[index]
            can_rise, can_fall = _to_bound(problem, row, 1) > 0, _to_bound(problem, row, -1) > 0
            gradient = gradients[row]
            ups[n_ups], downs[n_downs] = row, row
            n_ups += can_rise & (gradient < level)
            n_downs += can_fall & (gradient > level)
            active[index], active[n_kept] = active[n_kept], row
            n_kept += (can_rise & (gradient <= highest)) | (can_fall & (gradient >= lowest))
        n_active = n_kept

        _update_pair(problem, up, down)  # The worst pair alone guarantees progress.
        while n_ups and n_downs:
            random_state = random_state * np.uint64(6364136223846793005) + np.uint64(
                1442695040888963407
            )
            i = (np.intp(random_state >> np.uint64(40)) * n_ups) >> 24
            j = (np.intp(random_state >> np.uint64(16) & np.uint64(2**24 - 1)) * n_downs) >> 24
            up, down = ups[i], downs[j]
            _update_pair(problem, up, down)
            # If just one of the two reached its bound, the other gets a new partner.
            up_at_bound, down_at_bound = (
                _to_bound(problem, up, 1) == 0,
                _to_bound(problem, down, -1) == 0,
            )
            if up_at_bound or not down_at_bound:
                n_ups -= 1
                ups[i] = ups[n_ups]
            if down_at_bound or not up_at_bound:
                n_downs -= 1
                downs[j] = downs[n_downs]
    return False


@kernel(inline=True, borrow=True)
def _to_bound(problem: _Problem, row: int, direction: int) -> float:
    """How far a row's dual can go up (direction 1) or down (-1)."""
    return max(direction * problem.limits[row], 0.0) - direction * problem.duals[row]


@kernel(reorder=True, borrow=True)
def _find_gradients(problem: _Problem, rows: Indices, gradients: Floats) -> tuple[int, int, float]:
    """The lowest row that can go up, the highest that can go down, and a level between them."""
    up = down = rows[0]
    lowest, highest, free_total, n_free = np.inf, -np.inf, 0.0, 0
    for row in rows:
        x, gradient = problem.inputs[row], 0.0
        for j in range(len(x)):
            gradient += problem.plane[j] * x[j]
        for j in range(problem.indicators.shape[1]):
            gradient += problem.plane[problem.indicators[row, j]]
        gradients[row] = gradient = gradient - np.sign(problem.limits[row])
        can_rise, can_fall = _to_bound(problem, row, 1) > 0, _to_bound(problem, row, -1) > 0
        if can_rise & (gradient < lowest):
            up, lowest = row, gradient
        if can_fall & (gradient > highest):
            down, highest = row, gradient
        free_total += gradient * (can_rise & can_fall)
        n_free += can_rise & can_fall
    return up, down, (free_total + (lowest + highest) / 2) / (n_free + 1)


@kernel(reorder=True, borrow=True)
def _update_pair(problem: _Problem, up: int, down: int) -> None:
    """Optimise two rows' duals, keeping their sum."""
    inputs, indicators, limits, duals, plane = problem
    x_up, x_down = inputs[up], inputs[down]
    gap, curvature = 0.0, 0.0
    for j in range(len(x_up)):
        gap += plane[j] * (x_down[j] - x_up[j])
        curvature += (x_down[j] - x_up[j]) * (x_down[j] - x_up[j])
    for j in range(indicators.shape[1]):
        gap += plane[indicators[down, j]] - plane[indicators[up, j]]
        curvature += 2 * (indicators[down, j] != indicators[up, j])
    gap += np.sign(limits[up]) - np.sign(limits[down])
    if gap <= 0:
        return
    above, below = _to_bound(problem, up, 1), _to_bound(problem, down, -1)
    amount = min(gap / curvature, above, below)
    # A dual that reaches its bound is set to it, so that rounding cannot leave it just short.
    slack = amount * (1 + 1e-10)
    duals[up] = duals[up] + amount if above > slack else max(limits[up], 0.0)
    duals[down] = duals[down] - amount if below > slack else min(limits[down], 0.0)
    for j in range(len(x_up)):
        plane[j] -= amount * (x_down[j] - x_up[j])
    for j in range(indicators.shape[1]):
        if indicators[down, j] != indicators[up, j]:
            plane[indicators[down, j]] -= amount
            plane[indicators[up, j]] += amount
