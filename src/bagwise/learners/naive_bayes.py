"""Naive Bayes with one normal distribution per class and numeric column (John and Langley 1995).

A numeric column has a *precision*, the mean gap between the member's distinct values. Values are
rounded to whole steps of it, and a likelihood is the probability of that one step.

A member is one matrix with a column per class. Its first line is the log prior. Each drawn column
then adds a line of log likelihoods per category or, if it is numeric, three lines: the precision,
and the means and deviations counted in steps.
"""

import math
from dataclasses import dataclass

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import uint32
from bagwise.learners.common.cost import CalibratedLearner, TableSize, Terms
from bagwise.learners.common.value_order import known_rows, value_order
from bagwise.learners.members import (
    Members,
    Ragged,
    require,
    require_array,
    require_below,
    require_logs,
)
from bagwise.learners.protocol import Draws, Fit
from bagwise.table.schema import Schema
from bagwise.table.table import Table

_NUMERIC_LINES = 3
_DEFAULT_PRECISION = 0.01
_MIN_DEVIATION = 1 / 6
_MIN_LIKELIHOOD = 1e-75
_MAX_STEPS = 1e150  # Squares stay finite.
_REMEMBERED_STEPS = 4096


@dataclass(frozen=True, eq=False)
class NaiveBayesMembers(Members):
    columns: Ints
    lines: Ragged

    def proba(self, table: Table) -> Floats:
        proba = np.empty((len(self.columns), table.n_rows, table.schema.n_classes))
        _predict(table.values, table.schema.arities, self.columns, *self.lines, proba)
        return proba

    def check(self, schema: Schema) -> None:
        require_array("columns", self.columns, np.int32, (None, None))
        require_below("columns", self.columns, schema.n_columns)
        require_array("lines", self.lines.values, np.float64, (None, schema.n_classes))
        expected = _line_starts(schema.arities, self.columns)
        require(np.array_equal(self.lines.starts, expected), "'lines' does not fit the columns")
        require(np.isfinite(self.lines.values).all(), "'lines' holds a value that is not finite")
        arities = np.insert(schema.arities[self.columns], 0, 1, axis=1).ravel()  # 1: the prior.
        is_log = np.repeat(arities > 0, np.where(arities, arities, _NUMERIC_LINES))
        require_logs("lines", self.lines.values[is_log])
        normals = self.lines.values[~is_log].reshape(-1, _NUMERIC_LINES, schema.n_classes)
        require((normals[:, ::2] > 0).all(), "a precision or a deviation is not positive")

    def describe(self, member: int, schema: Schema) -> str:
        def by_class(name: str, texts: list[str]) -> str:
            pairs = zip(schema.classes, texts, strict=True)
            return f"{name}: " + ", ".join(f"{label} {text}" for label, text in pairs)

        lines = iter(self.lines.part(member))
        text = [by_class("prior", [f"{p:.3g}" for p in np.exp(next(lines))])]
        for column in (schema.columns[index] for index in self.columns[member]):
            for category in column.categories or ():
                chances = [f"{p:.3g}" for p in np.exp(next(lines))]
                text.append(by_class(f"{column.name} = {category}", chances))
            if not column.categories:
                precision = next(lines)
                normals = zip(precision * next(lines), precision * next(lines), strict=True)
                text.append(by_class(column.name, [f"{m:.6g} ± {s:.3g}" for m, s in normals]))
        return "\n".join(text)


@dataclass(frozen=True, kw_only=True)
class NaiveBayesLearner(CalibratedLearner):
    members_type = NaiveBayesMembers

    def prepare(self, table: Table) -> Fit:
        arities, order = table.schema.arities, value_order(table)

        def fit(draws: Draws) -> NaiveBayesMembers:
            starts = _line_starts(arities, draws.columns)
            lines = np.zeros((starts[-1], table.schema.n_classes))
            weights = draws.weights(table)
            _fit(table.values, order, table.y, arities, weights, draws.columns, lines)
            return NaiveBayesMembers(draws.columns, Ragged(lines, starts))

        return fit

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        n, m, p, c = size.rows, size.columns, size.numeric, size.classes
        fit = [(19e3, 1), (1.1, n * m), (2.5, n * p), (25, (size.categories + 3 * p) * c)]
        return fit, [(6.1, c), (0.69, m), (0.51, m * c), (11, p * c)]


def _line_starts(arities: Ints, columns: Ints) -> Indices:
    starts = np.zeros(len(columns) + 1, dtype=np.intp)
    starts[1:] = (1 + np.where(arities, arities, _NUMERIC_LINES)[columns].sum(axis=1)).cumsum()
    return starts


@kernel
def log_frequencies(counts: Floats) -> None:
    """Turn (categories, classes) weights into Laplace-smoothed log likelihoods, in place."""
    for k in range(counts.shape[1]):
        total = float(len(counts))
        for category in range(len(counts)):
            total += counts[category, k]
        for category in range(len(counts)):
            counts[category, k] = math.log((counts[category, k] + 1) / total)


@kernel(inline=True)
def normalise_logs(scores: Floats) -> None:
    """Turn one row's log scores into probabilities, in place."""
    top, total = -np.inf, 0.0
    for score in scores:
        top = max(top, score)
    for k in range(len(scores)):
        scores[k] = math.exp(scores[k] - top)
        total += scores[k]
    for k in range(len(scores)):
        scores[k] /= total


@kernel
def _fit(
    values: Floats,
    order: Ints,
    y: Ints,
    arities: Ints,
    weights: Floats,
    columns: Ints,
    lines: Floats,
) -> None:
    n_classes = lines.shape[1]
    present, known = np.empty(len(y), dtype=np.uint32), np.empty(len(y), dtype=np.int32)
    line = 0
    for member in range(len(weights)):
        weight = weights[member]
        n_present = 0
        for row in range(len(y)):
            present[n_present] = row
            n_present += weight[row] > 0
            lines[line, y[row]] += weight[row]
        rows = present[:n_present]
        log_frequencies(lines[line].reshape(n_classes, 1))
        line += 1
        for column in columns[member]:
            x = values[column]
            block = lines[line : line + (arities[column] or _NUMERIC_LINES)]
            line += len(block)
            if arities[column]:
                for row in rows:
                    if not np.isnan(x[row]):
                        block[uint32(x[row]), uint32(y[row])] += weight[row]
                log_frequencies(block)
            else:
                ascending = known[: known_rows(x, order[column], weight, known)]
                _fit_normals(x, y, weight, rows, _precision(x, ascending), block)


@kernel
def _precision(x: Floats, ascending: Ints) -> float:
    """Add the gaps one by one, as WEKA does: the last bit decides how halves are rounded."""
    total, n_gaps = 0.0, 0
    for index in range(1, len(ascending)):
        gap = x[uint32(ascending[index])] - x[uint32(ascending[index - 1])]
        total, n_gaps = total + gap, n_gaps + (gap > 0)
    return min(total / n_gaps, 1e308) if n_gaps else _DEFAULT_PRECISION


@kernel(inline=True)
def _steps(value: float, precision: float) -> float:
    return max(-_MAX_STEPS, min(np.rint(value / precision), _MAX_STEPS))


@kernel
def _fit_normals(
    x: Floats, y: Ints, weight: Floats, rows: Array, precision: float, block: Floats
) -> None:
    # Subtracting one of the values avoids cancellation in the sums of squares.
    origin = np.nan
    for row in rows:
        if not np.isnan(x[row]):
            steps, k = _steps(x[row], precision), uint32(y[row])
            origin = steps if np.isnan(origin) else origin
            block[0, k] += weight[row]
            block[1, k] += weight[row] * (steps - origin)
            block[2, k] += weight[row] * (steps - origin) ** 2
    for k in range(block.shape[1]):
        variance = 0.0
        if block[0, k] > 0:  # Otherwise the mean stays 0, as in WEKA.
            offset = block[1, k] / block[0, k]
            variance = abs(block[2, k] / block[0, k] - offset**2)
            block[1, k] = origin + offset
        block[0, k] = precision
        block[2, k] = max(math.sqrt(variance), _MIN_DEVIATION)


@kernel
def _predict(
    values: Floats, arities: Ints, columns: Ints, lines: Floats, starts: Indices, proba: Floats
) -> None:
    n_members, n_rows, n_classes = proba.shape
    slots = 1
    while slots < min(n_rows, _REMEMBERED_STEPS):
        slots *= 2
    seen_steps, seen_logs = np.empty(slots), np.empty((slots, n_classes))
    for member in range(n_members):
        scores, line = proba[member], starts[member]
        for row in range(n_rows):
            for k in range(n_classes):
                scores[row, k] = lines[line, k]
        line += 1
        for column in columns[member]:
            x = values[column]
            block = lines[line : line + (arities[column] or _NUMERIC_LINES)]
            line += len(block)
            if arities[column]:
                for row in range(n_rows):
                    if not np.isnan(x[row]):
                        for k in range(n_classes):
                            scores[row, k] += block[uint32(x[row]), k]
            else:
                _add_normals(x, block, seen_steps, seen_logs, scores)
        for row in range(n_rows):
            normalise_logs(scores[row])


@kernel
def _add_normals(
    x: Floats, block: Floats, seen_steps: Floats, seen_logs: Floats, scores: Floats
) -> None:
    """Add a numeric column's log likelihoods, caching those of the steps already seen."""
    for slot in range(len(seen_steps)):
        seen_steps[slot] = np.nan
    for row in range(len(x)):
        if np.isnan(x[row]):
            continue
        steps = _steps(x[row], block[0, 0])
        slot = (int(steps) if abs(steps) < 1e18 else 0) & (len(seen_steps) - 1)
        if seen_steps[slot] != steps:
            seen_steps[slot] = steps
            for k in range(scores.shape[1]):
                # As in WEKA, both terms round to 1 far above the mean, and the floor applies.
                distance, width = block[1, k] - steps, block[2, k] * math.sqrt(2)
                twice = math.erfc((distance - 0.5) / width) - math.erfc((distance + 0.5) / width)
                seen_logs[slot, k] = math.log(max(_MIN_LIKELIHOOD, twice / 2))
        for k in range(scores.shape[1]):
            scores[row, k] += seen_logs[slot, k]
