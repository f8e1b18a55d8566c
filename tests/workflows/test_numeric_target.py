"""Every workflow on a numeric target."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error

import bagwise

QUICK = {"pool": 10, "n_jobs": 1}


def homes(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    area, noise, view = rng.uniform(1, 3, n_rows), rng.normal(size=n_rows), rng.random(n_rows)
    X = pd.DataFrame({"area": area, "view": view, "street": rng.choice(list("abc"), n_rows)})
    return X, pd.Series(area * (10 + 8 * (view > 0.5) + noise), name="price")


X, y = homes(300)
NEW_X, NEW_Y = homes(1500, 1)


def covered(model):
    low, high = model.predict_interval(NEW_X)
    return ((low <= NEW_Y) & (high >= NEW_Y)).mean()


@pytest.fixture(scope="module")
def advice():
    return bagwise.advise(X.assign(id=range(len(X))), y, learners="tree,linear", **QUICK)


def test_advice_keeps_its_promise_in_the_targets_units(advice):
    assert (advice.task, advice.metric, advice.within) == ("regression", "rmse", 0.01)
    assert (advice.learner, advice.chosen.helps, list(advice.ignored)) == ("tree", "yes", ["id"])
    assert advice.guess == pytest.approx(y.std(ddof=0))
    found = bagwise.evaluate(advice.model, NEW_X, NEW_Y)
    assert found.score == pytest.approx(root_mean_squared_error(NEW_Y, advice.model.predict(NEW_X)))
    assert advice.score_interval[0] < found.score < advice.score_interval[1]
    assert 0.86 < found.residuals.coverage == covered(advice.model) < 0.95
    assert list(found.importances) == ["area", "view", "street"]


def test_the_text_and_the_page_speak_of_a_number(advice):
    text, page = advice.to_text(details=True), advice.to_html()
    assert "so this is a regression" in " ".join(text.split())
    assert "90% interval" in text
    assert "Residuals, true less predicted" in page
    assert "ecall" not in text + page


@pytest.mark.parametrize("metric", ["rmse", "mae", "r2"])
@pytest.mark.parametrize(("factor", "offset"), [(1, 1e9), (1e-12, 0)])
def test_the_size_ignores_the_targets_unit_and_offset(metric, factor, offset):
    usual, moved = (
        bagwise.size_curve("knn", X, each, metric=metric, **QUICK)
        for each in (y, factor * y + offset)
    )
    assert (moved.members, moved.helps) == (usual.members, usual.helps)
    unit = 1 if metric == "r2" else factor
    assert_allclose(np.divide(moved.gain_interval, unit), usual.gain_interval, rtol=1e-4)


def test_the_law_is_exact_for_the_squared_error():
    size = bagwise.size_curve("tree", X, y, pool=20, n_jobs=1)
    curve = size.to_frame()
    assert_allclose(curve["score"], curve["law"], rtol=0.005)
    assert size.law_holds
    assert curve["score"][size.least_members - 1] == pytest.approx(1.01 * size.limit, rel=0.001)


def test_selection_scores_the_whole_pool_as_size_does():
    found = bagwise.selection_curve("linear", X, y, **QUICK).curve[-1]
    size = bagwise.size_curve("linear", X, y, **QUICK)
    assert found.selected == pytest.approx(size.curve[9].score, rel=0.01)


@pytest.mark.parametrize(
    ("learner", "options"),
    [
        ("tree", {}),
        ("linear", {}),
        ("tree", {"members": 1}),
        ("tree", {"in_order": True, "members": 9}),
    ],
)
def test_a_fitted_model_always_has_intervals(learner, options):
    assert 0.84 < covered(bagwise.fit_model(learner, X, y, n_jobs=1, **options)) < 0.97


def test_an_automatic_single_model_has_intervals():
    bag = bagwise.BaggingRegressor("linear", "auto", within=0.1, random_state=0).fit(X, y)
    assert len(bag) == 1
    assert 0.84 < covered(bag) < 0.97


def test_predict_writes_the_interval(run_cli, tmp_path):
    model, data = str(tmp_path / "model"), str(tmp_path / "homes.csv")
    X.assign(price=y.map("${:.2f}".format)).to_csv(data, index=False)
    assert "regression" in run_cli("fit", data, "--learner", "linear", "-o", model).stdout
    written = pd.read_csv(io.StringIO(run_cli("predict", model, data, "--coverage", "0.5").stdout))
    assert list(written) == ["prediction", "low", "high"]
    assert_allclose(written[["low", "high"]].T, bagwise.load_model(model).predict_interval(X, 0.5))


def test_a_few_whole_numbers_stay_classes_with_a_word():
    stars = (y // 12).astype(int)
    found = bagwise.size_curve("knn", X, stars, **QUICK)
    assert found.task == "classification"
    assert "task='regression'" in str(found)
    for said in {"task": "regression"}, {"metric": "mae"}:
        assert bagwise.size_curve("knn", X, stars, **said, **QUICK).task == "regression"
    assert bagwise.size_curve(Ridge(), X[["area"]], stars, **QUICK).task == "regression"


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (0 * y + 1.5, {}, "is 1.5 in every row"),
        (y.mask(y.index == 4, np.inf), {}, "row 5: the value is infinite"),
        (y, {"learners": "c45,tree"}, "c45 has no regression"),
        (y, {"metric": "auc"}, "'auc' is for classes"),
        (y, {"combine": "vote"}, "Numbers are averaged"),
    ],
)
def test_refusals_name_their_cause(target, options, message):
    with pytest.raises(bagwise.InputError, match=message):
        bagwise.advise(X, target, **options)


def test_a_leak_is_named():
    found = bagwise.advise(X.assign(tax=y / 50), y, learners="linear", **QUICK)
    assert found.relies_on.columns == ("tax",)


def test_a_series_gets_folds_that_keep_neighbours_together():
    walks = np.random.default_rng(0).normal(size=(400, 4)).cumsum(axis=0)
    found = bagwise.size_curve("knn", walks[:, 1:], walks[:, 0], **QUICK)
    assert found.validation.kind == "blocks"
    assert found.score > 2 * found.validation.shuffled_score


def test_a_scikit_learn_forest_shrinks_and_gains_intervals():
    columns = ["area", "view"]
    forest = RandomForestRegressor(60, random_state=0).fit(X[columns], y)
    other_X, other_y = homes(400, 2)
    found = bagwise.shrink(forest, other_X[columns], other_y, within=0.03)
    assert found.members < 20
    error = root_mean_squared_error(NEW_Y, found.model.predict(NEW_X))
    assert error < 1.06 * root_mean_squared_error(NEW_Y, forest.predict(NEW_X[columns]))
    assert 0.85 < covered(found.model) < 0.95
    with pytest.raises(bagwise.InputError, match="trained on"):
        bagwise.shrink(forest, X[columns][::-2], y[::-2])


def test_a_budget_of_flash_holds(advice, tmp_path):
    advised = bagwise.advise(X, y, max_flash="1.5kB", **QUICK)
    for found in advised, bagwise.shrink(advice.model, NEW_X[:200], NEW_Y[:200], max_flash="1.5kB"):
        assert bagwise.export_model(found.model, tmp_path / "m.c", compact=True).flash <= 1500
        assert found.model.score(NEW_X, NEW_Y) > 0.88


@pytest.mark.parametrize("learner", ["tree", "linear", "knn"])
def test_contributions_add_up_to_the_prediction(learner):
    model = bagwise.BaggingRegressor(learner, 3, random_state=0).fit(X, y)
    why = bagwise.explain(model, NEW_X[:20])
    assert_allclose(why.contributions.sum(axis=1) + why.base, model.predict(NEW_X[:20]))


def test_a_long_tail_hides_no_column_that_matters(reference):
    houses = pd.read_csv(reference / "data/field/houses.csv", nrows=1500)
    prices = houses.pop("price")
    found = bagwise.advise(houses, prices, learners="mlp(epochs=200)", **QUICK)
    assert found.final_fit.quick_review().importance_intervals["sqft_living"][0] > 0
