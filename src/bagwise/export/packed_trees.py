"""Trees as the stream of bits that compact C walks, laid out as in learners/refined/layout.py.

A split on several categories becomes a chain of tests, each of which sends one category left. The
stump's own branch for missing values becomes a test that sends every known value one way.

If any split is by a subset, every nominal key is instead the place of a bitmap, counted from the
leaves' first part. A bitmap is the column's number of categories, then 1 for each that goes right.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.errors import InputError
from bagwise.learners.common.float32 import LARGEST_SINGLE, as_singles, single_thresholds
from bagwise.learners.refined.layout import (
    VALUE_BITS,
    field_widths,
    leaf_bits,
    left_bits,
)
from bagwise.learners.refined.members import RefinedMembers, RefinedNode
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.learners.tree.predict import JOINED
from bagwise.learners.tree.view import Leaf, Split
from bagwise.table.schema import Schema

SHARE_BITS = 8
PART_BITS = 12
WHOLE_LEAF = 2520  # Its many divisors keep small leaves' fractions exact, and with them the ties.
_FLOAT_INTEGERS = 2**24  # The whole numbers that a float32 holds exactly.


class _Tree(NamedTuple):
    """A test with its subtrees, or a leaf."""

    payload: int  # a leaf's number, or what a test does with blanks
    column: int = -1
    key: float = 0.0
    sides: tuple["_Tree", ...] = ()
    n_tests: int = 0
    waiting: int = 0  # The most right sides that wait at once, for a row of blanks.


class Packed(NamedTuple):
    fields: dict[str, Any]  # of the C struct
    has_categories: bool
    waiting: int
    has_subsets: bool


class _Between:
    """The fields between the conditions and the trees: the leaves' parts, then the bitmaps."""

    def __init__(self, parts: tuple[Array, int], arity_bits: int = 0) -> None:
        self.fields, self.n_bits, self.arity_bits = [parts], len(parts[0]) * parts[1], arity_bits
        self.places: dict[tuple[int, tuple[int, ...]], int] = {}

    def add_bitmap(self, arity: int, codes: tuple[int, ...]) -> int:
        if (arity, codes) not in self.places:
            if self.n_bits >= _FLOAT_INTEGERS:
                raise InputError(
                    "The model's subsets of categories take over 2 MB, which is past the limit of "
                    "compact C. Fit fewer members, or export it as exact C."
                )
            goes_right = ~np.isin(np.arange(arity), codes)
            self.fields += [(np.array([arity]), self.arity_bits), (goes_right, 1)]
            self.places[arity, codes] = self.n_bits
            self.n_bits += self.arity_bits + arity
        return self.places[arity, codes]


def _only_code(arity: int, codes: tuple[int, ...]) -> int:
    return codes[0]


def pack_trees(members: TreeMembers, schema: Schema) -> Packed:
    numbers: dict[tuple[float, ...], int] = {}
    nodes = [members.nodes(i, schema) for i in range(len(members))]
    for leaf in (each for tree in nodes for each in reversed(tree) if isinstance(each, Leaf)):
        numbers.setdefault(leaf.distribution, len(numbers))
    if schema.is_regression:
        lowest, step = leaf_grid(members)
        leaves = np.rint((np.ravel(list(numbers)) - lowest) / step).astype(np.int64)
        parts = np.zeros(0, dtype=np.int64), 0
    else:
        leaves, parts = _listed_parts(np.array(list(numbers)))
    between = _Between(parts, int(schema.arities.max()).bit_length())
    key_of = between.add_bitmap if (members.links.values == JOINED).any() else _only_code
    trees = [_binary(each, numbers, schema, key_of) for each in nodes]
    leaf_width = int(leaves.max()).bit_length()
    packed, first_part = _pack(trees, schema, between, leaves, leaf_width, False)
    packed.fields.update(first_part=np.uint32(first_part), entry_bits=np.uint8(parts[1]))
    return packed


def _listed_parts(distributions: Floats) -> tuple[Array, tuple[Array, int]]:
    """Where each leaf's list of classes and parts starts, and all lists with an entry's width."""
    lists, number_of = np.unique(leaf_parts(distributions), axis=0, return_inverse=True)
    owners, classes = lists.nonzero()
    starts = owners.searchsorted(np.arange(len(lists)))[number_of.ravel()]
    class_bits = (distributions.shape[1] - 1).bit_length()
    return starts, (classes << PART_BITS | lists[owners, classes], class_bits + PART_BITS)


def leaf_grid(members: TreeMembers) -> tuple[float, float]:
    """A numeric leaf is stored as whole steps above the lowest. Return that and the step.

    A step is a thousandth of the range of the middle 80%, so an outlier costs bits and not digits.
    """
    lowest, low, high, highest = np.quantile(np.unique(members.leaves.values), [0, 0.1, 0.9, 1])
    return lowest, max((high - low) / 1000, (highest - lowest) / _FLOAT_INTEGERS) or 1.0


def pack_refined(members: RefinedMembers, schema: Schema) -> Packed:
    trees, width = list(map(_scoring_tree, members.trees(0))), leaf_bits(schema.n_classes)
    packed, _ = _pack(
        trees, schema, _Between((np.zeros(0, int), 0)), np.arange(2**width), width, True
    )
    packed.fields.update(bias=members.bias[0], step=members.steps[0])
    return packed


def leaf_parts(distributions: Floats) -> Array:
    """Round each distribution to whole numbers that add up to WHOLE_LEAF, by largest remainders."""
    scaled = distributions * (WHOLE_LEAF / distributions.sum(axis=1, keepdims=True))
    parts = np.floor(scaled + 1e-6).astype(np.int64)
    ranks = np.argsort(parts - scaled, axis=1, kind="stable").argsort(axis=1)
    return parts + (ranks < WHOLE_LEAF - parts.sum(axis=1, keepdims=True))


def _test(column: int, key: float, payload: int, left: _Tree, right: _Tree) -> _Tree:
    n_tests, waiting = 1 + left.n_tests + right.n_tests, max(left.waiting + 1, right.waiting)
    return _Tree(payload, column, key, (left, right), n_tests, waiting)


def _binary(
    nodes: list[Leaf | Split],
    leaves: dict[tuple[float, ...], int],
    schema: Schema,
    key_of: Callable[[int, tuple[int, ...]], int],
) -> _Tree:
    built: dict[int, _Tree] = {}
    whole = 2**SHARE_BITS - 1
    for index, node in reversed(list(enumerate(nodes))):
        if isinstance(node, Leaf):
            built[index] = _Tree(leaves[node.distribution])
            continue
        arity = int(schema.arities[node.column])
        groups = [node.categories] if node.is_subset else [(code,) for code in node.categories]
        keys = (
            [key_of(arity, each) for each in groups] if node.threshold is None else [node.threshold]
        )
        shares = node.shares or (0.0,) * len(node.children)
        tree, rest = built[node.children[-1]], shares[-1]
        for key, child, share in zip(
            keys[::-1], node.children[-2::-1], shares[-2::-1], strict=False
        ):
            rest += share
            tree = _test(node.column, key, round(whole * share / (rest or 1)), built[child], tree)
        if node.missing is not None and node.threshold is None:
            tree = _test(node.column, key_of(arity, (arity,)), whole, built[node.missing], tree)
        elif node.missing is not None:
            tree = _test(node.column, LARGEST_SINGLE, 0, tree, built[node.missing])
        built[index] = tree
    return built[0]


def _scoring_tree(nodes: list[RefinedNode]) -> _Tree:
    built: dict[int, _Tree] = {}
    for index, (link, column, key, blank_left, scored, value) in reversed(list(enumerate(nodes))):
        if link:
            built[index] = _test(column, key, not blank_left, built[link], built[link + 1])
        else:
            built[index] = _Tree((scored << VALUE_BITS) + value + 2 ** (VALUE_BITS - 1))
    return built[0]


def _preorder(trees: list[_Tree]) -> Floats:
    """For each node: its payload, column, key, tests on the left, and tests in all."""
    nodes, waiting = [], trees[::-1]
    while waiting:
        tree = waiting.pop()
        nodes.append((*tree[:3], tree.sides[0].n_tests if tree.sides else 0, tree.n_tests))
        waiting += tree.sides[::-1]
    return np.array(nodes, dtype=np.float64).reshape(-1, 5).T


def _pack(
    trees: list[_Tree],
    schema: Schema,
    between: _Between,
    leaf_values: Array,
    leaf_width: int,
    is_refined: bool,
) -> tuple[Packed, int]:
    """Write the conditions, the fields `between` and the trees, and say where `between` starts."""
    nodes = _preorder(trees)
    payloads, columns, lefts, n_tests = nodes[[0, 1, 3, 4]].astype(np.int64)
    is_test, sizes = n_tests > 0, np.array([tree.n_tests for tree in trees], dtype=np.int64)
    described = [
        schema.arities[columns[is_test]] > 0,
        columns[is_test],
        payloads[is_test] * is_refined,
        (as_singles if is_refined else single_thresholds)(nodes[2, is_test]).view(np.uint32),
    ]
    distinct, indices = np.unique(np.array(described, np.int64), axis=1, return_inverse=True)
    nominal, tested, blank_right, patterns = distinct
    keys = patterns.astype(np.uint32).view(np.float32)
    widths = field_widths(tested, keys, nominal > 0, schema.arities, sizes)
    thresholds = (patterns % 2**31 - widths.base) >> widths.shift << 1 | patterns >> 31
    codes = np.where(nominal, keys, 0).astype(np.int64)
    if between.places:
        key_bits = max(int(thresholds[nominal == 0].max(initial=0)), int(codes.max())).bit_length()
        widths = widths._replace(key=key_bits, code=between.arity_bits)
    else:
        codes |= schema.arities[tested] << widths.code
    conditions = (
        np.column_stack([blank_right, tested, np.where(nominal, codes, thresholds)]),
        np.array([is_refined, widths.column, widths.key]),
    )

    # Each node has five fields, most of them of no width.
    lengths = 2 * sizes + 1
    is_root, condition = np.zeros(len(is_test), dtype=bool), np.zeros(len(is_test), dtype=np.int64)
    is_root[lengths.cumsum() - lengths], condition[is_test] = True, indices.ravel()
    node_fields = [
        (n_tests, widths.n_tests * is_root),
        (condition, widths.condition * is_test),
        (payloads, (0 if is_refined else SHARE_BITS) * is_test),
        (lefts, np.repeat(left_bits(sizes), lengths) * is_test),
        (leaf_values[payloads * ~is_test], leaf_width * ~is_test),
    ]
    values, bits = (np.column_stack(each) for each in zip(*node_fields, strict=True))
    head = widths.column + is_refined
    after_conditions = len(tested) * (head + widths.key)
    first_tree = after_conditions + between.n_bits
    masked = {"head": head, "key": widths.key, "index": widths.condition}
    masked |= {"size": widths.n_tests, "leaf": leaf_width}
    fields = {
        **{f"{name}_mask": np.uint32(2**width - 1) for name, width in masked.items()},
        **{f"{name}_bits": np.uint8(width) for name, width in masked.items() if name != "key"},
        "first_tree": np.uint32(first_tree),
        "end": np.uint32(first_tree + bits.sum()),
        "bits": _words([conditions, *between.fields, (values, bits)]),
        "base": np.uint32(widths.base),
        "n_numeric": np.uint32(np.count_nonzero(nominal == 0)),
        "condition_bits": np.uint8(conditions[1].sum()),
        "shift": np.uint8(widths.shift),
        "code_bits": np.uint8(widths.code),
    }
    waiting = max((tree.waiting for tree in trees), default=0)
    return Packed(fields, bool(nominal.any()), waiting, bool(between.places)), after_conditions


def _words(fields: Iterable[tuple[Array, Array | int]]) -> Array:
    """Values of the given widths, from the lowest bit up. A read may touch one word past them."""
    values, widths = np.hstack(
        [np.reshape(np.broadcast_arrays(*each), (2, -1)) for each in fields]
    ).astype(np.uint64)
    starts = widths.cumsum() - widths
    shifted = np.where(widths > 0, values, 0) << starts % 32
    words = np.zeros(int(widths.sum()) // 32 + 2, dtype=np.uint64)
    np.add.at(words, starts // 32, shifted % 2**32)
    np.add.at(words, starts // 32 + 1, shifted >> 32)
    return words.astype(np.uint32)
