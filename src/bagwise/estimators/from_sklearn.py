"""A fitted scikit-learn forest as a native ensemble that gives the same probabilities."""

from collections.abc import Iterator
from itertools import islice, repeat
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.tree import BaseDecisionTree

from bagwise.analysis.metrics import default_metric
from bagwise.arrays import Array, Indices
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import Recipe
from bagwise.errors import InputError
from bagwise.estimators.pipelines import check_fitted, schema_of, sparse_singles
from bagwise.learners.common.float32 import as_singles, last_double
from bagwise.learners.members import Ragged
from bagwise.learners.registry import native_learner
from bagwise.learners.tree.nodes import ANY, NODE_TYPES, TreeMembers
from bagwise.table.sparse import is_sparse
from bagwise.table.table import Table

_BAGS = ensemble.BaggingClassifier | ensemble.BaggingRegressor
_FORESTS = ensemble.RandomForestClassifier | ensemble.RandomForestRegressor
_EXTRA_TREES = ensemble.ExtraTreesClassifier | ensemble.ExtraTreesRegressor
_FEWEST_LEAVES, _FEWEST_SMALL_LEAVES, _TREES_CHECKED = 5, 12, 20


def native_forest(forest: Any) -> Ensemble:
    """Take a random forest, extra trees or a bag of trees, for classes or for a number."""
    _check(forest)
    schema = schema_of(forest, forest.n_features_in_)
    every = [np.arange(schema.n_columns)] * len(forest.estimators_)
    trees = [
        _arrays(tree, columns, schema.n_classes)
        for tree, columns in zip(
            forest.estimators_, getattr(forest, "estimators_features_", every), strict=True
        )
    ]
    learner = native_learner("tree" if isinstance(forest, _BAGS) else "random-tree")
    recipe = Recipe(learner)
    members = TreeMembers(*map(Ragged.of, zip(*trees, strict=True)))
    return Ensemble(schema, recipe, members, scoring=default_metric(schema.task).scoring)


def was_trained_on(forest: Any, table: Table) -> bool:
    """Whether a tree's own sample of these rows fills its leaves as its training sample did."""
    samples = getattr(forest, "estimators_samples_", None)  # Other libraries' forests have none.
    if not samples or samples[0].max() >= table.n_rows:
        return False
    found, fitted = next(_leaf_sizes(forest, table.take(np.unique(samples[0]))))
    return len(fitted) >= _FEWEST_LEAVES and np.array_equal(found, fitted)


def was_trained_on_in_any_order(forest: Any, table: Table) -> bool:
    """Whether the rows fill many small leaves, of which as many new rows would miss some."""
    samples = getattr(forest, "estimators_samples_", None)
    if not samples or table.n_rows > len(samples[0]):
        return False
    trees = list(islice(_leaf_sizes(forest, table), _TREES_CHECKED))
    n_small = max(np.count_nonzero(fitted <= 2) for _, fitted in trees)
    return bool(n_small >= _FEWEST_SMALL_LEAVES) and all((a >= b).all() for a, b in trees)


def _leaf_sizes(forest: Any, table: Table) -> Iterator[tuple[Indices, Indices]]:
    """For each tree, the number of these rows in each leaf, and of the rows that it drew."""
    features = getattr(forest, "estimators_features_", repeat(slice(None)))
    for estimator, columns in zip(forest.estimators_, features, strict=False):
        tree, is_leaf = estimator.tree_, estimator.tree_.children_left < 0
        rows = sparse_singles(table.source[:, columns]) if is_sparse(table) else None
        leaves = tree.apply(as_singles(table.values[columns].T) if rows is None else rows)
        yield np.bincount(leaves, minlength=len(is_leaf))[is_leaf], tree.n_node_samples[is_leaf]


def _check(forest: Any) -> None:
    kind = type(forest).__name__
    if not isinstance(forest, _FORESTS | _EXTRA_TREES | _BAGS):
        raise InputError(
            f"Cannot shrink a {kind}. Give a RandomForestClassifier, an ExtraTreesClassifier, a "
            "BaggingClassifier of trees, the regressor of one of these, or one of bagwise's bags, "
            "alone or in a Pipeline."
        )
    check_fitted(forest)
    member = forest.estimators_[0]
    if not isinstance(member, BaseDecisionTree):
        raise InputError(f"This {kind}'s members are {type(member).__name__}, not trees.")
    if member.n_outputs_ > 1:
        raise InputError(f"This {kind} predicts {member.n_outputs_} targets. bagwise takes one.")


def _arrays(estimator: Any, columns: Indices, n_classes: int) -> list[Array]:
    """The fields of TreeMembers, in which test i's children are the nodes 2i + 1 and 2i + 2."""
    tree = estimator.tree_
    order = _breadth_first(tree.children_left, tree.children_right)
    is_test = tree.children_left[order] >= 0
    tests = order[is_test]

    # scikit-learn rounds a value to float32, and compares that with a float64 threshold.
    nearest = as_singles(tree.threshold[tests])
    below = np.where(nearest > tree.threshold[tests], np.nextafter(nearest, -np.inf), nearest)
    keys = np.full(len(order), ANY)
    keys[1::2] = last_double(below)
    # A blank is shared among the branches by their weights, and here it takes only one.
    weights = as_singles(tree.weighted_n_node_samples[order].clip(1e-30))
    weights[1 + 2 * np.arange(len(tests)) + (tree.missing_go_to_left[tests] > 0)] = 0

    n_outputs = max(1, n_classes)
    proba = np.zeros((len(order), n_outputs))
    # A bag's tree numbers the classes that it saw. Other libraries' trees hold the labels there.
    is_whole = tree.value.shape[2] == n_outputs
    proba[:, slice(None) if is_whole else estimator.classes_.astype(np.intp)] = tree.value[order, 0]
    is_pure = (proba.max(axis=1) == 1) & (np.count_nonzero(proba, axis=1) == 1) & (n_classes > 0)
    is_impure = ~is_test & ~is_pure
    links = np.where(is_impure, n_outputs + is_impure.cumsum() - 1, proba.argmax(axis=1))
    links[is_test] = 1 + 2 * np.arange(len(tests))
    tested = np.where(is_test, columns[tree.feature[order].clip(0)], 0)
    nodes = zip((2 * is_test, tested, links, keys, weights), NODE_TYPES.values(), strict=True)
    return [*(each.astype(dtype) for each, dtype in nodes), proba[is_impure]]


def _breadth_first(left: Indices, right: Indices) -> Indices:
    levels = [np.zeros(1, dtype=np.intp)]
    while len(tests := levels[-1][left[levels[-1]] >= 0]):
        levels.append(np.column_stack([left[tests], right[tests]]).ravel())
    return np.concatenate(levels)
