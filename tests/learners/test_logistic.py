import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

import bagwise
from tests.tables import mixed_frame


def coded(X, train, weights):
    """Imputed, standardised and one-hot, as a user of scikit-learn would do it."""
    parts = []
    for name, column in X.items():
        known = train[name].notna().to_numpy()
        if isinstance(column.dtype, pd.CategoricalDtype):
            mode = pd.Series(weights).groupby(train[name].to_numpy()).sum().idxmax()
            dummies = pd.get_dummies(column.fillna(mode)).to_numpy(float)
            parts.append(dummies[:, 1:] if dummies.shape[1] == 2 else dummies)
        else:
            mean = np.average(train[name][known], weights=weights[known])
            variance = np.average((train[name].fillna(mean) - mean) ** 2, weights=weights)
            parts.append(((column.fillna(mean) - mean) / np.sqrt(variance)).to_numpy()[:, None])
    return np.hstack(parts)


@pytest.mark.parametrize("C", [0.05, 1.0, 30.0])
@pytest.mark.parametrize("classes", [2, 4])
def test_it_agrees_with_scikit_learn_on_text_blanks_and_weights(classes, C):
    (X, y), (new, _) = mixed_frame(200, classes=classes), mixed_frame(50, seed=1)
    weights = np.random.default_rng(0).integers(1, 4, 200).astype(float)
    ours = bagwise.Logistic(C=C).fit(X, y, weights)
    theirs = LogisticRegression(C=C, tol=1e-10, max_iter=10_000)
    theirs.fit(coded(X, X, weights), y.astype(str), weights)
    assert_allclose(
        ours.predict_proba(new), theirs.predict_proba(coded(new, X, weights)), atol=1e-3
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_it_agrees_with_scikit_learn_on_numbers_that_are_mostly_zero(classes):
    rng = np.random.default_rng(0)
    values = rng.normal(3, 2, (300, 5)) * (rng.random((300, 5)) < [0.02, 0.1, 0.2, 0.3, 0.4])
    assert not values.any(axis=1).all()
    y = (values @ rng.normal(size=(5, classes)) + rng.gumbel(size=(300, classes))).argmax(axis=1)
    X, weights = pd.DataFrame(values, columns=list("abcde")), rng.integers(1, 4, 300).astype(float)
    theirs = LogisticRegression(tol=1e-10, max_iter=10_000).fit(coded(X, X, weights), y, weights)
    ours = bagwise.Logistic().fit(X, y, weights)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(coded(X, X, weights)), atol=1e-3)


def test_separable_classes_get_finite_weights_and_a_readable_model():
    X = pd.DataFrame({"dose": np.arange(20.0)})
    model = bagwise.make_learner("logistic").fit(X, np.where(X.dose > 9, "ill", "well"))
    assert list(model.predict(X.iloc[[0, 19]])) == ["well", "ill"]
    assert 0 < model.predict_proba(X).min() < 0.05
    assert "Log odds of well against ill" in str(model)
