"""Compact C on this machine's compiler, against the model that it was made from."""

import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.export import compact_c, exporting
from bagwise.export.c_compiler import find_compiler
from bagwise.export.exporting import export_ensemble
from bagwise.table.encode import make_table
from bagwise.table.table import Table
from tests.export.ensembles import HOSTILE, STRICT, awkward_rows, fit, hostile_model, mixed_model
from tests.tables import mixed_table


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_SECONDS_OF_TIMING", 1e-9)
    monkeypatch.setenv("CC", " ".join([*find_compiler(), *STRICT, "-Wdouble-promotion"]))
    return tmp_path / "m.c"


def assert_close(model, path, rows, difference=0.004):
    export = export_ensemble(model, path, verify=rows, compact=True)
    assert export.changed_labels <= min(export.allowed_changes, rows.n_rows // 200)
    assert export.largest_difference < difference


@pytest.mark.parametrize("learner", ["c45", "random-tree", "stump"])
def test_trees_keep_blanks_and_categories(learner, path):
    assert_close(mixed_model(learner, 19), path, awkward_rows(2000))


@pytest.mark.parametrize("combine", ["vote", "weighted"])
def test_votes_weights_and_the_decision_rule_are_kept(combine, path):
    model = mixed_model("tree", 4, scheme="subspace", combine=combine)
    ruled, rows = replace(model, class_weights=np.array([1.0, 1.0, 3.3])), mixed_table(500, blank=0)
    assert (ruled.predict(rows) != model.predict(rows)).mean() > 0.05
    assert_close(ruled, path, rows)


def test_categories_that_a_node_never_saw_follow_the_tree(path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: pd.Categorical(rng.integers(400, size=2000)) for name in "ab"})
    table = make_table(X, X.a.astype(int) % 3)
    assert_close(fit("tree", table.take(slice(300))), path, table)


def test_a_blank_is_shared_among_hundreds_of_categories(path):
    X = pd.DataFrame({"a": pd.Categorical(np.arange(1200) % 600)})
    table = make_table(X, X.a.astype(int) < 200)
    blank = Table(table.schema, np.array([[np.nan]]))
    assert_close(fit("tree", table, 1, scheme="subspace"), path, blank, 0.02)


def test_a_value_midway_between_two_that_were_seen_keeps_its_side(path):
    tenths = np.arange(-301, 301)
    table = make_table(tenths[:, None] / 10, tenths // 2 % 2)
    model = fit("tree", table.take(slice(None, None, 2)), 1, scheme="subspace")
    assert export_ensemble(model, path, verify=table, compact=True).changed_labels == 0


def test_a_very_deep_tree_and_one_without_a_test_export(path):
    table = make_table(np.arange(600.0)[:, None] - 300, np.arange(600) % 2)
    assert_close(fit("tree", table, 1, scheme="subspace"), path, table)
    table = make_table(np.zeros((12, 2)), [0, 1, 1] * 4)
    assert_close(fit("c45", table, 1), path, table)


def test_the_rounded_model_foresees_the_file_beside_every_threshold(path):
    model, rows = mixed_model("tree", 7), mixed_table(3000, blank=0)
    keys = model.members.keys.values[np.isfinite(model.members.keys.values)]
    near = keys * (1 + np.array([[-1e-7], [-1e-9], [0], [1e-9], [1e-7]]))
    rows.values[[0, 2, 4]] = np.random.default_rng(0).choice(near.ravel(), (3, rows.n_rows))
    export_ensemble(model, path, compact=True)
    _, proba = compact_c.load(path, model.schema)[0](rows.values.T)
    members, rounded_rows = compact_c.as_compact(model.members, rows)
    assert_allclose(proba, members.proba(rounded_rows).mean(axis=0), atol=1e-6)
    assert np.abs(proba - model.proba(rows)).max() > 0.1


@pytest.mark.parametrize("learner", ["tree", "refined-forest", "logistic", "naive-bayes"])
def test_impossible_codes_and_infinities_count_as_missing(learner, path):
    model, rows = mixed_model(learner, 1), mixed_table(60, blank=0)
    given, blanked = rows.values.T.copy(), rows.values.T.copy()
    given[:, 1] = np.resize([-1, 4, 0.5, 1e30, np.inf], 60)
    given[:, 0] = np.resize([np.inf, -np.inf], 60)
    blanked[:, :2] = np.nan
    export_ensemble(model, path, compact=True)
    run = compact_c.load(path, model.schema)[0]
    assert_array_equal(run(given)[1], run(blanked)[1])


def test_names_come_only_on_request_and_stay_text(tmp_path):
    export_ensemble(hostile_model(), tmp_path / "odd.c", compact=True, names=True)
    export_ensemble(hostile_model(), tmp_path / "bare.c", compact=True)
    (tmp_path / "main.c").write_text(r"""
        #include <stdio.h>
        #include "odd.c"
        #include "bare.c"
        #ifdef BARE_COLUMNS
        int bare_column_names, bare_category; /* These would clash with its own. */
        #endif
        int main(void) {
            float row[ODD_COLUMNS];
            size_t i, j;
            for (i = 0; i < ODD_COLUMNS; i++) {
                for (j = 0; j < ODD_COLUMNS; j++)
                    row[j] = odd_category(j, odd_column_names[i]);
                printf("%s|", odd_class_names[bare_predict(row, NULL)]);
            }
            for (j = 0; j < ODD_COLUMNS; j++)
                row[j] = bare_missing();
            return odd_predict(row, NULL) != bare_predict(row, NULL);
        }
    """)
    build = [*find_compiler(), *STRICT, "-fsanitize=address,undefined", "-fno-sanitize-recover"]
    subprocess.run([*build, "main.c", "-o", "main"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "main"], env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert printed.decode().split("|") == [*HOSTILE, ""]
