"""C4.5 and PART use a column of tiny values, which WEKA's tolerance would rule out."""

from pathlib import Path

import pytest

import bagwise

TINY = Path(__file__).with_name("tiny-values.csv")


@pytest.mark.parametrize("name", ["c45", "part"])
def test_a_column_of_tiny_values_is_used_even_beside_an_outlier(name):
    X, y = bagwise.read_data(TINY)
    usual = bagwise.make_learner(name).fit(X * 1e9, y).score(X * 1e9, y)
    assert bagwise.make_learner(name).fit(X, y).score(X, y) == usual > 0.9
    X.iloc[0] = -999
    assert bagwise.make_learner(name).fit(X, y).score(X, y) == usual
