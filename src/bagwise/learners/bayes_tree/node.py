"""The rows at a node of an NBTree, and their compact form for cross-validation.

A *row* is distinct and numbered within its node. It has as many *copies* as it was drawn, and the
copies fall into folds separately.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import uint32
from bagwise.learners.common.discretize import Items, add_items, empty_items
from bagwise.learners.common.value_order import n_known

MISSING = -1  # the branch of a row that takes all branches


class Context(NamedTuple):
    """What all the nodes of a member share."""

    arities: Ints  # of the drawn columns
    n_classes: int
    xlogx: Floats  # for whole weights
    logs: Floats  # log(i + 1) for whole weights i


class NodeRows(NamedTuple):
    rows: Array  # their numbers in the table
    values: Floats  # (drawn columns, rows)
    order: Ints  # (numeric columns, rows): ascending, with missing values last
    y: Ints
    counts: Ints  # the copies of each row
    weight: Floats  # of all of a row's copies
    blocked: Ints  # the row of each copy, in the order that the node's own folds follow
    stratified: Ints  # the same, shuffled within each class, for the folds of its children


class Bins(NamedTuple):
    """Some columns, as a list for each row of the bins that it falls into.

    A column's commonest value has no bin, since its counts follow from the others. That keeps the
    lists short. Missing values, if there are any, take the column's first bin.
    """

    columns: Array  # (columns, 3): the number of values, of bins, and 1 if any value is missing
    starts: Array  # of each row's list
    entries: Array


class Coded(NamedTuple):
    nominal: Bins
    items: Items  # of all numeric columns; each ends with one item for its missing values
    item_starts: Indices
    item_of: Array  # (rows, numeric columns)


@kernel(borrow=True)
def is_whole(node: NodeRows) -> bool:
    whole = True
    for row in range(len(node.y)):
        whole &= node.weight[row] == node.counts[row]
    return whole


@kernel
def branches(x: Floats, arity: int, threshold: float) -> Ints:
    branch = np.empty(len(x), dtype=np.int32)
    for row, value in enumerate(x):
        branch[row] = MISSING if np.isnan(value) else int(value) if arity else value > threshold
    return branch


@kernel
def child_node(node: NodeRows, branch: Ints, chosen: int, share: float) -> NodeRows:
    """The rows of one branch, and a share of those whose value is missing."""
    rows, number = np.empty(len(branch), dtype=np.uint32), np.empty(len(branch), dtype=np.int32)
    n_rows, n_copies = 0, 0
    for row in range(len(branch)):
        kept = (branch[row] == chosen) | (branch[row] == MISSING)
        rows[n_rows], number[row] = row, n_rows if kept else -1
        n_rows, n_copies = n_rows + kept, n_copies + kept * node.counts[row]
    child = NodeRows(
        np.empty(n_rows, dtype=np.uint32),
        np.empty((len(node.values), n_rows)),
        np.empty((len(node.order), n_rows), dtype=np.int32),
        np.empty(n_rows, dtype=np.int32),
        np.empty(n_rows, dtype=np.int32),
        np.empty(n_rows),
        np.empty(n_copies, dtype=np.int32),
        np.empty(n_copies, dtype=np.int32),
    )
    for index, row in enumerate(rows[:n_rows]):
        child.rows[index] = node.rows[row]
        child.y[index], child.counts[index] = node.y[row], node.counts[row]
        child.weight[index] = node.weight[row] * (share if branch[row] == MISSING else 1.0)
    for column in range(len(node.values)):
        for index in range(n_rows):
            child.values[column, index] = node.values[column, rows[index]]
    for column in range(len(node.order)):
        _renumber(node.order[column], number, child.order[column])
    _renumber(node.blocked, number, child.blocked)
    _renumber(node.stratified, number, child.stratified)
    return child


@kernel(borrow=True)
def _renumber(rows: Ints, number: Ints, out: Ints) -> None:
    size = 0
    for row in rows:
        if size == len(out):
            return
        out[size] = number[uint32(row)]
        size += out[size] >= 0


@kernel
def encode(node: NodeRows, arities: Ints) -> Coded:
    n_numeric, n_rows = node.order.shape
    items, starts = empty_items(n_numeric * (n_rows + 1)), np.zeros(n_numeric + 1, dtype=np.intp)
    item_of, own = np.empty((n_rows, n_numeric), np.uint32), np.empty(n_rows, np.uint32)
    index = 0
    for column in range(len(arities)):
        if arities[column]:
            continue
        x = node.values[column]
        known = node.order[index, : n_known(x, node.order[index])]
        last = add_items(x, known, node.y, node.weight, node.counts, items, starts[index], own)
        items.amounts[last, 0], items.amounts[last, 1] = 0.0, 0.0
        for row in node.order[index, len(known) :]:
            own[row] = last
            items.amounts[last, 0] += node.weight[row]
            items.amounts[last, 1] += node.counts[row]
        for row in range(n_rows):
            item_of[row, index] = own[row]
        index += 1
        starts[index] = last + 1
    return Coded(_nominal_bins(node.values, arities), items, starts, item_of)


@kernel
def _nominal_bins(values: Floats, arities: Ints) -> Bins:
    n_rows, n_nominal, widest = values.shape[1], 0, 0
    for arity in arities:
        n_nominal, widest = n_nominal + (arity > 0), max(widest, arity)
    columns, bin_of = np.zeros((n_nominal, 3), dtype=np.intp), np.empty(widest + 1, dtype=np.int32)
    dense = np.empty((n_rows, n_nominal), dtype=np.int32)
    index, n_bins = 0, 0
    for column, x in enumerate(values):
        if arities[column] == 0:
            continue
        # Missing values count as code 0, and `bin_of` holds frequencies until it holds bins.
        for code in range(arities[column] + 1):
            bin_of[code] = 0
        for row in range(n_rows):
            dense[row, index] = 0 if np.isnan(x[row]) else int(x[row]) + 1
            bin_of[dense[row, index]] += 1
        commonest, first = 1, n_bins
        for code in range(1, arities[column] + 1):
            commonest = code if bin_of[code] > bin_of[commonest] else commonest
        columns[index, 0], columns[index, 2] = arities[column], bin_of[0] > 0
        for code in range(arities[column] + 1):
            has_bin = bin_of[code] > 0 and code != commonest
            bin_of[code] = n_bins if has_bin else -1
            n_bins += has_bin
        columns[index, 1] = n_bins - first
        for row in range(n_rows):
            dense[row, index] = bin_of[dense[row, index]]
        index += 1
    starts, entries = np.zeros(n_rows + 1, np.uint64), np.empty(dense.size + 1, np.uint32)
    size = 0
    for row in range(n_rows):
        for index in range(n_nominal):
            entries[size] = dense[row, index]
            size += dense[row, index] >= 0
        starts[row + 1] = size
    return Bins(columns, starts, entries)
