"""Which cells make up Fumera et al.'s experiment, and running them."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bagwise.ensemble.sampling import derived_seed
from bagwise.errors import warn
from bagwise.files import PathLike
from bagwise.learners.registry import native_learner
from bagwise.papers.datasets import load_sets
from bagwise.papers.fumera.cell import MEMBERS, SCHEMES, VERSION, Cell, measure
from bagwise.papers.fumera.curves import Curve, Curves, Series
from bagwise.papers.jobs import Run, stacked_results
from bagwise.readers.read import read_table
from bagwise.table.table import Table
from bagwise.workflows.study.jobs import Job
from bagwise.workflows.study.keys import digest, learner_key, table_key
from bagwise.workflows.study.store import Arrays

PAPER_NAMES = {
    "balance-scale": "Balance scale",
    "breast-w": "Breast cancer",
    "diabetes": "Diabetes",
    "dna": "DNA",
    "ecoli": "E-Coli",
    "credit-g": "German",
    "glass": "Glass",
    "haberman": "Haberman",
    "heart-statlog": "Heart",
    "segment": "Image",
    "ionosphere": "Ionosphere",
    "iris": "Iris",
    "liver-disorders": "Liver disorders",
    "optdigits": "Optdigits",
    "page-blocks": "Page blocks",
    "soybean": "Soybean",
    "waveform": "Waveform",
    "wine": "Wine",
    "yeast": "Yeast",
    "covertype": "CoverType",
}
LARGE = "covertype"
COSTLY = ("dna", "optdigits", "waveform", "page-blocks")
# The leading rows that were the original training part, and the CRC-32 of the classes in row order.
ORIGINAL_SPLITS = {
    "dna": (2_000, 0x4A811FA8),
    "optdigits": (3_823, 0x98D92626),
    "segment": (210, 0xD734A361),
}
_THEIR_SCHEMES = ("bagging", "subspace")
QUICK_SETS = ("iris", "wine", "wdbc", "digits", "led", "monks")
TRIALS, LARGE_TRIALS = 16, 2
FEW = 3  # Training sets, and ensembles on each, wherever there are not ten.


@dataclass(frozen=True)
class Protocol:
    """`repeats` counts both the training sets and the ensembles on each of them.

    `cut` fits fewer networks on CoverType and on the four costliest small sets.
    """

    names: tuple[str, ...] = tuple(PAPER_NAMES)
    built_in: bool = False
    repeats: int = 10
    cut: bool = False
    epochs: int = 100
    seed: int = 0

    def size(self, name: str, series: Series) -> tuple[int, int]:
        """The numbers of training sets and of ensembles on each."""
        few = min(FEW, self.repeats)
        is_cut = self.cut and series.base == "network"
        if name == LARGE or (is_cut and name in COSTLY):
            return few, 1 if is_cut and name == LARGE else few
        return self.repeats, self.repeats if series.scheme in _THEIR_SCHEMES else few


QUICK = Protocol(QUICK_SETS, built_in=True, repeats=FEW, epochs=50)


def run_protocol(protocol: Protocol, run: Run, data: PathLike | None) -> tuple[Curves, list[str]]:
    """The curves, and a warning for each data set that was left out or split otherwise."""
    warnings: list[str] = []
    if protocol.built_in:
        tables = {name: read_table(name) for name in protocol.names}
    else:
        tables, warnings = load_sets(protocol.names, data, run.progress)
    for name in ORIGINAL_SPLITS:
        if name in tables and not original_train_rows(name, tables[name]):
            warnings.append(
                f"The rows of {name} are not in their original order, so it is split at random, "
                "where the paper keeps its test part."
            )
            warn(warnings[-1])
    results = stacked_results(dict(_jobs(protocol, tables)), run)
    curves: Curves = {}
    for (name, series), arrays in results.items():
        for rule in _rules(name, series):
            sets = curves.setdefault(series._replace(rule=rule), {})
            sets[PAPER_NAMES.get(name, name)] = _curve(arrays, rule)
    return curves, warnings


def original_train_rows(name: str, table: Table) -> int:
    """0 if the set has no original split, or this copy's rows are in another order."""
    rows, checksum = ORIGINAL_SPLITS.get(name, (0, None))
    classes = pd.factorize(table.y)[0].astype(np.uint8)  # Whatever they are called.
    return rows if zlib.crc32(classes.tobytes()) == checksum else 0


def _jobs(
    protocol: Protocol, tables: Mapping[str, Table]
) -> Iterator[tuple[tuple[str, Series], list[Job]]]:
    for name, table in tables.items():
        content, train_rows = table_key(table), original_train_rows(name, table)
        every = [Series("tree", scheme) for scheme in SCHEMES] + [Series("network")]
        every += [Series("raw-tree", scheme) for scheme in _THEIR_SCHEMES]
        for series in (each for each in every if name != LARGE or each.scheme == "bagging"):
            cells = _cells(protocol, name, series, train_rows)
            yield (name, series), [_job(table, content, cell) for cell in cells]


def _cells(protocol: Protocol, name: str, series: Series, train_rows: int) -> Iterator[Cell]:
    """All series of a data set share its training sets."""
    if series.base == "network":
        learner = native_learner("mlp", epochs=protocol.epochs)
    else:
        learner = native_learner("c45", prune=False, laplace=series.base == "tree")
    training_sets, ensembles = protocol.size(name, series)
    for number in range(training_sets):
        yield Cell(
            learner,
            series.scheme,
            _rules(name, series),
            ensembles,
            trials=LARGE_TRIALS if name == LARGE else TRIALS,
            train_share=0.2 if name == LARGE else 0.8,
            train_rows=train_rows,
            seed=derived_seed(protocol.seed, number),
        )


def _rules(name: str, series: Series) -> tuple[str, ...]:
    if series.scheme != "bagging":
        return "average", "brier"
    return "average", "brier", "vote", *["weighted"] * (series.base != "network" and name != LARGE)


def _job(table: Table, content: str, cell: Cell) -> Job:
    key = digest("fumera", VERSION, content, learner_key(cell.learner), list(cell[1:]))
    n_train = round(cell.train_share * (cell.train_rows or table.n_rows))
    cost = cell.learner.cost(table.schema, n_train)
    seconds = cell.ensembles * MEMBERS * (cost.fit + cost.predict * (table.n_rows - n_train))
    return Job(key, table, measure, (cell,), seconds)


def _curve(arrays: Arrays, rule: str) -> Curve:
    hidden_units = arrays["hidden_units"].tolist() if "hidden_units" in arrays else []
    singles = arrays["single"] * (np.nan if rule == "brier" else 1)  # It is an error rate.
    return Curve(arrays[rule].mean(axis=1), singles, arrays[rule].shape[1], hidden_units)
