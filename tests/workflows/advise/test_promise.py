"""With no option, the promise holds on rows that are really new."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import bagwise
from benchmarks.dependent_tables import FIELD

advise = partial(bagwise.advise, learners="random-tree,naive-bayes", pool=10)


def numbered(rows=200):
    """A table sorted by class, in which only the row number tells the class well."""
    y = np.arange(rows) * 2 // rows
    X = 0.5 * y[:, None] + np.random.default_rng(0).normal(size=(rows, 3))
    return pd.DataFrame(X, columns=list("abc")).assign(n=np.arange(rows))[list("anbc")], y


@pytest.mark.parametrize(
    ("case", "kind", "ignored"),
    [
        ("ai4i", "shuffled", ["Product ID", "UDI"]),
        ("diabetes, sorted, with an id", "shuffled", ["id"]),
        ("occupancy", "time", ["date"]),
        ("activity", "groups", ["user"]),
        ("activity, no user", "blocks", []),
        ("credit-g with a key", "groups", ["account"]),
        ("diabetes twice", "copies", []),
        ("diabetes oversampled", "copies", []),
    ],
)
def test_the_unseen_error_is_under_the_top_of_the_interval(reference, case, kind, ignored):
    X, y, new_X, new_y = FIELD[case]()
    advice = advise(X, y)
    assert advice.validation.kind == kind
    assert (sorted(advice.ignored), advice.validation.declared) == (ignored, False)
    assert 1 - advice.model.score(new_X, new_y) < advice.score_interval[1] < 0.6
    assert advice.model.score(new_X, new_y) >= new_y.value_counts(normalize=True).max()
    if advice.validation.kind != "shuffled":
        assert advice.validation.shuffled_score < advice.score


def test_the_failure_modes_are_named_with_the_score_without_them(reference):
    X = pd.read_csv(reference / "data/field/ai4i.csv")[::2]
    y = X.pop("Machine failure")
    advice = advise(X, y, metric="error")
    assert sorted(advice.relies_on.columns) == ["HDF", "OSF", "PWF", "TWF"]
    assert 3 * advice.score < advice.relies_on.score_without <= advice.guess


def test_an_amount_written_off_is_named_under_a_cost(reference):
    X, y = (each[:1500] for each in bagwise.read_data(reference / "data/field/lending.csv"))
    X = X.assign(written_off=(y == "Charged Off") * X["loan_amnt"] * 0.6)
    advice = advise(X, y, learners="stump", costs={"Charged Off": 5})
    assert advice.relies_on.columns == ("written_off",)
    assert advice.relies_on.score_without == pytest.approx(advice.guess, rel=0.15)


@pytest.mark.parametrize("name", ["iris", "wine", "wdbc"])
def test_a_good_score_that_many_columns_support_has_no_condition(name):
    assert advise(*bagwise.read_data(name)).relies_on is None


def test_a_row_number_is_left_out_of_files_unless_it_is_used(run_cli, tmp_path):
    (X, y), path = numbered(), tmp_path / "t.csv"
    X.assign(name=[f"c{row}" for row in X.index], y=y).to_csv(path, index=False)
    for command in ("size", "select"):
        options = command, path, "--learner", "stump", "--pool", 10, "--json"
        plain, used = (json.loads(run_cli(*options, *more).stdout) for more in ([], ["--use", "N"]))
        assert (sorted(plain["ignored"]), list(used["ignored"])) == (["n", "name"], ["name"])


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray, lambda X: pd.DataFrame(X.values)])
def test_a_model_predicts_rows_with_or_without_the_columns_left_out(form, tmp_path):
    X, y = numbered()
    last = "c" if form is pd.DataFrame else 3
    bagwise.fit_model("tree", form(X), y, members=1, ignore=last, output=tmp_path / "m")
    model, expected = bagwise.load_model(tmp_path / "m"), X[["a", "b"]]
    labels = bagwise.fit_model("tree", expected, y, members=1).predict(expected)
    for rows in (form(X), X.to_numpy(), expected.to_numpy(), X.to_numpy()[:1].tolist()):
        np.testing.assert_array_equal(model.predict(rows), labels[: len(rows)])


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_a_scikit_learn_member_does_not_get_the_row_number(form):
    X, y = numbered()
    model = bagwise.fit_model(GaussianNB(), form(X), y, members=1)
    expected = GaussianNB().fit(X[list("abc")], y).predict_proba(X[list("abc")])
    np.testing.assert_allclose(model.predict_proba(form(X)), expected)


def test_a_pipeline_that_picks_its_columns_gets_them_all():
    X, y = numbered()
    pipeline = make_pipeline(make_column_transformer(("passthrough", [2, 3])), GaussianNB())
    expected = GaussianNB().fit(X[["b", "c"]], y).predict(X[["b", "c"]])
    np.testing.assert_array_equal(bagwise.fit_model(pipeline, X, y, members=1).predict(X), expected)


def noisy(rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return X, X.a + X.b + 0.7 * rng.normal(size=rows)


def test_the_saved_promise_keeps_its_condition(tmp_path):
    X, z = noisy(200)
    advice = advise(X.assign(leak=(z > 0) + 0.01 * X.c), z > 0, save=tmp_path / "m")
    info = bagwise.load_model(tmp_path / "m").info
    assert (info.relies_on, info.score_without) == (("leak",), advice.relies_on.score_without)
    assert "rests on knowing 'leak'" in repr(info)


def test_a_promised_log_loss_is_that_of_the_calibrated_model():
    X, z = noisy(4600)
    X, y = X.assign(e=X.a, f=X.a, g=X.a, h=X.a), z > 0
    advice = advise(X[:600], y[:600], learners="naive-bayes", metric="log-loss")
    low, high = advice.score_interval
    assert advice.probabilities.calibrated
    assert low < log_loss(y[600:], advice.model.predict_proba(X[600:])) < high


def test_the_size_in_time_order_is_that_of_the_saved_file(tmp_path):
    advice = advise(*noisy(900), learners="tree", in_order=True, save=tmp_path / "m")
    assert advice.bytes == pytest.approx((tmp_path / "m").stat().st_size, rel=0.15)


def test_a_method_that_is_the_choice_is_not_called_better():
    advice = advise(*noisy(200), learners="linear,mlp(epochs=200),tree", methods="linear")
    low, high = advice.methods[0].gain_interval
    assert (advice.learner, advice.members) == ("linear", 1)
    assert low - 1e-6 <= 0 <= high


def test_a_pipeline_beside_other_learners_cannot_bring_ids_in():
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["a"])), GaussianNB())
    for options in ({"learners": [pipeline, "tree"]}, {"methods": {"mine": pipeline}}):
        with pytest.raises(bagwise.InputError, match="would learn from IDs: 'n'"):
            advise(*numbered(), **options)


def test_fit_says_when_its_model_does_not_beat_guessing():
    with pytest.warns(bagwise.BagwiseWarning, match="does not beat guessing"):
        bagwise.fit_model("tree", noisy(300)[0], np.arange(300) % 4 == 0, members=1)
