"""Fitted refined forests, which is also their format in a model file.

A member is a whole forest. Its trees lie one after another, each with `sizes` tests and so with
2 * sizes + 1 nodes. A node's link is the tree's own number of its left child, which the right one
follows, or 0 at a leaf. A value is rounded to float32 before it meets a key, as in compact C,
after its column's offset is subtracted.

A class's score is its bias plus the values of the leaves that name it, all whole numbers. The
probabilities are the softmax of the scores times the member's step.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices, Ints, Singles
from bagwise.jit import kernel
from bagwise.jit.casts import intp
from bagwise.learners.common.conditions import number_text
from bagwise.learners.common.float32 import LARGEST_SINGLE, as_singles
from bagwise.learners.members import Members, Ragged, require, require_array, require_below
from bagwise.learners.refined.layout import VALUE_BITS
from bagwise.learners.refined.refit import softmax
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table

NODE_TYPES = {
    "links": np.uint8,
    "columns": np.int32,
    "keys": np.float32,
    "blank_left": np.bool_,
    "classes": np.uint16,
    "values": np.int8,
}


class RefinedNode(NamedTuple):
    link: int
    column: int
    key: float
    blank_left: bool
    scored: int  # the class to which a leaf adds
    value: int


def _no_offsets(stored: dict[str, Any]) -> Ragged:
    return Ragged.of([np.zeros(0)] * len(stored["steps"]))


@dataclass(frozen=True, eq=False)
class RefinedMembers(Members):
    """A number above the key goes right, and so does a category other than the key."""

    sizes: Ragged
    links: Ragged
    columns: Ragged
    keys: Ragged
    blank_left: Ragged
    classes: Ragged
    values: Ragged
    bias: Array  # (members, classes), int16
    steps: Singles
    offsets: Ragged = field(metadata={"before": _no_offsets})  # by column, without trailing zeros

    def offsets_of(self, member: int, schema: Schema) -> Floats:
        own = self.offsets.part(member)
        return np.append(own, np.zeros(schema.n_columns - len(own)))

    def proba(self, table: Table) -> Floats:
        scores = np.repeat(self.bias[:, None].astype(np.float64), table.n_rows, axis=1)
        for member, own in enumerate(scores):
            rows = as_singles(table.values.T - self.offsets_of(member, table.schema)).copy("C")
            sizes, *nodes = (getattr(self, name).part(member) for name in ("sizes", *NODE_TYPES))
            _add_trees(own, rows, table.schema.arities, sizes, *nodes)
        return softmax(scores * self.steps[:, None, None])

    def trees(self, member: int) -> Iterator[list[RefinedNode]]:
        nodes = map(
            RefinedNode, *(getattr(self, name).part(member).tolist() for name in NODE_TYPES)
        )
        return (list(islice(nodes, 2 * size + 1)) for size in self.sizes.part(member).tolist())

    def check(self, schema: Schema) -> None:
        require_array("sizes", self.sizes.values, np.uint8, (None,))
        require_array("bias", self.bias, np.int16, (None, schema.n_classes))
        require_array("steps", self.steps, np.float32, (None,))
        require(((self.steps > 0) & (self.steps < 1e3)).all(), "a step is impossible")
        require_array("offsets", self.offsets.values, np.float64, (None,))
        fitting = np.diff(self.offsets.starts).max() <= schema.n_columns
        require(
            fitting and (abs(self.offsets.values) <= LARGEST_SINGLE).all(), "an offset is invalid"
        )
        ends = np.append(0, 2 * self.sizes.values.astype(np.intp) + 1).cumsum()
        for name, dtype in NODE_TYPES.items():
            values, starts = getattr(self, name)
            require_array(name, values, dtype, (None,))
            require(np.array_equal(starts, ends[self.sizes.starts]), f"{name!r} misses some nodes")
        n_scored = schema.n_classes if schema.n_classes > 2 else 1
        require_below("columns", self.columns.values, schema.n_columns)
        require_below("classes", self.classes.values, n_scored)
        values = self.values.values.astype(np.intp)
        require_below("values", values + 2 ** (VALUE_BITS - 1), 2**VALUE_BITS)
        keys, arities = self.keys.values, schema.arities[self.columns.values]
        is_code = (keys >= 0) & (keys <= arities) & (keys == np.floor(keys))
        require(np.where(arities, is_code, abs(keys) <= LARGEST_SINGLE).all(), "a key is invalid")
        _check_links(self.links.values, ends)

    def describe(self, member: int, schema: Schema) -> str:
        step, offsets = float(self.steps[member]), self.offsets_of(member, schema)
        biases = zip(schema.classes, step * self.bias[member], strict=True)
        lines = [
            "Each tree adds to one class's score. The probabilities are the scores' softmax.",
            "start: " + ", ".join(f"{label} {bias:+.3g}" for label, bias in biases),
        ]
        for number, tree in enumerate(self.trees(member), 1):
            waiting = [(tree[0], f"tree {number}", 0)]
            while waiting:
                node, text, depth = waiting.pop()
                if node.link:
                    key = node.key + float(offsets[node.column])
                    sides = _sides(schema.columns[node.column], key, node.blank_left)
                    waiting += [(tree[node.link + i], sides[i], depth + 1) for i in (1, 0)]
                else:
                    text += f": {schema.classes[node.scored]} {node.value * step:+.3g}"
                lines.append("|   " * depth + text)
        return "\n".join(lines)


def _check_links(links: Array, ends: Indices) -> None:
    """Require true trees: every node but the root has one parent, which comes before it."""
    tests = np.flatnonzero(links)
    tree = ends.searchsorted(tests, side="right") - 1
    left = ends[tree] + links[tests]
    require(((left > tests) & (left + 1 < ends[tree + 1])).all(), "a link is out of range")
    parents = np.bincount(np.concatenate([ends[:-1], left, left + 1]), minlength=len(links))
    require((parents == 1).all(), "the nodes do not form trees")


def _sides(column: Column, key: float, blank_left: bool) -> list[str]:
    name, labels = column.name, column.categories
    if not labels:
        sides = [f"{name} {sign} {number_text(key, column)}" for sign in ("<=", ">")]
    elif key < len(labels):
        sides = [f"{name} {sign} {labels[int(key)]}" for sign in ("=", "!=")]
    else:
        return [f"{name} is missing", f"{name} is known"]
    sides[not blank_left] += " or missing"
    return sides


@kernel(borrow=True)
def _add_trees(
    scores: Floats,
    rows: Singles,
    arities: Ints,
    sizes: Array,
    links: Array,
    columns: Ints,
    keys: Singles,
    blank_left: Bools,
    classes: Array,
    values: Array,
) -> None:
    root = 0
    for size in sizes:
        for row in range(len(rows)):
            node = root
            while links[node] > 0:
                value, key = rows[row, columns[node]], keys[node]
                goes_right = value != key if arities[columns[node]] else value > key
                node = (
                    root + links[node] + (not blank_left[node] if np.isnan(value) else goes_right)
                )
            scores[row, classes[node]] += values[node]
        root += 2 * intp(size) + 1
