import json

import numpy as np
import pandas as pd
import pytest

import bagwise
from bagwise.learners.registry import TWELVE
from bagwise.learners.resolve import named_learners
from bagwise.table.schema import Column, Schema
from bagwise.workflows.advise.learners import default_learners, flash_learners
from bagwise.workflows.budget import Budget
from bagwise.workflows.options import Options
from tests.tables import mixed_frame, mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")


def field(wanted, max_flash):
    table, options = mixed_table(), Options(budget=Budget(max_flash=max_flash))
    named = default_learners(table, options) if wanted is None else named_learners(wanted)
    return flash_learners(named, wanted, max_flash, Schema((Column("x"),), (0, 1)), "normal")


def test_refined_forests_join_only_under_a_budget_of_flash():
    assert "refined-forest" not in {*field(None, np.inf)[0], *TWELVE}
    for wanted in (None, "all", "refined-forest,c45"):
        learners, warnings = field(wanted, 8000)
        assert (learners["refined-forest"].budget, "knn" in learners, warnings) == (8000, False, [])
    learners, [warning] = field("c45,knn", 8000)
    assert (list(learners), "'knn'" in warning) == (["c45"], True)
    with pytest.raises(bagwise.InputError, match="needs a learner that exports"):
        field("knn", 8000)


def test_the_saved_forest_keeps_the_budget_with_its_rule(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = mixed_frame(300, classes=2)
    X.assign(day=range(300), kind=y).to_csv("rows.csv", index=False)
    command = (
        "advise rows.csv --learners stump,refined-forest --max-flash 900 --cost c1=3 --time day"
    )
    printed = run_cli(
        *command.split(), "--effort=quick", "--save", "m", "--report", "m.html", "--json"
    ).stdout
    found, export = json.loads(printed), bagwise.export_model("m", "m.c", compact=True)
    assert (found["learner"], found["budget"]["fits"]) == ("refined-forest", True)
    assert (found["flash"], found["stack"]) == (export.flash, export.stack)
    assert export.flash <= found["budget"]["max_flash"] == 900
    assert bagwise.load_model("m").ensemble_.has_rule
    assert "refined-forest" in (tmp_path / "m.html").read_text(encoding="utf-8")


def test_a_plain_bag_is_cut_to_the_flash_and_the_cost_is_stated(tmp_path):
    X, y = bagwise.read_data("waveform")
    advice = bagwise.advise(X[:300], y[:300], learners="tree", pool=20, max_flash="3kB")
    assert advice.members > 1
    assert 2500 < bagwise.export_model(advice.model, tmp_path / "m.c", compact=True).flash <= 3000
    assert advice.budget.cost == pytest.approx(advice.cv_score - advice.best.score)
    assert f"{advice.flash:,} bytes of flash" in " ".join(repr(advice).split())
    assert advice.budget.cost > 0


def test_large_values_that_lie_close_together_cost_compact_c_nothing():
    X = pd.DataFrame({"stamp": 1e10 + np.arange(100.0)})  # One float, and a hundred doubles.
    y, options = np.arange(100) < 50, {"learners": "stump", "pool": 10}
    assert bagwise.advise(X, y, **options).cv_score < 0.05
    assert bagwise.advise(X, y, **options, max_flash="8kB").cv_score < 0.05


def test_when_nothing_fits_nothing_is_saved(run_cli, tmp_path):
    command = "advise iris --learners stump --pool 10 --max-flash 100 --json --save"
    done = run_cli(*command.split(), tmp_path / "m", status=1)
    assert "No model fits the budget, so nothing was written" in done.stderr
    assert not json.loads(done.stdout)["budget"]["fits"]
    assert not (tmp_path / "m").exists()


def test_a_choice_that_cannot_be_exported_comes_with_one_that_can():
    advice = bagwise.advise(*bagwise.read_data("iris"), learners="oner,stump", pool=10)
    assert (advice.learner, advice.exportable_rival.learner) == ("oner", "stump")
    assert "To export to C or ONNX, use" in " ".join(repr(advice).split())


def test_a_refined_forest_is_fitted_single_and_has_no_size_curve():
    X, y = mixed_frame()
    forest = bagwise.RefinedForest(max_flash=800)
    assert isinstance(bagwise.fit_model(forest, X, y, metric="mcc"), bagwise.RefinedForest)
    with pytest.raises(bagwise.InputError, match="sized by a budget"):
        bagwise.size_curve(forest, X, y)
