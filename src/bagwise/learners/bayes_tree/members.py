"""Fitted NBTrees: trees whose leaves are naive Bayes models of discretised columns.

Nodes are numbered level by level from the root, so a node's children need no link: they follow
those of the nodes before it. A nominal test has a child for every declared category, and a numeric
one has two, of which the first takes a value equal to the threshold.

A model is a matrix with a column per class. Its first line is the log prior. Each drawn column
then adds a line of log likelihoods per category or interval, or none if it is numeric and uncut.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.learners.common.conditions import bin_conditions, prediction_text
from bagwise.learners.common.value_order import cuts_below
from bagwise.learners.members import (
    Members,
    Ragged,
    require,
    require_array,
    require_below,
    require_logs,
)
from bagwise.learners.naive_bayes import normalise_logs
from bagwise.table.schema import Schema
from bagwise.table.table import Table

LEAF = -1


class _Models(NamedTuple):
    columns: Ints
    n_cuts: Ints
    cuts: Floats
    lines: Floats


@dataclass(frozen=True, eq=False)
class NBTreeMembers(Members):
    columns: Ints  # (members, drawn columns)
    tests: Ragged  # of each node: a column of the table, or LEAF
    thresholds: Ragged
    shares: Ragged  # of the parent's weight
    models: Ragged  # the one that a leaf uses
    n_cuts: Ragged  # (models, drawn columns)
    cuts: Ragged
    lines: Ragged

    def proba(self, table: Table) -> Floats:
        proba = np.zeros((len(self), table.n_rows, table.schema.n_classes))
        for member, out in enumerate(proba):
            tests, thresholds, shares, used = self._parts(member)[:4]
            models, arities = self._models(member), table.schema.arities
            _predict(table.values, arities, tests, thresholds, shares, used, models, out)
        return proba

    def check(self, schema: Schema) -> None:
        require_array("columns", self.columns, np.int32, (None, None))
        require_below("columns", self.columns, schema.n_columns)
        nodes = self.tests, self.thresholds, self.shares, self.models
        for (values, starts), dtype in zip(nodes, (np.int32, float, float, np.int32), strict=True):
            require_array("nodes", values, dtype, (None,))
            require(np.array_equal(starts, self.tests.starts), "the arrays disagree on the nodes")
        require_below("tests", self.tests.values - LEAF, schema.n_columns - LEAF)
        require_array("n_cuts", self.n_cuts.values, np.int32, (None, self.columns.shape[1]))
        require_array("cuts", self.cuts.values, np.float64, (None,))
        require_array("lines", self.lines.values, np.float64, (None, schema.n_classes))
        numbers = self.thresholds, self.shares, self.cuts
        require_logs("lines", self.lines.values)
        require(all(np.isfinite(each.values).all() for each in numbers), "a number is not finite")
        require((self.shares.values >= 0).all(), "a share is negative")
        for member in range(len(self)):
            self._check_member(member, schema)

    def describe(self, member: int, schema: Schema) -> str:
        tests, thresholds, _, models = self._parts(member)[:4]
        own = self._models(member)
        firsts = _first_children(tests, schema.arities)
        line_starts = _starts(own, schema.arities)[1]
        lines, waiting = [], [(0, -1, "always")]
        while waiting:
            node, depth, condition = waiting.pop()
            line = "|   " * depth + condition
            if tests[node] == LEAF:
                used = (schema.arities[own.columns] + own.n_cuts[models[node]]) > 0
                names = ", ".join(schema.names[column] for column in own.columns[used])
                prior = prediction_text(np.exp(own.lines[line_starts[models[node]]]), schema)
                lines.append(f"{line}: naive Bayes on {names or 'no column'}; prior {prior}")
                continue
            lines += [line] if depth >= 0 else []
            conditions = bin_conditions(schema.columns[tests[node]], [thresholds[node]])[:-1]
            branches = list(enumerate(conditions, firsts[node]))
            waiting += [(child, depth + 1, text) for child, text in reversed(branches)]
        return "\n".join(lines)

    def _models(self, member: int) -> _Models:
        return _Models(self.columns[member], *self._parts(member)[4:])

    def _check_member(self, member: int, schema: Schema) -> None:
        tests, own = self.tests.part(member), self._models(member)
        firsts = _first_children(tests, schema.arities)
        in_order = (firsts[:-1] > np.arange(len(tests))).all()
        require(in_order and firsts[-1] == len(tests), "the nodes do not form a tree")
        widths = np.diff(firsts)
        totals = np.bincount(np.repeat(firsts[:-1], widths), self.shares.part(member)[1:])
        require(np.allclose(totals[firsts[:-1][widths > 0]], 1), "some shares do not add up")
        require_below("models", self.models.part(member)[tests == LEAF], len(own.n_cuts))
        require((own.n_cuts >= 0).all(), "a number of cuts is negative")
        cut_starts, line_starts = _starts(own, schema.arities)
        fitting = cut_starts[-1] == len(own.cuts) and line_starts[-1] == len(own.lines)
        require(fitting, "the models do not fit the columns")


@kernel(inline=True)
def n_lines(arity: int, n_cuts: int) -> int:
    return arity or n_cuts + (n_cuts > 0)


@kernel
def _first_children(tests: Ints, arities: Ints) -> Indices:
    firsts = np.ones(len(tests) + 1, dtype=np.intp)
    for node, column in enumerate(tests):
        firsts[node + 1] = firsts[node] + (0 if column == LEAF else arities[column] or 2)
    return firsts


@kernel
def _starts(models: _Models, arities: Ints) -> tuple[Indices, Indices]:
    """Where each model's cuts and lines start."""
    cuts = np.zeros(len(models.n_cuts) + 1, np.intp)
    lines = np.zeros(len(models.n_cuts) + 1, np.intp)
    for model in range(len(models.n_cuts)):
        cuts[model + 1], lines[model + 1] = cuts[model], lines[model] + 1
        for index, column in enumerate(models.columns):
            cuts[model + 1] += models.n_cuts[model, index]
            lines[model + 1] += n_lines(arities[column], models.n_cuts[model, index])
    return cuts, lines


@kernel
def _predict(
    values: Floats,
    arities: Ints,
    tests: Ints,
    thresholds: Floats,
    shares: Floats,
    model_of: Ints,
    models: _Models,
    proba: Floats,
) -> None:
    firsts, (cut_starts, line_starts) = _first_children(tests, arities), _starts(models, arities)
    waiting, masses = np.empty(len(tests), dtype=np.intp), np.empty(len(tests))
    scores = np.empty(proba.shape[1])
    for row in range(len(proba)):
        waiting[0], masses[0], n_waiting = 0, 1.0, 1
        while n_waiting:
            n_waiting -= 1
            node, mass = waiting[n_waiting], masses[n_waiting]
            while tests[node] != LEAF and not np.isnan(values[tests[node], row]):
                value = values[tests[node], row]
                branch = int(value) if arities[tests[node]] else int(value > thresholds[node])
                node = firsts[node] + branch
            for child in range(firsts[node], firsts[node + 1]):
                waiting[n_waiting], masses[n_waiting] = child, mass * shares[child]
                n_waiting += shares[child] > 0
            if tests[node] == LEAF:
                model = model_of[node]
                starts = cut_starts[model], line_starts[model]
                _apply(models, model, starts, values, arities, row, scores)
                for k in range(len(scores)):
                    proba[row, k] += mass * scores[k]


@kernel(borrow=True)
def _apply(
    models: _Models,
    model: int,
    starts: tuple[int, int],
    values: Floats,
    arities: Ints,
    row: int,
    scores: Floats,
) -> None:
    """Fill `scores` with the probabilities that one model gives one row."""
    cut, line = starts
    for k in range(len(scores)):
        scores[k] = models.lines[line, k]
    line += 1
    for index, column in enumerate(models.columns):
        value, arity, n_cuts = values[column, row], arities[column], models.n_cuts[model, index]
        if (arity or n_cuts) and not np.isnan(value):
            code = int(value) if arity else cuts_below(models.cuts[cut : cut + n_cuts], value)
            for k in range(len(scores)):
                scores[k] += models.lines[line + code, k]
        cut, line = cut + n_cuts, line + n_lines(arity, n_cuts)
    normalise_logs(scores)
