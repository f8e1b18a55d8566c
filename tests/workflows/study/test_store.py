import sqlite3
from contextlib import closing

import numpy as np
import pytest

from bagwise import BagwiseWarning, InputError
from bagwise.workflows.study.folder import DATABASE, SET_ASIDE, open_store
from bagwise.workflows.study.store import Outcome, pack


def test_arrays_come_back_as_they_went_in(tmp_path):
    arrays = {
        "codes": np.array([10, 0, 255], dtype=np.uint8),
        "score": np.array(0.1 + 0.2),
        "turned": np.arange(6.0).reshape(2, 3).T,
        "empty": np.empty((0, 4), dtype=np.int32),
    }
    with open_store(tmp_path / "new/folder", write=True) as store:
        store.add([Outcome(str(number), pack(arrays)) for number in range(600)])
    with open_store(tmp_path / "new/folder") as store:
        assert store.get("600") is None
        for name, array in arrays.items():
            np.testing.assert_array_equal(store.get("599")[name], array, strict=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [("user_version = 99", "Upgrade bagwise"), ("application_id = 7", "another program")],
)
def test_a_database_that_is_not_ours_to_write_is_left_alone(tmp_path, change, message):
    with open_store(tmp_path, write=True):
        pass
    with closing(sqlite3.connect(tmp_path / DATABASE)) as connection:
        connection.execute(f"PRAGMA {change}")
    before = (tmp_path / DATABASE).read_bytes()
    with pytest.raises(InputError, match=message), open_store(tmp_path, write=True):
        pass
    assert (tmp_path / DATABASE).read_bytes() == before


def test_an_unreadable_file_is_set_aside(tmp_path):
    (tmp_path / DATABASE).write_text(text := "dataset,score\n" * 100)
    with pytest.warns(BagwiseWarning, match="set aside"), open_store(tmp_path, write=True) as store:
        store.set_note("is", "writable")
    assert (tmp_path / SET_ASIDE).read_text() == text


def test_reading_an_empty_folder_creates_nothing(tmp_path):
    with pytest.raises(InputError, match="There is no study"), open_store(tmp_path):
        pass
    assert not list(tmp_path.iterdir())
