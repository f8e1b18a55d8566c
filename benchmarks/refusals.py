"""How often a strict model refuses honest rows, and how often it catches another scale.

    python -m benchmarks.refusals

Each reference set is cut in two, at random and in the file's order. The second half is then given
whole and, for the random cut, as single rows. Last, each numeric column in turn is rescaled.
"""

import warnings
from collections import Counter

import numpy as np

import bagwise
from bagwise.table.align import align_rows
from bagwise.table.encode import make_table
from benchmarks.reference import reference_folder

FACTORS = (100, 1000, 0.01, 0.001)
SINGLE_ROWS = 200


def refusal(schema, rows):
    try:
        align_rows(schema, rows, strict=True)
    except bagwise.InputError as error:
        return str(error)


def measure(path, tried, refused):
    X, _ = bagwise.read_data(path)

    def count(what, schema, rows, honest=True):
        tried[what] += 1
        if message := refusal(schema, rows):
            refused[what] += 1
            if honest:
                print(f"{path.name}, {what}: {message}")

    for cut, rows in ("in order", X), ("at random", X.sample(frac=1, random_state=0)):
        train, later = rows[: len(X) // 2], rows[len(X) // 2 :]
        schema = make_table(train, np.arange(len(train)) % 2).schema
        count(f"second half, {cut}", schema, later)
    later = later[:SINGLE_ROWS]
    for row in later.to_dict("records"):
        count("single rows", schema, [row])
    for name in [name for name in X.select_dtypes(float) if X[name].nunique() > 10][:3]:
        for factor in FACTORS:
            count(
                f"a column × {factor}", schema, later.assign(**{name: later[name] * factor}), False
            )


def main():
    warnings.simplefilter("ignore", bagwise.BagwiseWarning)
    data, tried, refused = reference_folder() / "data", Counter(), Counter()
    for path in sorted(
        [*data.glob("public/*"), *data.glob("regression/*"), *data.glob("field/*.csv")]
    ):
        measure(path, tried, refused)
    print("| Rows | Tried | Refused |\n|---|--:|--:|")
    for what, times in tried.items():
        print(f"| {what} | {times:,} | {refused[what]:,} |")


if __name__ == "__main__":
    main()
