"""What a score depends on: the folds that were chosen, and the columns that were left out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from bagwise.option_names import worded
from bagwise.report.render.text import clip, listed
from bagwise.report.render.units import Scale
from bagwise.validation.checks.table import Validation

_NAMES_SHOWN = 4


def fold_sentences(validation: Validation, metric: str) -> Iterator[str]:
    if validation.shuffled_score is not None:
        yield (
            f"{validation.reason} Shuffled folds give "
            f"{Scale(metric).score(validation.shuffled_score)}, which holds only for new rows that "
            "are just as alike."
        )
    elif validation.is_found:
        yield validation.reason


def ignored_sentences(ignored: Mapping[str, str]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for name, reason in ignored.items():
        by_reason[reason].append(name)
    if said := [f"{some_names(names)} ({reason})" for reason, names in by_reason.items()]:
        yield f"Left out {'; '.join(said)}."


def table_sentences(result: Any) -> list[str]:
    """For a result of `size`, `select` or `fit`: the kind of target, the folds and the columns."""
    folds = fold_sentences(result.validation, result.metric)
    return [*task_sentences(result.task_note), *folds, *ignored_sentences(result.ignored)]


def task_sentences(note: str) -> list[str]:
    return [worded(note)] if note else []


def some_names(names: list[str] | tuple[str, ...]) -> str:
    shown, rest = [f"'{clip(name, 22)}'" for name in names[:_NAMES_SHOWN]], names[_NAMES_SHOWN:]
    return listed([*shown, f"{len(rest):,} more"] if rest else shown)
