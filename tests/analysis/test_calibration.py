from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.analysis.calibration import calibrated, needed_calibration, rule_after, rule_before
from bagwise.export.exporting import export_ensemble
from tests.export.ensembles import awkward_rows, mixed_model

CORRECTION = (0.06, 0.05, 0.3, 0.2, 0.43)


def distorted(power, classes, seed, rows=4_000):
    """True probabilities raised to a power, and classes drawn from the true ones."""
    rng = np.random.default_rng(seed)
    true = rng.dirichlet(np.full(classes, 1 / classes), rows)
    y = (true.cumsum(axis=1)[:, :-1] < rng.random((rows, 1))).sum(axis=1)
    return true**power / (true**power).sum(axis=1, keepdims=True), y


@pytest.mark.parametrize("classes", [2, 8])
@pytest.mark.parametrize("power", [0.5, 3, 30])
def test_confidence_matches_accuracy_on_new_rows_and_no_label_changes(power, classes):
    correction = needed_calibration(*distorted(power, classes, 0), None)
    proba, y = distorted(power, classes, 1)
    after, accuracy = calibrated(proba, correction), np.mean(proba.argmax(axis=1) == y)
    assert abs(proba.max(axis=1).mean() - accuracy) > 0.05
    assert after.max(axis=1).mean() == pytest.approx(accuracy, abs=0.025)
    assert_array_equal(after.argmax(axis=1), proba.argmax(axis=1))


def test_true_probabilities_are_left_alone():
    assert needed_calibration(*distorted(1, 3, 0), None) is None


def test_a_threshold_keeps_its_labels_and_can_be_turned_back():
    proba, rule = distorted(1, 2, 0)[0], np.array([1, 6.5])
    after = rule_after(rule, CORRECTION)
    labels = (calibrated(proba, CORRECTION) * after).argmax(axis=1)
    assert_array_equal(labels, (proba * rule).argmax(axis=1))
    assert_allclose(rule_before(after, CORRECTION), rule, rtol=1e-3)


@pytest.mark.parametrize("learner", ["tree", "naive-bayes"])
@pytest.mark.parametrize(("name", "compact"), [("m.c", False), ("m.c", True), ("m.onnx", False)])
def test_it_is_exported_with_the_model(learner, name, compact, tmp_path):
    plain = mixed_model(learner)
    rule = np.linspace(1, 1.7, plain.schema.n_classes)
    model = replace(plain, class_weights=rule).with_calibration(CORRECTION)
    rows = awkward_rows().take(np.arange(8, 200))
    assert np.abs(model.proba(rows) - plain.proba(rows)).max() > 0.1
    export = export_ensemble(model, tmp_path / name, verify=rows, compact=compact)
    assert export.changed_labels <= export.allowed_changes
    assert export.largest_difference < (0.08 if compact else 1e-8)
