"""Tables of many shapes, in two sets that share none: one to fit the costs, one to check them."""

import numpy as np

from bagwise import read_data
from bagwise.table.encode import make_table
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from benchmarks.reference import load_table, public_names, reference_folder

_LARGE = "shuttle", "adult", "letter", "covertype"
_FIELD = {
    "telco": ("telco.csv", {"target": "Churn", "ignore": ["customerID"]}),
    "mammography": ("mammography.csv", {}),
    "occupancy": ("occupancy/datatraining.txt", {"target": "Occupancy"}),
    "activity": ("activity/train.csv", {"target": "class"}),
}


def names(part):
    """A name may end in a number of rows, or for a made-up table in its seed."""
    if part == "check":
        samples = [f"{name}:{rows}" for name in _FIELD for rows in (500, 2000, 10_000)]
        return [*samples, *(f"made-up:{seed}" for seed in range(140, 230))]
    samples = [f"{name}:{rows}" for name in _LARGE for rows in (2000, 6000, 18_000, 200_000)]
    return [*public_names(), *samples, *(f"made-up:{seed}" for seed in range(140))]


def table_named(name):
    source, _, number = name.partition(":")
    if source == "made-up":
        return made_up(np.random.default_rng(int(number)))
    if source in _FIELD:
        path, options = _FIELD[source]
        table = make_table(*read_data(reference_folder() / "data/field" / path, **options))
    else:
        table = load_table(source)
    return table.take(np.random.default_rng(0).permutation(table.n_rows)[: int(number or 10**9)])


def made_up(rng):
    """Up to 100,000 rows, 200 columns, 1,000 classes and 5,000 categories; clean or noisy."""

    def between(low, high):
        return round(np.exp(rng.uniform(np.log(low), np.log(high))))

    n_rows = between(300, 100_000)
    n_columns = between(3, min(200, 2_000_000 / n_rows))
    n_classes = between(2, 10) if rng.random() < 0.5 else between(10, min(1000, n_rows / 3))
    widest = between(2, 20) if rng.random() < 0.5 else between(20, min(5000, n_rows))
    n_nominal = round(n_columns * rng.choice([0, 0.3, 0.7, 1]))
    arities = [0] * (n_columns - n_nominal)
    arities += [
        between(2, 10 if index > 2 else widest) if index else widest for index in range(n_nominal)
    ]
    y, noise, values = rng.integers(n_classes, size=n_rows), rng.uniform(0.3, 1.5), []
    for arity in arities:
        is_telling = rng.random() < min(0.7, 10 / n_columns)
        if arity:
            typical, any_code = (
                rng.integers(arity, size=n_classes)[y],
                rng.integers(arity, size=n_rows),
            )
            values.append(
                np.where(rng.random(n_rows) < is_telling * (1 - noise / 2), typical, any_code)
            )
        else:
            numbers = is_telling * rng.normal(size=n_classes)[y] + rng.normal(0, noise, n_rows)
            values.append(numbers.round(rng.integers(1, 5)))
    columns = (
        Column(f"x{index}", tuple(range(arity)) or None) for index, arity in enumerate(arities)
    )
    schema = Schema(tuple(columns), tuple(range(n_classes)))
    return Table(schema, np.array(values, dtype=np.float64), y.astype(np.int32))
