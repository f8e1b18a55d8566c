"""A large sparse matrix stays sparse, and gives the trees that the dense table would."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import BernoulliNB

import bagwise
from bagwise import BaggingClassifier, InputError
from bagwise.model_file.container import unpack
from bagwise.table import limits
from bagwise.table import sparse as kept_sparse

TREES = ("tree", "c45", "reptree", "random-tree", "stump")


def untidy(seed):
    """Counts, signed fractions, blanks, stored zeros, and columns from empty to full."""
    rng = np.random.default_rng(seed)
    values = np.where(
        np.arange(40) % 2, rng.normal(size=(300, 40)), rng.integers(4, size=(300, 40))
    )
    stored = rng.random((300, 40)) < np.linspace(0, 1, 40) ** 3
    y = (np.sign((values * stored)[:, 21::4].sum(axis=1)) + rng.integers(2, size=300)) % 3
    values[rng.random(values.shape) < 0.03 * (seed % 2)] = np.nan
    return sparse.csr_array((values[stored], np.nonzero(stored)), values.shape), y.astype(int)


def wide(n_rows=5_000, n_columns=60_000):
    """2.4 GB if it were dense. The first column tells the class."""
    rng, y = np.random.default_rng(0), np.arange(n_rows) % 2
    columns = np.c_[y, rng.integers(2, n_columns, size=(n_rows, 4))].ravel()
    at = np.repeat(np.arange(n_rows), 5), columns
    return sparse.csr_array((np.ones(len(columns)), at), (n_rows, n_columns)), y


@pytest.fixture
def always_sparse(monkeypatch):
    monkeypatch.setattr(kept_sparse, "_FEWEST_VALUES", 0)
    monkeypatch.setattr(kept_sparse, "_FULLEST", 2)
    monkeypatch.setattr(kept_sparse, "_VALUES_PER_BLOCK", 2_000)


@pytest.mark.parametrize("learner", TREES)
@pytest.mark.parametrize("scheme", ["bagging", "subspace", "randomized-tree", "forest"])
def test_the_trees_are_those_of_the_dense_table(always_sparse, learner, scheme):
    for seed in range(4):
        X, y = untidy(seed)
        weights = np.random.default_rng(seed).exponential(size=300) if seed > 1 else None
        bag = BaggingClassifier(learner, 3, scheme=scheme, random_state=seed, n_jobs=2)
        dense = bag.fit(X.toarray(), y, weights).ensemble_.members.to_arrays()
        expected = bag.predict_proba(X.toarray())
        assert bag._rows(X).values.size == 0
        assert_array_equal(bag.predict_proba(X), expected)
        for name, array in bag.fit(X, y, weights).ensemble_.members.to_arrays().items():
            assert_array_equal(array, dense[name], err_msg=name)


def test_any_format_and_duplicate_entries_mean_what_they_do_in_scipy(always_sparse):
    X, y = untidy(0)
    halves = sparse.csr_matrix((np.repeat(X.data / 2, 2), np.repeat(X.indices, 2), 2 * X.indptr))
    for matrix in (halves, X.tocsc(), X.tocoo(), X.astype(np.int8), X > 0):
        expected = bagwise.C45().fit(matrix.toarray(), y).predict_proba(matrix.toarray())
        assert_array_equal(bagwise.C45().fit(matrix, y).predict_proba(matrix), expected)
    assert halves.nnz == 2 * X.nnz
    X.data[X.indptr[7]] = np.inf
    with pytest.raises(InputError, match="row 8: the value is infinite"):
        bagwise.C45().fit(X, y)


def test_a_member_takes_the_columns_that_it_drew(always_sparse):
    X, y = untidy(0)
    bag = BaggingClassifier(None, 1, max_features=30, bootstrap_features=True).fit(X, y)
    assert_allclose(bag[0].predict_proba(X[:, bag.estimators_features_[0]]), bag.predict_proba(X))


@pytest.mark.parametrize("member", [None, BernoulliNB()])
def test_memory_follows_the_stored_values(member, tmp_path):
    X, y = wide()
    bag = BaggingClassifier(member, 3, oob_score=True, random_state=0)
    bag.fit(X[:200], y[:200]).predict(X[:200])  # Compiling takes memory too.
    tracemalloc.start()
    bag.fit(X, y, sample_weight=1.0 + y, groups=np.arange(5_000) // 5)
    score, peak = bag.score(X, y), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
    assert min(score, bag.oob_score_) > (0.99 if member is None else 0.49)
    if member is None:
        bagwise.save_model(bag, tmp_path / "m")
        assert bagwise.evaluate(tmp_path / "m", X, y, allow_seen=True).score == 0


def test_past_the_dense_limit_other_learners_are_left_out_or_refused(monkeypatch):
    monkeypatch.setattr(kept_sparse, "MAX_VALUES", 1_000)
    X, y = wide(60, 50)
    advice = bagwise.advise(X, y, learners=["knn", "stump", BernoulliNB()], pool=10, n_jobs=1)
    assert (advice.left_out, len(advice.learners), advice.model.score(X, y)) == (("knn",), 2, 1)
    assert any("knn cannot take a sparse matrix" in each for each in advice.warnings)
    assert bagwise.size_curve("stump", X, y, pool=10).limit == 0
    assert bagwise.fit_model("c45", X, y).score(X, y) == 1
    fitted = bagwise.make_learner("naive-bayes").fit(X[:10], y[:10])
    for refused in (
        lambda: bagwise.make_learner("part").fit(X, y),
        lambda: bagwise.fit_model("nbtree", X, y),
        lambda: bagwise.advise(X, y, learners="knn,svm"),
        lambda: fitted.predict(X),
    ):
        with pytest.raises(InputError, match="cannot take a sparse matrix"):
            refused()


@pytest.mark.parametrize("learner", ["c45", "naive-bayes"])
def test_a_libsvm_file_gives_the_same_results_sparse_as_dense(learner, request, run_cli, tmp_path):
    X, y = untidy(0)
    data, model = str(tmp_path / "d.txt"), tmp_path / "m"
    dump_svmlight_file(sparse.csr_matrix(X.toarray()), y, data, zero_based=False)

    def results():
        run_cli("fit", data, "--learner", learner, "--members", 2, "-o", model)
        commands = ["predict"], ["evaluate", "--allow-seen"]
        shown = (run_cli(*command, model, data).stdout for command in commands)
        # Only a dense table has its columns summarized, so the manifests differ.
        return {name: each.tobytes() for name, each in unpack(model)[1].items()}, *shown

    dense = results()
    request.getfixturevalue("always_sparse")
    if learner == "c45":  # The file is now too large to be made dense.
        request.getfixturevalue("monkeypatch").setattr(limits, "MAX_VALUES", 1_000)
    assert results() == dense


def test_shrink_knows_a_forests_training_rows_when_they_are_sparse(always_sparse):
    X, y = untidy(0)
    forest = RandomForestClassifier(40, random_state=0).fit(X.toarray(), y)
    assert bagwise.shrink(forest, X, y).out_of_bag
