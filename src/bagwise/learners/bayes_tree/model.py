"""The naive Bayes model of one NBTree node, in the form that bayes_tree/members.py describes."""

import numpy as np

from bagwise.arrays import Floats, Ints
from bagwise.jit import kernel
from bagwise.learners.bayes_tree.members import n_lines
from bagwise.learners.bayes_tree.node import Context, NodeRows, is_whole
from bagwise.learners.common.discretize import column_cuts
from bagwise.learners.common.value_order import cuts_below, n_known
from bagwise.learners.naive_bayes import log_frequencies


@kernel
def fit_model(node: NodeRows, context: Context) -> tuple[Ints, Floats, Floats]:
    """The number of cuts in each column, the cuts and the lines."""
    n_cuts, cuts = _discretise(node, context)
    size = 1
    for column, arity in enumerate(context.arities):
        size += n_lines(arity, n_cuts[column])
    lines = np.zeros((size, context.n_classes))
    for row, k in enumerate(node.y):
        lines[0, k] += node.weight[row]
    log_frequencies(lines[0].reshape(context.n_classes, 1))
    line, cut = 1, 0
    for column, arity in enumerate(context.arities):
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
def _discretise(node: NodeRows, context: Context) -> tuple[Ints, Floats]:
    n_cuts, cuts = np.zeros(len(context.arities), dtype=np.int32), np.empty(node.order.size)
    xlogx = context.xlogx[: len(context.xlogx) * is_whole(node)]
    numeric, size = 0, 0
    for column in range(len(node.values)):
        if context.arities[column] == 0:
            x = node.values[column]
            rows = node.order[numeric, : n_known(x, node.order[numeric])]
            for cut in column_cuts(
                x, rows, node.y, node.weight, node.counts, context.n_classes, xlogx
            ):
                cuts[size] = cut
                size += 1
                n_cuts[column] += 1
            numeric += 1
    return n_cuts, cuts[:size].copy()
