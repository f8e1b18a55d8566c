import hashlib
import json
import pickle
import tracemalloc
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from bagwise.analysis.combine import COMBINE_RULES
from bagwise.ensemble.schemes import SCHEMES
from bagwise.errors import InputError
from bagwise.learners.registry import REGISTRY
from bagwise.model_file import container
from bagwise.model_file.file import model_bytes, read_model, write_model
from bagwise.table.encode import make_table
from tests.export.ensembles import awkward_rows, fit, mixed_model


@pytest.fixture
def path(tmp_path):
    write_model(mixed_model("c45", combine="weighted"), tmp_path / "model.bagwise")
    return tmp_path / "model.bagwise"


def assert_survives(model, path):
    write_model(model, path)
    loaded = read_model(path)
    assert (loaded.schema, loaded.recipe) == (model.schema, model.recipe)
    assert_array_equal(loaded.proba(awkward_rows()), model.proba(awkward_rows()))
    assert_array_equal(loaded.predict(awkward_rows()), model.predict(awkward_rows()))


def write_sealed(path, content, manifest_bytes, array_bytes, version=1):
    """Write any content and lengths under a correct checksum."""
    header = container.HEADER.pack(container.SIGNATURE, version, manifest_bytes, array_bytes)
    body = header + zlib.compress(content)
    path.write_bytes(body + hashlib.sha256(body).digest())


@pytest.mark.parametrize("scheme", ["bagging", "subspace"])
@pytest.mark.parametrize("learner", REGISTRY)
def test_every_learner_comes_back_to_the_last_bit(learner, scheme, path):
    assert_survives(mixed_model(learner, scheme=scheme), path)


@pytest.mark.parametrize("combine", COMBINE_RULES)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_and_rule_comes_back(scheme, combine, path):
    model = mixed_model("c45", scheme=scheme, combine=combine)
    assert_survives(replace(model, class_weights=np.array([0.2, 3.0, 1.0])), path)


@pytest.mark.parametrize(
    "labels", [[1, 2], ["1", "2"], [False, True], [1.0, 2.0], [2**70, "é\ud800\0\n"]]
)
def test_labels_keep_their_types(labels, path):
    cells = pd.Categorical(labels * 10, pd.Index(labels, dtype=object))
    model = fit("stump", make_table(pd.DataFrame({"a": cells}), cells), 1)
    write_model(model, path)
    schema = read_model(path).schema
    assert repr(schema.classes) == repr(schema.columns[0].categories) == repr(tuple(labels))


def test_the_same_model_gives_the_same_bytes(path, tmp_path):
    write_model(read_model(path), tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == path.read_bytes()
    assert model_bytes(read_model(path)) == path.stat().st_size


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    before = path.read_bytes()
    monkeypatch.setattr(container, "MAX_ARRAY_BYTES", 10)
    with pytest.raises(InputError, match="fewer members"):
        write_model(mixed_model("tree"), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_file_cut_anywhere_is_called_damaged(path):
    whole = path.read_bytes()
    for length in [*range(1, 70), *range(70, len(whole), 37), len(whole) - 1]:
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut short or altered"):
            read_model(path)


def test_a_change_to_any_byte_is_noticed(path):
    whole = path.read_bytes()
    for place in [*range(40), *range(40, len(whole), 11)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(InputError):
            read_model(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b"a,b\n1,2\n", "not a bagwise"), (pickle.dumps([1]), "not a bagwise")],
)
def test_another_kind_of_file_is_named_as_such(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_model(path)


def test_an_absent_file_or_a_folder_is_an_input_error(tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(InputError, match="Cannot read the model"):
            read_model(path)


def test_a_newer_format_asks_for_an_upgrade(path):
    write_sealed(path, b"anything", 2**60, 0, version=container.FORMAT_VERSION + 1)
    with pytest.raises(InputError, match="Upgrade bagwise"):
        read_model(path)


@pytest.mark.parametrize(
    ("declared", "message"), [(10**12, "past the limit"), (100, "wrong length")]
)
def test_a_file_that_unpacks_too_far_is_refused_without_unpacking(path, declared, message):
    write_sealed(path, bytes(20_000_000), 10, declared)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read_model(path)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "manifest",
    [
        b"[" * 100_000,
        b"\xff{",
        b"[]",
        *(
            json.dumps({"arrays": [{"name": "a", "type": kind, "shape": shape}]}).encode()
            for kind, shape in [("object", [1]), ("int8", [-1]), ("int8", [10**30]), ("int8", [2])]
        ),
    ],
    ids=range(7),
)
def test_a_malformed_manifest_is_refused(path, manifest):
    write_sealed(path, manifest + bytes(8), len(manifest), 8)
    with pytest.raises(InputError, match="not a valid model"):
        read_model(path)


@pytest.mark.parametrize(
    "change",
    [
        {"learner": "os:system"},
        {"learner": "knn"},
        {"settings": {"from_a_later_release": 1}},
        {"combine": "median"},
        {"classes": []},
        {"classes": ["a", "b"]},
        {"classes": ["a", "b", None]},
        {"columns": []},
        {"target": None},
    ],
    ids=str,
)
def test_a_manifest_that_does_not_fit_is_refused(path, change):
    manifest, arrays = container.unpack(path)
    path.write_bytes(b"".join(container.pack(manifest | change, arrays)))
    with pytest.raises(InputError, match="not a valid model"):
        read_model(path)


@pytest.mark.parametrize("name", ["member_weights", "class_weights"])
@pytest.mark.parametrize("weights", [[1.0, 1], [0.0, 0, 0], [1, np.nan, 1], [1.0, -1, 1]])
def test_impossible_weights_are_refused(path, name, weights):
    manifest, arrays = container.unpack(path)
    path.write_bytes(b"".join(container.pack(manifest, arrays | {name: np.array(weights)})))
    with pytest.raises(InputError, match=name):
        read_model(path)
