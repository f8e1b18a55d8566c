"""Tables with a row for each data set and method, or for each run of these, such as a study's.

Columns are recognised by their names. What else tells two rows apart must be ignored by the user,
since averaging over it could mix different things.
"""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import pandas as pd

from bagwise.errors import InputError, check_choice, quoted
from bagwise.readers.options import find_column
from bagwise.workflows.compare.score_values import as_names, holds_ids, holds_names

_SUFFIX = r"s?([ _.-]?(name|id|index|idx|number|no|nr))?"
_ROLES = {
    "dataset": rf"(key_)?(data[ _.-]?set|data|task|problem|benchmark|set){_SUFFIX}",
    "method": rf"(key_)?(method|classifier|model|algorithm|algo|learner|estimator|scheme){_SUFFIX}",
    "run": rf"(key_)?(run|fold|repeat|repetition|rep|resample|split|seed|trial|iteration){_SUFFIX}",
    "metric": rf"(metric|measure){_SUFFIX}",
}
_STUDY = ["dataset", "learner", "method", "repeat", "fold"]


class Runs(NamedTuple):
    """Unparsed scores with a column a method. The index has the data set, and then the run."""

    scores: pd.DataFrame
    is_study: bool = False
    metric: str = ""


def with_role(role: str, names: Collection[Any]) -> list[str]:
    return [name for name in names if re.fullmatch(_ROLES[role], str(name).strip(), re.IGNORECASE)]


def is_long(frame: pd.DataFrame) -> bool:
    """Whether a column names the method of each row, and another the data set."""
    named = [*with_role("dataset", frame.columns), *with_role("method", frame.columns)]
    runs = run_columns(frame)
    keys = [
        name
        for name, values in frame.items()
        if name not in runs
        and values.duplicated().any()
        and (holds_names(values) or (name in named and holds_ids(values)))
    ]
    return set(_STUDY) <= set(frame) or len(keys) > 1


def run_columns(frame: pd.DataFrame) -> list[str]:
    """Runs are numbered, as 3 or fold3: a "split" of train and test, or a method "REP", is none."""
    return [
        name
        for name in with_role("run", frame.columns)
        if all(re.fullmatch(r"[^.,]*\d", each) for each in as_names(frame[name].dropna().unique()))
    ]


def run_labels(runs: pd.DataFrame) -> list[str]:
    """Such as ", repeat 0, fold 1" for each row, to follow its data set's name."""
    labels = [[f", {name} {each}" for each in as_names(runs[name])] for name in runs]
    return ["".join(each) for each in zip([""] * len(runs), *labels, strict=True)]


def pivoted(
    frame: pd.DataFrame,
    score: str | None,
    learners: Collection[str],
    dataset: str | None,
    method: str | None,
) -> Runs:
    """`learners` are the names that keep "(single)" in a study's table that has no bags."""
    is_study = set(_STUDY) <= set(frame) and not (dataset or method)
    frame, score, metric = _of_one_metric(frame, score)
    runs = [name for name in run_columns(frame) if name not in (dataset, method)]
    if is_study:
        dataset, methods = "dataset", [n for n in ("learner", "method", "members") if n in frame]
    else:
        dataset, method = _key_columns(frame, [*runs, score], dataset, method)
        methods = [method]
    others = [name for name in frame.columns if name not in (dataset, *methods, *runs)]
    score = _score_column(frame, others, score)
    for name in (dataset, *methods[:2], *runs):
        if (blank := frame[name].isna()).any():
            raise InputError(f"{name!r} is blank in {frame.index.name or 'row'} {blank.idxmax()}.")

    names = _study_names(frame, learners) if is_study else as_names(frame[methods[0]])
    rows = pd.DataFrame({"dataset": as_names(frame[dataset]), "method": names}, frame.index)
    rows["run"] = run_labels(frame[runs])
    keys = list(rows)
    rows["score"] = frame[score]
    if "members" in methods:  # A single model may be listed with every size.
        rows = rows[~(rows.duplicated() & ~rows.assign(size=frame["members"]).duplicated())]
    if (repeated := rows.duplicated(keys)).any():
        _check_nothing_else_differs(frame.drop(columns=score), [dataset, *methods, *runs])
        if runs:
            first = rows[repeated].iloc[0]
            raise InputError(
                f"The score of {first['method']!r} on {first['dataset'] + first['run']!r} is "
                "repeated. Give each run once."
            )
        rows["run"] = ", run " + (rows.groupby(keys).cumcount() + 1).astype(str)
    table = rows.pivot(index=["dataset", "run"], columns="method", values="score")
    in_order = table.reindex(rows["dataset"].unique(), level="dataset")
    return Runs(in_order[rows["method"].unique()], is_study, metric or score)


def _of_one_metric(frame: pd.DataFrame, score: str | None) -> tuple[pd.DataFrame, str | None, str]:
    """Where a column names each row's metric, `score` chooses among its values."""
    metric = ""
    for name in with_role("metric", frame.columns):
        if not holds_names(frame[name]):
            continue
        metrics = frame[name].astype(str)
        if score is not None and score not in frame:
            check_choice("metric", score, metrics.unique().tolist())
            frame, score = frame[metrics == score], None
        elif metrics.nunique() > 1:
            raise InputError(
                f"The column {name!r} holds several metrics: {quoted(metrics.unique())}. "
                "Choose one with --score."
            )
        frame, metric = frame.drop(columns=name), str(frame[name].iloc[0])
    return frame, score and find_column(score, list(frame.columns)), metric


def _key_columns(
    frame: pd.DataFrame, taken: list[str | None], dataset: str | None, method: str | None
) -> tuple[str, str]:
    """Those that are given, or else are named for their role, or else hold the only other names."""
    free = [name for name in frame.columns if name not in (*taken, dataset, method)]
    texts = [name for name in free if holds_names(frame[name])]
    full = [name for name in free if name in texts or frame[name].notna().all()]
    roles = {"dataset": dataset, "method": method}
    named = [[given] if given else with_role(role, full) for role, given in roles.items()]
    rest = [n for n in texts if frame[n].nunique() > 1 and not any(n in each for each in named)]
    # A numeric column called "models" may be a count, so columns of text stay candidates too.
    if all(named) and not method and named[1][0] not in texts:
        named[1] += rest
    datasets, methods = (each or rest for each in named)
    if len(datasets) != 1 or len(methods) != 1 or datasets == methods:
        raise InputError(
            "The table seems to have a row for each data set and method, but it is unclear which "
            f"of {quoted(dict.fromkeys([*datasets, *methods, *texts]))} names which. Say so with "
            "--dataset COLUMN and --method COLUMN."
        )
    return datasets[0], methods[0]


def _score_column(frame: pd.DataFrame, others: list[str], chosen: str | None) -> str:
    numeric = [n for n in others if frame[n].notna().any() and not holds_names(frame[n])]
    if chosen is not None:
        check_choice("column of scores", chosen, others)
        return chosen
    if "score" in others:
        return "score"
    if len(numeric) > 1:
        raise InputError(f"Any of {quoted(numeric)} could be the score. Choose one with --score.")
    if not numeric:
        raise InputError(f"None of the columns {quoted(frame.columns)} holds scores.")
    return numeric[0]


def _check_nothing_else_differs(frame: pd.DataFrame, keys: list[str]) -> None:
    """A setting has a few values that recur. A time or another score has nearly one a row."""
    groups = frame.groupby(keys, dropna=False, observed=True)
    settings = [
        name
        for name in frame.columns
        if name not in keys
        and groups[name].nunique(dropna=False).max() > 1
        and (holds_names(frame[name]) or frame[name].nunique() <= groups.size().max())
    ]
    if settings:
        raise InputError(
            f"Rows of the same data set and method differ in {quoted(settings)}. To average over "
            "a column, leave it out with --ignore; otherwise make it part of the method's name."
        )


def _study_names(study: pd.DataFrame, learners: Collection[str]) -> list[str]:
    """Such as "c45 (single)" and "c45 (bagged, 10)". A method that ran as it is keeps its name."""
    rows = study.assign(learner=as_names(study["learner"]))
    variants = rows.drop_duplicates([n for n in ("learner", "method", "members") if n in rows])
    paired = set(variants["learner"][variants["learner"].duplicated()]) or set(learners)
    bags = variants[variants["learner"].isin(paired) & (variants["method"] != "single")]
    has_sizes = "members" in study and bags["members"].nunique() > 1
    sizes = as_names(study["members"]) if has_sizes else [""] * len(study)

    def name(learner: str, method: str, size: str) -> str:
        if learner not in paired:
            return learner
        return f"{learner} ({method}{f', {size}' if size and method != 'single' else ''})"

    return list(map(name, as_names(study["learner"]), study["method"], sizes))
