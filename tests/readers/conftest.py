import warnings

import pytest

from bagwise import BagwiseWarning, read_data


@pytest.fixture
def write(tmp_path):
    """Save text, bytes or a list of lines, and give the path."""

    def save(content, name="data.csv"):
        if isinstance(content, list):
            content = "\n".join(content) + "\n"
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read():
    """Read DATA, and give X, y and all the notes as one text. Other warnings are errors."""

    def read_with_notes(source, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("error")
            warnings.simplefilter("always", BagwiseWarning)
            X, y = read_data(source, **options)
        return X, y, "\n".join(str(each.message) for each in caught)

    return read_with_notes


@pytest.fixture
def small_batches(monkeypatch):
    """Make a file of a few dozen lines arrive in many blocks."""
    monkeypatch.setattr("bagwise.readers.text.BATCH_CHARACTERS", 60)
