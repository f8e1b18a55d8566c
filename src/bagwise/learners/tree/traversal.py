"""The depth-first traversal that splits on the way down and prunes on the way up."""

from bagwise.jit import inlined
from bagwise.learners.tree.builder import (
    SEARCH,
    TreeBuilder,
    add_leaf,
    copy_split,
    load_rows,
    split_node,
    step,
)
from bagwise.learners.tree.criteria import SLACK
from bagwise.learners.tree.histogram import Workspace
from bagwise.learners.tree.prune import (
    HOLD_OUT,
    PESSIMISTIC,
    PRUNE,
    RAISE,
    Pruning,
    choose_action,
    score_as_leaf,
)
from bagwise.learners.tree.ranks import Ranked, rank_up_to
from bagwise.learners.tree.search import NO_SPLIT, Search, find_split

FINISHED, PAUSED, OUT_OF_NODES, OUT_OF_LEAVES, OUT_OF_FOREST = range(5)
_VALUES_PER_CALL = 50_000_000  # A fraction of a second, so that Ctrl-C is heard.


@inlined
def traverse(
    ranked: Ranked, work: Workspace, search: Search, tree: TreeBuilder, pruning: Pruning | None
) -> int:
    """Carry on with a tree until it is finished, needs larger arrays or has run for a while."""
    state, rules = tree.state[0], search.rules
    while state.n_read < _VALUES_PER_CALL:
        at, node = state.at, tree.nodes[state.at]
        # A trial of raising holds one path's branches: at most a row and two nodes for each row.
        size = node.stop - node.start
        needed = min(size, len(tree.branches))
        if pruning is not None and pruning.method == PESSIMISTIC:
            needed = 3 * size
        if state.n_nodes + needed + 4 > len(tree.nodes):
            return OUT_OF_NODES
        if state.n_leaves == len(tree.leaves):
            return OUT_OF_LEAVES
        state.n_read += size * rules.n_searched
        if state.is_entering:
            loaded = load_rows(ranked, work, tree, at)
            node.weight, node.first_leaf, errors = loaded.weight, state.n_leaves, loaded.mistakes
            if pruning is not None:
                score_as_leaf(work, tree, pruning, at, loaded)
                errors = node.leaf_error if pruning.method == HOLD_OUT else errors
            is_heavy = node.weight >= rules.min_split_weight - SLACK
            if pruning is not None and node.template != SEARCH:
                copy_split(ranked, work, tree, at)
            elif errors > 0 and is_heavy and node.depth != rules.max_depth:
                column, key, n_constant = find_split(ranked, work, search, loaded, node.n_constant)
                if column != NO_SPLIT:
                    node.n_constant, cut = n_constant, search.member[0].cut
                    if pruning is not None:  # A held-out row may lie between that and the key.
                        cut = rank_up_to(ranked, column, key)
                    split_node(ranked, work, tree, at, column, key, cut)
            # A node's distribution is kept if it is a leaf, or for its branch without rows.
            holder = tree.nodes[node.link + node.width - 1] if node.width > 0 else node
            if node.width == 0 or holder.start == holder.stop:
                holder.link = add_leaf(work, tree, loaded)
        elif pruning is not None and node.width > 0:
            action = choose_action(ranked, work, tree, pruning, at)
            if action == RAISE:  # The node is entered again, to copy its template.
                state.is_entering = True
                continue
            if action == PRUNE:
                _make_leaf(ranked, work, tree, at)
        if at == 0 and not state.is_entering:
            return FINISHED
        state.at, state.is_entering = step(ranked, work, tree, at, state.is_entering)
    return PAUSED


@inlined
def _make_leaf(ranked: Ranked, work: Workspace, tree: TreeBuilder, at: int) -> None:
    """Replace a subtree by a leaf. Its nodes were the last to be added, so they are freed."""
    node, state = tree.nodes[at], tree.state[0]
    state.n_nodes, state.n_leaves = node.link, node.first_leaf
    loaded = load_rows(ranked, work, tree, at)
    node.width, node.link, node.error = 0, add_leaf(work, tree, loaded), node.leaf_error
