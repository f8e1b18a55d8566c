"""Model files that every later release must load, with what they predicted when written.

`python -m tests.export.released` writes one in the newest format for each learner that has none.
A released file is never written again.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from bagwise.learners.registry import REGISTRY
from bagwise.model_file.container import FORMAT_VERSION
from bagwise.model_file.file import write_model
from tests.export.ensembles import awkward_rows, fit
from tests.tables import mixed_table

FOLDER = Path(__file__).parent / "models"


def write_absent_files():
    folder = FOLDER / f"format-{FORMAT_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    table, rows = mixed_table(), awkward_rows(16)
    for place, learner in enumerate(REGISTRY):
        path = folder / f"{learner}.bagwise"
        if any(FOLDER.glob(f"*/{path.name}")):
            continue
        model = fit(learner, table, 3, combine=("average", "weighted", "vote")[place % 3])
        if place % 2:
            model = replace(model, class_weights=np.array([0.5, 2.0, 1.0]))
        write_model(model, path)
        record = {
            "values": np.where(np.isnan(rows.values), None, rows.values).tolist(),
            "labels": [model.schema.classes[code] for code in model.predict(rows)],
            "proba": model.proba(rows).tolist(),
        }
        path.with_suffix(".json").write_text(json.dumps(record) + "\n")


if __name__ == "__main__":
    write_absent_files()
