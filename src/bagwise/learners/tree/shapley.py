"""Exact Shapley values of trees, in one pass over their nodes for each row.

A column is either known, with the row's value, or unknown, with the reference row's. Along the path
to a leaf, let a column's tests pass the share `a` of a row if it is known, and `b` if not. If each
column is known with chance t, the leaf is reached with chance `reach` = the product of
p = t a + (1 - t) b. A column's Shapley value is the integral over t from 0 to 1 of the leaves' sum
of value × reach × (a - b) / p. That is a polynomial, so a few Gauss-Legendre points give it.

Each branch changes one column's a and b. It is credited with the change of (a - b) / p, times the
sum of value × reach over the leaves below it. Along a path these changes add up to the leaf's term.
"""

import numpy as np

from bagwise.arrays import Floats, Indices, Ints
from bagwise.jit import inlined, kernel
from bagwise.jit.casts import intp, uint32
from bagwise.learners.tree.predict import Forest, _branch

_MOST_POINTS = 24  # Exact for paths that test up to twice as many distinct columns.
_NEGLIGIBLE = 1e-100  # A product of two such shares must not underflow.


def tree_shapley(
    forest: Forest,
    weights: Floats,
    arities: Ints,
    reference: Floats,
    rows: Floats,
    outputs: Indices,
) -> Floats:
    """The (rows, columns) values of each row's own output, for the trees' weighted mean."""
    n_tested = len(np.unique(forest.columns))
    points, widths = np.polynomial.legendre.leggauss(min(_MOST_POINTS, (n_tested + 1) // 2))
    rule, out = np.array([(points + 1) / 2, widths / 2]), np.zeros(rows.shape)
    most_nodes = int(np.diff(forest.node_starts).max())
    _add_trees(
        forest, weights / weights.sum(), arities, reference, rows, outputs, rule, most_nodes, out
    )
    return out


def shares_blanks(forest: Forest, arities: Ints) -> bool:
    """Whether a blank takes all branches, unlike in a stump or a tree from scikit-learn."""
    tests = np.flatnonzero((forest.widths > 0) & (arities[forest.columns] == 0))
    roots = forest.node_starts[forest.node_starts.searchsorted(tests, side="right") - 1]
    first = roots + forest.links[tests]
    is_one_way = (forest.weights[first] == 0) | (forest.weights[first + 1] == 0)
    return not (np.isnan(forest.keys).any() or (len(tests) and is_one_way.all()))


@kernel(reorder=True)
def _add_trees(
    forest: Forest,
    weights: Floats,
    arities: Ints,
    reference: Floats,
    rows: Floats,
    outputs: Indices,
    rule: Floats,
    most_nodes: int,
    out: Floats,
) -> None:
    n_points, n_outputs, t = rule.shape[1], forest.leaves.shape[1], rule[0]
    a, b = np.ones(len(reference)), np.ones(len(reference))
    # By depth: the node, its next child and the children that the row and the reference take; the
    # node's column's a and b above it, and its children's weight.
    path, above = np.empty((most_nodes, 4), np.intp), np.empty((most_nodes, 3))
    reach, below = np.empty((most_nodes, n_points)), np.empty((most_nodes, n_points))
    credit = np.empty((most_nodes, n_points))
    for member in range(len(weights)):
        root, leaves = forest.node_starts[member], forest.leaves[forest.leaf_starts[member] :]
        widths, columns, links = forest.widths[root:], forest.columns[root:], forest.links[root:]
        keys, sizes = forest.keys[root:], forest.weights[root:]
        for row in range(len(rows)):
            depth, node, is_new = 0, 0, True
            for q in range(n_points):
                reach[0, q] = weights[member] * rule[1, q]
            while True:
                width, link, column = intp(widths[node]), intp(links[node]), columns[node]
                if is_new:
                    value, is_new = 0.0, False
                    if width == 0 and link < n_outputs:
                        value = 1.0 * (link == outputs[row])
                    elif width == 0:
                        value = leaves[link - n_outputs, outputs[row]]
                    else:
                        nominal = arities[column] > 0
                        path[depth, 2] = _taken(
                            keys, links, node, width, rows[row, column], nominal
                        )
                        path[depth, 3] = _taken(
                            keys, links, node, width, reference[column], nominal
                        )
                        above[depth, 0], above[depth, 1], above[depth, 2] = a[column], b[column], 0
                        for child in range(link, link + width):
                            above[depth, 2] += sizes[child]
                    path[depth, 0], path[depth, 1] = node, link
                    for q in range(n_points):
                        below[depth, q] = value * reach[depth, q]
                child = path[depth, 1]
                if child < link + width:
                    path[depth, 1] += 1
                    share, old_a, old_b = (
                        sizes[child] / above[depth, 2],
                        above[depth, 0],
                        above[depth, 1],
                    )
                    new_a = old_a * (
                        share if path[depth, 2] < 0 else 1.0 * (path[depth, 2] == child)
                    )
                    new_b = old_b * (
                        share if path[depth, 3] < 0 else 1.0 * (path[depth, 3] == child)
                    )
                    if new_a + new_b > _NEGLIGIBLE:
                        a[column], b[column] = new_a, new_b
                        depth, node, is_new = depth + 1, child, True
                        for q in range(n_points):
                            old = t[q] * old_a + (1 - t[q]) * old_b
                            new = t[q] * new_a + (1 - t[q]) * new_b
                            inverse = 1 / (old * new)
                            reach[depth, q] = reach[depth - 1, q] * new * new * inverse
                            credit[depth, q] = (new_a * old_b - old_a * new_b) * inverse
                    continue
                if width > 0:
                    a[column], b[column] = above[depth, 0], above[depth, 1]
                if depth == 0:
                    break
                total = 0.0
                for q in range(n_points):
                    total += credit[depth, q] * below[depth, q]
                    below[depth - 1, q] += below[depth, q]
                depth -= 1
                node = path[depth, 0]
                out[row, columns[node]] += total


@inlined
def _taken(keys: Floats, links: Ints, node: int, width: int, value: float, nominal: bool) -> int:
    """The child that a value takes, or −1 if it is shared among all."""
    if not np.isnan(value):
        return intp(_branch(keys, links, uint32(node), width, value, nominal))
    last = intp(links[node]) + width - 1
    return last if np.isnan(keys[last]) else -1
