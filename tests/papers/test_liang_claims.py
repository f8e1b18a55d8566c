"""With the noise of the published run, each rule passes a true claim and fails a false one."""

from pathlib import Path

import pandas as pd
import pytest

from bagwise.papers import claims
from bagwise.papers.liang.claims import BEST, RULES, WORST
from bagwise.papers.liang.evidence import LITERAL, Evidence

DOCS = Path(__file__).parents[2] / "docs"
MEASURED = Evidence.of(pd.read_csv(DOCS / "results/liang-datasets.csv"))
TRUE = MEASURED.with_their_gains()
ORDER = MEASURED.order("bagged")


def gains(**means):
    return TRUE.with_means("gain", {name.replace("_", "-"): each for name, each in means.items()})


def behind(by, *names):
    return TRUE.with_places(by, names, last=True)


FALSE = [
    ("Table 1", gains(mlp=0)),
    ("It does not for", gains(knn=1)),
    ("gains most", gains(random_tree=2)),
    ("nearly 6", gains(random_tree=3.5)),
    ("almost nothing", gains(knn=1)),
    ("gain more than", gains(svm=-0.3)),
    ("Breiman", behind("variance", *MEASURED.order("gain")[:4])),
    ("by bias as Figure 2", behind("bias", "svm")),
    ("by error as Definition 1", behind("error", "svm")),
    ("most stable (Figure", behind("variance", "svm")),
    ("Definition 2", behind(LITERAL, "svm")),
    ("is like kNN", behind("variance", "mlp")),
    ("(Conclusions)", behind("error", "part")),
    ("weakest", TRUE.with_places("error", ["oner"])),
    ("rank best", behind("bagged", "part")),
    ("rank worst", TRUE.with_places("bagged", ["oner"])),
    ("two groups", TRUE.with_means("bagged", dict.fromkeys(BEST, 6) | dict.fromkeys(WORST, 7))),
    ("main conclusion", behind("bias", *ORDER[:3])),
    ("needs both", behind("variance", *ORDER[:3])),
]


def rule_of(words):
    [test] = [test for statement, _, test, *_ in RULES.tests if words in statement]
    return test


@pytest.fixture(scope="module")
def marked():
    return RULES.check(MEASURED)


def test_each_rule_passes_a_true_claim(marked):
    for claim, (_, _, test, make_true, _) in zip(marked, RULES.tests, strict=True):
        assert test(make_true(MEASURED))[1] == "reproduced", claim
        # The most robust learners are nearly tied, so a true claim about two is often missed.
        assert claim.power >= (0.6 if "SVM are the most robust" in claim.statement else 0.8), claim


@pytest.mark.parametrize(("words", "evidence"), FALSE, ids=[words for words, _ in FALSE])
def test_each_rule_fails_a_false_claim(words, evidence, monkeypatch):
    monkeypatch.setattr(claims, "SIMULATIONS", 60)
    assert claims.pass_rate(rule_of(words), RULES.simulate(evidence)) <= 0.1


def test_every_claim_has_a_false_version():
    assert [rule_of(words) for words, _ in FALSE] == [each[2] for each in RULES.tests]


def test_the_page_of_results_has_these_marks(marked):
    page = (DOCS / "reproduce-liang.md").read_text(encoding="utf-8")
    rows = [line for line in page.splitlines() if line.endswith("** |")]
    assert [row.split("**")[-2] for row in rows] == [claim.mark for claim in marked]
