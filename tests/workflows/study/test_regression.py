"""A study of a numeric target."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_validate

import bagwise
from bagwise.report.study.tables import study_tables
from bagwise.table.encode import make_table
from bagwise.table.folds import assign_folds, splits

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3))
Y = X[:, 0] + RNG.normal(size=120)


def test_a_regressor_gets_the_scores_of_cross_validate(tmp_path):
    theirs = {"rmse": "neg_root_mean_squared_error", "r2": "r2", "neg_max_error": "neg_max_error"}
    methods = [Ridge(), "linear", "knn(members=3)"]
    options = {"metric": list(theirs), "cv": "2x3", "members": 2, "out": tmp_path}
    study = bagwise.run_study({"a": (X, Y)}, {"ridge": Ridge()}, methods=methods, **options)
    assert not study.failures
    table = make_table(X, Y, task="regression")
    folds = [each for repeat in range(2) for each in splits(assign_folds(table, 3, 0, repeat))]
    expected = cross_validate(Ridge(), X, Y, cv=folds, scoring=theirs)
    frame = study.to_frame().query("method == 'single' and learner in ('Ridge', 'ridge')")
    for (_, name), rows in frame.groupby(["learner", "metric"]):
        assert rows.score.abs().tolist() == pytest.approx(np.abs(expected[f"test_{name}"]))
    assert "stratified" not in study.methods_paragraph()


def test_the_gain_does_not_depend_on_the_targets_unit(tmp_path):
    data = {"plain": (X, Y), "tiny": (X, Y * 1e-11)}
    plain, tiny = bagwise.run_study(data, "knn(n_neighbors=1)", cv="2x5", out=tmp_path).pairings
    assert plain.gain > 0
    assert (tiny.gain * 1e11, tiny.p) == pytest.approx((plain.gain, plain.p), rel=1e-4)


def test_the_command_takes_the_task_and_names_what_does_not_fit(tmp_path, run_cli):
    pd.DataFrame({"a": X[:, 0], "y": Y.round()}).to_csv(file := tmp_path / "few.csv", index=False)
    study = ["study", file, "--task", "regression", "--cv", "2x2", "--out", tmp_path / "run"]
    assert "Mean RMSE" in run_cli(*study, "--learners", "linear").stdout
    run_cli("report", tmp_path / "run")
    assert "c45 has no regression" in run_cli(*study, "--learners", "c45", status=2).stderr
    with pytest.raises(bagwise.InputError, match="a number in 'a', and classes in the other"):
        bagwise.run_study({"a": (X, Y), "iris": "iris"}, "knn", out=tmp_path / "mixed")


def test_a_scorer_in_the_targets_units_is_shown_and_warned_of_like_rmse(tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 2))
    datasets = {"large": (X, X.prod(axis=1)), "small": (X, X.prod(axis=1) / 1000)}
    metrics = "neg_mean_squared_error,rmse"
    with pytest.warns(bagwise.BagwiseWarning) as caught:
        study = bagwise.run_study(datasets, "linear", out=tmp_path, cv=3, metric=metrics)
    assert any("neg_mean_squared_error is in its target's" in str(e.message) for e in caught)
    large, small = (row[1].value[1:] for row in study_tables(study)["scores"].rows[:2])
    assert float(small) == pytest.approx(float(large) / 1e6)
    assert "Where a t-test of RMSE was significant" in study.methods_paragraph()
