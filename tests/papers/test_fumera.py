import sys
from dataclasses import replace
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

import bagwise.papers
from bagwise import BagwiseWarning, read_data, reproduce
from bagwise.ensemble import schemes
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.registry import native_learner
from bagwise.papers.datasets import load_sets
from bagwise.papers.fumera import page
from bagwise.papers.fumera.cell import Cell, errors_by_size, measure, split
from bagwise.papers.fumera.curves import NETWORKS, TREES
from bagwise.papers.fumera.protocol import (
    ORIGINAL_SPLITS,
    Protocol,
    original_train_rows,
    run_protocol,
)
from bagwise.papers.jobs import Run
from bagwise.table.encode import make_table
from tests.tables import mixed_table

CELL = Cell(native_learner("c45"), "bagging", ("average",), 1, 4, 0.8, 0, 0)
TINY = Protocol(("iris", "monks"), built_in=True, repeats=2, epochs=5)


@pytest.mark.parametrize("rule", ["average", "vote", "weighted"])
def test_each_size_errs_as_the_ensemble_of_that_size_does(rule):
    train, test = mixed_table(), mixed_table(seed=1)
    trainer = Trainer(Recipe(native_learner("naive-bayes"), combine=rule), train, 0)
    model = assemble(trainer, trainer.fit(range(9)))
    expected = [np.mean(model.take(range(m)).predict(test) != test.y) for m in range(1, 10)]
    assert errors_by_size(model, test, (rule,))[0].tolist() == expected


def test_each_size_has_the_brier_score_of_the_ensemble_of_that_size():
    train, test = mixed_table(), mixed_table(seed=1)
    trainer = Trainer(Recipe(native_learner("naive-bayes")), train, 0)
    model, truth = assemble(trainer, trainer.fit(range(5))), np.eye(test.schema.n_classes)[test.y]
    expected = [((proba - truth) ** 2).sum(axis=1).mean() for proba in model.staged_proba(test)]
    assert errors_by_size(model, test, ("brier",))[0] == pytest.approx(expected)


@pytest.mark.parametrize(("train_rows", "sizes"), [(0, (80, 20)), (60, (48, 40))])
def test_splits_are_disjoint_and_keep_an_original_test_part(train_rows, sizes):
    table = make_table(np.arange(100.0)[:, None], np.arange(100) % 2)
    train, test = (
        set(part.values[0]) for part in split(table, CELL._replace(train_rows=train_rows))
    )
    assert (len(train), len(test)) == sizes
    assert not train & test
    assert not train_rows or test == set(range(60, 100))


def test_hidden_units_are_chosen_without_the_test_rows():
    table = mixed_table(200, classes=6, blank=0)
    scrambled = replace(table, y=np.r_[table.y[:150], np.roll(table.y[150:], 1)])
    cell = CELL._replace(learner=native_learner("mlp", epochs=20), train_rows=150)
    first, second = measure(table, cell), measure(scrambled, cell)
    assert first["hidden_units"] == second["hidden_units"]
    assert first["single"] < second["single"]


def test_the_cut_touches_only_the_networks_on_the_costly_sets():
    full, cut = Protocol(), Protocol(cut=True)
    changed = {
        (name, series.base): cut.size(name, series)
        for name in full.names
        for series in (TREES, NETWORKS)
        if cut.size(name, series) != full.size(name, series)
    }
    costly = {(n, "network"): (3, 3) for n in ("dna", "optdigits", "waveform", "page-blocks")}
    assert changed == costly | {("covertype", "network"): (3, 1)}
    assert (full.size("dna", NETWORKS), full.size("covertype", TREES)) == ((10, 10), (3, 3))


def test_an_original_split_is_kept_only_if_the_rows_are_in_its_order(reference, tmp_path):
    tables, _ = load_sets(ORIGINAL_SPLITS, reference / "data")
    manifest = pd.read_csv(reference / "data/manifest.csv", index_col="name")
    for name, table in tables.items():
        assert (
            original_train_rows(name, replace(table, y=table.y.max() - table.y))
            == manifest["train_rows"][name]
        )

    X, y = read_data(reference / "data/public/segment.arff")
    X.assign(y=y).sample(frac=1, random_state=0).to_csv(tmp_path / "segment.csv", index=False)
    with pytest.warns(BagwiseWarning, match="not in their original order"):
        curves, _ = run_protocol(
            Protocol(("segment",), repeats=1, epochs=1), Run(tmp_path), tmp_path
        )
    mistakes = curves[TREES]["Image"].errors * 462  # A fifth of all the rows were tested.
    assert mistakes == pytest.approx(mistakes.round())


def test_a_run_does_not_depend_on_threads_and_reports_every_claim(tmp_path, monkeypatch):
    monkeypatch.setattr("bagwise.papers.fumera.protocol.QUICK", TINY)
    monkeypatch.setattr("bagwise.papers.claims.SIMULATIONS", 2)
    one = reproduce("fumera", out=tmp_path, quick=True, n_jobs=1)
    two = page.reproduce(Run(tmp_path / "two", quick=True, n_jobs=2))
    assert one.to_frame("curves").equals(two.to_frame("curves"))
    assert len(one.to_frame("summary")) == 2 * 19
    assert one.report.read_text().count('class="badge') == len(one.claims)
    assert (tmp_path / "claims.md").read_text().count("\n") == len(one.claims) + 2
    assert {"trees.png", "schemes.png"} <= {each.name for each in tmp_path.iterdir()}
    assert max(map(len, str(one).splitlines())) <= 80


def test_the_experiment_does_not_change_with_the_products_schemes(tmp_path, monkeypatch):
    monkeypatch.setattr(schemes, "SCHEMES", (*schemes.SCHEMES, "pasting"))
    monkeypatch.setattr(schemes, "make_recipe", None)
    # Imported afresh, so that a name taken from `schemes` would be the changed one.
    monkeypatch.setattr(bagwise.papers, "fumera", None)
    for name in [name for name in sys.modules if name.startswith("bagwise.papers.fumera")]:
        monkeypatch.delitem(sys.modules, name)
    fumera = import_module("bagwise.papers.fumera.protocol")
    protocol = fumera.Protocol(("wine",), built_in=True, repeats=1, epochs=5)
    curves, _ = fumera.run_protocol(protocol, Run(tmp_path), None)

    mistakes = [
        round(36 * sets["Wine"].errors.sum())
        for series, sets in curves.items()
        if series.base != "network" and series.rule == "average"
    ]
    assert mistakes == [133, 91, 103, 56, 103, 96]  # The last two have raw leaves.
