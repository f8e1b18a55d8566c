"""The same scores, in the forms in which they are published."""

import warnings
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

from bagwise import BagwiseWarning, InputError, compare
from tests.workflows.compare.references import table

SCORES = (100 * table("small")).round(1)
LONG = (
    SCORES.rename_axis("dataset")
    .reset_index()
    .melt("dataset", var_name="method", value_name="accuracy")
)
RUNS = pd.concat(LONG.assign(fold=n, accuracy=LONG["accuracy"] + n - 1) for n in range(3))
STUDY = RUNS.rename(columns={"method": "learner", "accuracy": "score"}).assign(
    method="single", repeat=0
)


@pytest.fixture(params=["frame", "file"])
def read(request, tmp_path):
    """The scores that are compared, and the warnings."""

    def read(frame, **options):
        frame = frame.reset_index(drop=True)
        if request.param == "file":
            frame.to_csv(tmp_path / "scores.csv", index=False)
            frame = tmp_path / "scores.csv"
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            scores = compare(frame, higher_is_better=True, **options).scores
        return scores, " ".join(str(each.message) for each in caught)

    return read


def same(scores, expected=SCORES):
    pd.testing.assert_frame_equal(
        scores, expected, check_like=True, check_index_type=False, check_column_type=False
    )


@pytest.mark.parametrize(
    "form",
    ["{}(7.1)", "{} (0.25)", "{} ± 7.1", "{}±7", "{} +/- 7.1", "{} $\\pm$ 7.1", "{}(7.1)•", "{}*"],
)
def test_a_score_with_its_deviation_is_read_as_its_mean(read, form):
    same(read(SCORES.map(form.format).reset_index(names="data"))[0])
    same(read(LONG.assign(accuracy=LONG["accuracy"].map(form.format)))[0])


def test_names_may_stand_in_any_column_and_other_text_is_named(read):
    wide = SCORES.reset_index(names="data")
    same(read(wide.iloc[:, ::-1])[0])
    with pytest.raises(InputError, match=r"'Remarks' holds text.*`ignore`"):
        read(wide.assign(Remarks="checked"))


def test_a_deviation_may_follow_a_decimal_comma(read):
    same(read(SCORES.map(lambda x: f"{x} ± 7.1".replace(".", ",")).reset_index(names="data"))[0])
    thousandths = SCORES.map(lambda x: f"{x:.3f} ± 7".replace(".", ",")).reset_index(names="data")
    with pytest.raises(InputError, match="decimal mark or a thousands separator"):
        read(thousandths)


@pytest.mark.parametrize("value", ["68.4-70.1", "68.4 7.1", "68.4/7.1", "(7.1)", "68.4(n=3)"])
def test_what_only_resembles_a_score_is_refused(read, value):
    scores = SCORES.map("{}(7.1)".format)
    scores.loc["set 3", "B"] = value
    with pytest.raises(InputError, match=r"'B' on 'set 3' is"):
        read(scores.reset_index(names="data"))


@pytest.mark.parametrize("form", ["{}", "{} ± 7.1"])
def test_a_table_needs_no_names(read, form):
    same(read(SCORES.map(form.format))[0].set_axis(SCORES.index))


@pytest.mark.parametrize(
    "names",
    [
        ("dataset", "method"),
        ("Data set", "Classifier"),
        ("task_id", "who"),
        ("where", "model_name"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_long_table_is_read_in_any_order(read, names, step):
    scores, said = read(LONG.set_axis([*names, "accuracy"], axis=1).iloc[::step, ::step])
    same(scores)
    assert not said


def test_data_sets_may_be_numbers_in_a_long_table(read):
    scores, _ = read(
        LONG.assign(dataset=LONG["dataset"].str[4:].astype(int))[["method", "dataset", "accuracy"]]
    )
    same(scores, SCORES.rename(lambda name: name[4:]))


@pytest.mark.parametrize(
    "runs",
    [
        RUNS,
        RUNS.drop(columns="fold"),
        RUNS.assign(family="trees", fold="f" + RUNS["fold"].astype(str)),
        RUNS.pivot(index=["dataset", "fold"], columns="method", values="accuracy").reset_index(),
    ],
    ids=["long", "unnumbered", "texts", "wide"],
)
def test_runs_are_averaged_and_it_says_so(read, runs):
    scores, said = read(runs)
    same(scores)
    assert said == "Averaged the 3 runs of each method on each data set."


def test_a_polars_frame_is_read_as_one_of_pandas():
    polars = pytest.importorskip("polars")
    for frame in (SCORES.reset_index(names="data"), LONG):
        same(compare(polars.DataFrame(frame.to_dict("list")).lazy(), higher_is_better=True).scores)


def test_the_keys_may_be_in_the_index():
    same(compare(LONG.set_index(["dataset", "method"]), higher_is_better=True).scores)
    same(compare(LONG.set_index("dataset"), higher_is_better=True).scores)


def test_any_labels_of_a_wide_frame_are_names():
    rows = pd.MultiIndex.from_product([["a", "b"], list("stuvwxy")], names=["data", "noise"])
    for columns in (pd.MultiIndex.from_product([["a", "b"], [1, 2]]), pd.Index([0.5, 1, 2, 4])):
        scores = compare(
            pd.DataFrame(SCORES.to_numpy(), rows, columns), higher_is_better=True
        ).scores
        assert (len(scores), list(scores)) == (14, [str(name) for name in columns])


def test_unequal_numbers_of_runs_are_named(read):
    assert (
        "2 to 3 runs of each method on each data set. Some have fewer on 'set 0'"
        in read(RUNS.iloc[1:])[1]
    )


def test_the_score_is_chosen_among_several(read):
    timed = RUNS.drop(columns="fold").assign(seconds=np.arange(len(RUNS)) / 7)
    same(read(timed, score="Accuracy")[0])
    with pytest.raises(InputError, match=r"'accuracy', 'seconds' could be the score.*`score`"):
        read(timed)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (LONG.set_axis(["x", "y", "z"], axis=1), {}, "which of 'x', 'y' names which"),
        (RUNS.rename(columns={"fold": "depth"}), {"score": "accuracy"}, "differ in 'depth'"),
        (pd.concat([LONG.assign(part="train"), LONG.assign(part="test")]), {}, "differ in 'part'"),
        (
            pd.concat([LONG.assign(split="train"), LONG.assign(split="test")]),
            {},
            "differ in 'split'",
        ),
        (pd.concat([RUNS, RUNS[:1]]), {}, "'A' on 'set 0, fold 0' is repeated"),
        (LONG[1:], {}, "'A' on 'set 0' is empty"),
        (LONG.replace("set 2", None), {}, "'dataset' is blank"),
        (LONG, {"score": "acuracy"}, "Did you mean 'accuracy'"),
    ],
)
def test_what_is_ambiguous_or_missing_is_named(read, frame, options, message):
    with pytest.raises(InputError, match=message):
        read(frame, **options)


def test_columns_that_may_not_be_methods_never_count_in_silence(read):
    wide = SCORES.reset_index(names="data")
    assert "Counted as a method: 'Mean'" in read(wide.assign(Mean=70.5))[1]
    assert "'fold' may number runs" in read(wide.assign(fold=range(10, 24)))[1]
    assert read(wide.rename(columns={"A": "REP", "B": "SET"}))[0].shape == (14, 4)


def test_a_row_a_method_is_refused_until_the_user_says_so(read):
    turned = SCORES.T.reset_index(names="Classifier")
    with pytest.raises(InputError, match="rows seem to be methods"):
        read(turned)
    same(read(turned, method="classifier")[0])
    same(read(turned, dataset="classifier")[0], SCORES.T)


def test_the_columns_of_a_long_table_can_be_named(read):
    other = RUNS.set_axis(["task", "framework", "auc", "fold"], axis=1)
    other["models"] = np.where(other["framework"] == "C", np.nan, np.arange(len(other)) % 9)
    same(read(other, dataset="task", method="framework", score="auc")[0])
    same(read(other, score="auc")[0])
    with pytest.raises(InputError, match="'models', 'framework' names which"):
        read(other.fillna(0), score="auc")
    same(read(LONG.set_axis(["x", "y", "z"], axis=1), method="y")[0])


def test_some_cells_may_have_a_note_and_others_none(read):
    mixed = SCORES.astype(object)
    mixed.iloc[1, 0] = f"{mixed.iloc[1, 0]} (2)"
    same(read(mixed.reset_index(names="data"))[0])


def test_a_studys_plain_methods_keep_their_names(read):
    same(read(STUDY)[0])
    bagged = STUDY[STUDY["learner"] == "A"].assign(method="bagged")
    assert set(read(pd.concat([STUDY, bagged]))[0]) == {"A (single)", "A (bagged)", "B", "C", "D"}
    forest = STUDY.assign(members=1)
    forest.loc[forest["learner"] == "A", ["method", "members"]] = "bagged", 50
    same(read(forest)[0])
    assert "c45 (single)" in read(STUDY.replace("A", "c45"))[0]


@pytest.mark.parametrize("single_sizes", [[None], [1], [5, 10]])
def test_each_size_of_a_studys_bags_is_a_method(read, single_sizes):
    parts = [STUDY.assign(members=size) for size in single_sizes]
    parts += [STUDY.assign(method="bagged", members=m, score=STUDY["score"] + m) for m in (5, 10)]
    scores, _ = read(pd.concat(parts).infer_objects())
    assert len(scores.columns) == 12
    assert (scores["B (bagged, 10)"] - scores["B (single)"]).tolist() == pytest.approx([10] * 14)


@pytest.mark.parametrize(
    "study",
    [
        pd.concat([STUDY.assign(metric="auc"), STUDY.assign(metric="error", score=0.5)]),
        STUDY.rename(columns={"score": "auc"}).assign(error=0.5),
    ],
    ids=["rows", "columns"],
)
def test_one_of_a_studys_metrics_must_be_chosen(read, study):
    same(read(study, score="auc")[0])
    with pytest.raises(InputError, match=r"'auc', 'error'.*`score`"):
        read(study)


def test_the_published_long_table_is_read(reference):
    path = reference / "tables/long_format_example.csv"
    expected = pd.read_csv(path).pivot(
        index="dataset_name", columns="classifier_name", values="accuracy"
    )
    same(
        compare(path, higher_is_better=True).scores, expected.rename_axis(index=None, columns=None)
    )


def test_the_published_table_without_names_is_read(reference):
    path = reference / "tables/no_names_example.csv"
    with pytest.warns(BagwiseWarning, match="Found no names"):
        scores = compare(path, higher_is_better=True).scores
    same(scores.reset_index(drop=True), pd.read_csv(path))


@pytest.mark.parametrize("form", ["{}±1.0 ●", "{}(1.0) v", r"${} \pm 1.0$"])
def test_marks_of_significance_and_dollars_are_dropped(form, read):
    scores, _ = read(SCORES.map(form.format).rename_axis("dataset").reset_index())
    assert np.array_equal(scores, SCORES)


@pytest.mark.parametrize(
    "name",
    ["A std", "A_sd", "stdB", "A ±", "A (rank)", "#", "n_rows", "Instances", "No. of classes"],
)
def test_a_column_of_deviations_or_counts_is_left_out(read, name):
    scores, said = read(SCORES.assign(**{name: 70.5}).reset_index(names="dataset"))
    same(scores)
    assert f"Left out {name!r}" in said


@pytest.mark.parametrize("other", [0.8, np.arange(14) * 500 + 1000])
def test_a_column_in_another_unit_is_refused(read, other):
    with pytest.raises(InputError, match="'other' are on another scale"):
        read(SCORES.assign(other=other).reset_index(names="dataset"))


def test_summaries_are_left_out_by_their_names_or_by_their_numbers(read):
    named = ["Average_Rank", "Wins", "#Best", "Geometric mean", "Ave.", "W/T/L", "Std. dev."]
    rows = dict.fromkeys(named, SCORES.iloc[0] / 9)
    rows["Mittel"] = SCORES.mean().round(1)
    rows["Rang"] = SCORES.rank(axis=1, ascending=False).mean().round(2)
    rows["Siege"] = SCORES.eq(SCORES.max(axis=1), axis=0).sum()
    same(read(pd.concat([SCORES, pd.DataFrame(rows).T]).reset_index(names="dataset"))[0])
    same(read(SCORES.assign(Mittel=SCORES.mean(axis=1).round(2)).reset_index(names="dataset"))[0])


def test_names_that_only_resemble_summaries_stay(read):
    scores = SCORES.set_axis(["mean shift", "SE-ResNet", "ResNet", "ID3"], axis=1)
    scores = scores.rename({"set 12": "wine", "set 13": "best-buy"})
    same(read(scores.reset_index(names="dataset"))[0], scores)


@pytest.mark.parametrize("in_a_column", [False, True])
@pytest.mark.parametrize(
    ("metric", "higher", "is_refused"),
    [
        ("Error rate", True, True),
        ("test_accuracy", False, True),
        ("error", False, False),
        ("neg_log_loss", True, False),
        ("1 - AUC", False, False),
    ],
)
@pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
def test_a_direction_against_the_metrics_name_is_refused(metric, higher, is_refused, in_a_column):
    long = LONG.assign(metric=metric).rename(columns={"accuracy": "score"})
    forms = (
        [long]
        if in_a_column
        else [LONG.rename(columns={"accuracy": metric}), SCORES.add_suffix(f" {metric}")]
    )
    for frame in forms:
        with pytest.raises(InputError, match="scores are better") if is_refused else nullcontext():
            compare(frame, higher_is_better=higher)


@pytest.mark.parametrize("extra", ["deviations as methods", "deviations as rows", "counts"])
def test_deviations_and_counts_are_left_out_in_any_layout(extra):
    rng = np.random.default_rng(0)
    given = clean = pd.DataFrame(rng.uniform(0.6, 0.9, (8, 3)), list("stuvwxyz"), list("ABC"))
    if extra == "deviations as methods":
        both = clean.join(clean.add_suffix(" std") / 9).rename_axis("dataset").reset_index()
        given = both.melt("dataset", var_name="method", value_name="accuracy")
    elif extra == "deviations as rows":
        given = pd.concat([clean, clean.add_suffix(" std", axis=0) / 9])
    else:
        given = pd.concat([clean, pd.DataFrame([[7, 2, 0]], ["#1st"], list("ABC"))])
    with pytest.warns(BagwiseWarning, match="Left out"):
        compared = compare(given, higher_is_better=True)
    assert compared.scores.equals(clean)
