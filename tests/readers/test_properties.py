"""Random tables, saved in random ways or damaged at random."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from benchmarks import fuzz

WORDS = ["red", "Ünï", "a,b", "c;d", 'say "hi"', "it's", "50% off", "{x}", "日本", "back\\slash"]


def random_table(rng):
    rows = rng.integers(15, 40)
    makers = [
        lambda: rng.normal(size=rows) * 10.0 ** rng.integers(-8, 9),
        lambda: rng.integers(-5000, 5000, rows).astype(float),
        lambda: pd.Categorical(rng.choice(rng.choice(WORDS, 3), rows)),
    ]
    X = pd.DataFrame({f"c {at}": rng.choice(makers)() for at in range(rng.integers(1, 6))})
    X = X.mask(rng.random(X.shape) < 0.1)
    X = X.apply(lambda c: c.cat.remove_unused_categories() if c.dtype == "category" else c)
    return X, pd.Series(pd.Categorical(rng.choice(["yes", "no"], rows)), name="class")


def as_csv(X, y, rng):
    separator, decimal = rng.choice([",.", ";,", ";.", "\t.", "\t,", "|.", ",,"])
    blank = rng.choice(["", "?", "NULL"])

    def cell(value):
        if pd.isna(value):
            return blank
        return value if isinstance(value, str) else repr(value).replace(".", decimal)

    rows = [[*X, y.name], *([*map(cell, row)] for row in X.assign(y=y).astype(object).to_numpy())]
    if rng.random() < 0.3:
        rows[:0] = [["Survey of 2024"], []]
    text = io.StringIO()
    quoting = int(rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
    ending = str(rng.choice(["\n", "\r\n"]))
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(rows)
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return gzip.compress(content, mtime=0) if rng.random() < 0.2 else content


def as_arff(X, y, rng):
    quote, sparse_share = rng.choice(["'", '"']), rng.choice([0, 0, 0.5])

    def token(value):
        if isinstance(value, str):
            return quote + value.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote
        return "?" if pd.isna(value) else repr(value)

    frame = X.assign(**{y.name: y})
    lines, omitted = ["@relation random"], []
    for name, cells in frame.items():
        values = list(cells.cat.categories) if cells.dtype == "category" else None
        kind = "{" + ",".join(map(token, values)) + "}" if values else "numeric"
        lines.append(f"@attribute {token(name)} {kind}")
        omitted.append(values[0] if values else 0)
    lines.append("@data")
    for row in frame.astype(object).to_numpy():
        entries = (f"{at} {token(value)}" for at, value in enumerate(row) if value != omitted[at])
        dense = rng.choice([",", ", "]).join(map(token, row))
        lines.append("{" + ",".join(entries) + "}" if rng.random() < sparse_share else dense)
    return "\n".join(lines).encode()


@pytest.mark.parametrize("save", [as_csv, as_arff])
def test_any_saved_table_reads_back_exactly(save, write, read, monkeypatch):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        monkeypatch.setattr("bagwise.readers.text.BATCH_CHARACTERS", rng.choice([300, 10**6]))
        X, y = random_table(rng)
        found, classes, _ = read(write(save(X, y, rng)))
        pd.testing.assert_frame_equal(found, X, check_exact=True, obj=f"seed {seed}")
        pd.testing.assert_series_equal(classes, y, obj=f"seed {seed}")


@pytest.mark.parametrize("kind", fuzz.FORMATS)
def test_damage_gives_a_table_or_a_message_but_never_a_crash(kind, tmp_path):
    seeds = range(120 if kind == "parquet" else 40)  # Only one in twelve of those can be read.
    gave_a_table = {fuzz.run_case(kind, seed, tmp_path) for seed in seeds}
    assert gave_a_table == {True, False}


def test_wide_tables_parser_gives_the_same_table(write, read, monkeypatch):
    monkeypatch.setattr("bagwise.readers.csv_columns.WIDE", 0)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X, y = random_table(rng)
        pd.testing.assert_frame_equal(read(write(as_csv(X, y, rng)))[0], X, check_exact=True)
    rows = ["code,flag,n,class", *["01,True,,a", "1,False,2,b"] * 20, *["x,True,,a"] * 20]
    X = read(write(rows))[0]
    assert X.code.value_counts().to_dict() == {"01": 20, "1": 20, "x": 20}
    assert (X.flag.dtype, X.n.isna().sum()) == ("category", 40)


def test_table_of_many_columns_finds_its_header(write, read):
    names = [f"g{column}" for column in range(1200)]
    rows = [",".join([*(f"{row}.5", "AG"[row % 2]) * 600, "ab"[row % 2]]) for row in range(12)]
    X, y, notes = read(write(["Genes", ",".join([*names, "class"]), *rows]))
    assert (list(X), X.iloc[1, -2:].tolist(), len(y)) == (names, [1.5, "G"], 12)
    assert "line 2 as the header" in notes
