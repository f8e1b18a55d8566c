import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import brier_score_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import bagwise
from bagwise.table.encode import make_table
from bagwise.table.folds import assign_folds, splits
from tests.tables import mixed_frame
from tests.workflows.study.studies import Majority

SMALL = {"cv": "2x3", "members": 3}
pytestmark = pytest.mark.filterwarnings("ignore:(Across|With) [0-9]+ :bagwise.BagwiseWarning")


def test_only_what_is_new_is_computed(tmp_path):
    def counts(datasets, learners, **options):
        study = bagwise.run_study(datasets, learners, out=tmp_path, **(SMALL | options))
        return study.computed, study.reused

    assert counts("iris", "naive-bayes") == (12, 0)
    assert counts("iris", "naive-bayes") == (0, 12)
    assert counts("iris", [Majority(), "naive-bayes"]) == (12, 12)
    assert counts(["wine", "iris"], [Majority(), "naive-bayes"]) == (24, 24)
    with pytest.warns(bagwise.BagwiseWarning, match="no longer includes 'Majority', 'wine'"):
        assert counts("iris", "naive-bayes", cv="3x3") == (6, 12)
    assert counts("iris", "naive-bayes", members=4) == (6, 6)
    assert counts("iris", "naive-bayes", combine="vote") == (6, 6)
    assert counts("iris", "naive-bayes", scheme="subspace") == (6, 6)
    assert counts("iris", "naive-bayes", metric="brier") == (12, 0)
    assert counts("iris", "naive-bayes", random_state=1) == (12, 0)
    X, y = bagwise.read_data("iris")
    assert counts({"iris": (X, y)}, "naive-bayes") == (0, 12)
    X.iloc[0, 0] += 0.1
    assert counts({"iris": (X, y)}, "naive-bayes") == (12, 0)


def test_scores_are_those_of_a_plain_cross_validation(tmp_path):
    X, y = mixed_frame(classes=2)
    y = y.cat.codes
    mine = make_pipeline(make_column_transformer((SimpleImputer(), ["length"])), GaussianNB())
    study = bagwise.run_study({"mixed": (X, y)}, mine, out=tmp_path, metric="brier", **SMALL)
    expected, wrong = [], 0
    for repeat in range(2):
        for train, test in splits(assign_folds(make_table(X, y), 3, 0, repeat)):
            proba = mine.fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])
            expected.append(brier_score_loss(y[test], proba[:, 1]))
            wrong += (proba.argmax(axis=1) != y[test]).sum()
    assert study.to_frame().query("method == 'single'").score.tolist() == pytest.approx(expected)
    assert study.learners[0].error == pytest.approx(wrong / 240)


def test_every_learner_gets_the_same_samples_and_groups_stay_whole(tmp_path):
    samples = {"a": [], "b": []}

    class Spy(Majority):
        def fit(self, X, y):
            samples[self.fails_at].append(X[:, 0].tolist())
            return super().fit(X, y)

    rows = np.arange(60)
    data, groups = {"rows": (rows[:, None], rows // 2 % 2)}, {"rows": rows // 2}
    bagwise.run_study(data, {"a": Spy("a"), "b": Spy("b")}, out=tmp_path, groups=groups, **SMALL)
    assert samples["a"] == samples["b"]
    assert len(set(map(tuple, samples["a"]))) == 6 * (1 + 3)
    assert all(row + 1 in sample for sample in samples["a"] for row in sample if row % 2 == 0)


def test_a_learner_that_raises_is_recorded_and_the_rest_go_on(tmp_path):
    learners = {"fussy": Majority(fails_at=13), "bayes": "naive-bayes"}
    with pytest.warns(bagwise.BagwiseWarning) as caught:
        study = bagwise.run_study(["iris", "wine"], learners, out=tmp_path, **SMALL)
    failed, *doubts = (str(each.message) for each in caught)
    assert failed == (
        "12 cells failed, and the same command will try again. "
        "fussy on wine, 12 cells: RuntimeError: asked to fail."
    )
    assert doubts == study.warnings
    assert study.failures == [("fussy", "wine", "RuntimeError: asked to fail", 12)]
    assert (study.partial, study.datasets, len(study.to_frame())) == (True, ["iris"], 36)
    assert "asked to fail" in study.to_html()


def test_a_study_in_which_everything_fails_can_still_be_shown(tmp_path):
    with pytest.warns(bagwise.BagwiseWarning):
        study = bagwise.run_study("iris", Majority(fails_at=4), out=tmp_path, **SMALL)
    assert "PARTIAL" in repr(study)
    assert "asked to fail" in study._repr_html_()
    assert study.to_frame().empty
    assert study.to_frame("learner").empty


def test_folds_on_which_auc_is_undefined_are_left_out_and_named(tmp_path):
    X, y = np.arange(30.0)[:, None], np.arange(30) >= 28
    with pytest.warns(bagwise.BagwiseWarning, match="'rare' have no score"):
        study = bagwise.run_study({"rare": (X, y)}, "oner", out=tmp_path, metric="auc", **SMALL)
    assert (study.partial, study.pairings[0].folds) == (False, 4)
    assert "'rare' have no score" in study.warnings[0]


def test_the_data_sets_may_come_straight_from_a_glob(tmp_path):
    X, y = mixed_frame()
    X.assign(kind=y).to_csv(tmp_path / "homes.csv", index=False)
    study = bagwise.run_study(tmp_path.glob("*.csv"), "oner", out=tmp_path / "run", **SMALL)
    assert study.datasets == ["homes"]


def test_bias_variance_gives_the_terms_of_a_study(tmp_path):
    X, y = mixed_frame()
    weights = np.arange(120) % 3
    terms = bagwise.bias_variance("tree", X, y, cv="4x3", sample_weight=weights, n_jobs=2)
    study = bagwise.run_study({"mixed": (X, y, weights)}, "tree", out=tmp_path, cv="4x3")
    assert study.to_frame("dataset").iloc[0][list(vars(terms))].to_dict() == vars(terms)
    frame = terms.to_frame()
    pd.testing.assert_series_equal(frame.bias + frame.variance, frame.error, check_names=False)
    assert terms.bagged_variance < terms.variance


def test_bias_variance_needs_two_repeats():
    with pytest.raises(bagwise.InputError, match="at least two repeats"):
        bagwise.bias_variance("tree", *mixed_frame(), cv="1x10")


@pytest.mark.parametrize(
    ("datasets", "options", "message"),
    [
        ("iris", {"cv": "ten"}, "REPEATSxFOLDS"),
        ("iris", {"cv": "3x1"}, "folds must be"),
        ("iris", {"cv": "1x200"}, "Data set 'iris': 200 folds"),
        ("iris", {"cv": "9999999x10"}, "past the limit"),
        ("iris", {"members": 0}, "members must be"),
        ("iris", {"members": "5,x"}, "members must be"),
        ("iris", {"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ("iris", {"metric": brier_score_loss}, "make_scorer"),
        ("iris", {"metric": "error,cost"}, "costs={CLASS: N}"),
        ("iris", {"metric": "auc", "costs": {"setosa": 2}}, "metric='auc,cost'"),
        ("iris", {"metric": "f1"}, "Data set 'iris'.*`positive`"),
        ("iris", {"positive": "setosa"}, "no effect"),
        ("iris", {"methods": "naive-bayes"}, "names a learner and a method"),
        ("iris", {"methods": "a=c45,a=knn"}, "Two methods are called 'a'"),
        ("iris", {"methods": "c45(members=0)"}, "members must be"),
        ("iris", {"methods": "c45(n_estimators=5)"}, "members=N"),
        ("iris", {"methods": "c45", "control": "c4"}, "Did you mean 'c45'"),
        ("iris", {"scheme": "forest"}, "only to bagwise's trees"),
        ("iris", {"n_jobs": 0}, "n_jobs must be"),
        ("iris", {"groups": {"irs": []}}, "Did you mean 'iris'"),
        ([], {}, "at least one data set"),
        (mixed_frame(), {}, "needs a name"),
    ],
)
def test_a_mistake_is_named_before_the_folder_is_touched(tmp_path, datasets, options, message):
    with pytest.raises(bagwise.InputError, match=message):
        bagwise.run_study(datasets, "naive-bayes", out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
