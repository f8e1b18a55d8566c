import pytest

from bagwise import BaggingClassifier, advise, fit_model, read_data


@pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
def test_a_bag_of_svms_does_not_lose_by_averaging_pairwise_votes(reference):
    X, y = read_data(reference / "data/public/audiology.arff")
    [svm] = advise(X, y, learners="svm", effort="quick", pool=10).learners
    assert svm.bagged < svm.single + 0.01


def test_svms_vote_for_labels_but_not_for_probabilities_or_as_an_estimator():
    X, y = read_data("iris")

    def sure(model):  # Averaged pairwise votes give one of three classes at most 2/3.
        return model.predict_proba(X).max() == 1

    assert sure(fit_model("svm", X, y, members=3))
    assert not sure(fit_model("svm", X, y, members=3, metric="auc"))
    assert not sure(BaggingClassifier("svm", n_estimators=3).fit(X, y))
