"""What naive Bayes, OneR, the decision table, PART and NBTree promise beyond the contract."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.errors import InputError
from bagwise.learners import nb_tree, part
from bagwise.learners.registry import native_learner
from bagwise.table.encode import make_table
from tests.tables import fit_bag, fit_single, mixed_table

NAMES = ["naive-bayes", "oner", "decision-table", "part", "nbtree"]


def flats():
    """Big flats sell in the city and small ones in the country."""
    place, size = np.repeat(["city", "country"], [48, 32]), np.tile([40.0, 80.0, 80.0, 80.0], 20)
    sells = (place == "city") == (size > 60)
    return make_table(pd.DataFrame({"place": place, "size": size}), np.where(sells, "sold", "kept"))


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("naive-bayes", ["prior: kept 0.451, sold 0.549", "place = city: kept 0.342, sold 0.804"]),
        ("oner", ["place = city: sold", "place = country: kept", "place is missing: kept"]),
        ("decision-table", ["place = city: sold (76%)", "otherwise: sold (55%)"]),
        ("part", ["place = city and size > 40: sold (100%)", "otherwise: sold (100%)"]),
        ("nbtree", ["place = city: naive Bayes on place, size; prior sold (74%)"]),
    ],
)
def test_a_model_reads_as_rules(name, lines):
    table = flats()
    assert set(lines) <= set(fit_single(name, table).describe(0, table.schema).splitlines())


def test_cuts_in_a_date_column_print_as_dates():
    days = pd.DataFrame({"opened": pd.date_range("2024-01-01", periods=20, freq="2D")})
    table = make_table(days, np.repeat(["old", "new"], 10))
    assert "opened < 2024-01-20: old" in fit_single("oner", table).describe(0, table.schema)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("oner", "min_bucket_size", 0),
        ("decision-table", "stale_limit", 2.5),
        ("part", "confidence", 0.9),
        ("part", "min_leaf_weight", 0),
    ],
)
def test_a_bad_setting_is_named(name, setting, value):
    with pytest.raises(InputError, match=setting):
        native_learner(name, **{setting: value})


@pytest.mark.parametrize("name", ["oner", "decision-table", "nbtree"])
def test_neighbouring_floats_are_told_apart(name):
    """Their midpoints round to one of them, which makes two cuts equal unless it is guarded."""
    table = make_table(1 + np.repeat([1, 2, 3], 20)[:, None] * 2.0**-52, np.repeat([0, 1, 2], 20))
    assert_array_equal(fit_single(name, table).proba(table)[0].argmax(axis=1), table.y)


def test_a_file_sorted_by_class_does_not_bias_a_bag_of_tables():
    """The class of a group's first row is not smoothed, so in table order this would be 0.45."""
    table = make_table(np.zeros((10, 1)), np.repeat([0, 1], 5))
    assert fit_single("decision-table", table).proba(table)[0, 0, 0] == pytest.approx(5 / 11)
    assert_allclose(
        fit_bag("decision-table", table, 600).proba(table).mean(axis=0), 0.5, atol=0.015
    )


def test_pausing_for_interrupts_does_not_change_an_nbtree(monkeypatch):
    table = mixed_table(200)
    expected = fit_bag("nbtree", table, 3).proba(table)
    monkeypatch.setattr(nb_tree, "_VALUES_PER_CALL", 1)
    assert_array_equal(fit_bag("nbtree", table, 3).proba(table), expected)


def test_a_rule_list_spans_many_kernel_calls():
    """Each category needs a rule of its own."""
    codes = np.repeat(np.arange(2 * part._RULES_PER_CALL), 6)
    table = make_table(pd.DataFrame({"code": pd.Categorical(codes)}), codes % 3)
    members = fit_single("part", table)
    assert len(members.lengths.values) > part._RULES_PER_CALL
    assert_array_equal(members.proba(table)[0].argmax(axis=1), table.y)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("wild", [-2, 1_000_000, np.nan])
def test_a_wild_number_anywhere_in_a_model_is_refused(name, wild):
    table = mixed_table(200)
    members = fit_bag(name, table, 3)
    arrays = members.to_arrays()
    for key, array in arrays.items():
        if (array.dtype.kind == "f") != np.isnan(wild):
            continue
        damaged = np.full_like(array, wild)
        with pytest.raises(ValueError):
            type(members).from_arrays(arrays | {key: damaged}, table.schema)


def test_an_nbtree_that_outgrows_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("bagwise.learners.common.inputs.MAX_VALUES", 10)
    with pytest.raises(InputError, match="One nbtree would hold"):
        fit_single("nbtree", mixed_table())
