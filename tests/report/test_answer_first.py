import math
import subprocess
import sys
from dataclasses import replace

import pytest

import bagwise
from bagwise.validation.checks.table import Validation
from bagwise.workflows.advise.result import Reliance
from tests.tables import mixed_frame

LONG = "a rather long name of the kind that people do use, "


@pytest.fixture(scope="module")
def advice():
    X, y = mixed_frame(200)
    learners = {f"{LONG}{number}": "stump" for number in range(7)} | {LONG: "tree"}
    y = y.cat.rename_categories(lambda name: LONG + name)
    return bagwise.advise(X.add_prefix(LONG), y, learners=learners, pool=10, max_size="1MB")


def words(text):
    return " ".join(text.split())


def test_the_default_text_leads_with_the_answer_and_is_short(advice):
    lines = repr(advice).splitlines()
    assert len(lines) <= 40
    assert lines[0].startswith("Recommendation: ")
    assert f"{advice.score:.2%}" in words("\n".join(lines[:6]))
    said = words(repr(advice))
    assert all(each in said for each in ("Bagging", "Recall", "5 of 8 learners", "budget of 1 MB"))
    assert said.partition("Columns that matter most: '")[2].partition("'")[0].endswith("length")


def test_every_condition_is_kept_within_forty_lines(advice):
    doubtful = replace(
        advice,
        score=advice.cv_score + 0.1,
        validation=Validation("time", LONG, shuffled_score=0.0123),
        ignored={f"{LONG}{number}": "an ID" for number in range(30)},
        relies_on=Reliance(tuple(f"{LONG}{number}" for number in range(4)), 0.4567),
    )
    assert len(repr(doubtful).splitlines()) <= 40
    said = words(repr(doubtful))
    for each in ("expect 45.67%", "Shuffled folds give 1.23%", "26 more (an ID)", "selection bias"):
        assert each in said.partition("Bagging")[0]
    assert said.endswith("to_text(details=True).")


def test_the_details_have_every_learner_and_the_curve(advice):
    said = advice.to_text(details=True)
    assert "Fumera's law" in said
    assert "Fumera's law" not in repr(advice)
    table = said.partition("Learner ")[2].partition("\n\n")[0]
    assert len(table.splitlines()) == 2 + len(advice.learners)


def test_the_chosen_learner_is_among_the_few_that_are_shown(advice):
    last = advice.learners[6]
    table = repr(replace(advice, learner=last.name)).partition("Learner ")[2].partition("\n\n")[0]
    assert table.splitlines()[-1].split("  ")[0].endswith("6")


def test_a_chance_that_says_nothing_is_not_shown_as_a_number(advice):
    unknown = [replace(each, chance=math.nan) for each in advice.learners]
    none = repr(replace(advice, learners=tuple(unknown)))
    assert "hance" not in none
    some = repr(replace(advice, learners=(advice.learners[0], *unknown[1:])))
    assert "cannot tell" in words(some)
    assert "nan" not in none + some


@pytest.mark.parametrize("command", [["advise", "--learners"], ["size", "--learner"]])
def test_a_warning_prints_once_and_a_note_is_quieter(run_cli, tmp_path, command):
    X, y = mixed_frame(120)
    X.assign(kind=y.mask(y.index == 0)).to_csv(tmp_path / "a.csv", index=False)
    printed = run_cli(command[0], tmp_path / "a.csv", command[1], "stump", "--positive", y[1])
    assert printed.stdout.startswith("Recommendation: ")
    assert printed.output.count("has no effect") == printed.output.count("Dropped 1 row") == 1
    assert "Warning: --positive has no effect" in printed.stderr
    assert "Note: Dropped 1 row" in printed.stderr


def test_printing_imports_no_drawing_library_and_no_other_workflows_report():
    code = """import sys, bagwise
repr(bagwise.advise(*bagwise.read_data("iris"), learners="stump", pool=10))
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "bagwise.report.advice.document" in loaded
    assert not {"matplotlib", "bagwise.report.study", "bagwise.report.compare"} & set(loaded)
