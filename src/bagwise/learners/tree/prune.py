"""Pruning, which happens on leaving each node: its children are final, and its rows at hand.

COLLAPSE      undo the splits that do not lower the training error (C4.5 without pruning)
PESSIMISTIC   also compare the subtree with a leaf and with its heaviest branch, by estimated error
HOLD_OUT      compare the subtree with a leaf, by their mistakes on the held-out rows (REPTree)
"""

from typing import NamedTuple

from bagwise.jit import inlined, inner
from bagwise.learners.tree.builder import (
    SEARCH,
    STAY_LEAF,
    TreeBuilder,
    add_node,
    copy_split,
    load_rows,
    step,
)
from bagwise.learners.tree.criteria import SLACK
from bagwise.learners.tree.histogram import Node, Workspace
from bagwise.learners.tree.pessimistic import (
    PRUNING_MARGIN,
    Confidence,
    make_confidence,
    pessimistic_error,
)
from bagwise.learners.tree.ranks import Ranked

COLLAPSE, PESSIMISTIC, HOLD_OUT = range(3)
KEEP, PRUNE, RAISE = range(3)
_COLLAPSE_MARGIN = 1e-3


class Pruning(NamedTuple):
    """An unpruned tree has None in its place, so that Numba compiles none of the pruning."""

    method: int
    confidence: Confidence = make_confidence(0.25)
    n_folds: int = 3  # One of them is held out.


@inlined
def score_as_leaf(
    work: Workspace, tree: TreeBuilder, pruning: Pruning, at: int, loaded: Node
) -> None:
    """Record the error that a node would have as a leaf."""
    node = tree.nodes[at]
    node.mistakes = node.leaf_error = loaded.mistakes
    if node.template == SEARCH:
        node.grown_mistakes = loaded.mistakes
    if pruning.method == PESSIMISTIC:
        node.leaf_error = pessimistic_error(loaded.weight, loaded.mistakes, pruning.confidence)
    elif pruning.method == HOLD_OUT:
        classes = work.classes[: loaded.n_classes]
        node.majority, largest = tree.nodes[node.parent].majority, SLACK
        for each in classes:
            if each.total > largest or (each.total == largest and each.code < node.majority):
                node.majority, largest = each.code, each.total
        node.leaf_error = 0.0
        for each in classes:
            node.leaf_error += each.held_out if each.code != node.majority else 0.0
    node.error = node.leaf_error


@inner
def choose_action(
    ranked: Ranked, work: Workspace, tree: TreeBuilder, pruning: Pruning, at: int
) -> int:
    """Decide whether to KEEP a finished split, PRUNE it to a leaf or RAISE its heaviest branch."""
    nodes, node = tree.nodes, tree.nodes[at]
    heaviest = node.link
    kept = grown_mistakes = 0.0
    node.tests_missing = ranked.columns[node.column].has_missing
    for child in range(node.link, node.link + node.width):
        kept += nodes[child].error
        grown_mistakes += nodes[child].grown_mistakes
        node.tests_missing |= nodes[child].width > 0 and nodes[child].tests_missing
        if nodes[child].weight >= nodes[heaviest].weight - SLACK:
            heaviest = child
    node.error = kept
    if pruning.method == HOLD_OUT:
        return PRUNE if node.leaf_error <= kept + SLACK else KEEP
    if node.template == SEARCH:
        node.grown_mistakes = grown_mistakes
        if grown_mistakes >= node.mistakes - _COLLAPSE_MARGIN:
            return PRUNE
    if pruning.method == COLLAPSE:
        return KEEP
    margin = PRUNING_MARGIN + SLACK
    raised = node.leaf_error
    if nodes[heaviest].width > 0:
        raised = _raised_error(ranked, work, tree, pruning.confidence, at, heaviest)
    if node.leaf_error <= min(kept, raised) + margin:
        return PRUNE
    if raised <= kept + margin:
        node.template = heaviest
        return RAISE
    return KEEP


@inner
def _raised_error(
    ranked: Ranked, work: Workspace, tree: TreeBuilder, confidence: Confidence, at: int, branch: int
) -> float:
    """The estimated error of one branch's subtree on all the node's rows, from a temporary copy.

    Unless missing values change the shares, the branch's own rows stay in their leaves. Then only
    the others are sent down, which saves a deep tree from cubic time.
    """
    nodes, start, stop = tree.nodes, tree.nodes[at].start, tree.nodes[at].stop
    own_start, own_stop = nodes[branch].start, nodes[branch].stop
    others_only = not nodes[at].tests_missing and (own_start == start or own_stop == stop)
    if others_only:
        start, stop = (own_stop, stop) if own_start == start else (start, own_start)
    error = nodes[branch].error if others_only else 0.0
    top = add_node(tree, at, start, stop, branch)
    copy_split(ranked, work, tree, top)
    at, is_entering = step(ranked, work, tree, top, nodes[top].width > 0)
    while at != top:
        node = nodes[at]
        if is_entering:
            copy_split(ranked, work, tree, at)
        elif node.width > 0:
            tree.state[0].n_nodes = node.link
        else:
            leaf = load_rows(ranked, work, tree, at)
            weight, mistakes = leaf.weight, leaf.mistakes
            if others_only and node.template != STAY_LEAF and leaf.n_rows > 0:
                weight, mistakes = _joined_to_leaf(work, tree, node.template, leaf)
                error -= nodes[node.template].error
            error += pessimistic_error(weight, mistakes, confidence)
        at, is_entering = step(ranked, work, tree, at, is_entering)
    tree.state[0].n_nodes = top
    return error


@inlined
def _joined_to_leaf(
    work: Workspace, tree: TreeBuilder, at: int, loaded: Node
) -> tuple[float, float]:
    """The weight and the mistakes that a leaf would have with the loaded rows added."""
    leaf, n_classes = tree.nodes[at], tree.leaves.shape[1]
    weight, largest = leaf.weight + loaded.weight, leaf.weight - leaf.mistakes
    for each in work.classes[: loaded.n_classes]:
        share = 1.0 * (each.code == leaf.link)
        if leaf.link >= n_classes:
            share = tree.leaves[leaf.link - n_classes, each.code]
        largest = max(largest, share * leaf.weight + each.total)
    return weight, weight - largest
