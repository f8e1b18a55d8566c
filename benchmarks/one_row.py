"""The time to predict one row with 25 bagged `c45` members, from a dict and from a frame.

    python -m benchmarks.one_row

Times are the least CPU time of the rounds, over the first rows of each set, one at a time.
"""

import time

import pandas as pd

import bagwise
from benchmarks.reference import data_path

SETS = ("iris", "vote", "credit-g", "colic", "ionosphere")
ROWS, ROUNDS = 100, 15


def microseconds(predict, rows):
    start = time.process_time()
    for row in rows:
        predict(row)
    return 1e6 * (time.process_time() - start) / len(rows)


def main():
    print("| Data | Columns | Dict (µs) | Frame of that dict (µs) | Row of `X` (µs) |")
    print("|---|--:|--:|--:|--:|")
    for name in SETS:
        X, y = bagwise.read_data(data_path(name))
        model = bagwise.BaggingClassifier("c45", 25, random_state=0).fit(X, y)
        dicts = [[row] for row in X.astype(object).where(X.notna(), None)[:ROWS].to_dict("records")]
        forms = dicts, list(map(pd.DataFrame, dicts)), [X[row : row + 1] for row in range(ROWS)]
        rounds = [[microseconds(model.predict, rows) for rows in forms] for _ in range(ROUNDS)]
        best = (f"{min(times):.0f}" for times in zip(*rounds, strict=True))
        print(f"| {name} | {X.shape[1]} |", " | ".join(best), "|")


if __name__ == "__main__":
    main()
