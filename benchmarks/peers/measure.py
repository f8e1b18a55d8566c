"""Timing jobs in alternation, and printing the results as Markdown."""

import ctypes
import gc
import re
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Runs(NamedTuple):
    seconds: np.ndarray  # one a round
    megabytes: float  # the highest rise in resident memory; measured only on Linux
    results: list


def alternate(jobs, rounds, clock=time.perf_counter, *, weigh=False):
    """Run each `job(round)` once a round, so that a slow spell of the machine hits them alike.

    With `weigh`, the first round also measures memory.
    """
    runs = {name: [] for name in jobs}
    for round_ in range(rounds):
        for name, job in jobs.items():
            gc.collect()
            before = _reset_peak() if weigh and round_ == 0 else np.nan
            start = clock()
            result = job(round_)
            runs[name].append((clock() - start, _peak() - before, result))
    return {
        name: Runs(np.array(seconds), megabytes[0], list(results))
        for name, each in runs.items()
        for seconds, megabytes, results in [zip(*each, strict=True)]
    }


def _reset_peak():
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)  # Or one job would reuse another's memory for free.
        Path("/proc/self/clear_refs").write_text("5")
    return _peak()


def _peak():
    if sys.platform != "linux":
        return np.nan
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def spread(ratios):
    """The median of the rounds' ratios, with the lowest and highest."""
    low, middle, high = (f"{each:.3g}" for each in np.quantile(ratios, [0, 0.5, 1]))
    return f"{middle} ({low}–{high})" if len(ratios) > 1 else middle


def duration(seconds):
    middle = np.median(seconds)
    scale, unit = (1, "s") if middle >= 1 else (1e3, "ms") if middle >= 1e-3 else (1e6, "µs")
    return f"{middle * scale:.3g} {unit}"


def print_table(title, header, rows):
    """`rows` may be a generator: each is shown as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
