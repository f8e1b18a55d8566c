"""Reading files, beside `pandas.read_csv` on the same CSV file.

Ours is the time to an encoded table, to learn from and to predict. The targets are twice pandas'
time on CoverType, and three times on 20,000 columns. Times are the least CPU time of the rounds, in
which the readers take turns.
"""

import gzip
import tempfile
import time
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd

from bagwise.readers.aligned import read_blocks
from bagwise.readers.read import read_table
from benchmarks.reference import data_path

WIDTH = 20_000


def write_covertype(folder):
    header, rows = gzip.decompress(data_path("covertype").read_bytes()).split(b"@data\n")
    names = [line.split()[1] for line in header.splitlines() if line.startswith(b"@attribute")]
    (folder / "data.arff").write_bytes(header + b"@data\n" + rows)
    (folder / "data.csv").write_bytes(b",".join(names) + b"\n" + rows)
    return folder / "data.csv"


def write_wide(n_rows, words, folder):
    rng = np.random.default_rng(0)
    texts = np.array(words or [f"{value:.4f}" for value in rng.normal(size=50_000)], dtype=object)
    with (folder / "wide.csv").open("w") as file:
        print(*(f"gene_{column}" for column in range(WIDTH)), "class", sep=",", file=file)
        for row in range(n_rows):
            print(",".join(rng.choice(texts, WIDTH)), "ab"[row % 2], sep=",", file=file)
    return folder / "wide.csv"


def write_arff(folder):
    return write_covertype(folder).with_suffix(".arff")


FILES = {
    "CoverType, CSV": write_covertype,
    "CoverType, ARFF": write_arff,
    "100 × 20,000 numbers": partial(write_wide, 100, None),
    "1,000 × 20,000 numbers": partial(write_wide, 1000, None),
    "100 × 20,000 words": partial(write_wide, 100, ["AA", "AG", "GG"]),
    "1,000 × 20,000 words": partial(write_wide, 1000, ["AA", "AG", "GG"]),
}


def seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def measure(path, rounds):
    schema = read_table(path).schema
    jobs = [
        lambda: pd.read_csv(path.with_suffix(".csv")),
        lambda: read_table(path),
        lambda: sum(1 for _ in read_blocks(path, schema)),
    ]
    return np.min([list(map(seconds, jobs)) for _ in range(rounds)], axis=0)


@click.command(help=__doc__)
@click.option("--only", default="", help="Just the files with this text in their names.")
@click.option("--rounds", default=3)
def main(only, rounds):
    print("| File | pandas (s) | To learn, × pandas | To predict, × pandas |\n|---|--:|--:|--:|")
    for name in (name for name in FILES if only in name):
        with tempfile.TemporaryDirectory() as folder:
            theirs, learn, predict = measure(FILES[name](Path(folder)), rounds)
        print(
            f"| {name} | {theirs:.2f} | {learn / theirs:.2f} | {predict / theirs:.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
