"""Reading CoverType, beside `pandas.read_csv` on the same CSV file.

    python -m benchmarks.reading

The targets are twice pandas' time from CSV, and three times from ARFF. Times are the least CPU time
of three rounds, in which the readers take turns.
"""

import gzip
import tempfile
import time
from pathlib import Path

import pandas as pd

import bagwise
from benchmarks.reference import data_path

ROUNDS = 3


def write_files(folder):
    header, rows = gzip.decompress(data_path("covertype").read_bytes()).split(b"@data\n")
    names = [line.split()[1] for line in header.splitlines() if line.startswith(b"@attribute")]
    (folder / "covertype.arff").write_bytes(header + b"@data\n" + rows)
    (folder / "covertype.csv").write_bytes(b",".join(names) + b"\n" + rows)


def seconds(read, path):
    start = time.process_time()
    read(path)
    return time.process_time() - start


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_files(folder)
        readers = {
            "pandas, CSV": (pd.read_csv, folder / "covertype.csv"),
            "bagwise, CSV": (bagwise.read_data, folder / "covertype.csv"),
            "bagwise, ARFF": (bagwise.read_data, folder / "covertype.arff"),
            "bagwise, gzipped ARFF": (bagwise.read_data, data_path("covertype")),
        }
        rounds = [[seconds(*reader) for reader in readers.values()] for _ in range(ROUNDS)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for name, taken in zip(readers, best, strict=True):
        print(f"{name:24}{taken:6.2f} s {taken / best[0]:6.2f} times pandas")


if __name__ == "__main__":
    main()
