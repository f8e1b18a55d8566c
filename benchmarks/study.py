"""What a study spends beside its cells, how it scales to two threads, and whether memory grows.

    python -m benchmarks.study [--sets iris,wine] [--learners all] [--cv 2x10]

The cells are also run bare: in a loop, on one thread, with nothing keyed, queued or saved.
"""

import argparse
import tempfile
import time
from itertools import product

import psutil

from bagwise.ensemble.schemes import make_recipe, single_recipe
from bagwise.learners.resolve import named_learners
from bagwise.study.cell import run_cell
from bagwise.study.plan import Settings, parse_cv
from bagwise.study.run import compute_study
from bagwise.study.sources import named_tables


def timed_study(tables, learners, settings, repeats, **options):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        each = dict.fromkeys(tables, repeats)
        tally = compute_study(tables, learners, settings, each, folder, **options)
        seconds = time.perf_counter() - started
    if tally.failed:
        raise SystemExit(tally.first_error)
    return seconds, tally


def timed_bare(tables, learners, settings, repeats):
    started = time.perf_counter()
    places = product(range(repeats), tables.values(), range(settings.folds), learners.values())
    for repeat, table, fold, learner in places:
        run_cell(table, single_recipe(learner), 1, settings, repeat, fold)
        bag = make_recipe(learner, table.schema)
        run_cell(table, bag, settings.members, settings, repeat, fold)
    return time.perf_counter() - started


def resident_megabytes(repeats):
    """Memory a tenth of the way through a long study of cheap cells, and at its end."""
    process, samples = psutil.Process(), []

    def sample(label, done, total):
        if done >= total / 10:
            samples.append(process.memory_info().rss / 1e6)

    study = named_tables("iris"), named_learners("naive-bayes"), Settings(), repeats
    _, tally = timed_study(*study, n_jobs=2, progress=sample)
    return tally.computed, samples[0], samples[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", default="iris,wine,wdbc,monks", help="files or built-in names")
    parser.add_argument("--learners", default="all")
    parser.add_argument("--cv", default="2x10")
    parser.add_argument("--memory-repeats", type=int, default=1000)
    arguments = parser.parse_args()
    repeats, folds = parse_cv(arguments.cv)
    tables, learners = named_tables(arguments.sets.split(",")), named_learners(arguments.learners)
    timed_bare(tables, learners, Settings(folds=2), 1)  # Loads the kernels.

    study = tables, learners, Settings(folds=folds), repeats
    bare = timed_bare(*study)
    one, tally = timed_study(*study, n_jobs=1)
    two, _ = timed_study(*study, n_jobs=2)
    print(f"{tally.computed:,} cells of {len(learners)} learners on {len(tables)} data sets")
    print(f"bare loop    {bare:7.2f} s")
    print(f"one thread   {one:7.2f} s  {one / bare:.3f} of the bare loop's time")
    print(f"                        {1 - tally.seconds / one:.1%} of it outside the cells")
    print(f"two threads  {two:7.2f} s  {one / two:.2f} times as fast as one")
    cells, early, late = resident_megabytes(arguments.memory_repeats)
    print(f"memory       {early:.1f} MB after {cells // 10:,} cells, {late:.1f} MB after {cells:,}")


if __name__ == "__main__":
    main()
