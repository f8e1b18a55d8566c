"""What one changed byte does to a study: to its report, and to the run that follows.

python -m benchmarks.study_damage [--flips 200]
"""

import argparse
import json
import shutil
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import bagwise
from bagwise.report.render.spreadsheet import csv_text
from bagwise.workflows.study.folder import DATABASE, PREDICTIONS
from bagwise.workflows.study.results import read_results
from bagwise.workflows.study.summary import summarize


def run(out, metric="error,auc"):
    options = {"methods": "oner", "metric": metric, "members": [2, 3], "cv": "2x3", "out": out}
    return bagwise.run_study(["iris", "wine"], "naive-bayes", **options)


def reported(folder):
    """All that a report shows, but for the times."""
    results = read_results(folder)
    if results.partial:
        raise bagwise.InputError("It is partial.")
    return json.dumps(summarize(results).to_dict(), default=str), csv_text(results.to_frame())


def flipped(source, folder, name, position, mask):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    content = bytearray((folder / name).read_bytes())
    content[position] ^= mask
    (folder / name).write_bytes(content)


def report_outcome(folder, expected):
    """Any exception but InputError is a traceback, and ends the trial."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            is_same = reported(folder) == expected
        except bagwise.InputError:
            return "refused"
    is_told = any("damaged" in str(each.message) for each in caught)
    return (
        f"{'the same' if is_same else 'DIFFERENT'}, {'with a warning' if is_told else 'silently'}"
    )


def seeded_flips(path, count):
    rng = np.random.default_rng(0)
    return zip(
        rng.integers(path.stat().st_size, size=count), rng.integers(1, 256, count), strict=True
    )


def trial(scratch, flips, name=DATABASE):
    """Count the outcomes. Flips in the predictions are tried by adding a metric."""
    whole, folder, outcomes = scratch / "whole", scratch / "flipped", Counter()
    metric = "error,auc" if name == DATABASE else "error,auc,brier"
    run(whole), run(scratch / "expected", metric)
    expected, resumed = reported(whole), reported(scratch / "expected")
    for position, mask in seeded_flips(whole / name, flips):
        flipped(whole, folder, name, position, mask)
        outcome = [f"report {report_outcome(folder, expected)}"]
        try:
            computed = run(folder, metric).computed
        except bagwise.InputError:
            outcome.append("the next run is refused")
        else:
            agrees = reported(folder) == resumed
            outcome.append(f"the next run {'agrees' if agrees else 'is DIFFERENT'}")
            outcome += [f"cells computed: {computed}"] * (name == DATABASE)
        outcomes["; ".join(outcome)] += 1
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flips", type=int, default=200)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in [DATABASE, PREDICTIONS]:
        with tempfile.TemporaryDirectory() as scratch:
            outcomes = trial(Path(scratch), arguments.flips, name)
        print(name, *(f"{count:5}  {each}" for each, count in sorted(outcomes.items())), sep="\n")


if __name__ == "__main__":
    main()
