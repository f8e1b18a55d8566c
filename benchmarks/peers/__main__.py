"""Run bagwise and its peers in alternation, and print Markdown tables of the ratios.

A ratio is the median over the rounds, with the lowest and highest in brackets. Every library gets
the same float64 matrix, and converting it is part of its time.
"""

import time
from importlib.metadata import version

import click

from benchmarks.peers.contenders import installed
from benchmarks.peers.data import TRAINING_ROWS, load
from benchmarks.peers.parts import PARTS, Plan


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--sets", default=",".join(TRAINING_ROWS), show_default=True)
@click.option(
    "--without", multiple=True, type=click.Choice(["intelex", "YDF"]), help="Skip a peer."
)
@click.option("--members", default=10, show_default=True, help="Where a table does not say 50.")
@click.option("--rounds", default=3, show_default=True)
@click.option("--threads", default=1, show_default=True)
@click.option("--cpu-time", is_flag=True, help="For a busy machine: CPU time, not the wall clock.")
def main(parts, sets, without, members, rounds, threads, cpu_time):
    contenders = {name: fit for name, fit in installed().items() if name not in without}
    packages = {"intelex": "scikit-learn-intelex"}
    print(", ".join(f"{name} {version(packages.get(name, name))}" for name in contenders))
    warm_up = load("ionosphere")  # It has a two-valued column, so that every kernel is loaded.
    for fit in contenders.values():
        fit(warm_up, False, 2, threads, 0)(warm_up.X_test)
    clock = time.process_time if cpu_time else time.perf_counter
    plan = Plan(sets.split(","), contenders, members, rounds, threads, clock)
    for part in parts or PARTS:
        PARTS[part](plan)


if __name__ == "__main__":
    main()
