"""A tripwire for the names that a release's user docs show."""

import json

import pytest

from tests.released.surface import FOLDER, PARTS

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")

# Paths, as a failure prints them, that changed on purpose. One that users could follow from the
# docs has its upgrade step in CHANGELOG.md; any other only shares a word with the docs.
CHANGED = {"/advise wine --learners stump,naive-bayes --pool 10 --max-size 1MB/probabilities/rival"}


def is_argument(entry):
    return any(not isinstance(each, dict) for each in entry.values())


def is_required(argument):
    needed = argument.get("default") == "required" or argument.get("required")
    return bool(needed) and not argument.get("kind", "").startswith("VAR_")


def breaks(released, present, shown, path=""):
    """The shown names that are gone or passed in another way, and what is newly required."""
    if is_argument(released):
        moved = any(present.get(key) != released[key] for key in released.keys() - {"default"})
        return [path] if moved or is_required(present) > is_required(released) else []
    found = [
        f"{path}/{key}"
        for key in present.keys() - released.keys()
        if released and is_argument(present[key]) and is_required(present[key])
    ]
    for key, each in released.items():
        if key in shown or " " in key or key == "advise.learners":  # A command has a space.
            where = f"{path}/{key}"
            found += breaks(each, present[key], shown, where) if key in present else [where]
    return found


@pytest.mark.parametrize("part", PARTS)
def test_what_the_released_docs_show_is_still_there(part, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    present = json.loads(json.dumps(PARTS[part]()))
    paths = list(FOLDER.glob("*.json"))
    assert paths
    for path in paths:
        shown = path.with_suffix(".txt").read_text().split()
        assert set(breaks(json.loads(path.read_text())[part], present, shown)) - CHANGED == set()


def test_only_a_break_of_a_shown_name_is_noticed():
    optional = {"kind": "KEYWORD_ONLY", "default": "1"}
    required = optional | {"default": "required"}
    released = {"f": dict.fromkeys(("new_default", "gone", "unshown", "needed"), optional)}
    present = {
        "f": {"new_default": optional | {"default": "2"}, "needed": required, "new": required}
    }
    shown = ["f", "new_default", "gone", "needed"]
    assert breaks(released, present, shown) == ["/f/new", "/f/gone", "/f/needed"]
