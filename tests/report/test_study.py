import shutil
import subprocess
from itertools import combinations

import numpy as np
import pytest

from bagwise.report.render.figure import new_axes, new_figure
from bagwise.report.render.labels import label_points
from bagwise.report.study.page import study_page, study_text, verdict, write_report
from bagwise.study.summary import summarize
from tests.study.studies import AS_IN_THE_PAPER, made_up_results, results_of

AWKWARD = {
    "my_model": (0.1, 0.1, 0.05),
    "<b>R&D</b> 5% $x$": (0.2, 0.1, -0.03),
    "#3": (0.3, 0.1, 0),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_report(summarize(made_up_results(AWKWARD, sets=10)), folder, for_paper=True)
    return folder


def test_the_page_holds_every_figure_and_keeps_names_as_text(report):
    page = (report / "report.html").read_text()
    assert page.count("<svg") == len(list(report.glob("*.pdf"))) == 6
    assert "&lt;b&gt;R&amp;D&lt;/b&gt; 5% $x$" in page
    assert "<b>" not in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tables_and_figures_compile_whatever_the_names(report):
    parts = [rf"\input{{{path.name}}}" for path in report.glob("*.tex")]
    parts += [rf"\includegraphics[width=6cm]{{{path.name}}}\par" for path in report.glob("*.pdf")]
    assert len(parts) == 11
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (report / "paper").mkdir()
    (report / "paper/paper.tex").write_text("\n".join([start, *parts, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-output-directory", "paper", "paper/paper.tex"]
    run = subprocess.run(command, cwd=report, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout


def test_the_verdict_tells_help_from_harm():
    said = verdict(summarize(made_up_results(AWKWARD, sets=10)))
    assert "bagging helps my_model; it harms <b>R&D</b> 5% $x$." in said
    assert "#3" not in said


def test_the_verdict_does_not_rest_on_a_test_that_has_no_power():
    summary = summarize(made_up_results(sets=8))
    assert "That takes 9" in summary.warnings[0]
    assert "random-tree (set0, set1," in verdict(summary)
    assert verdict(summarize(made_up_results(sets=9))).startswith("Across the data sets")


def test_twelve_learners_fit_a_terminal():
    lines = study_text(summarize(made_up_results()), "").splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(line.startswith(tuple(f"{n}  " for n in AS_IN_THE_PAPER)) for line in lines) == 12


@pytest.mark.parametrize(("centre", "spread"), [(0.5, 0.5), (0.5, 0.05), (0.5, 0), (0.02, 0.02)])
def test_twelve_labels_cover_neither_each_other_nor_a_point(centre, spread):
    points = centre + spread * np.random.default_rng(0).uniform(-1, 1, (12, 2))
    axes = new_axes(new_figure(6.4, 4.6))
    axes.set(xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
    label_points(axes, points, list(AS_IN_THE_PAPER))
    boxes = [each.get_window_extent() for each in axes.texts]
    assert len(boxes) == 12
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(box.count_contains(axes.transData.transform(points)) for box in boxes)
    assert all(axes.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_equal_gains_are_said_to_have_no_interval():
    scores = np.random.default_rng(0).uniform(0.2, 0.3, (9, 1, 1, 2, 5)) - [[[0]], [[0.01]]]
    summary = summarize(results_of(scores, ["c45"]))
    assert "No interval can be given" in " ".join(study_text(summary, "").split())
    page = study_page(summary)
    assert page.count(">none<") == 1 + 9 and "+1.00 to +1.00" not in page
