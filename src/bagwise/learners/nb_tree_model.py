"""The naive Bayes model of one NBTree node, in the form that nb_tree_members.py describes."""

import numpy as np

from bagwise.arrays import Floats, Ints
from bagwise.jit import kernel
from bagwise.learners.naive_bayes import log_frequencies
from bagwise.learners.nb_tree_errors import Task, is_whole
from bagwise.learners.nb_tree_members import n_lines
from bagwise.learners.nb_tree_node import Coded, Node
from bagwise.learners.prepare.discretize import find_cuts, threshold
from bagwise.learners.value_order import cuts_below


@kernel
def fit_model(node: Node, coded: Coded, task: Task) -> tuple[Ints, Floats, Floats]:
    """The number of cuts in each column, the cuts and the lines."""
    n_cuts, cuts = _discretise(node, coded, task)
    size = 1
    for column, arity in enumerate(task.arities):
        size += n_lines(arity, n_cuts[column])
    lines = np.zeros((size, task.n_classes))
    for row, k in enumerate(node.y):
        lines[0, k] += node.weight[row]
    log_frequencies(lines[0].reshape(task.n_classes, 1))
    line, cut = 1, 0
    for column, arity in enumerate(task.arities):
        block = lines[line : line + n_lines(arity, n_cuts[column])]
        own_cuts = cuts[cut : cut + n_cuts[column]]
        line, cut = line + len(block), cut + len(own_cuts)
        for row in range(len(node.y) if len(block) else 0):
            value = node.values[column, row]
            if not np.isnan(value):
                code = int(value) if arity else cuts_below(own_cuts, value)
                block[code, node.y[row]] += node.weight[row]
        log_frequencies(block)
    return n_cuts, cuts, lines


@kernel
def _discretise(node: Node, coded: Coded, task: Task) -> tuple[Ints, Floats]:
    n_cuts, cuts = np.zeros(len(task.arities), dtype=np.int32), np.empty(coded.item_starts[-1])
    live, places = np.empty(len(node.y), dtype=np.uint32), np.empty(len(node.y), dtype=np.uint32)
    items, scratch = coded.items, np.empty((3, task.n_classes))
    xlogx = task.xlogx[: len(task.xlogx) * is_whole(node)]
    numeric, size = 0, 0
    for column, arity in enumerate(task.arities):
        if arity:
            continue
        first, missing = coded.item_starts[numeric], coded.item_starts[numeric + 1] - 1
        for item in range(first, missing):
            live[item - first] = item
        own = live[: missing - first]
        n_cuts[column] = find_cuts(items, items.amounts, own, xlogx, scratch, places)
        for place in places[: n_cuts[column]]:
            cuts[size] = threshold(items, live[place])
            size += 1
        numeric += 1
    return n_cuts, cuts[:size].copy()
