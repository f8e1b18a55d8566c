"""Starting a tree: one member's rows become its root."""

import numpy as np

from bagwise.arrays import Floats, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import intp
from bagwise.jit.vectors import keep_loops_rolled
from bagwise.learners.tree.builder import (
    SEARCH,
    Draft,
    add_node,
)
from bagwise.learners.tree.prune import (
    HOLD_OUT,
    Pruning,
)
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.search import (
    Search,
    begin_member,
    random_below,
)


@kernel
def plant(
    ranked: Ranked,
    search: Search,
    draft: Draft,
    pruning: Pruning,
    counts: Ints,
    weights: Floats,
    columns: Ints,
    seed: np.uint64,
) -> None:
    """Make a root of one member's rows."""
    keep_loops_rolled()
    n_rows, total = intp(0), 0.0
    for row in range(len(weights)):
        if weights[row] > 0:
            draft.rows[n_rows], draft.weights[n_rows] = row, weights[row]
            n_rows, total = n_rows + 1, total + weights[row]
    begin_member(ranked, search, columns, total, seed)
    if pruning.method == HOLD_OUT:
        n_rows = _hold_out(ranked.y, search, draft, pruning.n_folds, counts, n_rows)
    progress, root = draft.progress[0], intp(0)
    progress.n_nodes, progress.n_leaves, progress.at, progress.is_arriving = 0, 0, root, True
    add_node(draft, root, root, n_rows, intp(SEARCH))


@kernel
def _hold_out(
    y: Ints, search: Search, draft: Draft, n_folds: int, counts: Ints, n_rows: int
) -> int:
    """Hold out a stratified fold of the drawn copies, and return the new number of rows."""
    keep_loops_rolled()
    rows, weights = draft.rows, draft.weights
    to_come = np.zeros(search.rules.n_classes, dtype=np.intp)
    wanted = np.zeros(search.rules.n_classes, dtype=np.intp)
    for row in rows[:n_rows]:
        to_come[y[row]] += counts[row]
    dealt = n_folds - 1
    for code in range(len(wanted)):
        wanted[code], dealt = divmod(dealt + to_come[code], n_folds)
    for place in range(n_rows):
        row, code, n_held = rows[place], y[rows[place]], 0
        for _ in range(counts[row]):
            n_held += random_below(search.member, to_come[code]) < wanted[code] - n_held
            to_come[code] -= 1
        wanted[code] -= n_held
        held = weights[place] / counts[row] * n_held
        if n_held == counts[row]:
            weights[place] = -weights[place]
        elif n_held > 0:
            weights[place] -= held
            rows[n_rows], weights[n_rows] = row, -held
            n_rows += 1
    return n_rows
