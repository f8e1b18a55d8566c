"""The predicted flash and stack against the linker's, and runs on an emulated Cortex-M4 and Uno."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bagwise.export.compact_c import footprint
from bagwise.export.exporting import export_ensemble
from bagwise.learners.common.float32 import as_singles
from bagwise.table.encode import make_table
from benchmarks.flash.chip import emulate, emulate_uno, link
from tests.export.ensembles import awkward_rows, fit, mixed_model
from tests.tables import towns_table

pytestmark = pytest.mark.skipif(
    not shutil.which("arm-none-eabi-gcc"), reason="needs gcc-arm-none-eabi, which .ci/run installs"
)


def noise_table(rows, columns, classes):
    rng = np.random.default_rng(0)
    return make_table(rng.normal(size=(rows, columns)), rng.integers(classes, size=rows))


def assert_foreseen(model, path):
    export = export_ensemble(model, path, compact=True)
    linked = link(path)
    assert linked.flash <= export.flash <= 1.1 * linked.flash
    assert linked.stack <= export.stack <= 1.1 * linked.stack
    assert linked.foreign == []
    return linked


@pytest.mark.parametrize(
    "learner", ["stump", "refined-forest", "logistic", "svm", "mlp", "naive-bayes"]
)
def test_a_small_model_links_within_its_prediction(learner, tmp_path):
    assert_foreseen(mixed_model(learner, 1), tmp_path / "m.c")


@pytest.mark.parametrize(
    ("learner", "shape", "members"),
    [("tree", (2000, 4, 30), 10), ("svm", (20, 1500, 2), 3), ("refined-forest", (60, 3, 2), 1)],
)
def test_other_shapes_link_within_their_predictions(learner, shape, members, tmp_path):
    assert_foreseen(fit(learner, noise_table(*shape), members), tmp_path / "m.c")


@pytest.mark.parametrize(("classes", "towns"), [(3, 9), (0, 9), (0, 1)])
def test_trees_with_subsets_or_numbers_link_within_their_predictions(classes, towns, tmp_path):
    table = towns_table(40, towns, classes=classes)
    assert_foreseen(fit("tree", table.take(slice(4 * towns)), 1), tmp_path / "m.c")


def test_the_compact_file_is_a_third_of_the_exact_one(tmp_path):
    model = mixed_model("c45", 25)
    export_ensemble(model, tmp_path / "m.c")
    assert 3 * footprint(model).flash < link(tmp_path / "m.c").flash


@pytest.mark.skipif(not shutil.which("qemu-system-arm"), reason="needs qemu-system-arm")
@pytest.mark.parametrize("learner", ["refined-forest", "c45"])
def test_an_emulated_cortex_m4_gives_the_models_labels(learner, tmp_path):
    model, rows = mixed_model(learner, 1), awkward_rows()
    export_ensemble(model, tmp_path / "m.c", compact=True)
    assert_array_equal(emulate(tmp_path / "m.c", as_singles(rows.values.T)), model.predict(rows))


@pytest.mark.skipif(not shutil.which("simavr"), reason="needs gcc-avr and simavr")
@pytest.mark.parametrize(
    ("learner", "members"),
    [
        ("tree", 25),
        ("refined-forest", 1),
        ("logistic", 3),
        ("svm", 3),
        ("mlp", 3),
        ("naive-bayes", 3),
    ],
)
def test_an_uno_keeps_the_tables_in_flash_and_gives_the_models_labels(learner, members, tmp_path):
    model, rows = mixed_model(learner, members), awkward_rows(48).take(slice(8, None))
    export = export_ensemble(model, tmp_path / "m.c", compact=True)
    assert export.flash > 4000 or learner != "tree"
    labels, ram = emulate_uno(tmp_path / "m.c", as_singles(rows.values.T))
    assert_array_equal(labels, model.predict(rows))
    assert ram < 100


@pytest.mark.parametrize("learner", ["stump", "svm", "naive-bayes"])
def test_a_calibrated_model_links_within_its_prediction(learner, tmp_path):
    model = mixed_model(learner, 1).with_calibration((0.02, 0.05, 0.3, 0.2, 0.43))
    assert_foreseen(model, tmp_path / "m.c")
