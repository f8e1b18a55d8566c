import numpy as np
import pandas as pd
import pytest

import bagwise
from bagwise.table.encode import make_table
from bagwise.validation.checks.leaks import find_leaks
from tests.tables import mixed_frame


@pytest.fixture
def customers():
    return mixed_frame(400, blank=0.02, classes=2)


def with_near_copies(X, y):
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(len(X)), rng.integers(2, 5, len(X)))
    copies = X.iloc[customer].reset_index(drop=True)
    numeric = copies.select_dtypes("number")
    copies[numeric.columns] += 0.03 * numeric.std().to_numpy() * rng.normal(size=numeric.shape)
    return copies, y.iloc[customer], customer


@pytest.mark.parametrize("name", ["iris", "wine", "wdbc", "digits", "waveform", "led", "monks"])
def test_clean_data_gives_no_warning(name):
    assert find_leaks(make_table(*bagwise.read_data(name))) == []


@pytest.mark.parametrize(
    "ids", [np.arange(400), 7 * np.arange(400) + 1000, [f"c{i}" for i in range(400)]]
)
def test_an_id_in_a_file_sorted_by_class_is_named_with_its_remedy(customers, ids):
    X, y = customers
    order = np.argsort(y.cat.codes.to_numpy(), kind="stable")
    [found] = find_leaks(make_table(X.iloc[order].assign(**{"row no": ids}), y.iloc[order]))
    assert "--ignore 'row no'" in found.message


def test_a_file_sorted_by_age_has_no_id(customers):
    X, y = customers
    ages = np.sort(np.random.default_rng(0).integers(18, 80, len(X)))
    assert find_leaks(make_table(X.assign(age=ages), y)) == []


@pytest.mark.parametrize("kind", ["copy", "amount", "blank"])
def test_a_column_that_gives_the_class_away_is_named(customers, kind):
    X, y = customers
    bad, amount = (y == "c1").to_numpy(), np.random.default_rng(0).random(len(y))
    column = {
        "copy": np.where(bad, "x", "y"),
        "amount": bad * (1 + amount),
        "blank": np.where(bad, amount, np.nan),
    }
    [found] = find_leaks(make_table(X.assign(refund=column[kind]), y))
    assert "'refund' alone gives the class away" in found.message


def test_near_copies_are_found_unless_they_are_grouped():
    X, y, customer = with_near_copies(*bagwise.read_data("wine"))
    [found] = find_leaks(make_table(X, y))
    assert "near-duplicate" in found.message
    assert find_leaks(make_table(X, y, groups=customer)) == []


def test_near_copies_of_credit_customers_are_found(reference):
    X, y = bagwise.read_data(reference / "data/public/credit-g.arff")
    assert find_leaks(make_table(X, y)) == []
    [found] = find_leaks(make_table(*with_near_copies(X, y)[:2]))
    assert "--group" in found.message


@pytest.mark.parametrize("spell", [int, "customer {}".format])
def test_a_repeating_key_points_to_group(customers, spell):
    X, y = customers
    key = pd.Series(np.random.default_rng(0).permutation(400) // 3).map(spell)
    [found] = find_leaks(make_table(X.assign(customer=key), y))
    assert "--group customer" in found.message
