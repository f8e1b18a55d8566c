"""A fitted tree as plain Python objects, and as text."""

import math
from typing import NamedTuple

import numpy as np

from bagwise.learners.common.conditions import number_text
from bagwise.learners.tree.predict import JOINED, Forest
from bagwise.table.schema import Column, Schema

_DEEPEST_INDENT = 40  # Deeper lines state their depth, or the text would grow quadratically.


class Leaf(NamedTuple):
    distribution: tuple[float, ...]  # For a numeric target, its mean alone.
    weight: float  # of the rows that grew it


class Split(NamedTuple):
    """A test. Known values go to `children`, which are indices into the member's list of nodes.

    With a `threshold`, a value at or below it takes the first child and any other the second.
    Otherwise the code `categories[i]` takes `children[i]`, and any other code the last child.
    A missing value takes the node `missing`, or if that is None all children, by their `shares`.

    In a split by a subset, all `categories` have the same child, whose last entry has its share.
    """

    column: int
    threshold: float | None
    categories: tuple[int, ...]  # one fewer than the children; empty for a numeric column
    children: tuple[int, ...]
    shares: tuple[float, ...]  # empty if there is a node for missing values
    missing: int | None

    @property
    def is_subset(self) -> bool:
        return self.children[0] == self.children[1]


def tree_nodes(forest: Forest, member: int, schema: Schema) -> list[Leaf | Split]:
    own = slice(forest.node_starts[member], forest.node_starts[member + 1])
    widths, columns, links, keys, weights = (array[own].tolist() for array in forest[:5])
    impure = forest.leaves[forest.leaf_starts[member] : forest.leaf_starts[member + 1]]
    distributions = list(map(tuple, np.vstack([np.eye(impure.shape[1]), impure]).tolist()))
    is_listed = forest.links[own] != JOINED
    numbers = (is_listed.cumsum() - is_listed).tolist()  # A joined branch gets the next node's.

    def split(column: int, children: range) -> Split:
        missing, shares = None, []
        if math.isnan(keys[children[-1]]):
            missing, children = numbers[children[-1]], children[:-1]
        else:
            total = float(np.cumsum([weights[child] for child in children])[-1])
            shares = [weights[child] / total for child in children]
        targets = tuple(numbers[children.start : children.stop])
        if schema.arities[column] == 0:
            return Split(column, keys[children[0]], (), targets, tuple(shares), missing)
        categories = tuple(int(keys[child]) for child in children[:-1])
        return Split(column, None, categories, targets, tuple(shares), missing)

    return [
        split(column, range(link, link + width)) if width else Leaf(distributions[link], weight)
        for width, column, link, weight in zip(widths, columns, links, weights, strict=True)
        if link != JOINED
    ]


def tree_text(nodes: list[Leaf | Split], schema: Schema) -> str:
    """One line a branch, indented by its depth. A leaf shows its class and probability, or mean."""
    lines = []
    waiting = [(0, -1, "always")]
    while waiting:
        index, depth, condition = waiting.pop()
        node = nodes[index]
        indent = "|   " * min(depth, _DEEPEST_INDENT)
        line = indent + (f"[{depth}] " if depth > _DEEPEST_INDENT else "") + condition
        if isinstance(node, Leaf):
            lines.append(f"{line}: {_leaf_text(node, schema)}")
            continue
        if depth >= 0:
            lines.append(line)
        column = schema.columns[node.column]
        if node.missing is not None:
            waiting.append((node.missing, depth + 1, f"{column.name} is missing"))
        branches = list(zip(dict.fromkeys(node.children), _conditions(node, column), strict=True))
        waiting += [(child, depth + 1, text) for child, text in reversed(branches)]
    return "\n".join(lines)


def _leaf_text(leaf: Leaf, schema: Schema) -> str:
    share, weight = max(leaf.distribution), f"weight {round(leaf.weight, 2):,.10g}"
    if schema.is_regression:
        return f"{share:.10g} ({weight})"
    label = schema.classes[leaf.distribution.index(share)]
    return f"{label} ({share:.0%}, {weight})"


def _conditions(split: Split, column: Column) -> list[str]:
    name = column.name
    if split.threshold is not None:
        shown = number_text(split.threshold, column)
        is_rounded_up = float(f"{split.threshold:.12g}") > split.threshold
        below, above = ("<", ">=") if is_rounded_up else ("<=", ">")
        return [f"{name} {below} {shown}", f"{name} {above} {shown}"]
    labels = column.categories or ()
    tests = [f"{name} = {labels[code]}" for code in split.categories]
    if split.is_subset:
        tests = [f"{name} in {{{', '.join(str(labels[code]) for code in split.categories)}}}"]
    if len(labels) == len(split.categories) + 1:
        (other,) = set(range(len(labels))) - set(split.categories)
        return [*tests, f"{name} = {labels[other]}"]
    return [*tests, f"{name} is anything else"]
