import json
import shutil

import pandas as pd
import pytest

from bagwise import InputError, reproduce
from bagwise.papers.liang import protocol
from bagwise.papers.liang.claims import check_claims
from bagwise.papers.liang.page import make_page
from bagwise.study.summary import summarize
from tests.study.studies import AS_IN_THE_PAPER, made_up_results


def marks(profiles):
    claims = check_claims(summarize(made_up_results(profiles, sets=20)))
    return {claim.statement: claim.mark for claim in claims}


def test_results_like_the_papers_reproduce_it():
    # The paper gives both SVM, and NBTree with PART, as the most robust after MLP.
    for statement, mark in marks(AS_IN_THE_PAPER).items():
        assert mark == ("partly" if "most robust" in statement else "reproduced"), statement


def test_results_contrary_to_the_papers_reproduce_nothing():
    contrary = {
        "naive-bayes": (0.10, 0.12, 0.10),
        "knn": (0.11, 0.11, 0.09),
        "stump": (0.12, 0.03, 0.0),
        "oner": (0.13, 0.02, 0.0),
        "random-tree": (0.14, 0.04, -0.01),
        "svm": (0.15, 0.13, -0.01),
        "mlp": (0.16, 0.14, -0.01),
        "nbtree": (0.17, 0.15, 0.0),
        "part": (0.18, 0.16, 0.0),
        "c45": (0.09, 0.05, -0.4),
        "reptree": (0.08, 0.06, -0.4),
        "decision-table": (0.07, 0.07, -0.4),
    }
    assert set(marks(contrary).values()) == {"not reproduced"}


def test_a_significant_loss_is_no_win():
    given = marks(AS_IN_THE_PAPER | {"svm": (0.118, 0.0285, -0.006)})
    assert next(iter(given.values())) == "partly"


def test_the_report_holds_their_figures_and_their_table():
    summary = summarize(made_up_results(sets=20))
    report = make_page(summary, False, [])
    sections = {each.title.partition(":")[0]: each for each in report.sections}
    assert all(sections[f"Their Figure {number}"].figure for number in (2, 3, 4))
    assert [row[-1] for row in sections["Their Table 1"].grid.rows[:3]] == [
        "0.555",
        "0.110",
        "0.001",
    ]
    assert report.tables["learners"].set_index("name").bagged_mean_rank["stump"] == 12


def test_cells_computed_ahead_are_reused_and_no_claim_is_marked_on_them(tmp_path, run_cli):
    quick = ["reproduce", "liang", "--quick", "--out", tmp_path, "--json"]
    report = json.loads(run_cli(*quick, "--learners", "naive-bayes", "--repeats", 1).stdout)
    assert [claim["mark"] for claim in report["claims"]] == ["not tested"] * 18
    assert len(pd.read_csv(tmp_path / "datasets.csv")) == 7
    labels = set()
    run = reproduce(
        "liang",
        out=tmp_path,
        quick=True,
        learners=["naive-bayes", "oner"],
        repeats=1,
        progress=lambda label, *_: labels.add(label),
    )
    assert "70 of 70 cells" in labels
    assert run.to_dict().keys() == report.keys()
    assert run.to_frame().to_dict("records") == report["claims"]
    assert run.to_frame("learners")["name"].tolist() == ["naive-bayes", "oner"]
    assert run.to_html() == run.report.read_text()
    assert str(run).count("NOT TESTED") == len(run.claims)


@pytest.mark.parametrize(
    ("paper", "options", "message"),
    [
        ("lang", {}, "Did you mean 'liang'"),
        ("liang", {"cut": True}, "takes no cut"),
        ("liang", {"repeats": 0}, "repeats must be a whole number"),
        ("liang", {"learners": "tree"}, "no learner 'tree'"),
        ("theory", {"data": "."}, "takes no data"),
        ("fumera", {"data": "."}, "takes no --data"),
    ],
)
def test_an_option_that_does_not_fit_the_paper_is_refused(tmp_path, paper, options, message):
    with pytest.raises(InputError, match=message):
        reproduce(paper, out=tmp_path, quick=True, **options)


def test_the_protocol_says_which_sets_were_cut_or_left_out(tmp_path, reference, monkeypatch):
    monkeypatch.setattr(protocol, "COSTLY_SETS", ["zoo"])
    for name in ("iris", "labor", "zoo"):
        shutil.copy(reference / f"data/public/{name}.arff", tmp_path)
    with pytest.warns(UserWarning, match="is left out"):
        run = reproduce(
            "liang",
            out=tmp_path / "out",
            data=tmp_path,
            learners=["oner"],
            repeats=2,
            costly_repeats=1,
        )
    assert run.protocol[0].startswith("3 of our 48")
    assert (
        "2 repeats of stratified 10-fold cross-validation, but 1 repeat on zoo" in run.protocol[2]
    )
    assert sum("is left out" in warning for warning in run.warnings) == 45
