import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from bagwise.study.results import read_results
from tests.tables import mixed_frame

FORMAT_1 = Path(__file__).parent.parent / "study/format_1"
SMALL = ["--cv", "2x3", "--members", 3]


def write_table(path, **options):
    X, y = mixed_frame(**options)
    path.parent.mkdir(exist_ok=True)
    X.assign(kind=y).to_csv(path, index=False)
    return path


def test_a_study_and_its_report_write_sorted_scores_that_compare_reads(tmp_path, run_cli):
    study = ["study", "wine", "iris", "--learners", "oner,naive-bayes", "--out", tmp_path]
    printed = run_cli(*study, "--cv", "1x11", "--members", 2).stdout
    assert "Computed 88 cells" in printed
    report = json.loads(run_cli("report", tmp_path, "--json").stdout)
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert list(scores) == ["dataset", "learner", "method", "repeat", "fold", "score"]
    assert scores.equals(scores.sort_values(list(scores)[:5], ignore_index=True))
    means = scores.groupby(["learner", "method"]).score.mean()
    assert report["learners"][0]["bagged"] == pytest.approx(means["oner", "bagged"])
    assert report["learners"][0]["bias"] is None
    assert "at least two whole repeats" in (tmp_path / "report.html").read_text()
    compared = run_cli("compare", tmp_path / "scores.csv", "--lower-is-better", "--json")
    assert len(json.loads(compared.stdout)["mean_ranks"]) == 4


def test_a_folder_of_format_1_opens_without_its_data_or_learners(tmp_path, run_cli):
    shutil.copy(FORMAT_1 / "study.sqlite", tmp_path)
    report = json.loads(run_cli("report", tmp_path, "--json").stdout)
    assert (tmp_path / "scores.csv").read_bytes() == (FORMAT_1 / "scores.csv").read_bytes()
    expected = pd.read_csv(FORMAT_1 / "terms.csv")
    pd.testing.assert_frame_equal(pd.DataFrame(report["pairings"])[list(expected)], expected)


def test_a_failing_learner_sets_the_exit_status_and_makes_the_report_partial(tmp_path, run_cli):
    (tmp_path / "mine.py").write_text(
        "from tests.study.studies import Majority\nbroken = Majority(fails_at=4)"
    )
    learners = f"naive-bayes,{tmp_path}/mine.py:broken"
    failed = run_cli("study", "iris", "--learners", learners, "--out", tmp_path, *SMALL, status=1)
    assert "broken on iris, 12 cells: RuntimeError: asked to fail" in failed.stderr
    assert "naive-bayes" in failed.stdout
    assert "12 of 24 cells" in run_cli("report", tmp_path, status=2).stderr
    assert not (tmp_path / "report.html").exists()
    assert "PARTIAL" in run_cli("report", tmp_path, "--partial", "--latex").stdout
    assert "(partial)</h1>" in (tmp_path / "report.html").read_text()
    assert "Partial study." in (tmp_path / "gains.tex").read_text()


def test_a_toml_file_gives_the_study_that_its_flags_would(tmp_path, run_cli):
    files = [write_table(tmp_path / f"sets/{name}.csv", seed=ord(name)) for name in "ab"]
    (tmp_path / "study.toml").write_text(
        'data = ["sets/*.csv"]\nout = "run"\nlearners = ["naive-bayes", "oner"]\n'
        'cv = "2x3"\nmembers = 9\nignore = "noise"\nt-test = "paired"\n',
        encoding="utf-8-sig",
    )
    from_file = run_cli("study", "--config", tmp_path / "study.toml", "--members", 3, "--json")
    flags = ["--learners", "naive-bayes,oner", "--ignore", "noise", "--t-test", "paired", *SMALL]
    typed = run_cli("study", *files, *flags, "--out", tmp_path / "typed", "--json")
    assert from_file.stdout == typed.stdout
    assert read_results(tmp_path / "run").finished == 48


def test_each_data_set_in_a_toml_file_may_have_options_of_its_own(tmp_path, run_cli):
    write_table(tmp_path / "homes.csv", blank=0)
    (tmp_path / "study.toml").write_text(
        'out = "run"\nlearners = "naive-bayes"\ncv = 2\n'
        '[[data]]\nsource = "homes.csv"\n'
        '[[data]]\nsource = "homes.csv"\nname = "owners"\ntarget = "owner"\nignore = ["noise"]\n'
    )
    run_cli("study", "--config", tmp_path / "study.toml")
    datasets = read_results(tmp_path / "run").plan.datasets
    assert [(e.name, e.columns, e.classes) for e in datasets] == [("homes", 5, 3), ("owners", 4, 2)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("member = 3", "Did you mean 'members'"),
        ("members = 2.5", "'members': '2.5' is not a valid"),
        ("members = [3, 5]", "cannot be [3, 5]"),
        ("cv = 10x10", "not valid TOML"),
        ('[[data]]\nsource = "iris"\nmembers = 3', "go above the first [[data]]"),
        ('[[data]]\nname = "iris"', "needs a `source`"),
        ("", "at least one data set"),
    ],
)
def test_a_mistake_in_a_toml_file_is_named(tmp_path, run_cli, line, message):
    (tmp_path / "study.toml").write_text(f'out = "run"\n{line}')
    assert message in run_cli("study", "--config", tmp_path / "study.toml", status=2).stderr


def test_files_that_share_a_name_stay_apart(tmp_path, run_cli):
    files = [write_table(tmp_path / f"{name}/train.csv", seed=ord(name)) for name in "ab"]
    study = run_cli("study", *files, "--learners", "oner", "--out", tmp_path, *SMALL, "--json")
    assert json.loads(study.stdout)["datasets"] == list(map(str, files))


def test_a_report_that_the_study_has_outgrown_is_pointed_out(tmp_path, run_cli):
    def is_stale(*options):
        study = run_cli("study", "iris", "--learners", "oner", "--out", tmp_path, *SMALL, *options)
        return "out of date" in study.stderr

    assert not is_stale("--seed", 1)
    assert not is_stale()
    run_cli("report", tmp_path)
    assert not is_stale()
    assert is_stale("--seed", 1)
