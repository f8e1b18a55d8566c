"""Contributions against the definition of Shapley's values, and reasons in the user's words."""

import io
import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge

import bagwise
from bagwise import BaggingClassifier, explain
from tests.api.test_pipelines import pipeline_to
from tests.tables import mixed_frame, quick_learner

(X, y), (NEW, _) = mixed_frame(200), mixed_frame(20, seed=1)
NUMBERS = X.select_dtypes("number").fillna(0)


def by_definition(predict, row, reference):
    """`row` and `reference` are dicts, and `predict` takes a frame."""
    names, n = list(row), len(row)
    sets = [frozenset(each) for size in range(n + 1) for each in combinations(names, size)]
    rows = pd.DataFrame([{k: (row if k in each else reference)[k] for k in names} for each in sets])
    worth = dict(zip(sets, predict(rows), strict=True))
    return [
        sum(
            (worth[s | {k}] - worth[s]) / (n * math.comb(n - 1, len(s))) for s in sets if k not in s
        )
        for k in names
    ]


def proba_of(model, label):
    return lambda rows: model.predict_proba(rows)[:, list(model.classes_).index(label)]


def assert_adds_up(why, model, rows):
    proba = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
    expected = [proba.loc[row, label] for row, label in enumerate(why.label)]
    assert_allclose(why.base + why.contributions.sum(axis=1), expected, atol=1e-9)
    assert_array_equal(why.prediction, model.predict(rows))


@pytest.mark.parametrize(
    ("learner", "combine", "is_blank"),
    [
        ("tree", "weighted", True),
        ("c45", "average", True),
        ("tree", "vote", True),
        ("logistic", "average", True),
        ("stump", "average", False),
        ("knn", "average", False),
    ],
)
def test_the_values_are_shapleys(learner, combine, is_blank):
    model = BaggingClassifier(learner, 4, combine=combine, random_state=0).fit(X[:199], y[:199])
    typical = {k: v[0] for k, v in X[:199].mode().items()} | dict(
        X[:199].quantile(numeric_only=True, interpolation="nearest")
    )
    why = explain(model, NEW[:6])
    for row, label, found in zip(
        NEW[:6].to_dict("records"), why.label, why.contributions.values, strict=True
    ):
        reference = dict.fromkeys(X, np.nan) if is_blank else typical
        assert_allclose(found, by_definition(proba_of(model, label), row, reference), atol=1e-9)


@pytest.mark.parametrize("name", ["tree", "naive-bayes", "mlp", "oner", "refined-forest"])
def test_contributions_add_up_and_do_not_depend_on_the_batch(name):
    model = bagwise.fit_model(quick_learner(name), X, y.cat.add_categories("absent"), members=1)
    why = explain(model, NEW, n_jobs=1)
    assert_adds_up(why, model, NEW)
    backwards = explain(model, NEW[::-1], n_jobs=3).contributions
    assert backwards.sort_index().equals(why.contributions)
    alone = explain(model, NEW.to_dict("records")[7:8]).contributions
    assert_array_equal(alone, why.contributions[7:8])


@pytest.mark.parametrize("labels", [y, y == "c1"])
def test_calibrated_trees(labels):
    model = BaggingClassifier("tree", 3, random_state=0).fit(X, labels)
    model.ensemble_ = replace(model.ensemble_, calibration=(0.1, 0.1, 0.4, 0.2, 0.2))
    why = explain(model, NEW[:1])
    assert_adds_up(why, model, NEW[:1])
    predict = proba_of(model, why.label[0])
    exact = by_definition(predict, dict(NEW.loc[0]), dict.fromkeys(X, np.nan))
    assert_allclose(why.contributions.loc[0], exact, atol=1e-9)

    wide = X.join([X.add_suffix("2"), X.add_suffix("3")])
    model.fit(wide, labels)
    model.ensemble_ = replace(model.ensemble_, calibration=(0.1, 0.1, 0.4, 0.2, 0.2))
    assert_adds_up(explain(model, wide[:3]), model, wide[:3])


def test_a_wide_table_is_estimated_well_and_an_unused_column_gets_nothing():
    wide, kinds = bagwise.read_data("wine")
    wide = wide.assign(same=1.0)
    model = bagwise.Logistic().fit(wide, kinds)
    why = explain(model, wide[::90])
    assert (why.contributions.same == 0).all()
    wide = wide.drop(columns="same")
    for index, label in why.label.items():
        predict = proba_of(model, label)
        exact = by_definition(
            lambda rows, f=predict: f(rows.assign(same=1.0)),
            dict(wide.loc[index]),
            dict.fromkeys(wide, np.nan),
        )
        assert_allclose(why.contributions.loc[index][:-1], exact, atol=0.02)
        assert why.contributions.loc[index].argmax() == np.argmax(exact)


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray, sparse.csr_array])
def test_a_bag_of_scikit_learn_members(form):
    model = BaggingClassifier(LogisticRegression(), 2, random_state=0).fit(form(NUMBERS), y)
    why = explain(model, form(NUMBERS[:3]))
    assert_adds_up(why, model, form(NUMBERS[:3]))
    assert why.contributions.abs().mean().argmax() == 0


def test_a_pipeline_is_explained_by_the_users_columns():
    pipeline = pipeline_to(LogisticRegression())
    why = explain(pipeline, NEW[:8], background=X)
    assert_adds_up(why, pipeline, NEW[:8])
    assert (why.contributions.noise == 0).all()
    assert why.reasons(2).stack().str.fullmatch("colour = (red|green|blue)").any()
    with pytest.raises(bagwise.InputError, match="Give background"):
        explain(pipeline, NEW)


def test_a_converted_forest_compares_with_typical_values():
    forest = RandomForestClassifier(3, random_state=0).fit(NUMBERS[:99], y[:99])
    model = bagwise.shrink(forest, NUMBERS[99:], y[99:], within=0).model
    why = explain(model, NUMBERS[:1])
    exact = by_definition(
        proba_of(forest, why.label[0]), dict(NUMBERS.loc[0]), NUMBERS[99:].median()
    )
    assert_allclose(why.contributions.loc[0], exact, atol=1e-9)


def test_a_regression_trees_values_are_shapleys():
    model = bagwise.BaggingRegressor("tree", 2, random_state=0).fit(X, y.cat.codes * 10.0 + X.index)
    exact = by_definition(model.predict, dict(NEW.loc[0]), dict.fromkeys(X, np.nan))
    assert_allclose(explain(model, NEW[:1]).contributions.loc[0], exact, atol=1e-9)


def test_a_regressors_contributions_add_up_to_its_prediction():
    model = bagwise.BaggingRegressor(Ridge(), 2, random_state=0).fit(NUMBERS, 9 * NUMBERS.rooms)
    rows = NUMBERS[NUMBERS.rooms == 0][:2]
    why = explain(model, rows)
    assert why.label is None
    assert_allclose(why.base + why.contributions.sum(axis=1), model.predict(rows), atol=1e-9)
    assert set(why.reasons(1).reason_1) == {"rooms = 0"}
    assert "<svg" in why.to_html()


@pytest.fixture
def loans(tmp_path):
    rng = np.random.default_rng(0)
    is_long, rate = rng.random(300) < 0.3, rng.integers(50, 200, 300) / 10
    frame = {
        "term": np.where(is_long, "60 months", "36 months"),
        "<b>rate": [f"{x}%" for x in rate],
    }
    frame["status"] = np.where(is_long & (rate > 8), "bad", "good")
    pd.DataFrame(frame).to_csv(tmp_path / "loans.csv", index=False)
    return tmp_path / "loans.csv"


def test_reasons_support_the_prediction_in_the_files_own_words(loans, run_cli):
    run_cli("fit", loans, "--members", 5, "-o", model := loans.with_name("m"))
    written = pd.read_csv(io.StringIO(run_cli("predict", model, loans, "--reasons", 3).stdout))
    given, is_bad = pd.read_csv(loans), written.prediction == "bad"
    assert set(written.reason_1[is_bad]) == {"term = 60 months"}
    rates = given["<b>rate"].str.rstrip("%").astype(float)
    assert (written.reason_2 == rates.map("<b>rate = {:g}%".format))[is_bad & (rates > 9)].all()
    assert "term = 60 months" not in written[~is_bad].to_numpy()
    assert written.reason_3.isna().all()

    why = explain(model, given[:5])
    assert set(why.label) == {"bad"}  # the rarer
    assert why.reasons(1).reason_1.tolist() == written.reason_1[:5].tolist()
    assert "<b>rate" not in why._repr_html_() + why.to_html()
    assert [each.get_width() for each in why.plot(row=2).axes[0].patches] == sorted(
        why.contributions.loc[2], key=abs, reverse=True
    )


@pytest.mark.parametrize("learner", ["stump", "oner"])
def test_a_row_on_the_typical_side_of_a_split_has_a_reason_too(learner):
    rows = pd.DataFrame({"other": np.arange(100) % 7, "debt": np.arange(100.0)})
    model = bagwise.make_learner(learner).fit(rows, rows.debt > 79)
    found = explain(model, rows).reasons(2)
    assert found.reason_1.tolist() == [f"debt = {each}" for each in range(100)]
    assert set(found.reason_2) == {""}


def test_a_prediction_that_no_value_supports_says_so():
    rows = pd.DataFrame({"same": np.ones(30)})
    model = bagwise.C45().fit(rows, np.arange(30) > 9)
    assert explain(model, rows[:1]).reasons(2).values.tolist() == [["predicted by default", ""]]
