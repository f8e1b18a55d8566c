"""What a study consists of. Its plan is saved with the results, so a report needs nothing else.

A *learner* is fitted as a single model and as a bag. A *method* is fitted as it is. Together they
are the study's *entries*, and an entry's *variants* are its single model and its bag at each size.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from bagwise import defaults
from bagwise.arrays import Array
from bagwise.errors import InputError, check_whole

METHODS = ("single", "bagged")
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
class Dataset:
    """A data set's shape, and the keys under which its results are stored."""

    name: str
    rows: int
    columns: int
    classes: int
    labels: str  # of each row's class and weight
    splits: list[str]  # of each row's fold, for each repeat
    models: Mapping[str, list[str]]  # of each entry's settings, for each metric and variant
    # For the report: "weighted", "grouped", "from_file", and each metric's "options".
    facts: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def repeats(self) -> int:
        return len(self.splits)

    def cell_key(self, entry: str, model: int, repeat: int, fold: int) -> str:
        """Part of the folder's format: changing it would orphan every stored cell."""
        return fold_key(self.splits[repeat], self.models[entry][model], fold)


@dataclass(frozen=True)
class Provenance:
    """How the latest run came about. A plan of format 1 does not say."""

    parameters: Mapping[str, str] = field(default_factory=dict)  # of each entry, as text
    estimators: list[str] = field(default_factory=list)  # the entries that are the user's own
    one_hot: list[str] = field(default_factory=list)  # those that get a file's columns encoded
    versions: Mapping[str, str] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)  # of every run, relative to the folder
    tests: Mapping[str, str | None] = field(default_factory=dict)  # "control" and "post_hoc"


@dataclass(frozen=True)
class Plan:
    """Two plans are equal if their reports hold the same results."""

    settings: Settings
    learners: list[str]
    datasets: list[Dataset]
    version: str = field(compare=False)  # of the bagwise that made the plan
    methods: list[str]
    sizes: list[int]
    metrics: list[str]
    scorers: list[str]  # those of the metrics that are scikit-learn scorers
    provenance: Provenance = field(default_factory=Provenance, compare=False)

    @property
    def entries(self) -> list[str]:
        return [*self.learners, *self.methods]

    @property
    def cells(self) -> int:
        return sum(dataset.repeats for dataset in self.datasets) * self.cells_per_repeat

    @property
    def cells_per_repeat(self) -> int:
        return sum(map(self.variants, self.entries)) * len(self.metrics) * self.settings.folds

    def variants(self, entry: str) -> int:
        return 1 if entry in self.methods else 1 + len(self.sizes)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        settings = Settings(**saved["settings"])
        in_format_1 = {
            "methods": [],
            "sizes": [settings.members],
            "metrics": [settings.metric],
            "scorers": [],
        }
        records = {
            "settings": settings,
            "datasets": [Dataset(**each) for each in saved["datasets"]],
            "provenance": Provenance(**saved.get("provenance", {})),
        }
        values: dict[str, Any] = {**in_format_1, **saved, **records}
        return cls(**values)


def fold_key(split: str, model: str, fold: int) -> str:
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


def in_row_order(by_fold: list[Array], folds: Array) -> Array:
    """Merge the predictions of a repeat's cells, given each row's fold."""
    merged = np.empty(len(folds), dtype=np.int32)
    merged[np.argsort(folds, stable=True)] = np.concatenate(by_fold)
    return merged
