"""Models of a numeric target as C, compact C and ONNX."""

import shutil
import subprocess

import numpy as np
import pytest

import bagwise
from benchmarks.flash.chip import link
from tests.learners.test_regression import NEW_X, bag, y

each_learner = pytest.mark.parametrize("name", ["linear", "mlp(epochs=8)"])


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


def test_verifying_shows_that_a_float_cannot_hold_a_target_near_a_billion(tmp_path):
    model, path = bag("linear", y + 1e9), tmp_path / "m.c"
    assert bagwise.export_model(model, path, verify=NEW_X).changed_labels == 0
    found = bagwise.export_model(model, path, verify=NEW_X, compact=True)
    assert found.changed_labels > 100 * np.maximum(1, found.allowed_changes)


@each_learner
@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="needs gcc-arm-none-eabi")
def test_the_flash_is_foreseen(name, tmp_path):
    export = bagwise.export_model(bag(name), tmp_path / "m.c", compact=True)
    linked = link(tmp_path / "m.c")
    assert linked.flash <= export.flash <= 1.1 * linked.flash
    assert linked.stack <= export.stack <= 1.1 * linked.stack
    assert linked.foreign == []
