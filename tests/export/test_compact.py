"""Compact C on this machine's compiler, against the model that it was made from."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.errors import InputError
from bagwise.export import compact_c, exporting
from bagwise.export.c_compiler import find_compiler
from bagwise.export.exporting import export_ensemble
from bagwise.table.encode import make_table
from bagwise.table.table import Table
from tests.export.ensembles import HOSTILE, STRICT, awkward_rows, fit, hostile_model, mixed_model
from tests.tables import mixed_table, towns_table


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
    assert_close(fit("random-tree", table.take(slice(300))), path, table)


@pytest.mark.parametrize("towns", [40, 700])
def test_subsets_of_categories_are_kept(towns, path):
    model = fit("tree", towns_table(4 * towns, towns))
    assert " in {" in model.members.describe(0, model.schema)
    assert_close(model, path, towns_table(1000, towns, seed=1), 0.01)


def test_a_blank_is_shared_among_hundreds_of_categories(path):
    X = pd.DataFrame({"a": pd.Categorical(np.arange(1200) % 600)})
    table = make_table(X, X.a.astype(int) < 200)
    blank = Table(table.schema, np.array([[np.nan]]))
    assert_close(fit("random-tree", table, 1, scheme="subspace"), path, blank, 0.02)


@pytest.mark.parametrize("learner", ["tree", "c45"])
@pytest.mark.parametrize("offset", [0, 1_700_000_000])
def test_a_value_midway_between_two_that_were_seen_keeps_its_side(learner, offset, path):
    tenths = np.arange(-301, 301)
    table = make_table(
        offset + tenths[:, None] / 10, tenths // (2 if learner == "tree" else 60) % 2
    )
    model = fit(learner, table.take(slice(None, None, 2)), 1, scheme="subspace")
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
    rounded, rounded_rows = compact_c.as_compact(model, rows)
    assert_allclose(proba, rounded.proba(rounded_rows), atol=1e-6)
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


def stamped_table(stamps):
    """The class changes every tenth of the way through, or once for a learner without splits."""
    part = np.random.default_rng(0).random(600)
    X = pd.DataFrame({"noise": part[::-1], "when": stamps(part)})
    return make_table(X, part * 10 // 1 % 2 == 0), make_table(X, part > 0.4)


STAMPS = {
    "seconds": lambda part: 1_700_000_000 + (3600 * part).astype(int),
    "milliseconds": lambda part: 1_700_000_000_000 + (6e4 * part).astype(int),
    "dates": lambda part: pd.Timestamp("2024-03-01 12:00") + pd.to_timedelta(part, "h"),
    "longitudes": lambda part: -122.25 + part / 10_000,
}


@pytest.mark.parametrize(
    ("learner", "kind"),
    [
        *(("tree", kind) for kind in STAMPS),
        *((name, "dates") for name in ("stump", "refined-forest", "logistic")),
        *((name, "seconds") for name in ("svm", "mlp", "naive-bayes")),
    ],
)
def test_an_offset_keeps_the_labels_of_time_stamps(learner, kind, path):
    table = stamped_table(STAMPS[kind])[learner not in ("tree", "refined-forest")]
    model = fit(learner, table.take(slice(400)), 1)
    assert (model.predict(table) == table.y).mean() > 0.9
    export = export_ensemble(model, path, verify=table, compact=True)
    assert (export.changed_labels, list(export.offsets)) == (0, ["when"])
    (written,) = re.findall(r"#define M_OFFSET_1 \((.*)\)", path.read_text())
    assert float(written) == export.offsets["when"]
    rounded, rounded_rows = compact_c.as_compact(model, table)
    assert_array_equal(rounded.predict(rounded_rows), model.predict(table))
    if learner == "refined-forest":
        assert export_ensemble(model, path.with_name("exact.c"), verify=table).changed_labels == 0


@pytest.mark.parametrize("learner", ["tree", "logistic", "naive-bayes"])
def test_years_and_whole_days_need_no_offset(learner, path):
    part = np.random.default_rng(0).random(200)
    days = pd.Timestamp("2024-03-01") + pd.to_timedelta(part * 60 // 1, "D")
    X = pd.DataFrame({"year": 2015 + part[::-1] * 6 // 1, "day": days})
    table = make_table(X, (part > 0.5) ^ (X.year > 2018))
    assert export_ensemble(fit(learner, table), path, compact=True).offsets == {}


@pytest.mark.parametrize(
    "stamps",
    [lambda p: 1e300 * p, lambda p: 1e-300 * p, lambda p: np.where(p < 0.5, 1e9, 2e9) + p],
    ids=["large", "small", "two clusters"],
)
def test_what_floats_cannot_hold_is_refused(stamps, path):
    with pytest.raises(InputError, match="cannot hold the values of 'when'"):
        export_ensemble(fit("tree", stamped_table(stamps)[0]), path, compact=True)
    assert not path.exists()


@pytest.mark.skipif(not shutil.which("clang"), reason="needs clang")
@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("learner", ["tree", "logistic", "naive-bayes"])
def test_blanks_survive_a_compiler_without_nan_and_the_macros_of_windows(
    learner, compact, path, monkeypatch
):
    macros = "-Dnear= -Dfar= -Dpascal= -Dsmall=char -Dinterface=struct -DIN= -DOUT="
    monkeypatch.setenv("CC", f"clang -fno-honor-nans {macros}")
    rows = awkward_rows().take(slice(8, None))
    export = export_ensemble(mixed_model(learner), path, verify=rows, compact=compact)
    assert export.largest_difference < 0.004
