import json

import numpy as np
import pandas as pd
import pytest

from bagwise.export.binary_trees import binary_trees
from bagwise.model_file.file import write_model
from bagwise.table.encode import make_table
from tests.export.ensembles import fit, mixed_model
from tests.tables import mixed_frame


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(mixed_model("c45"), "model.bagwise")
    X, _ = mixed_frame(90, seed=2)
    X[X.columns[::-1]].assign(note="unused").to_csv("new.csv", index=False, sep=";", decimal=",")
    return tmp_path


@pytest.mark.parametrize("to", ["c", "onnx"])
def test_verifying_reports_labels_bytes_and_time(run_cli, folder, to):
    command = f"export model.bagwise --to {to} -o out --verify new.csv --json"
    result = json.loads(run_cli(*command.split()).stdout)
    assert (result["format"], result["rows"], result["changed_labels"]) == (to, 90, 0)
    assert result["bytes"] == (folder / "out").stat().st_size
    assert result["seconds_per_row"] > 0


def test_the_suffix_names_the_format(run_cli, folder):
    assert run_cli("export", "model.bagwise", "-o", "risk.c").stdout.startswith("Wrote risk.c: ")
    assert "int risk_predict(" in (folder / "risk.c").read_text()


def test_compact_c_reports_its_flash_and_allows_only_for_rounding(run_cli, folder):
    command = "export model.bagwise --compact -o m.c --verify new.csv"
    result = json.loads(run_cli(*command.split(), "--json").stdout)
    assert result["changed_labels"] <= result["allowed_changes"] < 3
    assert f"at most {result['flash']:,} bytes of flash" in run_cli(*command.split()).stdout

    X = pd.DataFrame({"stamp": 1e9 + np.arange(40.0)})  # A float cannot tell these apart.
    X.to_csv("new.csv", index=False)
    write_model(fit("tree", make_table(X, X.stamp % 20 < 10), 1), "model.bagwise")
    assert "'stamp' apart. Subtract 1000000020 " in run_cli(*command.split()).stdout


def test_changed_labels_fail_the_command(run_cli, monkeypatch):
    other = binary_trees(mixed_model("stump"))
    monkeypatch.setattr("bagwise.export.c.binary_trees", lambda _: other)
    printed = run_cli(
        "export", "model.bagwise", "-o", "m.c", "--verify", "new.csv", status=1
    ).stdout
    assert "Changed labels: " in printed
    assert "Changed labels: 0 " not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("new.csv -o m.c", "not a bagwise model"),
        ("model.bagwise --to c -o model.bagwise", "would replace the input"),
        ("model.bagwise -o m.onnx --compact", "no compact form of onnx"),
        ("model.bagwise -o m.c --verify iris", "no column"),
    ],
)
def test_a_mistake_writes_nothing(run_cli, folder, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert message in run_cli("export", *arguments.split(), status=2).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
