"""Both formats, through the real compiler and onnxruntime, against the model's own bits."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import onnx
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from bagwise.errors import InputError
from bagwise.export import exporting
from bagwise.export.binary_trees import binary_trees
from bagwise.export.c_compiler import compile_c, find_compiler
from bagwise.export.c_text import c_name
from bagwise.export.exportable import EXPORTABLE
from bagwise.export.exporting import TARGETS, export_ensemble
from bagwise.export.onnx import onnx_session
from bagwise.model_file.file import read_model, write_model
from bagwise.readers.read import read_table
from bagwise.table.encode import make_table
from bagwise.table.table import Table
from tests.export.ensembles import HOSTILE, STRICT, awkward_rows, fit, hostile_model, mixed_model
from tests.tables import mixed_table, towns_table

TREES = [name for name, form in EXPORTABLE.items() if form == "trees"]


@pytest.fixture(params=TARGETS)
def path(request, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_SECONDS_OF_TIMING", 1e-9)
    monkeypatch.setenv("CC", " ".join([*find_compiler(), *STRICT]))
    return tmp_path / f"model.{request.param}"


def assert_exact(model, path, rows):
    export = export_ensemble(model, path, verify=rows)
    assert (export.rows, export.changed_labels, export.largest_difference) == (rows.n_rows, 0, 0)
    assert export.bytes == path.stat().st_size


def runner(model, path, *flags):
    written = export_ensemble(model, path)
    with compiler_flags(*flags):
        return TARGETS[written.format].load(path, model.schema)[0]


def compiler_flags(*flags):
    return patch.dict(os.environ, CC=" ".join([*find_compiler(), *flags]))


@pytest.mark.parametrize("learner", TREES)
def test_every_tree_learner_keeps_its_bits(learner, path):
    assert_exact(mixed_model(learner, 19), path, awkward_rows(2000))


@pytest.mark.parametrize("combine", ["vote", "weighted"])
def test_votes_ties_and_weights_are_kept(combine, path):
    model = mixed_model("tree", 4, scheme="subspace", combine=combine)
    assert_exact(replace(model, class_weights=np.array([2.0, 2.0, 0.7])), path, awkward_rows(500))


@pytest.mark.parametrize("name", ["vote", "soybean", "colic", "hypothyroid"])
def test_no_label_changes_on_public_sets_with_blanks(name, path, reference):
    table = read_table(reference / f"data/public/{name}.arff")
    model = fit("c45", table.take(slice(None, None, 2)), 10)
    write_model(model, path.with_suffix(".bagwise"))
    loaded = read_model(path.with_suffix(".bagwise"))
    assert_array_equal(loaded.proba(table), model.proba(table))
    assert_exact(loaded, path, table)


def test_values_on_and_beside_every_cut_take_the_right_side(path):
    model = mixed_model("tree")
    cuts = binary_trees(model).cut_values
    near = np.concatenate([cuts, np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)])
    rows = mixed_table(5000, blank=0)
    rows.values[[0, 2, 4]] = np.random.default_rng(0).choice(near, (3, rows.n_rows))
    assert_exact(model, path, rows)


@pytest.mark.parametrize("learner", ["tree", "random-tree", "stump"])
def test_categories_that_a_node_never_saw_follow_the_tree(learner, path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: pd.Categorical(rng.integers(400, size=2000)) for name in "ab"})
    table = make_table(X.mask(rng.random(X.shape) < 0.1), X.a.astype(int) % 3)
    assert_exact(fit(learner, table.take(slice(300))), path, table)


def test_subsets_of_categories_are_saved_and_exported(path):
    write_model(fit("forest-tree", towns_table(1200, 100)), path.with_suffix(".bagwise"))
    model = read_model(path.with_suffix(".bagwise"))
    assert " in {" in model.members.describe(0, model.schema)
    assert_exact(model, path, towns_table(500, 100, seed=1))


def test_a_tree_without_a_test_exports(path):
    table = make_table(np.zeros((12, 2)), [0, 1, 1] * 4)
    assert_exact(fit("c45", table, 1), path, table)


@pytest.mark.parametrize("values", [255, 256, 257])
@pytest.mark.parametrize("kind", [float, "category"])
def test_tables_at_the_edge_of_one_byte_do_not_overflow(values, kind, path):
    X = pd.DataFrame({"a": np.arange(values + 1.0)}).where(lambda X: values > X).astype(kind)
    table = make_table(X, np.arange(values + 1) % 2)
    assert_exact(fit("tree", table, 1, scheme="subspace"), path, table)


def test_a_very_deep_tree_takes_a_blank_row(path):
    table = make_table(np.arange(600.0)[:, None], np.arange(600) % 2)
    model = fit("tree", table, 1, scheme="subspace")
    assert binary_trees(model).depth > 300
    assert_exact(model, path, Table(table.schema, np.array([[np.nan, 0, 299.2, 599]])))


def test_impossible_codes_and_infinities_count_as_missing(path):
    model, rows = mixed_model("tree"), mixed_table(60, blank=0)
    given = rows.values.T.copy()
    given[:, 1] = np.resize([-1, 4, 0.5, 1e300, np.inf], 60)
    given[:, 0] = np.resize([np.inf, -np.inf], 60)
    rows.values[:2] = np.nan
    assert_array_equal(runner(model, path)(given)[1], model.proba(rows))


def test_no_rows_give_no_labels(path):
    labels, proba = runner(mixed_model("tree"), path)(np.empty((0, 5)))
    assert (labels.shape, proba.shape) == ((0,), (0, 3))


def test_verifying_notices_a_wrong_export(path, monkeypatch):
    model = mixed_model("tree")
    other = binary_trees(mixed_model("stump"))
    for module in ("c", "onnx_tables"):
        monkeypatch.setattr(f"bagwise.export.{module}.binary_trees", lambda _: other)
    export = export_ensemble(model, path, verify=awkward_rows())
    differing = model.predict(awkward_rows()) != mixed_model("stump").predict(awkward_rows())
    assert export.changed_labels == differing.sum() > 0
    assert export.largest_difference > 0.1


def test_other_learners_are_told_which_can_be_exported(path):
    with pytest.raises(InputError, match=r"oner.*tree, c45, .* mlp and naive-bayes"):
        export_ensemble(mixed_model("oner"), path)
    assert not path.exists()


def test_c_keeps_its_bits_where_the_compiler_may_fuse_arithmetic(tmp_path):
    model, rows = mixed_model("c45", 11, combine="weighted"), awkward_rows()
    run = runner(model, tmp_path / "m.c", "-march=native", "-ffp-contract=fast")
    assert_array_equal(run(rows.values.T.copy())[1], model.proba(rows))


def test_c_refuses_fast_math(tmp_path):
    with pytest.raises(InputError, match="without -ffast-math"):
        runner(mixed_model("stump"), tmp_path / "m.c", "-ffast-math")


def test_c_of_trees_names_no_library_function(tmp_path):
    export_ensemble(mixed_model("c45"), tmp_path / "m.c")
    with compiler_flags("-ffreestanding", "-fno-stack-protector"):
        compile_c(tmp_path / "m.c", tmp_path)
    assert subprocess.check_output(["nm", "--undefined-only", tmp_path / "model.o"]) == b""


def test_a_c_program_holds_two_models_and_gets_their_names_back(tmp_path):
    export_ensemble(hostile_model(), tmp_path / "odd.c")
    export_ensemble(mixed_model("c45"), tmp_path / "2nd model.c")
    (tmp_path / "main.c").write_text(r"""
        #include <stdio.h>
        #include "odd.c"
        #define MODEL_2ND_MODEL_DECLARATIONS_ONLY
        #include "2nd model.c"
        int main(void) {
            double row[ODD_COLUMNS], blank[MODEL_2ND_MODEL_COLUMNS];
            size_t i, j;
            for (i = 0; i < ODD_COLUMNS; i++) {
                for (j = 0; j < ODD_COLUMNS; j++)
                    row[j] = odd_category(j, odd_column_names[i]);
                printf("%s|", odd_class_names[odd_predict(row, NULL)]);
            }
            for (j = 0; j < MODEL_2ND_MODEL_COLUMNS; j++)
                blank[j] = model_2nd_model_category(j, j % 2 ? "re" : "redder");
            printf("%d", model_2nd_model_predict(blank, NULL));
            return 0;
        }
    """)
    build = [*find_compiler(), *STRICT, "-fsanitize=address,undefined", "-fno-sanitize-recover"]
    subprocess.run([*build, "main.c", "2nd model.c", "-o", "main"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "main"], env={"ASAN_OPTIONS": "detect_leaks=0"})
    model = mixed_model("c45")
    (of_blanks,) = model.predict(Table(model.schema, np.full((5, 1), np.nan)))
    assert printed.decode().split("|") == [*HOSTILE, str(of_blanks)]


@pytest.mark.parametrize(
    ("file", "name"),
    [("Credit-Risk.v2.c", "credit_risk_v2"), ("_7.c", "model_7"), ("é.c", "model")],
)
def test_any_file_name_gives_a_c_identifier(file, name):
    assert c_name(file) == name


def test_onnx_is_valid_and_carries_the_names(tmp_path):
    export_ensemble(hostile_model(), tmp_path / "m.onnx")
    onnx.checker.check_model(tmp_path / "m.onnx", full_check=True)
    session = onnx_session(tmp_path / "m.onnx")
    names = session.get_modelmeta().custom_metadata_map
    assert json.loads(names["columns"]) == json.loads(names["classes"]) == HOSTILE
    assert json.loads(names["categories"]) == dict.fromkeys(HOSTILE, HOSTILE)
    rows = np.indices((len(HOSTILE), len(HOSTILE)), dtype=float)[0]
    assert session.run(["label"], {"X": rows})[0].tolist() == HOSTILE


@pytest.mark.parametrize("classes", [[7, -3], [True, False]])
def test_onnx_gives_integer_and_boolean_classes_as_themselves(classes, tmp_path):
    table = make_table(np.arange(20.0)[:, None], np.repeat(classes, 10))
    export_ensemble(fit("stump", table), tmp_path / "m.onnx")
    (labels,) = onnx_session(tmp_path / "m.onnx").run(["label"], {"X": np.array([[0.0], [19.0]])})
    assert (labels.tolist(), labels.dtype) == (classes, np.array(classes).dtype)


def test_backslashes_in_the_compilers_path_survive_on_windows(monkeypatch):
    monkeypatch.setenv("CC", r'"C:\Program Files\gcc.exe" -IC:\tools\new')
    monkeypatch.setattr("shutil.which", bool)
    with patch.object(sys, "platform", "win32"):
        assert find_compiler() == [r"C:\Program Files\gcc.exe", r"-IC:\tools\new"]


def test_a_missing_tool_is_named_before_anything_is_written(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(InputError, match=r"pip install onnx|no-such-compiler was not found"):
        export_ensemble(mixed_model("stump"), path, verify=awkward_rows())
    assert not path.exists()


@pytest.mark.parametrize(
    ("file", "to", "message"),
    [("m.txt", None, "Cannot tell"), ("m.c", "onnx", "named as c"), ("m", "java", "no format")],
)
def test_an_unclear_format_is_refused(tmp_path, file, to, message):
    with pytest.raises(InputError, match=message):
        export_ensemble(mixed_model("stump"), tmp_path / file, to)
