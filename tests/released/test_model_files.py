"""A model file that a release wrote opens whole."""

import json

import pytest

import bagwise
from tests.released.estimators import MODEL_FOLDER, assert_as_released


@pytest.mark.parametrize(
    "path", sorted(MODEL_FOLDER.glob("*/*.bagwise")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_it_predicts_as_it_did_before_and_after_saving_again(path, tmp_path):
    expected = json.loads((path.parent / "expected.json").read_text())[path.stem]
    bagwise.save_model(bagwise.load_model(path), tmp_path / "again")
    for each in (path, tmp_path / "again"):
        assert_as_released(bagwise.load_model(each), path.stem, expected)
