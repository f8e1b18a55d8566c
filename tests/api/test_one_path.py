"""Python does what the commands do, through the same code."""

import json
from dataclasses import replace

import numpy as np
import pytest
from jupyter_client.manager import run_kernel
from numpy.testing import assert_array_equal
from sklearn.dummy import DummyClassifier

import bagwise
from bagwise.analysis.metrics import METRICS, Metric
from bagwise.validation import splitters
from bagwise.validation.splitters import Splitter


@pytest.fixture(scope="module")
def wine():
    return bagwise.read_data("wine")


@pytest.mark.parametrize("members", ["auto", 1, 4])
@pytest.mark.parametrize("metric", METRICS)
def test_fit_model_gives_the_bytes_of_the_command(run_cli, wine, tmp_path, metric, members):
    options = ["--learner", "stump", "--members", members, "--metric", metric]
    more = {}
    if metric == "cost":
        options, more = [*options, "--cost", "class_2=4"], {"costs": {"class_2": 4}}
    elif METRICS[metric].needs_positive:
        options, more = [*options, "--positive", "class_2"], {"positive": "class_2"}
    run_cli("fit", "wine", *options, "-o", tmp_path / "command")
    model = bagwise.fit_model("stump", *wine, members=members, metric=metric, **more)
    bagwise.save_model(model, tmp_path / "python")
    assert (tmp_path / "python").read_bytes() == (tmp_path / "command").read_bytes()


def test_an_automatic_bag_of_one_is_the_single_model_and_can_still_grow(wine):
    X, y = wine
    options = {"random_state": 0, "warm_start": True, "oob_score": True}
    bag = bagwise.BaggingClassifier("naive-bayes", "auto", **options).fit(X, y)
    assert len(bag) == 1
    assert_array_equal(bag.predict_proba(X), bagwise.NaiveBayes().fit(X, y).predict_proba(X))
    assert 0.9 < bag.oob_score_ <= 1
    fresh = bagwise.BaggingClassifier("naive-bayes", 3, **options).fit(X, y)
    bag.set_params(n_estimators=3).fit(X, y)
    assert_array_equal(bag.predict_proba(X), fresh.predict_proba(X))


def test_a_model_that_ignores_the_columns_has_an_auc_of_a_half():
    X, y = np.random.default_rng(0).normal(size=(35, 2)), np.arange(35) < 15
    found = bagwise.size_curve(DummyClassifier(), X, y, metric="auc", pool=10)
    assert found.single == pytest.approx(0.5)


def test_a_metric_added_in_one_place_works_in_every_command(run_cli, tmp_path, monkeypatch):
    def missing_mass(proba, rows):
        return 1 - proba[np.arange(len(rows.y)), rows.y]

    trial = Metric("trial", "mean true probability", missing_mass, higher_is_better=True)
    monkeypatch.setitem(METRICS, "trial", trial)
    monkeypatch.chdir(tmp_path)

    def run(command):
        return json.loads(run_cli(*command.split(), "--metric", "trial", "--json").stdout)

    advice = run("advise wine --learners stump,naive-bayes --pool 10 --report page.html")
    size = run("size wine --learner naive-bayes --pool 10")
    study = run("study wine --learners naive-bayes --cv 2x10 --members 3 --out run")
    assert advice["learner"] == "naive-bayes"
    assert advice["cv_score"] == size["single"] > 0.9
    assert study["learners"][0]["single"] == pytest.approx(size["single"], abs=0.002)
    assert run("fit wine --learner stump -o model")["metric"] == "trial"
    assert "mean true probability" in (tmp_path / "page.html").read_text()
    monkeypatch.setitem(METRICS, "trial", replace(trial, higher_is_better=False))
    assert run("size wine --learner naive-bayes --pool 10")["single"] < 0.1


WORKFLOWS = {
    "advise": lambda X, y, **more: bagwise.advise(X, y, learners="stump", pool=10, **more),
    "size": lambda *data, **more: bagwise.size_curve("stump", *data, pool=10, **more),
    "select": lambda *data, **more: bagwise.selection_curve("stump", *data, pool=10, **more),
    "fit": lambda *data, **more: bagwise.fit_model("stump", *data, members=3, **more),
    "study": lambda *data, **more: bagwise.run_study({"w": data}, "stump", out="r", cv=2, **more),
    "terms": lambda *data, **more: bagwise.bias_variance("stump", *data, cv="2x2", **more),
}


@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_long_workflow_reports_progress_and_prints_readably(name, wine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calls = []
    result = WORKFLOWS[name](*wine, progress=lambda *each: calls.append(each))
    assert calls
    assert all(label and 0 <= done <= total * 1.001 for label, done, total in calls)
    assert max(map(len, repr(result).splitlines())) <= 80


class EveryOtherRow(Splitter):
    """A trial splitter that notes its calls."""

    def __init__(self):
        self.calls = 0

    def assign(self, table, n_folds, seed, repeat=0):
        self.calls += 1
        return ((np.arange(table.n_rows) + repeat) % n_folds).astype(np.int32)

    def independent_parts(self, table, n_parts):
        return self.assign(table, n_parts, 0)


def stumps(X, y):
    return bagwise.BaggingClassifier("stump", 12, random_state=0).fit(X[::2], y[::2])


SPLITTING = WORKFLOWS | {
    "fit": lambda *data: bagwise.fit_model("stump", *data, members=3, metric="mcc"),
    "evaluate": lambda X, y: bagwise.evaluate(stumps(X, y), X[1::2], y[1::2]),
    "shrink": lambda X, y: bagwise.shrink(stumps(X, y), X[1::2], y[1::2]),
}


@pytest.mark.parametrize("name", SPLITTING)
def test_a_splitter_added_in_one_place_serves_every_workflow(name, wine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trial = EveryOtherRow()
    monkeypatch.setattr(splitters, "SPLITTERS", [trial, *splitters.SPLITTERS])
    SPLITTING[name](*wine)
    assert trial.calls


def test_a_notebook_gets_one_bar_that_goes_away():
    code = (
        "from bagwise.api.progress import reporting\n"
        "with reporting(True) as tell:\n"
        "    for done in range(1000): tell('<fit>', done, 1000)"
    )
    messages = []
    with run_kernel() as kernel:
        kernel.execute_interactive(code, output_hook=messages.append, timeout=60)
    kinds = [each["msg_type"] for each in messages]
    shown = [each["content"]["data"]["text/html"] for each in messages if "data" in each["content"]]
    assert (kinds.count("display_data"), kinds.count("stream")) == (1, 0)
    assert '<progress max="100" value="50"></progress> &lt;fit&gt;' in shown
    assert len(shown) < 110
    assert shown[-1] == ""
