"""PART: a list of rules, each read from a partial C4.5 tree (Frank and Witten 1998).

A rule *covers* a row fully, not at all or, where it tests missing values, in part. What one rule
leaves of a row goes on to the next, in training and in prediction. The last has no conditions.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import intp
from bagwise.learners.c45 import C45Learner
from bagwise.learners.common.conditions import number_text, prediction_text
from bagwise.learners.common.cost import CalibratedLearner, TableSize, Terms
from bagwise.learners.members import Members, Ragged, require, require_array, require_below
from bagwise.learners.protocol import Draws, Fit
from bagwise.learners.tree.criteria import RATIO, SLACK, Rules
from bagwise.learners.tree.histogram import make_workspace
from bagwise.learners.tree.partial import Grower, Rule, grow_rule, make_grower
from bagwise.learners.tree.pessimistic import make_confidence
from bagwise.learners.tree.ranks import rank_table
from bagwise.learners.tree.search import begin_member, make_search
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from bagwise.tasks import stop_if_abandoned

_RULES_PER_CALL = 256
_VALUES_PER_CALL = 10_000_000


class _RuleBuffer(NamedTuple):
    """The rules that one kernel call finds, in the form of PartMembers."""

    lengths: Ints
    columns: Ints
    conditions: Floats
    distributions: Floats


@dataclass(frozen=True, eq=False)
class PartMembers(Members):
    """A condition holds if low < value <= high. For a category, `high` is its code."""

    lengths: Ragged  # the number of conditions of each rule
    columns: Ragged  # of all conditions, end to end
    conditions: Ragged  # (conditions, 3): low, high, and the share that a missing value gets
    distributions: Ragged  # (rules, classes)

    def proba(self, table: Table) -> Floats:
        proba = np.zeros((len(self), table.n_rows, table.schema.n_classes))
        for member, out in enumerate(proba):
            _predict(table.values, out, *self._parts(member))
        return proba

    def check(self, schema: Schema) -> None:
        require_array("lengths", self.lengths.values, np.int32, (None,))
        require_array("columns", self.columns.values, np.int32, (None,))
        require_below("columns", self.columns.values, schema.n_columns)
        require_array(
            "conditions", self.conditions.values, np.float64, (len(self.columns.values), 3)
        )
        low, high, share = self.conditions.values.T
        require(((low < high) & (share >= 0) & (share <= 1)).all(), "a condition is invalid")
        arities = schema.arities[self.columns.values]
        require_below("conditions", high[arities > 0], arities[arities > 0])
        shares = self.distributions.values
        require_array("distributions", shares, np.float64, (None, schema.n_classes))
        require((shares >= 0).all() and np.allclose(shares.sum(axis=1), 1), "a rule is invalid")
        for lengths, columns, conditions, distributions in map(self._parts, range(len(self))):
            fitting = (lengths >= 0).all() and lengths.sum() == len(columns) == len(conditions)
            require(fitting and len(lengths) == len(distributions), "a rule lacks some parts")
            require(len(lengths) > 0 and lengths[-1] == 0, "a list lacks its last rule")

    def describe(self, member: int, schema: Schema) -> str:
        lengths, columns, conditions, distributions = self._parts(member)
        texts = [
            _condition_text(schema.columns[column], low, high)
            for column, (low, high, _) in zip(columns, conditions.tolist(), strict=True)
        ]
        default = "otherwise" if texts else "always"
        tests = [" and ".join(texts[a:b]) or default for a, b in pairwise([0, *lengths.cumsum()])]
        rules = zip(tests, distributions, strict=True)
        return "\n".join(f"{test}: {prediction_text(shares, schema)}" for test, shares in rules)


@dataclass(frozen=True, kw_only=True)
class PartLearner(CalibratedLearner):
    """The settings are C4.5's: a lower `confidence` prunes more, which shortens the rules."""

    members_type = PartMembers
    confidence: float = 0.25
    min_leaf_weight: float = 2.0

    def __post_init__(self) -> None:
        C45Learner(confidence=self.confidence, min_leaf_weight=self.min_leaf_weight)  # Checks them.

    def prepare(self, table: Table) -> Fit:
        ranked, n_classes = rank_table(table), table.schema.n_classes
        confidence = make_confidence(self.confidence)

        def fit(draws: Draws) -> PartMembers:
            n_columns = draws.columns.shape[1]
            rules = Rules(RATIO, float(self.min_leaf_weight), n_classes, n_columns)
            work = make_workspace(table.n_rows, n_classes)
            grower = make_grower(ranked, work, make_search(ranked, rules, n_columns), confidence)
            buffer = _make_buffer(table.n_rows, n_classes)
            return PartMembers.stacked(
                _rule_list(grower, buffer, table.values, weight, columns)
                for weight, columns in zip(draws.weights(table), draws.columns, strict=True)
            )

        return fit

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        n, m = size.rows, size.columns
        # Each rule searches all rows that are left. Noise, classes and categories add rules.
        by_class, by_category = n**0.7 * size.bits**2, min(n, size.widest) * size.bits
        fit = [(16e4, 1), (5.8, n * m * size.depth), (0.04, n * n * (m + 3))]
        fit += [(1.5, n * by_class), (0.18, n * size.numeric * by_class)]
        # Above the calibrated rate, since the calibration cuts the slowest such tables short.
        fit += [(1.5, n * m * by_category)]
        return fit, [(20, 1), (0.95, n**0.7), (0.11, by_class), (0.52, by_category)]


def _condition_text(column: Column, low: float, high: float) -> str:
    if column.categories:
        return f"{column.name} = {column.categories[int(high)]}"
    if high == np.inf:
        return f"{column.name} > {number_text(low, column)}"
    return f"{column.name} <= {number_text(high, column)}"


def _make_buffer(n_rows: int, n_classes: int) -> _RuleBuffer:
    capacity = _RULES_PER_CALL + n_rows  # A rule has fewer conditions than there are rows.
    lengths, columns = np.empty(_RULES_PER_CALL, dtype=np.int32), np.empty(capacity, dtype=np.int32)
    return _RuleBuffer(
        lengths, columns, np.empty((capacity, 3)), np.empty((_RULES_PER_CALL, n_classes))
    )


def _rule_list(
    grower: Grower, buffer: _RuleBuffer, values: Floats, weight: Floats, drawn: Ints
) -> tuple[Array, ...]:
    """One member's arrays, in the order of the fields of PartMembers."""
    own = np.flatnonzero(weight)
    n_rows, chunks = len(own), []
    rows, weights = np.empty(4 * n_rows, dtype=np.uint32), np.empty(4 * n_rows)
    rows[:n_rows], weights[:n_rows] = own, weight[own]
    begin_member(grower.ranked, grower.search, drawn, rows[:n_rows], weight.sum(), np.uint64(0))
    while n_rows:
        stop_if_abandoned()
        n_rows, n_rules, n_conditions = _add_rules(grower, buffer, values, rows, weights, n_rows)
        conditions = buffer.columns[:n_conditions], buffer.conditions[:n_conditions]
        filled = buffer.lengths[:n_rules], *conditions, buffer.distributions[:n_rules]
        chunks.append([array.copy() for array in filled])
    return tuple(map(np.concatenate, zip(*chunks, strict=True)))


@kernel
def _add_rules(
    grower: Grower, buffer: _RuleBuffer, values: Floats, rows: Array, weights: Floats, n_rows: int
) -> tuple[int, int, int]:
    """Add some rules. Count the rows that are left, the rules and their conditions."""
    n_rules = used = grower.n_read[0] = 0
    while n_rows and max(n_rules, used) < _RULES_PER_CALL and grower.n_read[0] < _VALUES_PER_CALL:
        rule = Rule(buffer.columns[used:], buffer.conditions[used:], buffer.distributions[n_rules])
        length = buffer.lengths[n_rules] = grow_rule(grower, rows, weights, n_rows, rule)
        n_left = 0
        for index, row in enumerate(rows[:n_rows]):
            left = 1 - _coverage(values, intp(row), rule.columns[:length], rule.conditions)
            rows[n_left], weights[n_left] = row, weights[index] * left
            n_left += left > SLACK
        n_rows, n_rules, used = n_left, n_rules + 1, used + length
    return n_rows, n_rules, used


@kernel(inline=True, borrow=True)
def _coverage(values: Floats, row: int, columns: Ints, conditions: Floats) -> float:
    coverage = 1.0
    for index, column in enumerate(columns):
        value = values[column, row]
        if np.isnan(value):
            coverage *= conditions[index, 2]
        elif not conditions[index, 0] < value <= conditions[index, 1]:
            return 0.0
    return coverage


@kernel(borrow=True)
def _predict(
    values: Floats,
    proba: Floats,
    lengths: Ints,
    columns: Ints,
    conditions: Floats,
    distributions: Floats,
) -> None:
    for row in range(len(proba)):
        mass, start = 1.0, 0
        for rule, length in enumerate(lengths):
            own, start = slice(start, start + length), start + length
            coverage = _coverage(values, row, columns[own], conditions[own])
            if coverage > SLACK:
                for k in range(proba.shape[1]):
                    proba[row, k] += mass * coverage * distributions[rule, k]
                mass *= 1 - coverage
                if mass <= SLACK:
                    break
        for k in range(proba.shape[1]):
            proba[row, k] /= 1 - mass
