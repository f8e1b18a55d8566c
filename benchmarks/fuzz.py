"""Damage small files at random, and check that each reads as a table or raises InputError, quickly.

    python -m benchmarks.fuzz [FORMAT]... [--seconds 120]

A case depends only on its format and seed, so `--first SEED --seconds 0` repeats one.
"""

import contextlib
import io
import itertools
import random
import tempfile
import time
import warnings
import zipfile
from functools import cache
from pathlib import Path

import click
import pandas as pd

from bagwise import BagwiseWarning, InputError
from bagwise.readers.aligned import read_blocks, read_labelled
from bagwise.readers.read import read_frame, read_table

CASES = Path(__file__).parent.parent / "tests/readers/cases"
MEMORY_CAP = 3 << 30
MOST_SECONDS = 2
UNTIDY = """Loans, 2024;;;;

who;price;since;share;class
'a; b';"1.234,5 €";31.01.2024;7,5%;good
"two
lines";(12) €;1 Feb 2024 9:30 PM;?;Bad
O'Fallon;3- €;2024-03-01T10:00+01:00;1e1%;bad
Total;9;;;
"""
ARFF = r"""% Comment
@relation r
@attribute 'a b' real [0, 9]
@attribute when date "yy-MMM-dd'T'kk:mm:ss.S z"
@attribute note string
@attribute class {yes, 'n\157', "?"}
@data
1.5,'60-Jan-02T24:04:05.5 GMT+02:00','it\'s \u00e9',yes,{2}
{0 3 1 '24-Feb-29T01:00:00.50 UTC', 3 no} % why
?,?,x,'?'
"""
PIECES = [
    *"\"',;|\t \n\r{}%\\:#@-+.e?0<>/=\0\x1b\x1f\ufeff\u2028é²٣",
    *["''", "1e999", "nan", "9" * 30, "99999999", "-1", "\\ud800", "class", "9999-12-31", "y"],
]
OPTIONS = [{}] * 6 + [
    {"header": 0},
    {"header": 2},
    {"separator": "space"},
    {"decimal": ","},
    {"missing": "1"},
    {"date_format": "%Y%m%d"},
]


@cache
def samples(kind):
    def cases(*patterns):
        return [path.read_bytes() for each in patterns for path in sorted(CASES.glob(each))]

    if kind in ("xlsx", "parquet"):
        frame = pd.read_csv(CASES / "numbered-label.csv").head(12)
        frame.insert(0, "day", pd.date_range("2024-01-01", periods=12))
        saved = io.BytesIO()
        if kind == "xlsx":
            frame.set_index(["sex", "day"]).to_excel(saved)  # This merges the cells of sex.
        else:
            frame.to_parquet(saved, compression=None)
        return [saved.getvalue()]
    wide = pd.concat([pd.read_csv(CASES / "numbered-label.csv")[:12]] * 20, axis=1).to_csv()
    return {
        "csv": [UNTIDY.encode(), wide.encode(), *cases("*.csv", "*.tsv")],
        "orange": cases("*.tab"),
        "arff": [ARFF.encode(), ARFF.encode(), *cases("*.arff", "*.dat")],
        "libsvm": cases("libsvm*"),
    }[kind]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, other = (rng.randrange(len(content) + 1) for _ in range(2))
        piece = rng.choice(PIECES).encode()
        copy = content[other : other + rng.randrange(60)]
        new = rng.choice(
            [piece, piece, piece, b"", copy, rng.randbytes(1), piece * 3000, copy * 300]
        )
        content[at : at + rng.choice([0, 1, 1, len(new), 20, len(content)])] = new
    return bytes(content)


def damaged_workbook(content, rng):
    """Damage the XML, since a checksum would catch any damage to the archive itself."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(saved, "w") as new:
        chosen = rng.choice([*old.namelist(), *["xl/worksheets/sheet1.xml"] * 20])
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), rng) if name == chosen else old.read(name))
    return saved.getvalue()


def run_case(kind, seed, folder):
    """Whether the damaged file gave a table. Any error but InputError is let through."""
    rng, path, table = random.Random(seed), folder / "data", None
    content, options = rng.choice(samples(kind)), rng.choice(OPTIONS)
    path.write_bytes((damaged_workbook if kind == "xlsx" else damaged)(content, rng))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", BagwiseWarning)
        with contextlib.suppress(InputError):
            table = read_table(path, **options)
            assert table.n_rows == len(table.y) > 0
            assert table.y.min() >= 0
            list(read_blocks(path, table.schema, **options))
            read_labelled(path, table.schema, **options)
        with contextlib.suppress(InputError):
            names = list(read_frame(path, **options))
            read_table(path, time=rng.choice(names or [None]), **options)
    return table is not None


FORMATS = ("csv", "orange", "arff", "libsvm", "xlsx", "parquet")


@click.command(help=__doc__)
@click.argument("formats", nargs=-1, type=click.Choice(FORMATS))
@click.option("--seconds", default=120.0, help="CPU time for each format.")
@click.option("--first", default=0, help="The first seed.")
def main(formats, seconds, first):
    import resource

    import sklearn.datasets  # noqa: F401 - Its import is no part of a case's time.

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    print("| Format | Cases | Read | Slowest (s) | Faults |\n|---|--:|--:|--:|--:|")
    failed = False
    for kind in formats or FORMATS:
        times, n_read, faults = [], 0, []
        end = time.process_time() + seconds
        with tempfile.TemporaryDirectory() as folder:
            for seed in itertools.count(first):
                start = time.process_time()
                try:
                    n_read += run_case(kind, seed, Path(folder))
                except KeyboardInterrupt:
                    raise
                except BaseException as error:  # A panic in Rust is no Exception.
                    faults.append(f"{kind}, seed {seed}: {error!r:.200}")
                times.append(time.process_time() - start)
                if times[-1] > MOST_SECONDS:
                    faults.append(f"{kind}, seed {seed}: took {times[-1]:.1f} s")
                if time.process_time() > end:
                    break
        click.echo(f"| {kind} | {len(times):,} | {n_read:,} | {max(times):.2f} | {len(faults)} |")
        for fault in faults:
            click.echo(fault, err=True)
        failed |= bool(faults)
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
