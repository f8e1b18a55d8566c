"""The twelve single models against predictions recorded from WEKA 3.6.14 with default options.

The EXACT learners have no randomness and no tolerance, and must equal WEKA. The svm stops within a
tolerance, as WEKA's does, and knn leaves out WEKA's dependence on the order of the test rows, so a
few of their labels differ. The other four use random numbers or row orders of their own, so
they agree with WEKA only statistically.
"""

import json
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.learners.registry import TWELVE, native_learner
from benchmarks.parity import measure
from benchmarks.reference import recorded
from tests.learners.blanked import EXACT, NAMES, RECORDING, blanked_table, checksum, cross_validated
from tests.tables import fit_single

LEAST_AGREEMENT = dict.fromkeys(EXACT, 0.995) | {
    "svm": 0.99,
    "knn": 0.97,
    "mlp": 0.85,
    "nbtree": 0.85,
    "reptree": 0.75,
    "random-tree": 0.7,
}
# Two learners that differ on a quarter of 1,500 rows differ in error by 1.3 points by chance.
MOST_ERROR_APART = 0.03
PUBLIC_SETS = ("vote", "labor", "hepatitis", "glass", "zoo", "lymph", "heart-c", "iris")


@cache
def recording():
    records = map(json.loads, RECORDING.read_text().splitlines())
    return {(record["learner"], record["data"]): record for record in records}


def our_proba(learner, name):
    def predict(train, test):
        return fit_single(learner, train).proba(test)[0]

    return cross_validated(blanked_table(name), predict)


def their_labels(learner, name):
    return np.array(list(recording()[learner, name]["labels"]), dtype=int)


@pytest.mark.parametrize("name", NAMES)
def test_the_built_in_sets_are_still_those_that_weka_saw(name):
    assert {recording()[learner, name]["checksum"] for learner in TWELVE} == {
        checksum(blanked_table(name))
    }


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("learner", EXACT)
def test_an_exact_learner_gives_wekas_labels_and_probabilities(learner, name):
    proba = our_proba(learner, name)
    assert_array_equal(proba.argmax(axis=1), their_labels(learner, name))
    confidence = recording()[learner, name]["confidence"]
    assert_allclose(10_000 * proba.max(axis=1), confidence, atol=0.51)


@pytest.mark.parametrize("learner", [name for name in TWELVE if name not in EXACT])
def test_the_other_learners_mostly_give_wekas_labels_and_err_as_often(learner):
    ours = np.concatenate([our_proba(learner, name).argmax(axis=1) for name in NAMES])
    theirs = np.concatenate([their_labels(learner, name) for name in NAMES])
    truth = np.concatenate([blanked_table(name).y for name in NAMES])
    assert (ours == theirs).mean() >= LEAST_AGREEMENT[learner]
    assert abs((ours != truth).mean() - (theirs != truth).mean()) <= MOST_ERROR_APART


@pytest.mark.usefixtures("reference")
@pytest.mark.parametrize("learner", TWELVE)
def test_learners_agree_with_weka_on_public_data(learner):
    records = {name: recorded("single")[learner][name] for name in PUBLIC_SETS}
    rows, *figures = np.array(list(measure(native_learner(learner), records).values())).T
    agreement, our_error, their_error = np.average(figures, axis=1, weights=rows)
    assert agreement >= LEAST_AGREEMENT[learner]
    assert abs(our_error - their_error) <= MOST_ERROR_APART
