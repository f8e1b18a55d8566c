"""Five-fold cross-validation of naive Bayes on binned rows, with one pass to count all folds.

The table has a line for each bin, and in it a *lane* for each class and fold. It first holds the
weight in each fold, and then the log likelihood of the bin less that of the column's commonest
value. A row's score is therefore a base plus the lines of its few bins.
"""

import math
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import intp, uint32, uintp
from bagwise.learners.bayes_tree.node import Bins

FOLDS = 5
_TIE = 1e-9  # Log scores closer than this are equal, and the first class wins.


class Copies(NamedTuple):
    """The copies of rows to cross-validate."""

    rows: Array
    folds: Array
    weights: Floats


class Logs(NamedTuple):
    table: Floats  # log(i + 1)
    has_all: bool  # Every weight is whole and within the table.


@kernel
def misclassified(
    copies: Copies, y: Ints, n_classes: int, nominal: Bins, numeric: Bins, logs: Logs, limit: float
) -> float:
    """The weight of the copies predicted wrongly, or a part of it that already reaches `limit`.

    The numeric bins are numbered after the nominal ones.
    """
    slots = np.zeros(n_classes, dtype=np.uint32)
    n_slots = _number_classes(copies.rows, y, slots)
    n_bins = 0
    for bins in (nominal, numeric):
        for column in range(len(bins.columns)):
            n_bins += bins.columns[column, 1]
    # The last line counts every row, and becomes the base.
    table, scratch = np.zeros((n_bins + 1, n_slots * FOLDS)), np.empty((3, FOLDS))
    _count(copies, y, slots, nominal, numeric, table)
    _take_logs(table, nominal, numeric, logs, scratch)
    return _errors(copies, y, slots, nominal, numeric, table, limit)


@kernel(borrow=True)
def _number_classes(rows: Array, y: Ints, slots: Array) -> int:
    """Number the classes present, and one that stands for the absent ones, which can win too."""
    for row in rows:
        slots[uint32(y[row])] = 1
    n_slots, has_absent = 0, False
    for k in range(len(slots)):
        needed = slots[k] == 1 or not has_absent
        has_absent |= slots[k] == 0
        slots[k] = n_slots
        n_slots += needed
    return n_slots


@kernel(borrow=True)
def _count(
    copies: Copies, y: Ints, slots: Array, nominal: Bins, numeric: Bins, table: Floats
) -> None:
    for index, row in enumerate(copies.rows):
        lane = uint32(slots[uint32(y[row])] * FOLDS + copies.folds[index])
        weight = copies.weights[index]
        table[len(table) - 1, lane] += weight
        for entry in range(nominal.starts[row], nominal.starts[row + 1]):
            table[nominal.entries[entry], lane] += weight
        if len(numeric.columns):
            for entry in range(numeric.starts[row], numeric.starts[row + 1]):
                table[numeric.entries[entry], lane] += weight


@kernel(inline=True, borrow=True)
def _log_smoothed(weight: float, logs: Logs) -> float:
    if logs.has_all:
        return logs.table[uint32(weight)]
    whole = intp(weight)
    if whole == weight and uintp(whole) < uintp(len(logs.table)):
        return logs.table[uintp(whole)]
    return math.log(weight + 1)


@kernel(inline=True, borrow=True)
def _sum_of_folds(table: Floats, line: int, lane: int) -> float:
    total = 0.0
    for fold in range(FOLDS):
        total += table[uintp(line), uintp(lane + fold)]
    return total


@kernel(borrow=True)
def _take_logs(table: Floats, nominal: Bins, numeric: Bins, logs: Logs, scratch: Floats) -> None:
    """Turn counts into log likelihoods, one class at a time. Each fold learns from the others."""
    base, totals, commonest, divisor = table[-1], scratch[0], scratch[1], scratch[2]
    for lane in range(0, len(base), FOLDS):
        total = _sum_of_folds(table, len(table) - 1, lane)
        for fold in range(FOLDS):
            totals[fold] = total - base[lane + fold]
            base[lane + fold] = _log_smoothed(totals[fold], logs)
        stop, divisor_for = 0, 0
        for columns in (nominal.columns, numeric.columns):
            for column in range(len(columns)):
                n_values, has_missing = columns[column, 0], columns[column, 2]
                first, stop = uintp(stop), stop + columns[column, 1]
                missing = _sum_of_folds(table, first, lane) if has_missing else 0.0
                if missing > 0 or n_values != divisor_for:
                    for fold in range(FOLDS):
                        unknown = missing - table[first, lane + fold] if missing > 0 else 0.0
                        divisor[fold] = _log_smoothed(totals[fold] - unknown + n_values - 1, logs)
                    divisor_for = 0 if missing > 0 else n_values
                for fold in range(FOLDS):
                    commonest[fold] = totals[fold]
                for line in range(first, uintp(stop)):
                    total = _sum_of_folds(table, line, lane)
                    for fold in range(FOLDS):
                        outside = total - table[line, uintp(lane + fold)]
                        commonest[fold] -= outside
                        table[line, uintp(lane + fold)] = _log_smoothed(outside, logs)
                for fold in range(FOLDS):
                    commonest[fold] = _log_smoothed(commonest[fold], logs)
                    base[uintp(lane + fold)] += commonest[fold] - divisor[fold]
                for fold in range(FOLDS if has_missing else 0):
                    table[first, lane + fold] = divisor[fold]
                for line in range(first, uintp(stop)):
                    for fold in range(FOLDS):
                        table[line, uintp(lane + fold)] -= commonest[fold]


@kernel(borrow=True)
def _errors(
    copies: Copies, y: Ints, slots: Array, nominal: Bins, numeric: Bins, table: Floats, limit: float
) -> float:
    n_slots, base, error = table.shape[1] // FOLDS, table[-1], 0.0
    for index, row in enumerate(copies.rows):
        fold, best, winner = copies.folds[index], -np.inf, 0
        # Three classes at a time, so that their sums overlap in the processor.
        for slot in range(0, n_slots, 3):
            a = uint32(slot * FOLDS + fold)
            b = uint32(min(slot + 1, n_slots - 1) * FOLDS + fold)
            c = uint32(min(slot + 2, n_slots - 1) * FOLDS + fold)
            scores = _add_lines(table, nominal, row, (a, b, c), (base[a], base[b], base[c]))
            if len(numeric.columns):
                scores = _add_lines(table, numeric, row, (a, b, c), scores)
            for offset in range(3):
                wins = scores[offset] > best + _TIE
                best, winner = scores[offset] if wins else best, slot + offset if wins else winner
        error += copies.weights[index] * (winner != slots[uint32(y[row])])
        if error >= limit:
            break
    return error


@kernel(inline=True, borrow=True)
def _add_lines(
    table: Floats, bins: Bins, row: int, lanes: tuple[int, int, int], sums: tuple[float, ...]
) -> tuple[float, float, float]:
    a, b, c = sums
    for entry in range(bins.starts[row], bins.starts[row + 1]):
        line = bins.entries[entry]
        a, b, c = a + table[line, lanes[0]], b + table[line, lanes[1]], c + table[line, lanes[2]]
    return a, b, c
