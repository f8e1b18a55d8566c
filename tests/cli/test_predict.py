import csv
import io
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.resolve import as_learner
from bagwise.model_file.file import read_model, write_model
from bagwise.readers.aligned import read_blocks
from bagwise.table.align import align_rows
from bagwise.table.encode import make_table
from tests.tables import mixed_frame

X, Y = mixed_frame(60)
X["code"] = pd.Categorical(np.resize(["01", "1", "NA", "x"], 60))
X["sold"] = pd.date_range("2024-01-13", periods=60)


def fit(X):
    return fit_ensemble(Recipe(as_learner("naive-bayes")), make_table(X, Y), 3, 0)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.bag"
    write_model(fit(X), path)
    return path


@pytest.fixture
def predict(run_cli, model, tmp_path):
    """Save a frame, predict it, and give the output as text cells, and standard error."""

    def run(frame, *options, model=model, status=0, suffix="csv", **style):
        path = tmp_path / f"new.{suffix}"
        save = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[suffix]
        save(path, index=False, **style)
        result = run_cli("predict", model, path, *options, status=status)
        header, *rows = [*csv.reader(io.StringIO(result.stdout))] or [[]]
        return pd.DataFrame(rows, columns=header), result.stderr

    return run


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_output_is_the_models_own_probabilities(suffix, predict, model):
    ensemble = read_model(model)
    proba = ensemble.proba(align_rows(ensemble.schema, X))
    output, notes = predict(X, suffix=suffix)
    assert list(output) == ["prediction", "proba_c3", "proba_c2", "proba_c1"]
    np.testing.assert_allclose(output.iloc[:, 1:].astype(float), proba, rtol=1e-9)
    assert output.prediction.tolist() == [ensemble.schema.classes[k] for k in proba.argmax(axis=1)]
    assert "Warning" not in notes


def test_saved_decision_rule_is_used(predict, model, tmp_path):
    write_model(
        replace(read_model(model), class_weights=np.array([1e-9, 1e9, 1e-9])), tmp_path / "m"
    )
    assert set(predict(X, model=tmp_path / "m")[0].prediction) == {"c2"}


def test_column_order_case_padding_and_locale_change_nothing(predict):
    untidy = X.assign(kind=Y, colour=" " + X.colour.astype(object).str.upper()).iloc[:, ::-1]
    output, _ = predict(untidy.rename(columns=str.title), sep=";", decimal=",")
    pd.testing.assert_frame_equal(output, predict(X)[0])


def test_part_of_a_file_is_typed_by_the_schema(predict):
    whole = predict(X)[0]
    for rows in ([0], [0, 1, 4, 5], [2, 6]):  # Alone, these codes look like numbers or blanks.
        assert predict(X.iloc[rows])[0].to_numpy().tolist() == whole.iloc[rows].to_numpy().tolist()


def test_blocks_change_nothing_and_warn_once(predict, monkeypatch):
    new = X.assign(colour="pink", noise=np.nan)
    whole = predict(new)[0]
    monkeypatch.setattr("bagwise.readers.text.BATCH_CHARACTERS", 300)
    output, notes = predict(new, date_format="%d/%m/%Y")
    pd.testing.assert_frame_equal(output, whole)
    assert notes.count("'colour' has 60 values that the model has never seen") == 1
    assert notes.count("Blank in every row, unlike in the training data: 'colour', 'noise'") == 1


def test_memory_does_not_grow_with_the_file(tmp_path, model, monkeypatch):
    monkeypatch.setattr("bagwise.readers.text.BATCH_CHARACTERS", 200_000)
    schema, peaks = read_model(model).schema, []
    header, rows = X.assign(note="long " * 400).to_csv(index=False).split("\n", 1)
    for copies in (20, 80):
        (tmp_path / "long.csv").write_text(f"{header}\n{rows * copies}")
        tracemalloc.start()
        n_rows = sum(each.table.n_rows for each in read_blocks(tmp_path / "long.csv", schema))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert n_rows == 60 * copies
    assert peaks[1] < 1.3 * peaks[0]


def test_kept_cells_stay_as_typed_but_cannot_be_formulas(predict):
    typed = ["007", "1.50", "NA", "", "-3", "a\nb", "=1+1", "@SUM(A1)", "12345678901234567890"]
    new = X[:9].assign(**{"=id": typed, "prediction": "old"})
    output, _ = predict(new, "--keep", "=id", "--keep", "code,prediction")
    assert list(output)[:4] == ["'=id", "code", "kept_prediction", "prediction"]
    assert output["'=id"].tolist() == [*typed[:6], "'=1+1", "'@SUM(A1)", typed[8]]
    assert output.code.tolist() == new.code.tolist()


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_blank_rows_keep_the_output_in_line(suffix, predict, monkeypatch):
    monkeypatch.setattr("bagwise.readers.text.BATCH_CHARACTERS", 300)
    blank = [0, 7, 8]
    new = X.drop(index=blank).reindex(range(63))
    output, notes = predict(new, suffix=suffix)
    pd.testing.assert_frame_equal(
        output.drop(index=blank), predict(X, suffix=suffix)[0].drop(index=blank)
    )
    assert "3 wholly blank rows" in notes
    assert len(predict(new, "--keep", "code", suffix=suffix)[0]) == 57


def test_model_from_an_array_takes_columns_in_order(predict, tmp_path):
    numbers = X[["length", "rooms"]].fillna(0)
    write_model(fit(numbers.to_numpy()), tmp_path / "m")
    output, _ = predict(numbers, model=tmp_path / "m")
    pd.testing.assert_frame_equal(predict(numbers, model=tmp_path / "m", header=False)[0], output)
    assert "2 columns without names" in predict(X, model=tmp_path / "m", status=2)[1]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (X.rename(columns={"rooms": "room"}), "no column 'rooms'. Did you mean 'room'"),
        (X.assign(rooms=[*[2] * 59, "many"]), "Column 'rooms', line 61: 'many' is not a number"),
        (X.assign(sold=45168), "spreadsheet's day number"),
        (X[:0], "no rows"),
    ],
    ids=["column", "word", "day number", "empty"],
)
def test_fault_is_named_and_leaves_the_old_output(frame, message, predict, tmp_path, monkeypatch):
    monkeypatch.setattr("bagwise.readers.text.BATCH_CHARACTERS", 1000)
    old = tmp_path / "out.csv"
    old.write_text("old")
    assert message in predict(frame, "-o", old, status=2)[1]
    assert old.read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.csv", "out.csv"]


def test_output_file_is_written_but_never_over_the_data(predict, tmp_path):
    assert "Wrote 60 predictions" in predict(X, "-o", tmp_path / "out.csv")[1]
    assert (
        pd.read_csv(tmp_path / "out.csv").prediction.tolist() == predict(X)[0].prediction.tolist()
    )
    assert "would replace the input" in predict(X, "-o", tmp_path / "new.csv", status=2)[1]
    assert "is a CSV file" in predict(X, "-o", tmp_path / "out.xlsx", status=2)[1]


def test_the_model_remembers_what_means_missing(run_cli, tmp_path):
    rows = "".join(f"{n},{'low' if n < 8 else 'high'}\n" for n in range(24))
    data, model = tmp_path / "data.csv", tmp_path / "model"
    data.write_text(f"size,kind\n{rows}-999,high\n")
    run_cli("fit", data, "--missing", "-999", "--learner", "stump", "--members", 1, "-o", model)
    assert run_cli("predict", model, data).stdout.splitlines()[-1].startswith("high,")
