"""What a study consists of. Its plan is saved with the results, so a report needs nothing else."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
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
    """The choices that hold for every data set and learner."""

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
    models: Mapping[str, list[str]]  # of each learner's settings, for each method

    @property
    def repeats(self) -> int:
        return len(self.splits)

    def cell_key(self, learner: str, method: int, repeat: int, fold: int) -> str:
        """Part of the folder's format: changing it would orphan every stored cell."""
        place = f"{self.splits[repeat]}/{self.models[learner][method]}/{fold}"
        return hashlib.sha256(place.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Plan:
    settings: Settings
    learners: list[str]
    datasets: list[Dataset]
    version: str  # of the bagwise that made the plan

    @property
    def cells(self) -> int:
        repeats = sum(dataset.repeats for dataset in self.datasets)
        return repeats * self.settings.folds * len(self.learners) * len(METHODS)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        datasets = [Dataset(**each) for each in saved["datasets"]]
        return cls(Settings(**saved["settings"]), saved["learners"], datasets, saved["version"])


def parse_cv(cv: str | int) -> tuple[int, int]:
    """Read "5x2" as five repeats of two folds, and a plain number as one repeat."""
    found = re.fullmatch(r"\s*(?:(\d{1,9})\s*[x×*]\s*)?(\d{1,9})\s*", str(cv), re.IGNORECASE)
    if found is None:
        raise InputError(f"cv must be REPEATSxFOLDS, such as '10x10' or '5x2', not {cv!r}.")
    repeats, folds = int(found[1] or 1), int(found[2])
    check_whole("The number of repeats", repeats)
    check_whole("The number of folds", folds, minimum=2)
    return repeats, folds


def in_row_order(by_fold: list[Array], folds: Array) -> Array:
    """Merge the predictions of a repeat's cells, given each row's fold."""
    merged = np.empty(len(folds), dtype=np.int32)
    merged[np.argsort(folds, stable=True)] = np.concatenate(by_fold)
    return merged
