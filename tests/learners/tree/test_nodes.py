"""The node format: what it predicts, how it reads, and what it refuses."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from bagwise.learners.members import Ragged
from bagwise.learners.tree.nodes import ANY, NODE_TYPES, TreeMembers
from bagwise.learners.tree.predict import JOINED
from bagwise.learners.tree.view import Leaf
from bagwise.table.encode import make_table
from tests.tables import fit_bag, fit_single, mixed_table

SCHEMA = mixed_table().schema
NODES = {
    "widths": [2, 0, 3, 0, 0, 0],
    "columns": [0, 0, 1, 0, 0, 0],
    "links": [1, 0, 3, 1, 3, 2],
    "keys": [0, 0.1, ANY, 0, 2, ANY],
    "weights": [9, 4, 5, 2, 3, 0],
}


def hand_made(leaf=(0.2, 0.3, 0.5), **changes):
    arrays = {name: np.array((NODES | changes)[name], kind) for name, kind in NODE_TYPES.items()}
    arrays["leaves"] = np.array([leaf])
    return TreeMembers(**{name: Ragged.of([array]) for name, array in arrays.items()})


def walk(nodes, row, index, mass, proba):
    node = nodes[index]
    if isinstance(node, Leaf):
        proba += mass * np.array(node.distribution)
    elif not np.isnan(value := row[node.column]):
        if node.threshold is not None:
            branch = int(value > node.threshold)
        else:
            branch = node.categories.index(value) if value in node.categories else -1
        walk(nodes, row, node.children[branch], mass, proba)
    elif node.missing is not None:
        walk(nodes, row, node.missing, mass, proba)
    else:
        for child, share in zip(node.children, node.shares, strict=True):
            walk(nodes, row, child, mass * share, proba)
    return proba


@pytest.mark.parametrize("name", ["tree", "c45", "reptree", "stump"])
def test_the_documented_arithmetic_gives_the_predictors_bits(name):
    members, rows = fit_bag(name, mixed_table(300), 4), mixed_table(80, seed=1, blank=0.3)
    rows.values[1, :5] = 3
    for member, proba in enumerate(members.proba(rows)):
        nodes = members.nodes(member, SCHEMA)
        assert_array_equal(proba, [walk(nodes, row, 0, 1.0, np.zeros(3)) for row in rows.values.T])


def test_a_long_table_is_predicted_like_its_parts():
    members, rows = fit_bag("tree", mixed_table(300), 3), mixed_table(15_000, seed=1)
    parts = [members.proba(rows.take(slice(at, at + 1000))) for at in range(0, 15_000, 1000)]
    assert_array_equal(members.proba(rows), np.concatenate(parts, axis=1))


def test_a_tree_reads_as_indented_conditions():
    hand_made().check(SCHEMA)
    assert hand_made().describe(0, SCHEMA).splitlines() == [
        "length <= 0.1: c3 (100%, weight 4)",
        "length > 0.1",
        "|   colour = red: c2 (100%, weight 2)",
        "|   colour = blue: c1 (50%, weight 3)",
        "|   colour is anything else: c1 (100%, weight 0)",
    ]


SUBSET = {"links": [1, 0, 3, JOINED, 3, 2], "weights": [9, 4, 5, 0, 3, 2]}


def test_a_subset_reads_as_one_condition():
    hand_made(**SUBSET).check(SCHEMA)
    assert hand_made(**SUBSET).describe(0, SCHEMA).splitlines()[2:] == [
        "|   colour in {red, blue}: c1 (50%, weight 3)",
        "|   colour is anything else: c1 (100%, weight 2)",
    ]


@pytest.mark.parametrize(
    ("name", "first_line", "at_the_midpoint"),
    [("c45", "x <= 2: a", "b"), ("stump", "x <= 3: a", "a"), ("tree", "x < 3: a", "b")],
)
def test_each_learner_keeps_its_own_kind_of_threshold(name, first_line, at_the_midpoint):
    table = make_table(pd.DataFrame({"x": [1, 2, 4, 5] * 3}), list("aabb") * 3)
    members = fit_single(name, table)
    assert members.describe(0, table.schema).startswith(first_line)
    table.values[0, 0] = 3
    assert "ab"[members.proba(table)[0, 0].argmax()] == at_the_midpoint


def test_a_date_threshold_reads_as_a_date():
    days = pd.to_datetime(["2024-03-01", "2024-03-05"] * 4)
    table = make_table(pd.DataFrame({"opened": days}), list("ab") * 4)
    assert "opened <= 2024-03-01: a" in fit_single("c45", table).describe(0, table.schema)


@pytest.mark.parametrize(
    "damage",
    [
        {"links": [0, 0, 3, 1, 3, 2]},
        {"links": [1, 0, 2, 1, 3, 2]},
        {"links": [1, 0, 4, 1, 3, 2]},
        {"links": [3, 0, 3, 1, 3, 2]},
        {"links": [1, 0, 3, 1, 4, 2]},
        {"links": [1, 2**32 - 1, 3, 1, 3, 2]},
        SUBSET | {"weights": [9, 4, 5, 1, 3, 2]},
        SUBSET | {"keys": [0, 0.1, ANY, 0, ANY, np.nan]},
        SUBSET | {"links": [1, 0, 3, 1, JOINED, 2], "weights": [9, 4, 5, 3, 0, 2]},
        {"widths": [0], "columns": [0], "links": [JOINED], "keys": [0], "weights": [0]},
        {"widths": [2, 0, 2, 0, 0, 0]},
        {"columns": [0, 0, 5, 0, 0, 0]},
        {"columns": [0, 0, 0, 0, 0, 0]},
        {"keys": [0, np.nan, ANY, 0, 2, ANY]},
        {"keys": [0, 0.1, np.nan, 0, 2, ANY]},
        {"keys": [0, 0.1, ANY, 2, 0, ANY]},
        {"keys": [0, 0.1, ANY, 0, 4, ANY]},
        {"keys": [0, 0.1, ANY, 0, 1.5, ANY]},
        {"weights": [9, 4, 5, 0, 0, 0]},
        {"weights": [9, 4, 5, -2, 3, 0]},
        {"weights": [9, np.inf, 5, 2, 3, 0]},
        {"leaf": (0.5, 0.6, -0.1)},
        {"leaf": (0.5, 0.6, 0.1)},
        {"leaf": (0.5, 0.5)},
        {name: [] for name in NODES},
    ],
    ids=str,
)
def test_a_damaged_tree_is_refused(damage):
    with pytest.raises(ValueError):
        TreeMembers.from_arrays(hand_made(**damage).to_arrays(), SCHEMA)
