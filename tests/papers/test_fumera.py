import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

import bagwise.papers
from bagwise import BagwiseWarning, read_data
from bagwise.ensemble import schemes
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.registry import native_learner
from bagwise.papers.datasets import load_sets
from bagwise.papers.fumera.cell import Cell, errors_by_size, measure, split
from bagwise.papers.fumera.claims import RULES
from bagwise.papers.fumera.curves import NETWORKS, TREES
from bagwise.papers.fumera.page import make_page
from bagwise.papers.fumera.protocol import ORIGINAL_SPLITS, Protocol, original_train_rows, run
from bagwise.papers.report import claim_text, write_report
from bagwise.table.encode import make_table
from bagwise.tasks import no_progress
from tests.tables import mixed_table

CELL = Cell(native_learner("c45"), "bagging", ("average",), 1, 4, 0.8, 0, 0)
TINY = Protocol(("iris", "monks"), built_in=True, repeats=2, epochs=5)


@pytest.mark.parametrize("rule", ["average", "vote", "weighted"])
def test_each_size_errs_as_the_ensemble_of_that_size_does(rule):
    train, test = mixed_table(), mixed_table(seed=1)
    trainer = Trainer(Recipe(native_learner("naive-bayes"), combine=rule), train, 0)
    model = assemble(trainer, trainer.fit(range(9)))
    expected = [np.mean(model.take(range(m)).predict(test) != test.y) for m in range(1, 10)]
    assert errors_by_size(model.members, test, (rule,), model.weights)[0].tolist() == expected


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
    assert changed == {
        (n, "network"): (3, 3) for n in ("dna", "optdigits", "waveform", "page-blocks")
    }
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
        curves, _ = run(
            Protocol(("segment",), repeats=1, epochs=1), tmp_path, tmp_path, None, no_progress
        )
    mistakes = curves.small[TREES]["Image"].errors * 462  # A fifth of all the rows were tested.
    assert mistakes == pytest.approx(mistakes.round())


def test_a_run_does_not_depend_on_threads_and_reports_every_claim(tmp_path):
    results = [run(TINY, tmp_path / str(n), None, n, no_progress)[0] for n in (1, 2)]
    one, two = (make_page(TINY, curves, []) for curves in results)
    assert one.tables["curves"].equals(two.tables["curves"])
    assert len(one.tables["summary"]) == 2 * 8
    claims = RULES.check(results[0])
    page = write_report(one._replace(sections=one.sections[::4]), claims, tmp_path)
    assert page.count('class="badge') == len(claims)
    assert (tmp_path / "claims.md").read_text().count("\n") == len(claims) + 2
    assert max(len(line) for each in claims for line in claim_text(each).splitlines()) <= 80


def test_the_experiment_is_as_released_whatever_the_products_schemes(tmp_path, monkeypatch):
    monkeypatch.setattr(schemes, "SCHEMES", (*schemes.SCHEMES, "pasting"))
    monkeypatch.setattr(schemes, "make_recipe", None)
    # Imported afresh, so that a name taken from `schemes` would be the changed one.
    monkeypatch.setattr(bagwise.papers, "fumera", None)
    for name in [name for name in sys.modules if name.startswith("bagwise.papers.fumera")]:
        monkeypatch.delitem(sys.modules, name)
    fumera = import_module("bagwise.papers.fumera")
    monkeypatch.setattr(fumera.protocol, "learner_key", lambda _: "learner")  # Pinned elsewhere.
    protocol = fumera.Protocol(("wine",), built_in=True, repeats=1, epochs=5)
    curves, _ = fumera.run(protocol, tmp_path, None, None, no_progress)

    mistakes = {
        series.scheme: round(36 * sets["Wine"].errors.sum())
        for series, sets in curves.small.items()
        if (series.base, series.rule) == ("tree", "average")
    }
    assert mistakes == {"bagging": 103, "subspace": 96, "randomized-tree": 102, "forest": 50}
    with closing(sqlite3.connect(tmp_path / "study.sqlite")) as store:
        keys = sorted(key[:8] for (key,) in store.execute("SELECT key FROM results"))
    assert keys == ["445f1b34", "5ad0abe0", "70b996a5", "9b78e51f", "9cf20a94"]
    [legend] = fumera.make_page(protocol, curves, []).sections[-1].figure.legends
    assert [each.get_text() for each in legend.texts] == list(mistakes)
