"""The wait for the whole of `bagwise advise --max-flash`, on 5,000 rows, with kernels compiled."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.flash.data import frames, print_head, print_row

SETS = ("telco", "covertype", "letter")
ROWS = 5_000


def seconds(data, budget):
    """Wall and CPU."""
    command = [sys.executable, "-m", "bagwise", "advise", data, "--max-flash", budget]
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(
        [*command, "--save", data.with_suffix(".model")], check=True, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, sum(after[:2]) - sum(before[:2])


@click.command("time", help=__doc__)
@click.option("--budget", default="8kB")
def command(budget):
    print_head("Set", "Seconds", "Of CPU")
    with TemporaryDirectory() as folder:
        data = Path(folder, "rows.csv")
        for name in SETS:
            X, y, _ = frames(name)
            rows = X.assign(label=y).sample(ROWS, random_state=0)
            if name == SETS[0]:
                rows[:300].to_csv(data, index=False)
                seconds(data, "1kB")
            rows.to_csv(data, index=False)
            print_row(name, *map(round, seconds(data, budget)))
