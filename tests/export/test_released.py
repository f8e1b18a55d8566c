import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bagwise.model_file.file import read_model
from bagwise.table.table import Table
from tests.export.released import FOLDER


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.bagwise")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_released_file_predicts_as_it_did(path):
    record, model = json.loads(path.with_suffix(".json").read_text()), read_model(path)
    rows = Table(model.schema, np.array(record["values"], dtype=np.float64))
    assert [model.schema.classes[code] for code in model.predict(rows)] == record["labels"]
    # The perceptron works in float32, and processors differ in their last digits.
    assert_allclose(model.proba(rows), record["proba"], rtol=0, atol=1e-5)
