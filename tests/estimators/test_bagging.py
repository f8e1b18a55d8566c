import inspect
import pickle
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bagwise
from bagwise import BaggingClassifier, InputError
from tests.tables import mixed_frame

X, y = mixed_frame(200)
NUMBERS, WINES = (each.to_numpy() for each in bagwise.read_data("wine"))


def bag(estimator=None, n_estimators=10, **options):
    return BaggingClassifier(estimator, n_estimators, **{"random_state": 0} | options)


def test_it_takes_scikit_learns_arguments_with_their_defaults():
    ours = list(inspect.signature(BaggingClassifier).parameters.values())
    theirs = list(inspect.signature(ensemble.BaggingClassifier).parameters.values())
    if theirs[2].default == 1.0:  # An older scikit-learn's spelling of max_samples=None.
        theirs[2] = theirs[2].replace(default=None)
    assert [(p.name, p.kind, p.default) for p in ours[: len(theirs)]] == [
        (p.name, p.kind, p.default) for p in theirs
    ]


@pytest.mark.parametrize("data", [(NUMBERS, WINES), (X, y)])
def test_the_fitted_attributes_rebuild_the_prediction(data):
    rows, classes = data
    fitted = bag(max_samples=0.5, max_features=3, bootstrap_features=True).fit(rows, classes)
    parts = [
        member.predict_proba(pd.DataFrame(rows).iloc[:, columns])
        for member, columns in zip(fitted.estimators_, fitted.estimators_features_, strict=True)
    ]
    assert_allclose(np.mean(parts, axis=0), fitted.predict_proba(rows))
    assert {len(sample) for sample in fitted.estimators_samples_} == {len(rows) // 2}
    assert list(fitted.classes_) == sorted(set(classes))


def test_sparse_input_and_pickling_change_nothing():
    dense = bag().fit(NUMBERS, WINES)
    thawed = pickle.loads(pickle.dumps(bag().fit(sparse.csr_array(NUMBERS), WINES)))
    assert_array_equal(
        thawed.predict_proba(sparse.csc_array(NUMBERS)), dense.predict_proba(NUMBERS)
    )


def test_a_memory_mapped_bag_needs_no_new_kernels(tmp_path):
    joblib.dump(bag().fit(X, y), tmp_path / "bag")
    loaded = joblib.load(tmp_path / "bag", mmap_mode="r").ensemble_
    arrays = [loaded.schema.arities, loaded.weights, *loaded.members.to_arrays().values()]
    assert all(each.flags.writeable for each in arrays)


def test_it_works_in_a_pipeline_under_grid_search():
    pipeline = make_pipeline(StandardScaler(), bag(bagwise.RandomTree(), 3))
    search = GridSearchCV(pipeline, {"baggingclassifier__estimator__max_depth": [1, 4]}, cv=3)
    assert list(search.fit(NUMBERS, WINES).best_params_.values()) == [4]


def test_a_tie_goes_to_the_class_declared_first():
    classes = pd.Categorical(["z", "a"] * 4, ["z", "a"])
    fitted = bag(bootstrap=False).fit(np.zeros((8, 1)), classes)
    assert (list(fitted.classes_), fitted.predict([[0]])[0]) == (["a", "z"], "z")


def test_a_declared_class_without_rows_is_not_in_classes():
    fitted = bag("naive-bayes").fit(X, y.cat.add_categories("absent"))
    assert list(fitted.classes_) == ["c1", "c2", "c3"]
    assert_allclose(fitted.predict_proba(X).sum(axis=1), 1)


def test_the_vote_counts_the_members_labels():
    fitted = bag("naive-bayes", 7, combine="vote").fit(X, y)
    labels = np.array([member.predict(X) for member in fitted])
    assert_allclose(fitted.predict_proba(X), np.eye(3)[labels].mean(axis=0))


def test_the_weighted_average_favours_members_that_are_right_out_of_bag():
    fitted = bag("stump", 12, combine="weighted", max_features=1).fit(NUMBERS, WINES)
    errors = []
    for member, rows, columns in zip(
        fitted, fitted.estimators_samples_, fitted.estimators_features_, strict=True
    ):
        out = np.setdiff1d(np.arange(len(WINES)), rows)
        errors.append(
            np.mean(fitted.classes_[member.predict(NUMBERS[out][:, columns])] != WINES[out])
        )
    assert_allclose(fitted.ensemble_.weights, 1 / np.array(errors), rtol=0.05)


def test_threads_change_no_bit():
    many = pd.concat([X] * 6)
    one, two = (bag("c45", 9, n_jobs=n, oob_score=True).fit(X, y) for n in (1, 2))
    assert_array_equal(one.predict_proba(many), two.predict_proba(many))
    assert_array_equal(one.oob_decision_function_, two.oob_decision_function_)


@pytest.mark.parametrize("combine", ["average", "vote", "weighted"])
def test_a_slice_a_stage_and_a_smaller_bag_agree(combine):
    large, small = (bag("c45", n, combine=combine).fit(X, y) for n in (30, 7))
    assert_array_equal(large[:7].predict_proba(X), small.predict_proba(X))
    assert_array_equal(list(large.staged_predict_proba(X))[6], small.predict_proba(X))
    assert_array_equal(list(large.staged_predict(X))[6], small.predict(X))
    assert_array_equal(large[5:9].estimators_samples_, large.estimators_samples_[5:9])
    assert_allclose(large[:7].predict_proba(X).sum(axis=1), 1)


def test_a_bag_grown_from_five_to_eight_equals_a_fresh_eight():
    grown = bag(None, 5, oob_score=True, warm_start=True).fit(X, y)
    grown.set_params(n_estimators=8).fit(X, y)
    fresh = bag(None, 8, oob_score=True).fit(X, y)
    assert_array_equal(grown.predict_proba(X), fresh.predict_proba(X))
    assert_array_equal(grown.oob_decision_function_, fresh.oob_decision_function_)
    assert_array_equal(grown.estimators_samples_, fresh.estimators_samples_)


@pytest.mark.parametrize(
    ("changes", "rows", "message"),
    [
        ({"n_estimators": 8}, X.assign(length=X.length + 1), "data changed"),
        ({"n_estimators": 8, "estimator": "c45"}, X, "settings changed"),
        ({"n_estimators": 3}, X, "cannot fall"),
    ],
)
def test_a_warm_start_that_would_mix_things_is_refused_and_loses_nothing(changes, rows, message):
    fitted = bag(None, 5, warm_start=True).fit(X, y)
    with pytest.raises(InputError, match=message):
        fitted.set_params(**changes).fit(rows, y)
    assert len(fitted) == 5


def test_small_weights_do_not_shrink_the_bags_and_zero_keeps_a_row_out():
    weights = np.where(np.arange(200) < 20, 0, 0.01)
    samples = bag().fit(X, y, sample_weight=weights).estimators_samples_
    assert {len(sample) for sample in samples} == {180}
    assert np.min(samples) == 20
    assert_array_equal(bag().fit(X, y, sample_weight=1024 * weights).estimators_samples_, samples)


def test_a_group_is_drawn_whole():
    for sample in bag().fit(X, y, groups=np.arange(200) // 4).estimators_samples_:
        assert not np.ptp(np.bincount(sample, minlength=200).reshape(50, 4), axis=1).any()


@pytest.mark.parametrize("learner", ["tree", "naive-bayes"])
def test_memory_for_predicting_is_flat_in_the_members(learner):
    fitted, rows = (
        bag(learner, 500).fit(NUMBERS[::4, :2], WINES[::4]),
        np.tile(NUMBERS[:, :2], (90, 1)),
    )

    def peak(model):
        tracemalloc.start()
        model.predict_proba(rows)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    fitted.predict(rows[:1])
    assert peak(fitted) < 2.5 * peak(fitted[:50])


@pytest.mark.parametrize("scheme", ["bagging", "subspace", "randomized-tree", "forest"])
def test_every_scheme_makes_members_that_differ_and_can_size_itself(scheme):
    fitted = bag(None, "auto", scheme=scheme, combine="weighted", within=0.01).fit(NUMBERS, WINES)
    assert 2 < len(fitted) < 100
    assert fitted.describe(0) != fitted.describe(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "svm", "scheme": "forest"}, "applies only to"),
        ({"combine": "votes"}, "Did you mean 'vote'"),
        ({"n_estimators": 0}, "at least 1"),
        ({"max_features": 9}, "from 1 to 5"),
        ({"bootstrap": False, "oob_score": True}, "needs bootstrap"),
        ({"estimator": StandardScaler()}, "no scikit-learn estimator"),
    ],
)
def test_bad_arguments_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        bag(**options).fit(X, y)


@pytest.mark.parametrize("member", ["c45", "knn", GaussianNB()])
def test_assigning_to_estimators_keeps_those_members_with_their_columns(member):
    fitted = bag(member, max_features=4, oob_score=True).fit(NUMBERS, WINES)
    wanted, columns = fitted[[7, 2]], fitted.estimators_features_
    fitted.estimators_ = [fitted.estimators_[7], fitted.estimators_[2]]
    fitted.estimators_features_ = [columns[7], columns[2]]
    assert_array_equal(fitted.predict_proba(NUMBERS), wanted.predict_proba(NUMBERS))
    assert not hasattr(fitted, "oob_score_")
    with pytest.raises(InputError, match="own members"):
        fitted.estimators_ += bag(member, 1, random_state=1).fit(NUMBERS, WINES).estimators_
    with pytest.raises(InputError, match="keeps its columns"):
        fitted.estimators_features_ = columns[:2]
    assert len(fitted) == 2


@pytest.mark.parametrize(
    "blanked",
    [
        lambda y, blank: np.ma.array(y, mask=blank),
        lambda y, blank: np.ma.array(y, mask=blank)[:, None],
        lambda y, blank: np.where(blank, np.nan, y),
        lambda y, blank: np.where(blank, None, y).tolist(),
        lambda y, blank: pd.Series(y, dtype="Int64").mask(blank),
        lambda y, blank: pd.Series(y, dtype="category").mask(blank),
    ],
)
def test_score_leaves_out_rows_with_no_class(blanked):
    codes, blank = pd.factorize(WINES)[0], np.arange(len(WINES)) < 40
    model, weights = bag("stump").fit(NUMBERS, codes), 1.0 + np.arange(len(WINES))
    right = model.predict(NUMBERS) == codes
    with pytest.warns(bagwise.BagwiseWarning, match="Left 40 rows with no class"):
        score = model.score(NUMBERS, blanked(codes, blank), weights)
    assert score == pytest.approx(np.average(right[~blank], weights=weights[~blank]))
    assert score != pytest.approx(np.average(right, weights=weights))
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        model.score(NUMBERS[1:], blanked(codes, blank))
    with pytest.raises(InputError, match="blank in every row"):
        model.score(NUMBERS, blanked(codes, blank | True))
