import html
import re
import warnings
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import sklearn
from matplotlib.figure import Figure
from sklearn.naive_bayes import GaussianNB

import bagwise
from bagwise.report.render import latex
from bagwise.report.render.figure import new_axes, new_figure
from bagwise.report.render.labels import label_points
from bagwise.report.study.document import write_report
from bagwise.report.study.figures import study_figures
from bagwise.report.study.sentences import bagging_verdict
from bagwise.report.study.tables import study_tables
from bagwise.workflows.study.plan import Provenance
from bagwise.workflows.study.summary import summarize
from tests.report.test_latex import METHODS, needs_latex, typeset
from tests.workflows.study.studies import AS_IN_THE_PAPER, made_up_results, results_of

AWKWARD = {
    "my_model": (0.1, 0.1, 0.05),
    "<b>R&D</b> 5% $x$": (0.2, 0.1, -0.03),
    "#3": (0.3, 0.1, 0),
}


def of_methods(scores, names, **options):
    """`scores` is (data sets, methods, repeats, folds)."""
    scores = np.repeat(np.asarray(scores)[:, :, None], 2, axis=2)
    return results_of(scores, names, methods=names, **options)


@pytest.fixture(scope="module")
def by_size():
    """Gains that follow the law, but for one size of the last learner."""
    sizes, scores = (2, 5, 50), made_up_results(AWKWARD, sets=10).datasets
    single = np.array([each.scores[0, ::2, None] for each in scores])
    gains = np.tile(0.04 - 0.06 / np.array(sizes), (3, 1))
    gains[2, 1] += 0.01
    scores = np.concatenate([single, single - gains[:, :, None, None]], axis=2)
    terms = np.random.default_rng(0).uniform(0.1, 0.2, (10, 3, 2, 5))
    return summarize(results_of(scores, AWKWARD, terms, sizes=sizes))


@pytest.fixture(scope="module")
def report(tmp_path_factory, by_size):
    folder = tmp_path_factory.mktemp("report")
    write_report(replace(by_size, folder=folder), for_paper=True)
    return folder


def test_the_page_holds_every_figure_and_keeps_names_as_text(report):
    page = (report / "report.html").read_text()
    assert page.count("<svg") == len(list(report.glob("*.pdf"))) == 7
    assert "&lt;b&gt;R&amp;D&lt;/b&gt; 5% $x$" in page
    assert "<b>" not in page


@needs_latex
def test_the_tables_and_figures_fit_two_columns_whatever_the_names(report):
    parts = [path.read_text() for path in report.glob("*.tex")]
    parts += [rf"\includegraphics[width=6cm]{{{path.name}}}\par" for path in report.glob("*.pdf")]
    assert len(parts) == 10 + 7
    assert typeset(report, parts, packages="booktabs,graphicx") == []


@needs_latex
@pytest.mark.parametrize("metric", ["error", "auc"])
def test_twelve_methods_fit_a_two_column_page_unscaled(tmp_path, metric):
    scores = np.random.default_rng(0).uniform(0.1, 0.9, (30, 12, 1, 1)) + np.array([0, 0.03, 0.01])
    results = of_methods(scores, METHODS, metric=metric)
    long = "Pipeline(steps=[" + "('standardscaler', StandardScaler(with_mean=False)), " * 4 + "])"
    plan = replace(results.plan, provenance=Provenance(dict.fromkeys(METHODS, long)))
    summary = summarize(replace(results, plan=plan))
    tables = [(name, each, each.caption) for name, each in study_tables(summary).items()]
    parts = [latex.table(grid, caption=caption, label=name) for name, grid, caption in tables]
    assert [name for name, *_ in tables] == ["scores", "datasets", "parameters", "times"]
    assert typeset(tmp_path, parts) == []


def test_the_main_table_has_the_best_in_bold_and_marks_against_the_control():
    folds = np.array([[[0, 0.01, 0.02], [0.01, 0, 0.02]], [[0.01, 0, 0.02], [0, 0.02, 0.01]]])
    means = np.array([[0.2, 0.1, 0.2], [0.1, 0.3, 0.1], [0.1, 0.4, 0.15]])
    scores = means[:, :, None, None] + folds[[0, 1, 1]]
    grid = study_tables(summarize(of_methods(scores, ["mine", "b", "c"])))["scores"]
    assert [list(row) for row in grid.rows] == [
        ["set0", "21.0 ± 0.9", "◦11.0 ± 0.9", "21.0 ± 0.9"],
        ["set1", "11.0 ± 0.9", "•31.0 ± 0.9", "11.0 ± 0.9"],
        ["set2", "11.0 ± 0.9", "•41.0 ± 0.9", "•16.0 ± 0.9"],
        ["Mean", "14.3", "27.7", "16.0"],
        ["Mean rank", "1.67", "2.33", "2.00"],
        ["W/T/L", "control", "2/0/1", "1/2/0"],
    ]
    bold = [[each.bold for each in row[1:]] for row in grid.rows[:3]]
    assert bold == [[False, True, False], [True, False, True], [True, False, False]]
    by_auc = study_tables(
        summarize(of_methods(scores, ["mine", "b", "c"], metric="auc"), control="b")
    )["scores"]
    assert by_auc.rows[2][1:] == ["•0.110 ± 0.009", "0.410 ± 0.009", "•0.160 ± 0.009"]
    assert by_auc.rows[2][2].bold


def test_the_law_is_tested_by_the_sizes_between_the_smallest_and_the_largest(by_size):
    follows, _, strays = by_size.size_curves
    assert [*follows.gains, *follows.law] == pytest.approx([0.01, 0.028, 0.0388] * 2)
    assert (follows.limit, strays.limit) == pytest.approx((0.04, 0.04))
    assert {row[0]: row[-1] for row in study_tables(by_size)["sizes"].rows}["#3"] == "1.00"


def test_every_figure_draws_on_the_callers_axes(by_size):
    for draw, *_ in study_figures(by_size).values():
        left, right = Figure(figsize=(12, 4)).subplots(1, 2)
        assert draw(right) is right.figure
        assert right.has_data() and not left.has_data()
        assert right.figure.axes == [left, right] and not right.figure.legends


def test_the_methods_paragraph_tells_what_ran_and_nothing_else(tmp_path):
    def paragraph(data, *learners, **options):
        with warnings.catch_warnings(action="ignore"):
            study = bagwise.run_study(data, *learners, out=tmp_path, **options)
        assert study.plot(kind="gains" if learners else None).axes
        return study.methods_paragraph()

    said = paragraph(["iris", "wine"], methods=[GaussianNB(), "oner"], cv=3, post_hoc="holm")
    for part in ["2 methods (GaussianNB and oner)", "1 repeat of stratified 3-fold", "Benavoli"]:
        assert part in said
    assert "For GaussianNB, nominal columns" in said and f"learn {sklearn.__version__}" in said
    assert not re.search("ensemble|Nemenyi|weights|group|minimises", said)

    X, y = bagwise.read_data("iris")
    options = {"metric": "balanced-error", "combine": "vote", "t_test": "paired", "members": [2, 3]}
    data, groups = {"a": (X, y, 1 + np.arange(150) % 2)}, {"a": np.arange(150) // 2}
    said = paragraph(data, ["oner", GaussianNB()], groups=groups, cv="2x2", **options)
    for part in ["of 2 and 3 members", "majority vote", "of a group", "weights", "paired t-test"]:
        assert part in said
    assert "oner predicted the class that minimises it" in said and "their own labels" in said
    assert not re.search("one-hot|Friedman|Wilcoxon|Nadeau", said)


def test_the_verdict_tells_help_from_harm():
    said = bagging_verdict(summarize(made_up_results(AWKWARD, sets=10)))
    assert "bagging helps my_model; it harms <b>R&D</b> 5% $x$." in said
    assert "#3" not in said


def test_the_verdict_does_not_rest_on_a_test_that_has_no_power():
    summary = summarize(made_up_results(sets=8))
    assert "That takes 9" in summary.warnings[0]
    assert "random-tree (set0, set1," in bagging_verdict(summary)
    assert bagging_verdict(summarize(made_up_results(sets=9))).startswith("Across the data sets")


def test_twelve_learners_fit_a_terminal():
    lines = repr(summarize(made_up_results())).splitlines()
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
    assert "No interval can be given" in " ".join(repr(summary).split())
    page = summary.to_html()
    assert page.count(">none<") == 1 + 9 and "+1.00 to +1.00" not in page


def test_the_parameters_name_what_the_scheme_sets_in_the_members(tmp_path):
    study = bagwise.run_study(
        ["iris"], ["tree"], members=3, scheme="forest", cv=2, out=tmp_path / "run"
    )
    assert "the members have max_features='sqrt'" in html.unescape(study.to_html())
