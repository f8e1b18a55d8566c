"""Tables of many shapes, in two sets that share none: one to fit the costs, one to check them."""

import numpy as np

from bagwise import read_data
from bagwise.learners.registry import FOREST_TREE, REGISTRY, native_learner
from bagwise.table.encode import make_table
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from benchmarks.reference import load_table, public_names, reference_folder

LEARNERS = [name for name in (*REGISTRY, FOREST_TREE) if not native_learner(name).is_ensemble]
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
        made_up = [f"made-up:{seed}" for seed in range(140, 230)]
        return [*samples, *made_up, *(f"by-category:{seed}" for seed in range(270, 300))]
    samples = [f"{name}:{rows}" for name in _LARGE for rows in (2000, 6000, 18_000, 200_000)]
    made_up = [f"made-up:{seed}" for seed in range(140)]
    return [*public_names(), *samples, *made_up, *(f"by-category:{s}" for s in range(230, 270))]


def table_named(name):
    source, _, number = name.partition(":")
    if source in _MADE_UP:
        rng = np.random.default_rng(int(number))
        return _MADE_UP[source](rng, *random_shape(rng))
    if source in _FIELD:
        path, options = _FIELD[source]
        table = make_table(*read_data(reference_folder() / "data/field" / path, **options))
    else:
        table = load_table(source)
    return table.take(np.random.default_rng(0).permutation(table.n_rows)[: int(number or 10**9)])


def random_shape(rng):
    """Up to 100,000 rows, 200 columns, 1,000 classes and 5,000 categories."""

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
    return n_rows, arities, n_classes


def random_table(rng, n_rows, arities, n_classes):
    """Clean or noisy. An arity of 0 makes a column of numbers."""
    y, noise, values = rng.integers(n_classes, size=n_rows), rng.uniform(0.3, 1.5), []
    for arity in arities:
        is_telling = rng.random() < min(0.7, 10 / len(arities))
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


def class_by_category(rng, n_rows, arities, n_classes):
    """Each category of the widest column has its own class, which takes a rule for each."""
    table, arity = random_table(rng, n_rows, arities, n_classes), max(2, *arities)
    table.values[np.argmax(arities)] = codes = rng.integers(arity, size=n_rows)
    typical = rng.integers(n_classes, size=arity)[codes]
    table.y[:] = np.where(rng.random(n_rows) < 0.8, typical, table.y)
    return table


_MADE_UP = {"made-up": random_table, "by-category": class_by_category}
