"""The one format of every fitted tree, which is also its format in a model file.

A member's nodes are numbered from its root, 0. A node's branches lead to `width` consecutive nodes
from `link` on, all numbered higher than itself. Each node holds the `key` of the branch into it:

    numeric column    threshold, ANY              a value at or below the threshold goes first
    nominal column    code, code, ... [, ANY]     ascending; the last takes all other values too
    either            ..., NaN                    an extra branch for missing values (the stump's)

Categories that no training row brought to a node share one ANY branch, so a tree's size does not
depend on the number of categories. A split into a subset and the rest has the same keys, but only
its last two branches have subtrees. The others have width 0, weight 0 and the link JOINED, and lead
where the last code does.

A leaf has width 0. Its link is the class if it is pure, and otherwise the number of classes plus
its row in `leaves`. For a numeric target that row is the mean, and the link is 1 plus the row.

Prediction is in float64, in this order. A row starts at the root with mass 1 and probabilities 0.
Where its value is missing and there is no branch for that, it visits the branches of positive
weight depth first and in order, each with `mass * (weight / total)`; `total` is the branches'
weights added in order. A leaf adds `mass * distribution`. Nothing is renormalised.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bagwise.arrays import Floats
from bagwise.learners.members import Members, Ragged, require, require_array, require_below
from bagwise.learners.tree.importance import add_impurity_decreases
from bagwise.learners.tree.predict import JOINED, Forest, add_trees
from bagwise.learners.tree.view import Leaf, Split, tree_nodes, tree_text
from bagwise.table.schema import Schema
from bagwise.table.sparse import dense_blocks, is_sparse
from bagwise.table.table import Table

ANY = np.inf
MAX_WEIGHT = float(np.finfo(np.float32).max)
NODE_TYPES = {
    "widths": np.uint16,
    "columns": np.uint32,
    "links": np.uint32,
    "keys": np.float64,
    "weights": np.float32,
}


@dataclass(frozen=True, eq=False)
class TreeMembers(Members):
    """Decision trees. All arrays but `leaves` have one entry a node."""

    widths: Ragged
    columns: Ragged  # 0 at a leaf
    links: Ragged
    keys: Ragged
    weights: Ragged  # of the rows that grew the node
    leaves: Ragged  # (impure leaves, classes)

    @classmethod
    def of(cls, forest: Forest) -> Self:
        """The members that have been written to an `empty_forest`."""
        fields = dict.fromkeys(NODE_TYPES, forest.node_starts) | {"leaves": forest.leaf_starts}
        written = {
            name: Ragged(getattr(forest, name)[: starts[-1]].copy(), starts)
            for name, starts in fields.items()
        }
        return cls(**written)

    def proba(self, table: Table) -> Floats:
        out = np.zeros((len(self), table.n_rows, table.schema.n_outputs))
        self._add(table, np.ones(len(out)), False, out)
        return out

    def total(self, table: Table, weights: Floats, vote: bool) -> Floats:
        out = np.zeros((1, table.n_rows, table.schema.n_outputs))
        self._add(table, weights, vote, out)
        return out[0]

    def nodes(self, member: int, schema: Schema) -> list[Leaf | Split]:
        """One member as plain Python. The root is first, and children follow their parents."""
        return tree_nodes(self._forest, member, schema)

    def importances(self, schema: Schema) -> Floats:
        """Each column's share of the impurity that a member's splits remove: (members, columns).

        A member without a split has only zeros.
        """
        decreases = np.zeros((len(self), schema.n_columns))
        forest = self._forest
        if schema.is_regression:  # Centred and scaled, since the kernel squares them.
            centred = forest.leaves / 2 - np.median(forest.leaves / 2)
            forest = forest._replace(leaves=centred / (np.abs(centred).max() or 1))
        for member, out in enumerate(decreases):
            add_impurity_decreases(forest, member, out)
        totals = decreases.sum(axis=1, keepdims=True)
        return decreases / np.where(totals > 0, totals, 1)

    def describe(self, member: int, schema: Schema) -> str:
        return tree_text(self.nodes(member, schema), schema)

    def check(self, schema: Schema) -> None:
        forest = self._forest
        for name, dtype in NODE_TYPES.items():
            values, starts = getattr(self, name)
            require_array(name, values, dtype, (None,))
            require(np.array_equal(starts, forest.node_starts), f"{name!r} misses some nodes")
        require_array("leaves", forest.leaves, np.float64, (None, schema.n_outputs))
        require((np.diff(forest.node_starts) > 0).all(), "a tree has no root")
        require_below("columns", forest.columns, schema.n_columns)
        require((np.isfinite(forest.weights) & (forest.weights >= 0)).all(), "a weight is invalid")
        _check_leaves(forest, schema)
        _check_splits(forest, schema)

    def __len__(self) -> int:
        return len(self.widths.starts) - 1

    def _add(self, table: Table, factors: Floats, vote: bool, out: Floats) -> None:
        if not is_sparse(table):
            return add_trees(self._forest, table.values, table.schema.arities, factors, vote, out)
        tested, columns = np.unique(self._forest.columns, return_inverse=True)
        forest = self._forest._replace(columns=columns.astype(np.uint32))
        for rows, values in dense_blocks(table.source, tested):
            part = np.ascontiguousarray(out[:, rows])
            add_trees(forest, values, table.schema.arities[tested], factors, vote, part)
            out[:, rows] = part

    @cached_property
    def _forest(self) -> Forest:
        arrays = [each.values for each in self._fields().values()]
        return Forest._make([*arrays, self.widths.starts, self.leaves.starts])


def empty_forest(n_members: int, capacity: int, n_classes: int) -> Forest:
    """Arrays for `capacity` nodes and as many leaves, and starts that are all 0."""
    nodes = [np.empty(capacity, dtype) for dtype in NODE_TYPES.values()]
    starts = [np.zeros(n_members + 1, dtype=np.intp) for _ in range(2)]
    return Forest._make([*nodes, np.empty((capacity, n_classes)), *starts])


def _check_leaves(forest: Forest, schema: Schema) -> None:
    limits = np.repeat(np.diff(forest.leaf_starts) + schema.n_outputs, np.diff(forest.node_starts))
    is_leaf = (forest.widths == 0) & (forest.links != JOINED)
    require_below("links", forest.links[is_leaf], limits[is_leaf])
    if schema.is_regression:
        require(np.isfinite(forest.leaves).all() and forest.links.all(), "a leaf has no value")
        return
    in_range = ((forest.leaves >= 0) & (forest.leaves <= 1)).all()
    require(in_range and np.allclose(forest.leaves.sum(axis=1), 1), "a leaf is no distribution")


def _check_splits(forest: Forest, schema: Schema) -> None:
    """Require true trees: with one parent a node, no traversal can loop or outgrow its stack."""
    starts = forest.node_starts
    splits = np.flatnonzero(forest.widths)
    member = np.searchsorted(starts, splits, side="right") - 1
    widths = forest.widths[splits].astype(np.intp)
    first = starts[member] + forest.links[splits]
    last = first + widths - 1
    require(((first > splits) & (last < starts[member + 1])).all(), "a link is out of range")
    require(widths.sum() == starts[-1] - len(starts) + 1, "the nodes do not form trees")
    parent = np.repeat(np.arange(len(splits)), widths)
    index = np.arange(len(parent)) - (np.cumsum(widths) - widths)[parent]
    children = first[parent] + index
    require(np.bincount(children, minlength=1).max() <= 1, "a node has two parents")

    has_missing_branch = np.isnan(forest.keys[last])
    n_known = widths - has_missing_branch
    arities = schema.arities[forest.columns[splits]]
    require(np.where(arities > 0, n_known >= 2, n_known == 2).all(), "a test lacks its branches")
    tested = index < n_known[parent] - 1
    keys, arity = forest.keys[children[tested]], arities[parent[tested]]
    require((keys < forest.keys[children[tested] + 1]).all(), "a test's keys are out of order")
    is_code = (keys >= 0) & (keys < arity) & (keys == np.floor(keys))
    require((is_code | (arity == 0)).all() and np.isfinite(keys).all(), "a key is out of range")
    is_joined = forest.links == JOINED
    is_subset = is_joined[first] & ~has_missing_branch
    expected = np.sort(children[is_subset[parent] & (index < widths[parent] - 2)])
    is_in_place = np.array_equal(np.flatnonzero(is_joined), expected)
    require(is_in_place and not forest.weights[is_joined].any(), "a subset is malformed")
    totals = np.bincount(parent, forest.weights[children], len(splits))
    require(((totals > 0) | has_missing_branch).all(), "a test's branches have no weight")
