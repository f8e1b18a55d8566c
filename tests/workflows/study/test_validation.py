"""A study takes its folds and its decision rules from the validation layer."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

import bagwise
from bagwise.analysis.decision_rule import RuleSearch
from bagwise.analysis.metrics import metric_named
from bagwise.validation import splitters
from tests.workflows.study.studies import folds_of

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")


def rare_class(n_rows=600):
    rng = np.random.default_rng(0)
    y = 1 * (rng.random(n_rows) < 0.1)
    return rng.normal(size=(n_rows, 2)) + 0.8 * y[:, None], y


def test_each_folds_rule_is_tuned_on_the_other_folds_also_when_resumed(tmp_path):
    X, y = rare_class()
    options = {"members": 2, "cv": 3, "out": tmp_path}
    bagwise.run_study({"a": (X, y)}, "naive-bayes", **options)
    study = bagwise.run_study({"a": (X, y)}, "naive-bayes", metric="f1", **options)
    proba, folds = np.empty((len(y), 2)), folds_of(X, y, 3)
    for train, test in folds:
        model = bagwise.make_learner("naive-bayes").fit(X[train], y[train])
        proba[test] = model.predict_proba(X[test])
    metric = metric_named("f1", positive=1)
    search = RuleSearch(metric, proba, metric.targets(y), 1.0 * np.bincount(y))
    rules = [search.best(np.isin(np.arange(len(y)), train)) for train, _ in folds]
    expected = [
        f1_score(y[test], (proba[test] * rule).argmax(axis=1))
        for (_, test), rule in zip(folds, rules, strict=True)
    ]
    assert study.to_frame().query("method == 'single'").score.tolist() == pytest.approx(expected)
    assert np.mean(expected) > f1_score(y, proba.argmax(axis=1)) + 0.1
    assert "was tuned for each fold" in study.methods_paragraph()


def test_in_time_order_each_period_is_tested_once_and_trained_on_the_past(tmp_path, run_cli):
    X, y = rare_class(300)
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "day": np.arange(300), "y": y})
    frame.sample(frac=1, random_state=0).to_csv(file := tmp_path / "days.csv", index=False)
    periods = [(np.arange(start), np.arange(start, start + 50)) for start in range(100, 300, 50)]
    expected = 1 - cross_val_score(GaussianNB(), X, y, cv=periods)

    options = {"methods": GaussianNB(), "metric": "error,f1", "cv": "3x4", "out": tmp_path / "run"}
    for data, order in [
        ({"a": (X, y)}, {"in_order": True}),
        ({"a": (X[::-1], y[::-1])}, {"time": {"a": np.arange(300)[::-1]}}),
        (file, {"time": "day"}),
    ]:
        study = bagwise.run_study(data, "naive-bayes", **options, **order)
        rows = study.to_frame().query("learner == 'GaussianNB' and metric == 'error'")
        assert rows.score.tolist() == pytest.approx(expected)
        assert not study.failures
    said = run_cli("study", file, "--time", "day", "--learners", "oner", "--out", tmp_path / "cli")
    assert "10 folds in time order" in " ".join(said.stdout.split())
    with pytest.raises(bagwise.InputError, match="only 2 periods"):
        bagwise.run_study({"a": (X, y)}, time={"a": np.arange(300) // 100}, **options)


def test_a_new_splitter_needs_no_other_change(tmp_path, monkeypatch):
    class Alternate(splitters.Splitter):
        def assign(self, table, n_folds, seed, repeat=0):
            return (np.arange(table.n_rows) + repeat) % (n_folds + 1) - 1

    monkeypatch.setattr(splitters, "SPLITTERS", [Alternate()])
    X, y = rare_class(90)
    study = bagwise.run_study({"a": (X, y)}, methods=GaussianNB(), cv="2x2", out=tmp_path)
    tested = [(np.arange(90) + repeat) % 3 == fold for repeat in (0, 1) for fold in (1, 2)]
    expected = 1 - cross_val_score(GaussianNB(), X, y, cv=[(~each, each) for each in tested])
    assert study.to_frame().score.tolist() == pytest.approx(expected)
    assert study.methods[0].error > 0
