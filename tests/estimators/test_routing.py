"""What reaches the members: metadata, scikit-learn's settings and the matrix's own format."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bagwise
from bagwise import BaggingClassifier

ROWS = np.arange(60)
X, y = np.c_[ROWS, np.random.default_rng(0).normal(size=60)], ROWS % 2
GROUPS, WEIGHTS = ROWS // 3, (ROWS >= 30) * 1.0


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None, tag=None, groups=None):
        self.classes_, self.X_, self.tag_, self.groups_ = np.unique(y), X, tag, groups
        return self

    def predict_proba(self, X, chance=None):
        chance = np.zeros(X.shape[0]) if chance is None else chance
        return np.c_[1 - chance, chance]

    def decision_function(self, X, chance=None):
        return chance

    def predict(self, X):
        return np.zeros(X.shape[0], int)


class NeedsSetting(GaussianNB):
    def fit(self, X, y):
        assert sklearn.get_config()["working_memory"] == 7
        return super().fit(X, y)

    def predict_proba(self, X):
        assert sklearn.get_config()["working_memory"] == 7
        return super().predict_proba(X)


@pytest.fixture
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


def searched(bag, **metadata):
    search = GridSearchCV(bag, {"n_estimators": [2]}, cv=GroupKFold(2), error_score="raise")
    return search.fit(X, y, groups=GROUPS, **metadata).best_estimator_


def draws_whole_groups(bag):
    counts = np.bincount(bag.estimators_samples_[0], minlength=60)
    return not np.ptp(counts.reshape(20, 3), axis=1).any()


@pytest.mark.parametrize("member", [None, "c45", bagwise.C45(), LogisticRegression()])
def test_groups_go_to_the_splitter_and_to_the_bag_only_on_request(routing, member):
    bag = BaggingClassifier(member, random_state=0)
    assert not draws_whole_groups(searched(bag))
    assert draws_whole_groups(searched(bag.set_fit_request(groups=True)))


@pytest.mark.parametrize("kind", [BaggingClassifier, ensemble.BaggingClassifier])
def test_members_get_their_own_rows_of_what_they_ask_for(routing, kind):
    member = Spy().set_fit_request(tag="label", groups=True, sample_weight=False)
    for fitted in searched(kind(member, random_state=0), label=ROWS * 10).estimators_:
        assert_array_equal(fitted.tag_, fitted.X_[:, 0] * 10)
        assert_array_equal(fitted.groups_, fitted.X_[:, 0] // 3)
    with pytest.raises(ValueError, match="not explicitly set as requested"):
        kind(Spy()).fit(X, y, tag=ROWS)
    with pytest.raises(TypeError, match="unexpected argument"):
        kind().fit(X, y, tag=ROWS)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("of_bag", "of_member", "used"),
    [(None, None, True), (None, True, True), (True, False, True), (False, None, False)],
)
def test_the_bags_own_request_for_weights_comes_first(routing, piped, of_bag, of_member, used):
    member = LogisticRegression().set_fit_request(sample_weight=of_member)
    bag = BaggingClassifier(make_pipeline(member) if piped else member, 2, random_state=0)
    bag.set_fit_request(sample_weight=of_bag).set_score_request(sample_weight=True)
    found = cross_validate(
        bag, X, y, cv=[(ROWS, ROWS)], params={"sample_weight": WEIGHTS}, return_estimator=True
    )
    assert (np.min(found["estimator"][0].estimators_samples_) >= 30) == used


def test_a_pipeline_gets_row_weights_with_routing_as_without():
    def fitted(scaler, last):
        bag = BaggingClassifier(make_pipeline(scaler, last), 1, bootstrap=False)
        return bag.fit(X, y, sample_weight=ROWS + 1).predict_proba(X)

    plain = fitted(StandardScaler(), LogisticRegression())
    with sklearn.config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        routed = fitted(scaler, LogisticRegression().set_fit_request(sample_weight=True))
    assert_array_equal(plain, routed)


def test_predictions_route_metadata_too(routing):
    member = Spy().set_predict_proba_request(chance=True).set_decision_function_request(chance=True)
    bag, chance = BaggingClassifier(member, 3, n_jobs=2).fit(X, y), np.linspace(0.1, 0.9, 600)
    rows = np.tile(X, (10, 1))
    assert_allclose(bag.predict_proba(rows, chance=chance)[:, 1], chance)
    assert_allclose(bag.predict_log_proba(rows, chance=chance)[:, 1], np.log(chance))
    assert_allclose(bag.decision_function(rows, chance=chance), chance)
    assert_array_equal(bag.predict(rows, chance=chance), chance > 0.5)
    with sklearn.config_context(enable_metadata_routing=False), pytest.raises(TypeError):
        bag.predict(rows, chance=chance)


def test_members_on_other_threads_see_scikit_learns_settings(tmp_path):
    member = NeedsSetting()
    with sklearn.config_context(working_memory=7):
        bag = BaggingClassifier(member, 4, n_jobs=2, oob_score=True).fit(X, y)
        bag.predict(np.tile(X, (10, 1)))
        bagwise.advise(X[:30], y[:30], learners=[member], pool=10, n_jobs=2)
        study = bagwise.run_study({"d": (X, y)}, [member], out=tmp_path, cv="2", n_jobs=2)
    assert not study.partial
    with pytest.raises(AssertionError):
        clone(bag).fit(X, y)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_matrix, sparse.csc_array])
def test_a_member_is_fitted_on_the_kind_of_matrix_that_was_given(kind):
    assert type(BaggingClassifier(Spy(), 1, max_features=1).fit(kind(X), y)[0].X_) is kind
