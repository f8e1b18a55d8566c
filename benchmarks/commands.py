"""Whole commands as users run them: wall time and peak memory, on all cores."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import click

from benchmarks.reference import data_path

BAGWISE = "-m", "bagwise"


def run(*arguments, show=False, **environment):
    """Seconds and peak megabytes of one Python process."""
    command, output = [sys.executable, *map(str, arguments)], None if show else subprocess.DEVNULL
    started = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | environment, stdout=output, stderr=output)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def start(show):
    iris = *BAGWISE, "advise", "iris", "--learners", "c45"
    run(*iris)
    jobs = [(*BAGWISE, "--help"), ("-c", "import sklearn.ensemble"), iris]
    rounds = [[run(*job)[0] for job in jobs] for _ in range(5)]
    helping, importing, advising = map(median, zip(*rounds, strict=True))
    print(f"--help {helping:.2f} s; import sklearn.ensemble {importing:.2f} s")
    print(f"advise iris --learners c45 {advising:.2f} s, {advising / importing:.2f} of the import")


def cold(show):
    with tempfile.TemporaryDirectory() as cache:
        first, second = (run(*BAGWISE, "advise", "iris", NUMBA_CACHE_DIR=cache)[0] for _ in "12")
    print(f"advise iris: {first:.0f} s with an empty kernel cache, then {second:.0f} s")


def on_data(command, name, *options):
    def part(show):
        seconds, megabytes = run(*BAGWISE, command, data_path(name), *options, show=show)
        print(command, name, *options, f"– {seconds:.0f} s, {megabytes:,.0f} MB", flush=True)

    return part


PARTS = {
    "start": start,
    "cold": cold,
    "credit-g": on_data("advise", "credit-g"),
    "telco": on_data("advise", "telco"),
    "adult": on_data("advise", "adult"),
    "covertype": on_data("advise", "covertype"),
    "size": on_data("size", "covertype"),
    "size-300": on_data("size", "covertype", "--pool", 300),
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--show", is_flag=True, help="Let the long commands print.")
def main(parts, show):
    run(*BAGWISE, "advise", data_path("colic"), "--effort", "quick")  # Compiles the kernels.
    for part in parts or PARTS:
        PARTS[part](show)


if __name__ == "__main__":
    main()
