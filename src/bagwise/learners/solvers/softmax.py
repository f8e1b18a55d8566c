"""Multinomial logistic or linear regression with a ridge penalty, by L-BFGS (Liu and Nocedal 1989).

The rows are sparse, so a nominal column costs the same whatever its number of categories. The
weights are (inputs + 1, planes), with the intercepts last. Two classes share one plane, and more
have one each, as in scikit-learn.

The search works on centred inputs, and scales each weight by its curvature at the start. That
leaves the optimum as it is, and reaches it in far fewer steps. BLAS is avoided, since its bits
depend on its threads.
"""

import math
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import uintp
from bagwise.tasks import stop_if_abandoned

_MEMORY = 12
_MOST_STEPS = 500
_TOLERANCE = 1e-10  # The fall in loss that is still to come, for each row.
_SUFFICIENT_FALL = 1e-4


class SparseRows(NamedTuple):
    """Row i has the inputs and values from `starts[i]`. Its other inputs are 0."""

    starts: Indices
    inputs: Ints
    values: Floats
    y: Ints  # from 0, with every class present
    weights: Floats
    targets: Floats = np.empty(0)  # Standard scores of a numeric target, whose `y` is all 0.


def fit_softmax(rows: SparseRows, n_inputs: int, penalty: float) -> Floats:
    """Minimise the weighted log loss plus penalty/2 times the squares of all but the intercepts.

    For a numeric target, the loss is half the squared error.
    """
    total = rows.weights.sum()
    prior = np.bincount(rows.y, rows.weights) / total
    start, spread = np.log(prior), prior * (1 - prior)
    spread = np.ones(1) if len(rows.targets) else spread
    if len(prior) == 2:
        start, spread = start[1:] - start[0], spread[1:]
    weighted = rows.values * rows.weights.repeat(np.diff(rows.starts))
    means = np.bincount(rows.inputs, weighted, n_inputs) / total
    squares = np.bincount(rows.inputs, weighted * rows.values, n_inputs)
    curvature = np.outer(np.append(np.maximum(0, squares - total * means**2), total), spread)
    curvature[:-1] += penalty
    scale = curvature**-0.5

    def uncentred(point: Floats) -> Floats:
        weights = point.reshape(scale.shape) * scale
        weights[-1] += start - (weights[:-1] * means[:, None]).sum(axis=0)
        return weights

    def objective(point: Floats) -> tuple[float, Floats]:
        weights, gradient = uncentred(point), np.zeros(scale.shape)
        loss = _add_gradient(rows, weights, penalty, means, np.empty(len(start)), gradient)
        return loss, (gradient * scale).ravel()

    point = np.zeros(scale.size)
    loss, gradient = objective(point)
    moves, changes = np.zeros((2, _MEMORY, scale.size))
    direction, scratch = np.empty(scale.size), np.empty((2, _MEMORY))
    for step in range(_MOST_STEPS):
        stop_if_abandoned()
        slope = _fill_direction(gradient, moves, changes, step, scratch, direction)
        if not -slope > _TOLERANCE * total:
            break
        for length in (0.5**halvings for halvings in range(40)):
            new_loss, new_gradient = objective(point + length * direction)
            if new_loss <= loss + _SUFFICIENT_FALL * length * slope:
                break
        else:
            break
        moves[step % _MEMORY], changes[step % _MEMORY] = length * direction, new_gradient - gradient
        point, loss, gradient = point + length * direction, new_loss, new_gradient
    return uncentred(point)


@kernel(borrow=True)
def _add_gradient(
    rows: SparseRows, weights: Floats, penalty: float, means: Floats, sums: Floats, gradient: Floats
) -> float:
    """Return the objective. The gradient is that for centred inputs."""
    starts, inputs, values, y, row_weights, targets = rows
    last, n_planes, loss = len(means), len(sums), 0.0
    for row in range(len(y)):
        first, end = uintp(starts[row]), uintp(starts[row + 1])
        if n_planes == 1:  # The same arithmetic, several times as fast without the inner loops.
            score = weights[last, 0]
            for j in range(first, end):
                score += weights[np.uint32(inputs[j]), 0] * values[j]
            if len(targets):
                residual = row_weights[row] * (score - targets[row])
                loss += residual * (score - targets[row]) / 2
            else:
                odds = math.exp(-abs(score))
                loss += row_weights[row] * (math.log(1 + odds) + max(0.0, score) - y[row] * score)
                residual = row_weights[row] * ((1.0 if score > 0 else odds) / (1 + odds) - y[row])
            for j in range(first, end):
                gradient[np.uint32(inputs[j]), 0] += residual * values[j]
            gradient[last, 0] += residual
            continue
        for k in range(n_planes):
            sums[k] = weights[last, k]
        for j in range(first, end):
            index, value = np.uint32(inputs[j]), values[j]
            for k in range(n_planes):
                sums[k] += weights[index, k] * value
        top, mass = -np.inf, 0.0
        for k in range(n_planes):
            top = max(top, sums[k])
        loss += row_weights[row] * (top - sums[y[row]])
        for k in range(n_planes):
            sums[k] = math.exp(sums[k] - top)
            mass += sums[k]
        loss += row_weights[row] * math.log(mass)
        for k in range(n_planes):
            sums[k] = row_weights[row] * (sums[k] / mass - (k == y[row]))
            gradient[last, k] += sums[k]
        for j in range(first, end):
            index, value = np.uint32(inputs[j]), values[j]
            for k in range(n_planes):
                gradient[index, k] += sums[k] * value
    for j in range(last):
        for k in range(n_planes):
            loss += penalty / 2 * weights[j, k] * weights[j, k]
            gradient[j, k] += penalty * weights[j, k] - means[j] * gradient[last, k]
    return loss


@kernel(borrow=True)
def _fill_direction(
    gradient: Floats, moves: Floats, changes: Floats, step: int, scratch: Floats, direction: Floats
) -> float:
    """The two-loop recursion over the last moves. Return the slope along the direction."""
    memory, n = moves.shape
    for j in range(n):
        direction[j] = -gradient[j]
    for past in range(step - 1, max(0, step - memory) - 1, -1):
        k = past % memory
        scratch[0, k] = _dot(moves[k], changes[k])
        scratch[1, k] = _dot(moves[k], direction) / scratch[0, k]
        for j in range(n):
            direction[j] -= scratch[1, k] * changes[k, j]
    if step:
        k = (step - 1) % memory
        factor = scratch[0, k] / _dot(changes[k], changes[k])
        for j in range(n):
            direction[j] *= factor
    for past in range(max(0, step - memory), step):
        k = past % memory
        factor = scratch[1, k] - _dot(changes[k], direction) / scratch[0, k]
        for j in range(n):
            direction[j] += factor * moves[k, j]
    return _dot(gradient, direction)


@kernel(borrow=True)
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total
