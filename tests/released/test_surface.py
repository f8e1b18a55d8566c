"""A program written against a release keeps working."""

import json

import pytest

from tests.released.surface import FOLDER, PARTS

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")


def breaks(released, present, path=""):
    """What a release had that is now gone or different, and what is newly required."""
    if not isinstance(released, dict):
        return [] if released == present else [f"{path} was {released} and is {present}"]
    found = []
    for key, each in released.items():
        where = f"{path}/{key}"
        found += breaks(each, present[key], where) if key in present else [f"{where} is gone"]
    if any(isinstance(each, dict) and {"kind", "nargs"} & {*each} for each in released.values()):
        for key in present.keys() - released.keys():
            optional = present[key].get("kind", "").startswith("VAR_")
            needed = present[key].get("default") == "required" or present[key].get("required")
            if needed and not optional:
                found.append(f"{path}/{key} is new and required")
    return found


@pytest.mark.parametrize("part", PARTS)
def test_the_released_surface_is_still_there(part, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    present = json.loads(json.dumps(PARTS[part]()))
    releases = [json.loads(path.read_text()) for path in FOLDER.glob("*.json")]
    assert releases
    assert [each for release in releases for each in breaks(release[part], present)] == []


def test_a_break_is_noticed():
    optional = {"kind": "KEYWORD_ONLY", "default": "1"}
    released = {"f": {"a": optional, "b": optional}}
    present = {"f": {"a": optional | {"default": "2"}, "c": optional | {"default": "required"}}}
    assert breaks(released, present) == [
        "/f/a/default was 1 and is 2",
        "/f/b is gone",
        "/f/c is new and required",
    ]
