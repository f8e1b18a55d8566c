"""An ensemble's trees as tables of two-way tests: the one form that C and ONNX both run.

A test sends a value above its cut right and any other left. A missing value takes both branches,
left first, each with its share of the row's mass; a branch with share 0 is skipped.

A split on categories becomes several tests on the code. Branches between them have share 1, so
that a missing value meets the same products, in the same order, as in the original tree:

    codes 0 and 2 have children A and B,            code > 1
    and all others go to C                     1.0 /        \\ 1.0
                                            code > 0        code > 2
                                          a /     \\ 0     b /     \\ c
                                           A       C       B       C

A stump's own branch for missing values becomes a test that no number passes, with shares 0 and 1.
"""

import sys
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.ensemble.model import Ensemble
from bagwise.learners.common.float32 import last_double
from bagwise.learners.refined.members import RefinedMembers
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.learners.tree.view import Leaf, Split
from bagwise.table.schema import Schema


@dataclass(frozen=True, eq=False)
class BinaryTrees:
    """Nodes are numbered leaves first, and a leaf is a test whose branches lead back to itself.

    Each distinct number and leaf is stored once, and each index in the narrowest type that fits.
    """

    used: Array  # the schema's columns that some test reads
    roots: Array  # (members,)
    columns: Array  # (nodes,): indices into `used`
    cuts: Array  # (nodes,): indices into `cut_values`
    branches: Array  # (nodes, 2): nodes
    shares: Array  # (nodes, 2): indices into `fractions`
    leaves: Array  # (leaves, classes): indices into `fractions`
    cut_values: Floats
    fractions: Floats
    depth: int  # the most tests on any path
    weights: Floats  # (members,)
    step: float  # Above 0, leaves hold scores, and this times their sum goes through the softmax.


class _Branch(NamedTuple):
    node: int  # A test's number so far, or for a leaf the complement (~) of its number.
    depth: int
    share: float = 1.0


def binary_trees(ensemble: Ensemble) -> BinaryTrees:
    members, schema, builder = ensemble.members, ensemble.schema, _Builder()
    if isinstance(members, RefinedMembers):
        roots = list(map(builder.add_tree, _scoring_trees(members, schema)))
        weights, step = np.ones(len(roots)), float(members.steps[0])
    else:
        assert isinstance(members, TreeMembers)
        roots = [builder.add_tree(members.nodes(i, schema)) for i in range(len(members))]
        weights, step = ensemble.weights, 0.0
    n_leaves = len(builder.leaves)
    first_column = builder.tests[0][0] if builder.tests else 0
    loops = [(first_column, 0.0, ~leaf, ~leaf, 1.0, 0.0) for leaf in range(n_leaves)]
    nodes = np.array(loops + builder.tests)

    def renumbered(numbers: Array) -> Array:
        return narrowest(np.where(numbers < 0, -1 - numbers, n_leaves + numbers))

    used, columns = _deduplicated(nodes[:, 0])
    cut_values, cuts = _deduplicated(nodes[:, 1])
    fractions, indices = _deduplicated(np.append(nodes[:, 4:], list(builder.leaves)))
    return BinaryTrees(
        used=narrowest(used),
        roots=renumbered(np.array([root.node for root in roots])),
        columns=columns,
        cuts=cuts,
        branches=renumbered(nodes[:, 2:4]),
        shares=indices[: 2 * len(nodes)].reshape(-1, 2),
        leaves=indices[2 * len(nodes) :].reshape(n_leaves, -1),
        cut_values=cut_values,
        fractions=fractions,
        depth=max(root.depth for root in roots),
        weights=weights,
        step=step,
    )


def _scoring_trees(members: RefinedMembers, schema: Schema) -> Iterator[list[Leaf | Split]]:
    """A refined forest's bias as a tree of one leaf, and then its trees."""
    yield [Leaf(tuple(members.bias[0].tolist()), 0)]
    offsets = members.offsets_of(0, schema)
    for tree in members.trees(0):
        nodes: list[Leaf | Split] = []
        for link, column, key, blank_left, scored, value in tree:
            sides = (link, link + 1), (float(blank_left), float(not blank_left)), None
            if not link:
                nodes.append(Leaf(tuple(value * (k == scored) for k in range(schema.n_classes)), 0))
            elif schema.arities[column]:
                nodes.append(Split(column, None, (int(key),), *sides))
            else:
                threshold = float(last_double(np.array(key, np.float32)) + offsets[column])
                nodes.append(Split(column, threshold, (), *sides))
        yield nodes


def narrowest(indices: Array) -> Array:
    return indices.astype(np.min_scalar_type(int(indices.max())))


def _deduplicated(numbers: Floats) -> tuple[Floats, Array]:
    distinct, indices = np.unique(numbers, return_inverse=True)
    return distinct, narrowest(indices)


class _Builder:
    def __init__(self) -> None:
        self.leaves: dict[tuple[float, ...], int] = {}
        self.tests: list[tuple[int, float, int, int, float, float]] = []

    def add_tree(self, nodes: list[Leaf | Split]) -> _Branch:
        built: dict[int, _Branch] = {}
        for index, node in reversed(list(enumerate(nodes))):
            if isinstance(node, Leaf):
                leaf = self.leaves.setdefault(node.distribution, len(self.leaves))
                built[index] = _Branch(~leaf, 0)
            else:
                built[index] = self._add_split(node, built)
        return built[0]

    def _add_split(self, split: Split, built: dict[int, _Branch]) -> _Branch:
        shares = split.shares or [0.0] * len(split.children)
        branches = [
            _Branch(built[child].node, built[child].depth, share)
            for child, share in zip(split.children, shares, strict=True)
        ]
        if split.threshold is None:
            known = self._add_ranges(split.column, *_code_ranges(split.categories, branches))
        else:
            known = self._add_test(split.column, split.threshold, *branches)
        if split.missing is None:
            return known
        return self._add_test(
            split.column, sys.float_info.max, known._replace(share=0.0), built[split.missing]
        )

    def _add_ranges(self, column: int, cuts: list[int], branches: list[_Branch]) -> _Branch:
        """Cut the ranges with half of the rows on each side: common codes pass few tests."""
        if not cuts:
            return branches[0]
        # The even part keeps the depth logarithmic however uneven the shares are.
        ends = list(accumulate(each.share + 0.1 / len(branches) for each in branches))
        middles = [(low + high) / 2 for low, high in zip([0, *ends], ends, strict=False)]
        at = min(max(bisect_left(middles, ends[-1] / 2), 1), len(cuts))
        left = self._add_ranges(column, cuts[: at - 1], branches[:at])
        right = self._add_ranges(column, cuts[at:], branches[at:])
        test = self._add_test(column, cuts[at - 1], left, right)
        return test._replace(share=float(left.share + right.share > 0))

    def _add_test(self, column: int, cut: float, left: _Branch, right: _Branch) -> _Branch:
        self.tests.append((column, cut, left.node, right.node, left.share, right.share))
        return _Branch(len(self.tests) - 1, 1 + max(left.depth, right.depth))


def _code_ranges(codes: tuple[int, ...], own: list[_Branch]) -> tuple[list[int], list[_Branch]]:
    """The highest code of each range but the last, and each range's branch."""
    cuts: list[int] = []
    branches = []
    for code, branch in zip(codes, own, strict=False):
        if code > (cuts[-1] + 1 if cuts else 0):
            cuts.append(code - 1)
            branches.append(own[-1]._replace(share=0.0))
        elif branches and branches[-1] == branch._replace(share=0.0):  # Neighbours in a subset.
            del cuts[-1], branches[-1]
        cuts.append(code)
        branches.append(branch)
    return cuts, [*branches, own[-1]]
