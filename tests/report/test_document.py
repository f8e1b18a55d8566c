from dataclasses import dataclass

import pytest

from bagwise.records import Result
from bagwise.report import documents
from bagwise.report.document import (
    Bullets,
    Document,
    Group,
    Heading,
    Paragraph,
    Plot,
    details,
    page_only,
    text_only,
)
from bagwise.report.render.figure import new_figure
from bagwise.report.render.grid import Grid


@dataclass(frozen=True, repr=False)
class Trial(Result):
    parts: list


def trial_document(trial):
    return Document("A trial", trial.parts)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(documents.DOCUMENTS, "Trial", f"{__name__}:trial_document")


@pytest.mark.parametrize(
    "block",
    [
        "R&D <b>",
        Paragraph("R&D <b>", "verdict", "Label"),
        Heading("R&D <b>", in_text=True),
        Bullets(["R&D <b>"]),
        Grid(["a"], [["R&D <b>"]]),
        Grid(["a"], [["1"]], caption="R&D <b>"),
        Group([None, lambda: ["R&D <b>"]], "Folded"),
    ],
)
def test_a_trial_block_appears_in_the_text_and_the_page(block):
    trial = Trial([block])
    assert "R&D <b>" in repr(trial)
    assert "R&amp;D &lt;b&gt;" in trial.to_html()
    assert "<b>" not in trial.to_html()


def test_each_medium_shows_its_own_parts():
    trial = Trial(["Always.", text_only("Printed."), details("Detailed."), page_only("Paged.")])
    assert repr(trial) == "Always.\n\nPrinted."
    assert trial.to_text(details=True) == "Always.\n\nPrinted.\n\nDetailed."
    page = trial.to_html(title="Iris")
    assert all(each in page for each in ("Always.", "Detailed.", "Paged.", "<h1>Iris: a trial"))
    assert "Printed." not in page


def test_text_computes_nothing_that_it_does_not_show():
    assert repr(Trial([Plot(pytest.fail), page_only(pytest.fail), "Done."])) == "Done."


def test_named_blocks_become_files_for_a_paper(tmp_path):
    grid = Grid(["a"], [["5%"]], caption="Scores.", name="scores")
    trial = Trial([grid, Plot(new_figure, name="curve"), Paragraph("a_b", name="method"), "No."])
    files = trial._write_latex(tmp_path)
    assert [each.name for each in files] == ["scores.tex", "curve.pdf", "method.tex"]
    assert all(each in files[0].read_text() for each in (r"5\%", "tab:scores", "Scores."))
    assert files[1].read_bytes().startswith(b"%PDF")
    assert r"a\_b" in files[2].read_text()
