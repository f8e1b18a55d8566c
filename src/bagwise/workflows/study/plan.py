"""What a study consists of. Its plan is saved with the results, so a report needs nothing else.

Everything that a study scores is a *method*. The user names *entries*: an estimator that is fitted
as it is gives one method, and a *learner* gives its single model and its bag at each size.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from bagwise import defaults
from bagwise.errors import InputError, check_whole

SINGLE, BAGGED = "single", "bagged"
T_TESTS = ("corrected", "paired")
MOST_CELLS = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The choices that hold for every data set. Of several, the largest size and first metric."""

    members: int = defaults.STUDY_MEMBERS
    folds: int = 10
    metric: str = defaults.METRIC
    scheme: str = defaults.SCHEME
    combine: str = defaults.COMBINE
    seed: int = defaults.SEED


@dataclass(frozen=True)
class Method:
    """`entry`, `kind` and `members` are the columns learner, method and members of scores.csv."""

    name: str
    entry: str
    kind: str = SINGLE
    members: int | None = 1


@dataclass(frozen=True)
class Dataset:
    """A data set's shape, and the keys under which its results are stored."""

    name: str
    rows: int
    columns: int
    classes: int  # 0 for a numeric target
    labels: str  # of each row's class and weight
    splits: list[str]  # of each row's fold, for each repeat
    models: Mapping[str, list[str]]  # by metric, of each method's settings and input
    in_order: bool = False  # whether the folds are consecutive periods
    # For the report: "weighted", "grouped", "from_file", and each metric's "options".
    facts: Mapping[str, Any] = field(default_factory=dict, compare=False)
    ignored: Mapping[str, str] = field(default_factory=dict)  # columns left out, with the reasons
    has_copies: bool = False  # whether copies of rows were found, and kept together
    dependence: str = ""  # what was measured between rows that the folds do not allow for

    @property
    def repeats(self) -> int:
        return len(self.splits)


@dataclass(frozen=True)
class Provenance:
    """How the latest run came about, as far as it was recorded."""

    parameters: Mapping[str, str] = field(default_factory=dict)  # of each entry, as text
    estimators: list[str] = field(default_factory=list)  # the entries that are the user's own
    one_hot: list[str] = field(default_factory=list)  # those that get a file's columns encoded
    versions: Mapping[str, str] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)  # of every run, relative to the folder
    tests: Mapping[str, str | None] = field(default_factory=dict)  # "control" and "post_hoc"
    tunes_rules: bool = False  # whether the learners' decision rules were tuned
    with_ids: list[str] = field(default_factory=list)  # the entries that pick their own columns
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Plan:
    """Two plans are equal if their reports hold the same results."""

    settings: Settings
    methods: list[Method]
    learners: list[str]
    sizes: list[int]
    metrics: list[str]
    scorers: list[str]  # those of the metrics that are scikit-learn scorers
    datasets: list[Dataset]
    provenance: Provenance = field(default_factory=Provenance, compare=False)

    @property
    def entries(self) -> list[str]:
        return list(dict.fromkeys(each.entry for each in self.methods))

    @property
    def as_is(self) -> list[str]:
        """The entries that were fitted as they are."""
        return [each for each in self.entries if each not in self.learners]

    @property
    def is_regression(self) -> bool:
        return not any(each.classes for each in self.datasets)

    @property
    def cells(self) -> int:
        return sum(dataset.repeats for dataset in self.datasets) * self.cells_per_repeat

    @property
    def cells_per_repeat(self) -> int:
        return len(self.methods) * len(self.metrics) * self.settings.folds

    def with_provenance(self, **changes: Any) -> Self:
        return replace(self, provenance=replace(self.provenance, **changes))

    def names_of(self, entry: str) -> list[str]:
        """The names of an entry's methods: for a learner, the single model and then each size."""
        return [each.name for each in self.methods if each.entry == entry]

    def tabulated(self) -> list[str]:
        """The methods in the tables, where a learner's largest bag stands for all its sizes."""
        smaller = {name for each in self.learners for name in self.names_of(each)[1:-1]}
        return [each.name for each in self.methods if each.name not in smaller]

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        records: dict[str, Any] = {
            "settings": Settings(**saved["settings"]),
            "methods": [Method(**each) for each in saved["methods"]],
            "datasets": [Dataset(**each) for each in saved["datasets"]],
            "provenance": Provenance(**saved["provenance"]),
        }
        return cls(**{**saved, **records})


def methods_of_learner(learner: str, sizes: Sequence[int]) -> list[Method]:
    """Their names are those that `compare` gives the rows of scores.csv."""
    kinds = [f"{BAGGED}, {size}" if len(sizes) > 1 else BAGGED for size in sizes]
    bags = [
        Method(f"{learner} ({kind})", learner, BAGGED, size)
        for kind, size in zip(kinds, sizes, strict=True)
    ]
    return [Method(f"{learner} ({SINGLE})", learner), *bags]


def fold_key(split: str, model: str, fold: int) -> str:
    """A cell's key. It is part of the folder's format: a change would orphan every stored cell."""
    return hashlib.sha256(f"{split}/{model}/{fold}".encode()).hexdigest()[:32]


def parse_cv(cv: str | int) -> tuple[int, int]:
    """Read "5x2" as five repeats of two folds, and a plain number as one repeat."""
    found = re.fullmatch(r"\s*(?:(\d{1,9})\s*[x×*]\s*)?(\d{1,9})\s*", str(cv), re.IGNORECASE)
    if found is None:
        raise InputError(f"cv must be REPEATSxFOLDS, such as '10x10' or '5x2', not {cv!r}.")
    repeats, folds = int(found[1] or 1), int(found[2])
    check_whole("The number of repeats", repeats)
    check_whole("The number of folds", folds, minimum=2)
    return repeats, folds


def parse_sizes(members: Any) -> list[int]:
    """Read 10, "5,10,50", or a list of these. The sizes come in rising order."""
    sizes = []
    for each in members if np.ndim(members) or isinstance(members, set) else [members]:
        for size in each.split(",") if isinstance(each, str) else [each]:
            is_text = isinstance(size, str) and re.fullmatch(r"\s*\+?\d{1,18}\s*", size)
            sizes.append(int(size) if is_text else size)
            check_whole("members", sizes[-1])
    if not sizes:
        raise InputError("members needs at least one size, such as 10 or '5,10,50'.")
    return sorted(set(map(int, sizes)))
