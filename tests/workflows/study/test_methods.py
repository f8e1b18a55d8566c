"""Methods, and users' learners, get the scores that scikit-learn gives them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.svm import LinearSVC
from sklearn.tree import ExtraTreeClassifier

import bagwise
from tests.tables import mixed_frame
from tests.workflows.study.studies import folds_of

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")


@pytest.fixture(scope="module")
def rare():
    """A rare class that is declared first and sorts last, so ties tell the two orders apart."""
    rng = np.random.default_rng(0)
    is_rare = np.arange(120) < 24
    X = rng.normal(size=(120, 3)) + is_rare[:, None] * 0.8
    return X, pd.Series(pd.Categorical(np.where(is_rare, "yes", "no"), ["yes", "no"]))


def scores_of(study, **where):
    frame = study.to_frame()
    return frame[(frame[list(where)] == pd.Series(where)).all(axis=1)].score.to_numpy()


@pytest.mark.parametrize(
    "method",
    [
        RandomForestClassifier(4, random_state=3),
        make_pipeline(SimpleImputer(), LogisticRegression(class_weight={"yes": 4})),
        FixedThresholdClassifier(GaussianNB(), threshold=0.1, pos_label="yes"),
        LinearSVC(),
        bagwise.BaggingClassifier("tree", 4, scheme="forest", max_samples=0.5, random_state=1),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_method_gets_the_scores_of_cross_validate(tmp_path, rare, method):
    f1 = make_scorer(f1_score, pos_label="yes")
    metrics = ["error", "balanced-error", "auc", "f1", "mcc", "roc_auc", "recall", f1]
    study = bagwise.run_study({"a": rare}, [], methods=[method], metric=metrics, cv=3, out=tmp_path)
    scoring = {name: name for name in ("accuracy", "balanced_accuracy", "roc_auc")}
    scoring |= {"f1": f1, "mcc": "matthews_corrcoef"}
    scoring["recall"] = lambda model, X, y: (model.predict(X)[y == "yes"] == "yes").mean()
    found = cross_validate(method, *rare, cv=folds_of(*rare, 3), scoring=scoring)
    expected = {name: found[f"test_{name}"] for name in scoring}
    expected["error"] = 1 - expected.pop("accuracy")
    expected["balanced-error"] = 1 - expected.pop("balanced_accuracy")
    expected |= {"auc": expected["roc_auc"], "f1_score": expected["f1"]}
    assert set(study.metrics) == set(expected)
    for name, scores in expected.items():
        assert scores_of(study, metric=name) == pytest.approx(scores), name


@pytest.mark.parametrize(
    ("learner", "metric", "scoring"),
    [
        (LogisticRegression(class_weight="balanced"), "balanced-error", "balanced_accuracy"),
        (FixedThresholdClassifier(GaussianNB(), threshold=0.1), "error", "accuracy"),
        (KNeighborsClassifier(2), "error", "accuracy"),
    ],
)
def test_a_users_learner_is_scored_on_its_own_labels(tmp_path, rare, learner, metric, scoring):
    study = bagwise.run_study({"a": rare}, learner, metric=metric, cv=3, members=2, out=tmp_path)
    found = cross_validate(learner, *rare, cv=folds_of(*rare, 3), scoring=scoring)
    assert scores_of(study, method="single") == pytest.approx(1 - found["test_score"])


def test_a_learner_whose_probabilities_tie_is_scored_on_its_own_labels(tmp_path):
    X, y = load_digits(n_class=5, return_X_y=True)
    learner = SGDClassifier(loss="modified_huber", shuffle=False, tol=None, max_iter=3)
    study = bagwise.run_study({"a": (X, y)}, learner, cv=2, members=2, out=tmp_path)
    found = cross_validate(learner, X, y, cv=folds_of(X, y, 2))
    assert scores_of(study, method="single") == pytest.approx(1 - found["test_score"])


def test_class_weights_on_mammography_are_not_applied_twice(tmp_path, reference):
    X, y = bagwise.read_data(reference / "data/field/mammography.csv")
    data = {"mammography": ((X - X.mean()) / X.std(), y)}
    learner = LogisticRegression(class_weight="balanced")
    study = bagwise.run_study(data, learner, metric="balanced-error", cv=5, members=2, out=tmp_path)
    assert 0.11 < study.learners[0].single < 0.14
    assert 0.11 < study.learners[0].bagged < 0.14


def test_our_bag_reads_a_file_as_it_would_the_frame(tmp_path):
    X, y = mixed_frame()
    X.assign(kind=y).to_csv(tmp_path / "homes.csv", index=False)
    X, y = bagwise.read_data(tmp_path / "homes.csv")
    text = "c45(members=3, scheme=subspace, confidence=0.1, random_state=5)"
    study = bagwise.run_study(tmp_path / "homes.csv", methods=text, cv=3, out=tmp_path / "run")
    bag = bagwise.BaggingClassifier(
        bagwise.C45(confidence=0.1), 3, scheme="subspace", random_state=5
    )
    found = cross_validate(bag, X, y, cv=folds_of(X, y, 3))
    assert study.to_frame().score.to_numpy() == pytest.approx(1 - found["test_score"])
    again = bagwise.run_study(tmp_path / "homes.csv", methods=bag, cv=3, out=tmp_path / "run")
    assert (again.computed, again.reused) == (0, 3)


def test_our_bag_of_a_foreign_member_gets_a_files_columns_as_numbers(tmp_path):
    X, y = mixed_frame()
    X.assign(kind=y).to_csv(tmp_path / "homes.csv", index=False)
    bag = bagwise.BaggingClassifier(GaussianNB(), 2)
    study = bagwise.run_study(tmp_path / "homes.csv", methods=bag, cv=2, out=tmp_path / "run")
    assert not study.failures
    assert "For BaggingClassifier, nominal columns were one-hot" in study.methods_paragraph()


def test_a_method_that_works_in_place_spoils_nothing_for_the_next(tmp_path, rare):
    careless = make_pipeline(Binarizer(copy=False), GaussianNB())
    methods = {"careless": careless, "next": GaussianNB()}
    study = bagwise.run_study({"a": rare}, methods=methods, metric="auc", cv=2, out=tmp_path)
    found = cross_validate(GaussianNB(), *rare, cv=folds_of(*rare, 2), scoring="roc_auc")
    assert scores_of(study, learner="next") == pytest.approx(found["test_score"])


def test_an_unseeded_method_is_repeatable_and_keeps_its_cells_beside_a_learner(tmp_path, rare):
    def run(out, learners=()):
        method = {"random": ExtraTreeClassifier()}
        return bagwise.run_study({"a": rare}, learners, methods=method, cv=4, out=tmp_path / out)

    assert run("one").to_frame().equals(run("two").to_frame())
    assert run("one", "oner").reused == 4


def test_a_method_may_take_free_text_and_a_scorer_the_callers_columns(tmp_path):
    y = np.arange(40) % 2
    X = pd.DataFrame({"text": [f"{'good' if n else 'bad'} film {i}" for i, n in enumerate(y)]})
    method = make_pipeline(make_column_transformer((CountVectorizer(), "text")), LinearSVC())
    scorers = {
        "good": lambda model, X, y: model.predict(X)[X["text"].str.startswith("good")].mean(),
        "shuffled": lambda model, X, y: (model.predict(X[::-1]) == y).mean(),
    }
    study = bagwise.run_study({"films": (X, y)}, methods=method, metric=scorers, cv=2, out=tmp_path)
    assert study.methods[0].score == 1
    assert [each.error for each in study.failures] == [
        "ValueError: In a study, a scorer can predict only the X that it is given."
    ]


def test_a_metric_that_a_method_cannot_give_fails_alone(tmp_path, rare):
    methods = {"svm": LinearSVC(), "bayes": GaussianNB()}
    study = bagwise.run_study(
        {"a": rare}, methods=methods, metric="error,brier", cv=2, out=tmp_path
    )
    assert "no predict_proba, which brier needs" in study.failures[0].error
    assert [each.name for each in study.methods] == ["svm", "bayes"]
    assert [each.name for each in study.for_metric("brier").methods] == ["bayes"]
    assert "Left out for lack of scores for brier: 'svm'" in study.to_html().replace("&#39;", "'")


def test_weights_reach_the_fit_and_the_scorer(tmp_path, rare):
    X, y = rare
    weights = np.arange(120) % 3 + 1.0
    options = {"methods": GaussianNB(), "metric": "error,accuracy", "cv": 2, "out": tmp_path}
    study = bagwise.run_study({"a": (X, y, weights)}, **options)
    expected = [
        GaussianNB().fit(X[a], y[a], weights[a]).score(X[b], y[b], weights[b])
        for a, b in folds_of(X, y, 2)
    ]
    assert scores_of(study, metric="accuracy") == pytest.approx(expected)
    assert 1 - scores_of(study, metric="error") == pytest.approx(expected)


def test_metrics_of_one_class_are_about_the_same_class(rare, tmp_path):
    X, y = rare[0], 1 * (rare[1] == "no")
    options = {"methods": "naive-bayes", "cv": 3, "metric": "precision,recall,f1"}
    study = bagwise.run_study({"d": (X, y)}, out=tmp_path, **options)
    precision, recall, f1 = (scores_of(study, metric=m) for m in ("precision", "recall", "f1"))
    assert f1 == pytest.approx(2 / (1 / precision + 1 / recall))


def test_a_named_scorer_sees_numbered_classes_as_they_are(rare, tmp_path):
    X, y = rare[0], 10 * (rare[1] == "no")
    options = {"methods": "naive-bayes", "cv": 3, "metric": "error,neg_mean_absolute_error"}
    study = bagwise.run_study({"d": (X, y)}, out=tmp_path, **options)
    distances = scores_of(study, metric="neg_mean_absolute_error")
    assert distances == pytest.approx(-10 * scores_of(study, metric="error"))


def test_the_report_keeps_the_studys_tests_and_the_users_own_paragraph(tmp_path):
    options = {"methods": "stump,oner", "cv": 3, "control": "oner", "post_hoc": "holm"}
    bagwise.run_study(["iris", "wine"], out=tmp_path, **options)
    again = bagwise.report_study(tmp_path)
    assert (again.control, again.comparison.post_hoc) == ("oner", "holm")
    (tmp_path / "methods.tex").write_text("Our methods")
    with pytest.raises(bagwise.InputError, match="Move that file first"):
        bagwise.report_study(tmp_path, latex=True)


def test_large_weights_are_named_where_they_could_pass_for_a_gain(rare, tmp_path):
    weights = np.full(120, 1000)
    with pytest.warns(bagwise.BagwiseWarning, match="In 'd', the weights average 1,000"):
        bagwise.run_study({"d": (*rare, weights)}, "stump", out=tmp_path, cv=3)
    with pytest.warns(bagwise.BagwiseWarning, match="The weights average 1,000"):
        bagwise.bias_variance("stump", *rare, sample_weight=weights, cv="2x3")
