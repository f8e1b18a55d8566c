"""The comparisons. Each prints a table, and a ratio above 1 means that bagwise is faster."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import bagwise
from bagwise.table.encode import make_table
from benchmarks.peers.contenders import ours, scikit_learn
from benchmarks.peers.data import N_FOLDS, all_numeric_names, as_matrix, load
from benchmarks.peers.measure import alternate, duration, print_table, spread
from benchmarks.reference import load_table
from benchmarks.weka.runner import running_weka

_FULL_BAG = 50
_ONE_ROW_CALLS = 40


class Plan(NamedTuple):
    sets: list[str]
    contenders: dict[str, Callable]
    members: int
    rounds: int
    threads: int
    clock: Callable[[], float]

    def run(self, jobs, **options):
        return alternate(jobs, self.rounds, self.clock, **options)


def _error(data, predict_proba):
    return np.mean(np.unique(data.y)[predict_proba(data.X_test).argmax(axis=1)] != data.y_test)


def small(plan):
    """Fitting 50 bagged trees on one thread, on the all-numeric public sets: one fold a round."""

    def fit_fold(fit, folds, fold):
        return fit(folds[fold], False, _FULL_BAG, 1, fold)

    def rows():
        ratios, errors = [], []
        for name in all_numeric_names():
            folds = [load(name, fold) for fold in range(N_FOLDS)]
            jobs = {fit: partial(fit_fold, fit, folds) for fit in (ours, scikit_learn)}
            us, them = alternate(jobs, N_FOLDS, plan.clock).values()
            ratios.append(them.seconds / us.seconds)
            errors.append([np.mean(list(map(_error, folds, each.results))) for each in (us, them)])
            yield name, duration(us.seconds), spread(ratios[-1]), *map("{:.2%}".format, errors[-1])
        means = np.exp(np.log(ratios).mean(axis=0)), np.mean(errors, axis=0)
        yield (
            "**geometric mean; mean error**",
            "",
            spread(means[0]),
            *map("{:.2%}".format, means[1]),
        )

    print_table(small.__doc__, ["Data", "bagwise", "Ratio", "Error", "scikit-learn's"], rows())


def _fit_table(plan, is_forest):
    def rows():
        for name in plan.sets:
            data = load(name)
            runs = plan.run(
                {
                    library: partial(fit, data, is_forest, plan.members, plan.threads)
                    for library, fit in plan.contenders.items()
                },
                weigh=True,
            )
            for library, run in runs.items():
                ratio = (
                    spread(run.seconds / runs["bagwise"].seconds) if library != "bagwise" else ""
                )
                error = np.mean([_error(data, each) for each in run.results])
                yield (
                    name,
                    library,
                    duration(run.seconds),
                    ratio,
                    f"{error:.2%}",
                    f"{run.megabytes:.0f}",
                )

    kind = "a random forest" if is_forest else "bagged trees"
    title = f"Fitting {kind}: {plan.members} members, {plan.threads} thread(s)"
    print_table(title, ["Data", "Library", "Time", "Ratio", "Error", "Peak MB"], rows())


def bagging(plan):
    _fit_table(plan, is_forest=False)


def forest(plan):
    _fit_table(plan, is_forest=True)


def predict(plan):
    def whole(predict_proba, X, _):
        predict_proba(X)

    def row_by_row(predict_proba, X, round_):
        for row in range(round_ * _ONE_ROW_CALLS, (round_ + 1) * _ONE_ROW_CALLS):
            predict_proba(X[row : row + 1])

    def rows():
        for name in plan.sets:
            data = load(name)
            models = {
                library: fit(data, False, plan.members, plan.threads, 0)
                for library, fit in plan.contenders.items()
            }
            for model in models.values():
                model(data.X_test[:1])
            for work, job, calls in ("batch", whole, 1), ("one row", row_by_row, _ONE_ROW_CALLS):
                us, *peers = plan.run(
                    {library: partial(job, model, data.X_test) for library, model in models.items()}
                ).values()
                ratios = [spread(peer.seconds / us.seconds) for peer in peers]
                yield name, work, duration(us.seconds / calls), *ratios

    title = f"Predicting with {plan.members} bagged trees, {plan.threads} thread(s)"
    print_table(title, ["Data", "Rows", *plan.contenders], rows())


def curve(plan):
    """The error at every size up to 50 trees, as a multiple of fitting and predicting once."""

    def errors(data, is_staged, seed):
        bag = bagwise.BaggingClassifier("tree", _FULL_BAG, random_state=seed).fit(data.X, data.y)
        stages = bag.staged_predict(data.X_test) if is_staged else [bag.predict(data.X_test)]
        return [np.mean(labels != data.y_test) for labels in stages]

    def rows():
        for name in plan.sets:
            jobs = {each: partial(errors, load(name), each) for each in (False, True)}
            once, staged = plan.run(jobs).values()
            yield name, duration(once.seconds), spread(staged.seconds / once.seconds)

    print_table(curve.__doc__, ["Data", "Once", "Cost of the curve"], rows())


def threads(plan):
    """Fitting 50 bagged trees on two threads against one, by the wall clock."""

    def cpu_seconds(data, n_threads, seed):
        started = time.process_time()
        ours(data, False, _FULL_BAG, n_threads, seed)
        return time.process_time() - started

    def rows():
        for name in plan.sets:
            jobs = {n: partial(cpu_seconds, load(name), n) for n in (1, 2)}
            one, two = alternate(jobs, plan.rounds).values()
            busy = np.median(two.results / two.seconds)
            yield name, duration(one.seconds), spread(one.seconds / two.seconds), f"{busy:.2f}"

    print_table(threads.__doc__, ["Data", "One thread", "Speed-up", "Cores busy"], rows())


def scaling(plan):
    """Fitting on 500,000 rows of CoverType, as a multiple of fitting on 50,000."""
    table = load_table("covertype")
    order = np.random.default_rng(0).permutation(table.n_rows)
    samples = {n: (as_matrix(table.take(order[:n])), table.y[order[:n]]) for n in (50_000, 500_000)}

    def fit(learner, n_rows, seed=0):
        bagwise.BaggingClassifier(learner, plan.members, random_state=seed).fit(*samples[n_rows])

    def traced_bytes(learner, n_rows):
        tracemalloc.start()
        fit(learner, n_rows)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    def rows():
        for learner in "tree", "naive-bayes":
            fit(learner, min(samples))
            few, many = plan.run({n: partial(fit, learner, n) for n in samples}).values()
            less, more = (traced_bytes(learner, n) for n in samples)
            yield (
                learner,
                duration(few.seconds),
                spread(many.seconds / few.seconds),
                f"{more / less:.3g}",
            )

    print_table(scaling.__doc__, ["Learner", "50,000 rows", "Time", "Memory allocated"], rows())


def weka(plan):
    """Bagged RandomTree on log2(columns) + 1 columns: fitting and predicting, on one thread."""

    def fit_and_predict(data, seed):
        bag = bagwise.BaggingClassifier("random-tree", plan.members, random_state=seed)
        return _error(data, bag.fit(data.X, data.y).predict_proba)

    def rows(run_weka):
        for name in plan.sets:
            data = load(name)
            data = data._replace(X_test=data.X_test[:20_000], y_test=data.y_test[:20_000])
            both = make_table(np.vstack([data.X, data.X_test]), np.append(data.y, data.y_test))
            train, test = both.take(slice(len(data.y))), both.take(slice(len(data.y), None))
            theirs = run_weka("random-tree", train, test, plan.members, seconds=1)
            (us,) = plan.run({"bagwise": partial(fit_and_predict, data)}).values()
            errors = np.mean(us.results), np.mean(theirs.proba.argmax(axis=1) != test.y)
            ratios = theirs.seconds / us.seconds
            yield name, duration(us.seconds), spread(ratios), *map("{:.2%}".format, errors)

    with running_weka() as run_weka:
        print_table(weka.__doc__, ["Data", "bagwise", "Ratio", "Error", "WEKA's"], rows(run_weka))


PARTS = {
    part.__name__: part for part in (small, bagging, forest, predict, curve, threads, scaling, weka)
}
