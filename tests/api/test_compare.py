import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from bagwise import BagwiseWarning, InputError, compare
from bagwise.report.render.figure import GREY
from bagwise.workflows.compare.compare import pairwise_wilcoxon


def errors(methods=5, sets=30, step=0.3, names=None):
    noise = np.random.default_rng(0).normal(size=(sets, methods))
    columns = names or [f"m{number}" for number in range(methods)]
    index = [f"set {number}" for number in range(sets)]
    return pd.DataFrame(noise + step * np.arange(methods), index, columns)


def study_scores():
    cells = itertools.product(
        [f"set {n}" for n in range(20)], ["c45"], ["bagged", "single"], [0], [0, 1]
    )
    frame = pd.DataFrame(cells, columns=["dataset", "learner", "method", "repeat", "fold"])
    return frame.assign(score=0.1 + 0.1 * (frame["method"] == "single") + 0.2 * frame["fold"])


@pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
@pytest.mark.parametrize(("alpha", "difference"), [(0.05, 1.25), (0.10, 1.12)])
def test_demsars_ranks(reference, alpha, difference):
    path = reference / "tables/demsar2006_table6_ranks.csv"
    result = compare(path, higher_is_better=False, alpha=alpha)
    expected = {"C4.5": 3.143, "C4.5+m": 2.0, "C4.5+cf": 2.893, "C4.5+m+cf": 1.964}
    assert result.mean_ranks == pytest.approx(expected, abs=5e-4)
    assert result.friedman[:2] == pytest.approx((9.28, 3.69), abs=5e-3)
    assert result.critical_difference == pytest.approx(difference, abs=5e-3)
    assert result.differ("C4.5", "C4.5+m") == (alpha == 0.10)


def test_demsars_rounded_scores_hold_one_more_tie(reference):
    result = compare(reference / "tables/demsar2006_table6.csv", higher_is_better=True)
    assert result.friedman.chi2 == pytest.approx(9.857, abs=5e-4)


def test_demsars_pair(reference):
    [pair] = compare(reference / "tables/demsar2006_table2.csv", higher_is_better=True).pairs
    assert (pair.a, pair.wilcoxon_t, pair.wins, pair.losses) == ("C4.5+m", 12, 10, 2)


def test_garcia_and_herreras_table(reference):
    result = compare(reference / "tables/garcia_herrera2008_accuracy.csv", higher_is_better=True)
    expected = {"C4.5": 2.1, "k-NN(k=1)": 3.25, "NaiveBayes": 2.2, "Kernel": 4.333, "CN2": 3.117}
    assert result.mean_ranks == pytest.approx(expected, abs=5e-4)
    found = (*result.friedman[:2], result.critical_difference)
    assert found == pytest.approx((39.647, 14.309, 1.114), abs=5e-4)


def test_the_direction_is_required_obeyed_and_stated():
    with pytest.raises(TypeError, match="higher_is_better"):
        compare(errors())
    with pytest.raises(InputError, match="True or False"):
        compare(errors(), higher_is_better="no")
    lower, higher = (compare(errors(step=2), higher_is_better=each) for each in (False, True))
    assert list(lower.mean_ranks) == list(higher.mean_ranks)[::-1] == list(errors().columns)
    assert "Lower scores are better" in str(lower)


@pytest.mark.parametrize(
    ("cell", "fault"), [(np.nan, "is empty"), (np.inf, "finite"), ("n/a", "'n/a'")]
)
@pytest.mark.parametrize("column", ["m0", "m2"])
def test_a_bad_cell_is_named(cell, fault, column):
    scores = errors().astype(object)
    scores.loc["set 7", column] = cell
    with pytest.raises(InputError, match=f"'{column}' on 'set 7' .*{fault}"):
        compare(scores, higher_is_better=False)


def test_many_methods_on_few_sets_draw_a_warning():
    with pytest.warns(BagwiseWarning) as caught:
        compare(errors(12, 6), higher_is_better=False)
    assert "almost no power: the critical difference is 6.8 ranks" in str(caught[0].message)
    assert "at least 12 data sets" in str(caught[1].message)


def test_equal_methods_are_seldom_told_apart_although_36_pairs_are_tested():
    tables, pairs = (
        np.random.default_rng(1).normal(size=(40, 60, 9)),
        list(itertools.combinations(range(9), 2)),
    )
    runs = [pairwise_wilcoxon(dict(enumerate(each.T)), pairs) for each in tables]
    assert np.mean([any(pair.wilcoxon_p < 0.05 for pair in run) for run in runs]) > 0.4
    assert np.mean([any(pair.holm_p < 0.05 for pair in run) for run in runs]) <= 0.1


def test_identical_methods_do_not_differ():
    result = compare({"a": np.arange(48) / 7, "b": np.arange(48) * (1 / 7)}, higher_is_better=True)
    assert (result.friedman.p, result.pairs[0].holm_p, result.groups) == (1, 1, [["a", "b"]])


def test_the_order_of_rows_and_columns_changes_nothing():
    scores = errors().assign(twin=errors()["m2"])
    shuffled = scores.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    assert compare(scores, higher_is_better=False) == compare(shuffled, higher_is_better=False)


def test_groups_hold_exactly_the_pairs_within_the_critical_difference():
    result = compare(errors(8), higher_is_better=False)
    assert len(result.groups) > 2
    for (a, first), (b, second) in itertools.combinations(result.mean_ranks.items(), 2):
        assert result.differ(a, b) == (second - first >= result.critical_difference)


def test_names_may_be_in_the_first_column_even_of_a_filtered_frame():
    scores = errors()
    filtered = scores.reset_index().iloc[[0, *range(2, 30)]]
    expected = compare(scores.drop("set 1"), higher_is_better=False)
    assert compare(filtered, higher_is_better=False) == expected


def test_a_closing_row_of_means_is_not_a_data_set():
    scores = errors()
    scores.loc["Average rank"] = [1, 2, 3, 4, 5]
    with pytest.warns(BagwiseWarning, match="Left out 'Average rank'"):
        assert compare(scores, higher_is_better=False).datasets == 30


@pytest.mark.parametrize("closing", [["Mean over UCI"], ["Wins vs. knn", "Best of three"]])
def test_rows_that_may_be_summaries_never_count_in_silence(closing):
    scores = errors().reindex([*errors().index, *closing], fill_value=0.5)
    with pytest.warns(BagwiseWarning, match=f"Counted as a data set: '{closing[0]}'"):
        compare(scores, higher_is_better=False)


@pytest.mark.parametrize("names_follow", [False, True])
def test_a_first_column_of_ids_is_not_a_method(names_follow):
    scores = errors().reset_index(drop=not names_follow)
    scores.insert(0, "id", range(31, 61))
    with pytest.warns(BagwiseWarning, match="'id', for the data sets' names"):
        assert compare(scores, higher_is_better=False) == compare(errors(), higher_is_better=False)


def test_a_tie_for_the_first_place_has_no_winner():
    scores = errors(2, step=9).assign(twin=lambda frame: frame["m0"])
    verdict = " ".join(str(compare(scores, higher_is_better=False)).split())
    assert "m0 and twin share the first place, and are significantly better than every" in verdict


def test_the_largest_float_may_stand_for_a_failed_run():
    scores = errors(2).assign(failed=np.finfo(float).max / 2)
    assert compare(scores, higher_is_better=False).mean_ranks["failed"] == 3


def test_folds_do_not_pass_for_data_sets():
    with pytest.raises(InputError, match="More than one data set is named 'set 0'"):
        compare(pd.concat([errors(), errors()]), higher_is_better=False)


@pytest.mark.parametrize("scores", [{"a": [1, 2]}, {"a": [1], "b": [2]}, {}, 3, np.ones((3, 201))])
def test_a_table_that_cannot_be_compared_is_refused(scores):
    with pytest.raises(InputError):
        compare(scores, higher_is_better=False)


def test_a_studys_folds_are_averaged():
    result = compare(study_scores(), higher_is_better=False)
    assert result.mean_scores == pytest.approx({"c45 (bagged)": 0.2, "c45 (single)": 0.3})
    assert result.to_frame()["mean_rank"].tolist() == [1, 2]


def test_a_data_set_with_fewer_folds_is_named():
    with pytest.warns(BagwiseWarning, match="fewer folds for 'set 0' than"):
        compare(study_scores().drop([1, 3]), higher_is_better=False)


def test_an_unfinished_study_is_refused():
    with pytest.raises(InputError, match=r"'c45 \(single\)' on 'set 0, repeat 0, fold 1'.*resume"):
        compare(study_scores().drop(3), higher_is_better=False)


@pytest.mark.parametrize("kind", ["diagram", "bars"])
@pytest.mark.parametrize(("methods", "step"), [(2, 1), (12, 0), (25, 0.3)])
def test_no_label_overlaps_another_or_leaves_the_figure(kind, methods, step):
    names = [f"WWW a very long name with $x_1$ in it, number {n}" for n in range(methods)]
    figure = compare(errors(methods, 40, step, names), higher_is_better=False).plot(kind=kind)
    figure.draw_without_rendering()
    [axes] = figure.axes
    texts = axes.texts if kind == "diagram" else axes.get_yticklabels()
    boxes = [each.get_window_extent() for each in texts]
    assert sum("WWW" in each.get_text() for each in texts) == methods
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize("post_hoc", ["nemenyi", "holm"])
def test_a_bar_has_a_dot_for_each_of_its_methods_and_they_have_its_letter(post_hoc):
    result = compare(errors(8), higher_is_better=False, post_hoc=post_hoc)
    [axes] = result.plot().axes
    stems = [line.get_xdata()[0] for line in axes.lines if line.get_color() == GREY]
    x = dict(zip(result.mean_ranks, stems, strict=True))
    bars = [list(line.get_xdata()) for line in axes.lines if line.get_marker() == "o"]
    assert bars == [[x[name] for name in group] for group in result.groups]
    texts = [each.get_text() for each in axes.texts]
    first = [("a" in texts[texts.index(name) + 2]) for name in result.mean_ranks]
    assert first == [name in result.groups[0] for name in result.mean_ranks]


@pytest.mark.parametrize("kind", ["diagram", "bars"])
def test_a_figure_is_drawn_on_the_callers_axes(kind):
    figure = Figure(figsize=(11, 3), layout="constrained")
    other, mine = (part.add_subplot() for part in figure.subfigures(1, 2))
    assert compare(errors(), higher_is_better=False).plot(kind=kind, ax=mine) is figure
    figure.draw_without_rendering()
    assert mine.lines and not other.lines and len(figure.axes) == 2
    assert figure.get_constrained_layout()
    assert all(mine.bbox.contains(*each.get_window_extent().p0) for each in mine.texts)


def test_the_page_stands_alone_and_keeps_names_as_text():
    names = ["<script>alert(1)</script>", '"><img src=x>', "{{ 7 * 7 }}"]
    result = compare(errors(3, names=names), higher_is_better=False)
    page = result.to_html()
    assert page.count("<svg") == 2
    assert "&lt;script&gt;" in page and "{{ 7 * 7 }}" in page
    assert not any(tag in page for tag in ("<script", "<img", "<link", 'href="http'))
    assert "<style" not in result._repr_html_()


def test_python_takes_the_commands_options(tmp_path):
    errors().to_csv(tmp_path / "scores.csv", sep="!")
    outputs = {"plot": tmp_path / "ranks.svg", "report": tmp_path / "ranks.html"}
    options = {"higher_is_better": False, "ignore": "m4"}
    result = compare(tmp_path / "scores.csv", separator="!", **options, **outputs)
    assert result.mean_ranks == compare(errors(), **options).mean_ranks
    assert "m4" not in result.mean_ranks
    assert all("Critical difference" in path.read_text() for path in outputs.values())
    with pytest.raises(TypeError, match="'separator'"):
        compare(errors(), separator="!", **options)
