"""The public data sets of the two reproductions, from a folder or from OpenML."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bagwise.errors import InputError, warn
from bagwise.files import PathLike
from bagwise.readers.read import read_table
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress


class DataSet(NamedTuple):
    """Where OpenML keeps a set, and what it must look like."""

    openml_name: str
    version: int
    shape: tuple[int, int, int]  # rows, predictors, classes that occur


DATA_SETS = {
    "anneal": DataSet("anneal", 2, (898, 38, 5)),
    "arrhythmia": DataSet("arrhythmia", 1, (452, 279, 13)),
    "audiology": DataSet("audiology", 1, (226, 69, 24)),
    "autos": DataSet("autos", 1, (205, 25, 6)),
    "balance-scale": DataSet("balance-scale", 1, (625, 4, 3)),
    "breast-cancer": DataSet("breast-cancer", 1, (286, 9, 2)),
    "breast-w": DataSet("breast-w", 1, (699, 9, 2)),
    "car": DataSet("car", 3, (1_728, 6, 4)),
    "cmc": DataSet("cmc", 1, (1_473, 9, 3)),
    "colic": DataSet("colic", 2, (368, 22, 2)),
    "credit-a": DataSet("credit-approval", 1, (690, 15, 2)),
    "credit-g": DataSet("credit-g", 1, (1_000, 20, 2)),
    "dermatology": DataSet("dermatology", 1, (366, 34, 6)),
    "diabetes": DataSet("diabetes", 1, (768, 8, 2)),
    "dna": DataSet("dna", 1, (3_186, 180, 3)),
    "ecoli": DataSet("ecoli", 1, (336, 7, 8)),
    "glass": DataSet("glass", 1, (214, 9, 6)),
    "haberman": DataSet("haberman", 1, (306, 3, 2)),
    "heart-c": DataSet("heart-c", 1, (303, 13, 2)),
    "heart-h": DataSet("heart-h", 1, (294, 13, 2)),
    "heart-statlog": DataSet("heart-statlog", 1, (270, 13, 2)),
    "hepatitis": DataSet("hepatitis", 1, (155, 19, 2)),
    "hypothyroid": DataSet("hypothyroid", 1, (3_772, 29, 4)),
    "ionosphere": DataSet("ionosphere", 1, (351, 34, 2)),
    "iris": DataSet("iris", 1, (150, 4, 3)),
    "kr-vs-kp": DataSet("kr-vs-kp", 1, (3_196, 36, 2)),
    "labor": DataSet("labor", 1, (57, 16, 2)),
    "liver-disorders": DataSet("liver-disorders", 1, (345, 6, 2)),
    "lymph": DataSet("lymph", 1, (148, 18, 4)),
    "optdigits": DataSet("optdigits", 1, (5_620, 64, 10)),
    "page-blocks": DataSet("page-blocks", 1, (5_473, 10, 5)),
    "postoperative": DataSet("postoperative-patient-data", 1, (90, 8, 3)),
    "primary-tumor": DataSet("primary-tumor", 1, (339, 17, 21)),
    "segment": DataSet("segment", 1, (2_310, 19, 7)),
    "sick": DataSet("sick", 1, (3_772, 29, 2)),
    "sonar": DataSet("sonar", 1, (208, 60, 2)),
    "soybean": DataSet("soybean", 1, (683, 35, 19)),
    "spambase": DataSet("spambase", 1, (4_601, 57, 2)),
    "spect": DataSet("SPECT", 1, (267, 22, 2)),
    "tae": DataSet("tae", 1, (151, 5, 3)),
    "tic-tac-toe": DataSet("tic-tac-toe", 1, (958, 9, 2)),
    "vehicle": DataSet("vehicle", 1, (846, 18, 4)),
    "vote": DataSet("vote", 1, (435, 16, 2)),
    "vowel": DataSet("vowel", 2, (990, 12, 11)),
    "waveform": DataSet("waveform-5000", 1, (5_000, 21, 3)),
    "wine": DataSet("wine", 1, (178, 13, 3)),
    "yeast": DataSet("yeast", 1, (1_484, 8, 10)),
    "zoo": DataSet("zoo", 1, (101, 16, 7)),
    "covertype": DataSet("covertype", 4, (581_012, 54, 7)),
}
LIANG_SETS = tuple(name for name in DATA_SETS if name != "covertype")

_FAILURES_WHEN_OFFLINE = 3  # After these, and no success, the other sets are not waited for.
_SUFFIXES = (".arff", ".arff.gz", ".csv", ".csv.gz", ".parquet")
_OPENML_OPTIONS: dict[str, dict[str, Any]] = {
    "liver-disorders": {"target": "selector"},  # The customary class, though not OpenML's default.
    "waveform": {"ignore": [f"x{number}" for number in range(22, 41)]},  # Added noise.
}


def load_sets(
    names: Iterable[str], folder: PathLike | None, progress: Progress = no_progress
) -> tuple[dict[str, Table], list[str]]:
    """The sets that could be read, and a warning for each of the others."""
    if folder is not None and not Path(folder).is_dir():
        raise InputError(f"There is no folder '{folder}'.")
    wanted = list(names)
    tables, left_out = {}, {}
    for done, name in enumerate(wanted):
        progress(f"Reading {name}", done, len(wanted))
        try:
            tables[name] = _checked(name, _fetch(name) if folder is None else _find(name, folder))
        except (InputError, OSError) as error:
            left_out[name] = str(error)
        if folder is None and not tables and len(left_out) == _FAILURES_WHEN_OFFLINE:
            break
    if not tables:
        raise InputError(
            f"No data set could be read. {wanted[0]}: {left_out[wanted[0]]} "
            "Give --data a folder that holds them, or try --quick, which needs none."
        )
    notes = [f"{name} is left out. {why}" for name, why in left_out.items()]
    for note in notes:
        warn(note)
    return tables, notes


def _find(name: str, folder: PathLike) -> Table:
    for suffix in _SUFFIXES:
        for path in sorted(Path(folder).rglob(name + suffix)):
            return read_table(path)
    raise InputError(f"There is no {name}.arff or {name}.csv in the data folder.")


def _fetch(name: str) -> Table:
    from bagwise.readers.openml import find_id

    identifier = find_id(DATA_SETS[name].openml_name, DATA_SETS[name].version)
    return read_table(f"openml:{identifier}", **_OPENML_OPTIONS.get(name, {}))


def _checked(name: str, table: Table) -> Table:
    shape = (table.n_rows, table.schema.n_columns, len(np.unique(table.y)))
    if shape != DATA_SETS[name].shape:
        words = "{:,} rows, {} predictors and {} classes".format
        raise InputError(f"It has {words(*shape)}, not {words(*DATA_SETS[name].shape)}.")
    return table
