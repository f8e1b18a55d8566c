"""What a study costs: beside scikit-learn's cross_validate, with more metrics and sizes, and alone.

    python -m benchmarks.study [methods|metrics|runner]... [--cv 1x10] [--rounds 3]

It needs BAGWISE_REFERENCE. The two sides of each line take turns, on one thread, and each counts
with its least CPU time. A study's time is all of `run_study` in a new folder, its tests included.
"""

import argparse
import tempfile
import time
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import psutil
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import bagwise
from bagwise.ensemble.schemes import make_recipe, single_recipe
from bagwise.learners.foreign_input import InputForm, member_input, numeric_means
from bagwise.learners.resolve import named_learners
from bagwise.table.encode import make_table
from bagwise.table.folds import assign_folds, splits
from bagwise.workflows.study.cell import cached_fold
from bagwise.workflows.study.plan import parse_cv
from bagwise.workflows.study.predictions import Model, predict_fold
from benchmarks.reference import data_path, load_table

SETS = ["vote", "diabetes", "ionosphere", "yeast", "credit-g", "colic", "vehicle", "tic-tac-toe"]
LOGISTIC = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
ENSEMBLES = {
    "forest": RandomForestClassifier(random_state=0),
    "extra": ExtraTreesClassifier(50, random_state=0),
    "bag": BaggingClassifier(random_state=0),
    "boosting": HistGradientBoostingClassifier(max_iter=20, random_state=0),
    "logistic": LOGISTIC,
}
QUICK = {
    "tree": DecisionTreeClassifier(random_state=0),
    "bayes": GaussianNB(),
    "knn": KNeighborsClassifier(),
    "svm": make_pipeline(StandardScaler(), SVC()),
    "logistic": LOGISTIC,
}


def study(*arguments, **options):
    with tempfile.TemporaryDirectory() as folder:
        found = bagwise.run_study(*arguments, out=folder, **options)
        assert not found.failures, found.failures
        return found, {path.name: path.stat().st_size / 1e6 for path in Path(folder).iterdir()}


def in_turns(first, second, rounds):
    """Each side's least CPU time, and its last result."""
    seconds, results = [np.inf, np.inf], [None, None]
    for _, (side, work) in product(range(rounds), enumerate([first, second])):
        started = time.process_time()
        results[side] = work()
        seconds[side] = min(seconds[side], time.process_time() - started)
    return seconds, results


def show(what, seconds, more=""):
    print(
        f"| {what} | {seconds[0]:.1f} s | {seconds[1]:.1f} s | {np.divide(*seconds):.2f} | {more} |"
    )


def as_arrays(name):
    table = load_table(name)
    columns = np.arange(table.schema.n_columns)
    return member_input(InputForm.ONE_HOT, table, columns, numeric_means(table, columns)), table.y


def methods(cv, rounds):
    repeats, folds = parse_cv(cv)
    data = {name: as_arrays(name) for name in SETS}
    same_folds = {
        name: [
            split
            for repeat in range(repeats)
            for split in splits(assign_folds(make_table(X, y), folds, 0, repeat))
        ]
        for name, (X, y) in data.items()
    }
    for what, five in [("Four ensembles and logistic", ENSEMBLES), ("Five quick methods", QUICK)]:

        def theirs(five=five):
            return [
                cross_validate(five[method], *data[name], cv=same_folds[name])["test_score"]
                for name, method in product(sorted(data), sorted(five))
            ]

        study({"warm": data["vote"]}, methods=five, cv=2)
        seconds, ((ours, _), accuracies) = in_turns(
            lambda five=five: study(data, methods=five, cv=cv), theirs, rounds
        )
        gap = np.abs(1 - ours.to_frame().score - np.concatenate(accuracies)).max()
        show(f"{what}, against `cross_validate`", seconds, f"Scores differ by {gap:.0e} at most")


def metrics(cv, rounds):
    files, ours, scorers = (
        list(map(data_path, SETS)),
        "error,auc,brier",
        "accuracy,f1_macro,roc_auc_ovr",
    )
    others = "f1_weighted,recall_macro,jaccard_macro"
    for what, learners, several in [
        ("Five learners", "c45,tree,naive-bayes,knn,part", ours),
        ("Five learners, common scorers", "c45,tree,naive-bayes,knn,part", scorers),
        ("Five learners, other scorers", "c45,tree,naive-bayes,knn,part", others),
        ("The two quickest learners", "stump,naive-bayes", ours),
    ]:
        one = {"learners": learners, "cv": cv, "metric": several.split(",")[0], "members": 50}
        more = one | {"metric": several, "members": [5, 10, 50]}
        study("iris", **more)
        seconds, ((_, sizes), _) = in_turns(
            lambda more=more: study(files, **more), lambda one=one: study(files, **one), rounds
        )
        saved = (
            f"{sizes['study.sqlite']:.1f} MB, and {sizes['predictions.sqlite']:.1f} of predictions"
        )
        show(f"{what}: three metrics and sizes, against one", seconds, saved)


def runner(cv, rounds):
    repeats, folds = parse_cv(cv)
    files = list(map(data_path, SETS))

    def bare():
        for name, repeat, number in product(SETS, range(repeats), range(folds)):
            table = load_table(name)
            fold = cached_fold(table, folds, 0, repeat, number)
            for learner in named_learners("all").values():
                single, bag = (
                    Model(single_recipe(learner)),
                    Model(make_recipe(learner, table.schema)),
                )
                predict_fold(fold, single, [1], None), predict_fold(fold, bag, [10], None)

    def clocked(threads):
        started = time.perf_counter()
        study(files, cv=cv, n_jobs=threads)
        return time.perf_counter() - started

    study("iris", cv=2)
    seconds, (one, _) = in_turns(lambda: clocked(1), bare, 1)
    show("The twelve learners, against their bare fits", seconds)
    show("The same on two threads, against one (clock time)", [clocked(2), one])
    process, samples = psutil.Process(), []

    def sample(label, done, total):
        if done >= total / 10:
            samples.append(process.memory_info().rss / 1e6)

    study("iris", "naive-bayes", cv="1000x10", n_jobs=2, progress=sample)
    print(
        f"\nMemory is {samples[0]:.0f} MB after 2,000 cells and {samples[-1]:.0f} MB after 20,000."
    )


def main():
    parts = {each.__name__: each for each in (methods, metrics, runner)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--cv", default="1x10")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Study | Time | Against | Ratio | |\n|---|---|---|---|---|")
    for part in arguments.parts:
        parts[part](arguments.cv, arguments.rounds)


if __name__ == "__main__":
    main()
