"""The reproductions keep the papers' columns and folds, where the workflows would change them."""

import numpy as np
import pandas as pd
import pytest

from bagwise import read_data
from bagwise.papers.fumera import cell, protocol
from bagwise.papers.jobs import Run
from bagwise.papers.liang.protocol import run_study
from bagwise.readers.read import read_table
from bagwise.table.folds import assign_folds
from bagwise.validation.checks.table import check_table
from bagwise.workflows.study.folder import open_store

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")


@pytest.fixture
def folder(tmp_path):
    """A file shaped like iris, with a row number and with every row three times."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(50, 3)), columns=list("abc"))
    rows = pd.concat([rows.assign(y=rng.choice(list("xyz"), 50))] * 3, ignore_index=True)
    rows.to_csv(tmp_path / "iris.csv", index_label="id")
    assert read_data(tmp_path / "iris.csv")[0].shape == (150, 4)
    checked = check_table(read_table(tmp_path / "iris.csv"))
    assert "id" in checked.ignored and checked.table.groups is not None
    return tmp_path


def test_liangs_study_keeps_an_id_and_lets_copies_cross_the_folds(folder):
    study, _ = run_study(Run(folder), data=folder, learners="oner", repeats=1)
    [dataset] = study.results.plan.datasets
    with open_store(folder / "study") as store:
        folds = store.get(dataset.splits[0])["folds"]
    assert dataset.columns == 4
    assert folds.tolist() == assign_folds(read_table(folder / "iris.csv"), 10, 0).tolist()
    assert (folds[:50] != folds[50:100]).any()


def test_fumeras_cells_keep_an_id_and_split_the_copies(folder, monkeypatch):
    splits, split = [], cell.split
    monkeypatch.setattr(cell, "split", lambda *given: splits.append(split(*given)) or splits[-1])
    protocol.run_protocol(protocol.Protocol(("iris",), repeats=1, epochs=1), Run(folder), folder)
    assert {(train.values.shape, test.n_rows) for train, test in splits} == {((4, 120), 30)}
    train, test = splits[0]
    assert np.isin(test.values[1], train.values[1]).any()
