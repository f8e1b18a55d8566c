import json
import shutil

import numpy as np
import pandas as pd
import pytest

from bagwise import InputError, reproduce
from bagwise.papers.liang import protocol
from bagwise.papers.liang.claims import check_claims
from bagwise.papers.liang.evidence import LITERAL, Evidence
from bagwise.papers.liang.page import evidence
from bagwise.report.document import Grid, Plot, blocks
from bagwise.workflows.study.summary import summarize
from tests.workflows.study.studies import AS_IN_THE_PAPER, made_up_results


@pytest.fixture(autouse=True)
def few_simulations(monkeypatch):
    monkeypatch.setattr("bagwise.papers.claims.SIMULATIONS", 10)


def results(profiles, spreads=None):
    """A learner's error rate varies over the folds as its predictions do, or by `spreads`."""
    made = made_up_results(profiles, sets=20)
    spread = [(spreads or {}).get(name, variance) for name, (_, variance, _) in profiles.items()]
    for each in made.datasets:
        each.scores[...] += 10 * np.repeat(spread, 2)[:, None, None] * [[1], [-1]]
    return summarize(made)


def marks(profiles, spreads=None):
    return {claim.statement: claim.mark for claim in check_claims(results(profiles, spreads))}


def mark(words, changed, spreads=None):
    given = marks(AS_IN_THE_PAPER | changed, spreads)
    [found] = [each for statement, each in given.items() if words in statement]
    return found


def test_results_like_the_papers_reproduce_it():
    # The paper gives both SVM, and NBTree with PART, as the most robust after MLP.
    for statement, given in marks(AS_IN_THE_PAPER).items():
        assert given == "reproduced" or ("most robust" in statement and given == "partly")


@pytest.mark.parametrize(
    ("words", "changed"),
    [
        ("It does not for", {"naive-bayes": (0.17, 0.01, -0.05), "knn": (0.16, 0.036, -0.05)}),
        ("almost nothing", {"naive-bayes": (0.17, 0.01, -0.05), "knn": (0.16, 0.036, -0.05)}),
        ("gains most", {name: (*each[:2], 0) for name, each in AS_IN_THE_PAPER.items()}),
        ("gain more than", {name: (b, v, g - 0.05) for name, (b, v, g) in AS_IN_THE_PAPER.items()}),
        ("most stable (Figure", {name: (b, 0, g) for name, (b, _, g) in AS_IN_THE_PAPER.items()}),
        # The least stable learners make the best bags, since bagging removes their variance.
        ("needs both", dict.fromkeys(("mlp", "nbtree", "part"), (0.1, 0.2, 0.19))),
    ],
)
def test_losses_and_ties_do_not_pass_for_the_claim(words, changed):
    assert mark(words, changed) == "not reproduced"


def test_definition_2_is_about_the_error_rate_and_not_the_predictions():
    spreads = {"naive-bayes": 0.2, "svm": 0.3}
    assert mark("most stable (Figure", {}, spreads) == "reproduced"
    assert mark("Definition 2", {}, spreads) == "not reproduced"
    literal = Evidence.of(protocol.by_dataset(results(AS_IN_THE_PAPER, spreads))).means[LITERAL]
    assert (literal["naive-bayes"], literal["svm"]) == pytest.approx((10 / 11, 1))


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
    shown = list(blocks(evidence(summarize(made_up_results(sets=20))), "page"))
    figures = {each.name for each in shown if isinstance(each, Plot)}
    assert {"robustness-by-bias", "gains", "ranks"} <= figures
    tables = {each.name: each for each in shown if isinstance(each, Grid)}
    assert len(tables["wilcoxon"].rows) == 12
    assert "0.555" in shown[shown.index(tables["wilcoxon"]) + 1].text


def test_cells_computed_ahead_are_reused_and_no_claim_is_marked_on_them(tmp_path, run_cli):
    quick = ["reproduce", "liang", "--quick", "--out", tmp_path, "--json"]
    report = json.loads(run_cli(*quick, "--learners", "naive-bayes", "--repeats", 1).stdout)
    assert [claim["mark"] for claim in report["claims"]] == ["not tested"] * 19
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
    assert "2 repeats of stratified 10-fold" in run.protocol[1]
    assert "zoo has only 1 repeat" in run.protocol[1]
    assert sum("is left out" in warning for warning in run.warnings) == 45
