import json
import re
import shutil
import warnings
from pathlib import Path

import pandas as pd
import pytest

import bagwise
from bagwise.workflows.study.results import read_results
from tests.tables import mixed_frame

FORMAT_1 = Path(__file__).parent.parent / "workflows/study/format_1"
pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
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
    assert ",".join(scores) == "dataset,learner,method,members,metric,repeat,fold,score"
    assert scores.equals(scores.sort_values(list(scores)[:5], ignore_index=True))
    means = scores.groupby(["learner", "method"]).score.mean()
    assert report["learners"][0]["bagged"] == pytest.approx(means["oner", "bagged"])
    assert report["learners"][0]["bias"] is None
    assert "at least two whole repeats" in (tmp_path / "report.html").read_text()
    compared = run_cli("compare", tmp_path / "scores.csv", "--lower-is-better", "--json")
    assert len(json.loads(compared.stdout)["mean_ranks"]) == 4


def test_a_failing_learner_sets_the_exit_status_and_makes_the_report_partial(tmp_path, run_cli):
    (tmp_path / "mine.py").write_text(
        "from tests.workflows.study.studies import Majority\nbroken = Majority(fails_at=4)"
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
        ("seed = 2.5", "'seed': '2.5' is not a valid"),
        ('data = "iris"\nmembers = 2.5', "members must be a whole number"),
        ("cv = [3, 5]", "cannot be [3, 5]"),
        ("cv = 10x10", "not valid TOML"),
        ('[[data]]\nsource = "iris"\nmembers = 3', "go above the first [[data]]"),
        ('[[data]]\nname = "iris"', "needs a `source`"),
        ("", "at least one data set"),
    ],
)
def test_a_mistake_in_a_toml_file_is_named(tmp_path, run_cli, line, message):
    (tmp_path / "study.toml").write_text(f'out = "run"\n{line}')
    assert message in run_cli("study", "--config", tmp_path / "study.toml", status=2).stderr


def test_methods_alone_from_a_folder_of_data_sets(tmp_path, run_cli):
    for name in "ab":
        write_table(tmp_path / f"sets/{name}.csv", seed=ord(name))
    (tmp_path / "sets/README.md").write_text("Two tables.")
    methods = "oner,half=stump(members=3, max_samples=0.5),sklearn.naive_bayes:GaussianNB"
    study = ["study", tmp_path / "sets", "--methods", methods, "--cv", 2]
    done = run_cli(*study, "--out", tmp_path / "run", "--json")
    found = json.loads(done.stdout)
    assert [each["name"] for each in found["methods"]] == ["oner", "half", "GaussianNB"]
    assert "max_samples=0.5, n_estimators=3" in found["methods"][1]["parameters"]
    assert (found["datasets"], found["learners"], found["cells"]) == (["a", "b"], [], 12)
    assert "'README.md' did not count as data" in done.stderr
    assert "another --out" in run_cli(*study, "--out", tmp_path / "sets", status=2).stderr


def test_a_metric_or_size_given_twice_runs_both_and_compare_reads_them(tmp_path, run_cli):
    several = ["--metric", "AUC", "--metric", "error,f1_macro", "--members", 4, "--members", "2"]
    study = ["study", "iris", "wine", "--learners", "oner", "--methods", "stump", "--cv", 2]
    found = json.loads(run_cli(*study, *several, "--out", tmp_path, "--json").stdout)
    assert (found["metric"], found["members"], found["sizes"]) == ("auc", 4, [2, 4])
    assert list(found["other_metrics"]) == ["error", "f1_macro"]
    bagwise.report_study(tmp_path)
    compared = bagwise.compare(tmp_path / "scores.csv", higher_is_better=False, score="error")
    ours = {each["name"]: each["score"] for each in found["other_metrics"]["error"]["methods"]}
    assert list(ours) == ["stump", "oner (single)", "oner (bagged, 4)"]
    assert ours == pytest.approx({name: compared.mean_scores[name] for name in ours})


def test_a_toml_file_names_methods_and_gives_each_data_set_its_costs(tmp_path, run_cli):
    (tmp_path / "mine.py").write_text(
        "from sklearn.metrics import make_scorer, zero_one_loss\n"
        "from sklearn.tree import DecisionTreeClassifier as Mine\n"
        "wrong = make_scorer(zero_one_loss, greater_is_better=False)"
    )
    (tmp_path / "study.toml").write_text(
        'out = "run"\ncv = 2\nmetric = ["cost", "mine.py:wrong"]\n'
        '[methods]\n"Mine (small)" = "mine.py:Mine(max_depth=1, criterion=entropy)"\n'
        '[[data]]\nsource = "wdbc"\ncost = "malignant=5"\n'
        '[[data]]\nsource = "iris"\ncost = ["setosa=1"]\n'
    )
    found = json.loads(run_cli("study", "--config", tmp_path / "study.toml", "--json").stdout)
    assert (found["metrics"], found["control"]) == (["cost", "wrong"], None)
    assert [each["method"] for each in found["method_scores"]] == ["Mine (small)"] * 2
    costs = [each["mean"] for each in found["method_scores"]]
    errors = [-each["mean"] for each in found["other_metrics"]["wrong"]["method_scores"]]
    assert costs[0] > errors[0] and costs[1] == pytest.approx(errors[1])


@pytest.mark.parametrize("case", ["data", "released", "estimator", "moved"])
def test_a_report_never_replaces_an_input(tmp_path, run_cli, case):
    out = tmp_path / "run"
    study = ["--learners", "oner", "--cv", 2, "--out", out]
    if case == "estimator":
        kept = tmp_path / "mine.py"
        kept.write_text("from tests.workflows.study.studies import Majority")
        run_cli("study", "iris", "--methods", f"{kept}:Majority", *study)
        (out / "report.html").symlink_to(kept)
    else:
        kept = write_table(out / "scores.csv")
        if case == "released":
            shutil.copy(FORMAT_1 / "study.sqlite", out)
        else:  # These columns would pass for a study's own.
            kept.write_text(
                re.sub(r"\w+,\w+,\w+", "dataset,learner,method", kept.read_text(), count=1)
            )
            run_cli("study", kept, *study)
            run_cli("study", "iris", *study)
    if case == "moved":
        out = out.rename(tmp_path / "elsewhere")
        kept = out / "scores.csv"
    before, files = kept.read_bytes(), set(out.iterdir())
    assert "Move that file first" in run_cli("report", out, status=2).stderr
    assert (kept.read_bytes(), set(out.iterdir())) == (before, files)


def test_a_report_is_written_before_any_warning_about_it(tmp_path, run_cli):
    run_cli("study", "iris", "wine", "--learners", "oner", "--cv", 2, "--out", tmp_path)
    with warnings.catch_warnings(action="error"), pytest.raises(bagwise.BagwiseWarning):
        bagwise.report_study(tmp_path)
    assert (tmp_path / "report.html").exists() and (tmp_path / "scores.csv").exists()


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
