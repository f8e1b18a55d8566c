"""Starting a tree: one member's rows become its root."""

from bagwise.arrays import Floats, Ints
from bagwise.jit import inner
from bagwise.jit.casts import intp
from bagwise.learners.protocol import Draws
from bagwise.learners.tree.builder import SEARCH, TreeBuilder, add_node
from bagwise.learners.tree.fractions import cut_into_pieces
from bagwise.learners.tree.histogram import Workspace
from bagwise.learners.tree.prune import HOLD_OUT, Pruning
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.search import Search, begin_member, random_below


@inner
def start_tree(
    ranked: Ranked,
    work: Workspace,
    search: Search,
    tree: TreeBuilder,
    pruning: Pruning | None,
    draws: Draws,
    all_weights: Floats,
) -> None:
    """Make a root of the next member's rows."""
    state, root = tree.state[0], intp(0)
    counts, weights = draws.counts[state.member], all_weights[state.member]
    columns, seed = draws.columns[state.member], draws.seeds[state.member]
    n_rows, total = intp(0), 0.0
    for row in range(len(weights)):
        if weights[row] > 0:
            tree.rows[n_rows], tree.weights[n_rows] = row, weights[row]
            n_rows, total = n_rows + 1, total + weights[row]
    begin_member(ranked, search, columns, tree.rows[:n_rows], total, seed)
    if pruning is not None and pruning.method == HOLD_OUT:
        n_rows = _hold_out(ranked.y, work, search, tree, pruning.n_folds, counts, n_rows)
    if state.pieces > 1:
        n_rows = cut_into_pieces(ranked, work, tree.rows, tree.weights, n_rows, state.pieces)
    state.n_nodes, state.n_leaves, state.at, state.is_entering = 0, 0, root, True
    add_node(tree, root, root, n_rows, intp(SEARCH))


@inner
def _hold_out(
    y: Ints,
    work: Workspace,
    search: Search,
    tree: TreeBuilder,
    n_folds: int,
    counts: Ints,
    n_rows: int,
) -> int:
    """Hold out a stratified fold of the drawn copies, and return the new number of rows."""
    rows, weights = tree.rows, tree.weights
    to_come, wanted = work.label_of_class, work.ranks
    for code in range(len(to_come)):
        to_come[code] = 0
    for row in rows[:n_rows]:
        to_come[y[row]] += counts[row]
    remainder = n_folds - 1
    for code in range(len(to_come)):
        wanted[code], remainder = divmod(remainder + to_come[code], n_folds)
    for index in range(n_rows):
        row, code, n_held = rows[index], y[rows[index]], 0
        for _ in range(counts[row]):
            n_held += random_below(search.member, to_come[code]) < intp(wanted[code]) - n_held
            to_come[code] -= 1
        wanted[code] -= n_held
        held = weights[index] / counts[row] * n_held
        if n_held == counts[row]:
            weights[index] = -weights[index]
        elif n_held > 0:
            weights[index] -= held
            rows[n_rows], weights[n_rows] = row, -held
            n_rows += 1
    for code in range(len(to_come)):
        to_come[code] = -1
    return n_rows
