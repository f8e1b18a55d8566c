import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from bagwise.papers.jobs import Run
from bagwise.papers.theory import problem, protocol
from bagwise.papers.theory.claims import RULES

X = problem.GRID.values[0]
M = np.array(protocol.SIZES, dtype=float)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("theory")


@pytest.fixture(scope="module")
def learners(folder):
    return protocol.simulate(Run(folder), 20)


@pytest.mark.parametrize("shift", [0, 0.033, -0.5])
def test_a_shifted_boundary_is_measured_and_integrated(shift):
    margins = np.tanh(X - shift)
    error = (stats.norm.cdf(shift, 1) + stats.norm.sf(shift, -1)) / 2
    assert problem.measured_shift(margins) == pytest.approx(shift, abs=1e-5)
    assert problem.estimation_error(margins) == pytest.approx(np.tanh(shift))
    assert problem.BAYES_ERROR + problem.exact_added_error(margins) == pytest.approx(
        error, abs=2e-5
    )


def test_the_training_sets_come_from_the_stated_problem():
    table = problem.draw_training_set(100_000, 0)
    assert np.mean((table.values[0] > 0) != table.y) == pytest.approx(
        problem.BAYES_ERROR, abs=0.004
    )


def test_bagged_naive_bayes_keeps_its_bias_and_divides_its_variance(learners):
    errors = learners["naive-bayes"]
    assert errors.exponents["variance"].low < 1 < errors.exponents["variance"].high < 1.2
    assert errors.by_size["bias"].tolist() == pytest.approx([errors.by_size["bias"][1]] * 6, 0.1)
    assert errors.by_size["equation_8"].tolist() == pytest.approx(
        errors.by_size["exact"].tolist(), 0.1
    )


def test_marks_follow_the_results(learners):
    smooth = learners["naive-bayes"]
    wrong = replace(
        smooth,
        by_size=smooth.by_size.assign(
            exact=np.arange(1, 7), bias=np.arange(2, 14, 2), variance=1, estimate_variance=1
        ),
        by_weighting=smooth.by_weighting.assign(exact=[3, 2, 1]),
    )

    def marks(**changed):
        alike = dict.fromkeys(learners, smooth) | changed
        return {claim.mark for claim in RULES.check(alike)}

    assert marks() == {"reproduced"}
    assert marks(tree=wrong) == {"partly"}
    assert marks(mlp=wrong) == {"not reproduced"}


@pytest.mark.parametrize("shape", [[1] * 6, M**-0.5, M**-2, [1, 1, 1, 0.07, 0.07, 0.07]])
def test_a_variance_that_is_not_inverse_to_the_size_fails(learners, shape):
    arrays = {
        f"shift {m}": np.sqrt(v) * np.array([[1, -1]] * 3)
        for m, v in zip(protocol.SIZES, shape, strict=True)
    }
    smooth = learners["naive-bayes"]
    wrong = replace(
        smooth,
        by_size=smooth.by_size.assign(variance=shape, estimate_variance=shape),
        exponents=dict.fromkeys(smooth.exponents, protocol._exponent(arrays, "shift")),
    )
    claims = RULES.check(dict.fromkeys(learners, wrong))
    assert [each.mark for each in claims if "m^p" in each.rule] == ["not reproduced"] * 2


def test_the_command_resumes_and_writes_its_report(run_cli, folder, learners, monkeypatch):
    monkeypatch.setattr(protocol, "measure", None)  # Any cell computed again would fail.
    result = json.loads(run_cli("reproduce", "theory", "--quick", "--out", folder, "--json").stdout)
    assert result["claims"] == [claim._asdict() for claim in RULES.check(learners)]
    written = {"report.html", "claims.md", "sizes.csv", "single.csv", "added-error.png"}
    assert written <= {path.name for path in folder.iterdir()}
