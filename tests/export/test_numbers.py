"""Models of a numeric target as C, compact C and ONNX."""

import shutil
import subprocess

import pytest
from numpy.testing import assert_allclose

import bagwise
from bagwise.export import compact_c
from bagwise.export.exporting import export_ensemble
from benchmarks.flash.chip import link
from tests.export.ensembles import fit
from tests.learners.test_regression import NEW_X, bag, y
from tests.tables import towns_table

each_learner = pytest.mark.parametrize("name", ["linear", "mlp(epochs=8)", "tree"])


@each_learner
@pytest.mark.parametrize(
    ("file", "compact", "tolerance"),
    [("m.c", False, 1e-9), ("m.c", True, 0.01), ("m.onnx", False, 1e-9)],
)
def test_the_file_gives_the_models_numbers(name, file, compact, tolerance, tmp_path):
    path = tmp_path / file
    found = bagwise.export_model(bag(name, y + 5000), path, verify=NEW_X, compact=compact)
    assert found.changed_labels == 0
    assert found.largest_difference < tolerance
    assert "Changed predictions: 0" in str(found)
    if file == "m.c":
        flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-c", "-o", "/dev/null"]
        subprocess.run(["gcc", *flags, path], check=True)


@pytest.mark.parametrize(("file", "compact"), [("m.c", False), ("m.c", True), ("m.onnx", False)])
def test_trees_keep_subsets_blanks_and_an_outlier(file, compact, tmp_path):
    table, rows = towns_table(classes=0), towns_table(classes=0, seed=1, blank=0.1 * (not compact))
    table.y[0] = 5000
    model = fit("forest-tree", table)
    found = export_ensemble(model, tmp_path / file, verify=rows, compact=compact)
    assert found.largest_difference <= 0.005 * compact
    if compact:
        foreseen, rounded_rows = compact_c.as_compact(model, rows)
        run = compact_c.load(tmp_path / file, model.schema)[0]
        assert_allclose(run(rows.values.T)[0], foreseen.predict(rounded_rows), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("name", ["linear", "tree"])
def test_a_target_near_a_billion_has_only_an_exact_form(name, tmp_path):
    model, path = bag(name, y + 1e9), tmp_path / "m.c"
    assert bagwise.export_model(model, path, verify=NEW_X).changed_labels == 0
    with pytest.raises(bagwise.InputError, match="Subtract a constant"):
        bagwise.export_model(model, path, compact=True)


@each_learner
@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="needs gcc-arm-none-eabi")
def test_the_flash_is_foreseen(name, tmp_path):
    export = bagwise.export_model(bag(name), tmp_path / "m.c", compact=True)
    linked = link(tmp_path / "m.c")
    assert linked.flash <= export.flash <= 1.1 * linked.flash
    assert linked.stack <= export.stack <= 1.1 * linked.stack
    assert linked.foreign == []
