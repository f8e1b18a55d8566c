"""scikit-learn's forests of 300, shrunk on some unseen rows and scored on further ones."""

import warnings

import click
import numpy as np
from sklearn.ensemble import RandomForestClassifier

import bagwise
from benchmarks.flash.data import (
    REPORTED,
    VERSION,
    one_hot,
    print_head,
    print_row,
    remembered,
    split,
)

ROWS = 1_000  # given to shrink, or half of the test rows if that is less


@remembered
def measure(name, version=VERSION):
    train, test = split(name)
    test = test.take(np.flatnonzero(np.isin(test.y, train.y)))  # shrink refuses an unknown class.
    X, X_test = one_hot(train), one_hot(test)
    forest = RandomForestClassifier(300, random_state=0).fit(X, train.y)
    order = np.random.default_rng(0).permutation(test.n_rows)
    given, further = np.split(order, [min(ROWS, test.n_rows // 2)])

    def shrink(X, y, **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            shrunk = bagwise.shrink(forest, X, y, n_jobs=1, **options)
        return shrunk, any("trained on" in each for each in shrunk.warnings)

    def error(model):
        return 100 * (1 - model.score(X_test[further], test.y[further]))

    rows = X_test[given], test.y[given]
    (fewest, false_alarm), (whole, _) = shrink(*rows), shrink(*rows, within=0)
    small, _ = shrink(*rows, max_flash="8kB")
    changed = np.count_nonzero(whole.model.predict(X_test) != forest.predict(X_test))
    shuffled = np.random.default_rng(0).permutation(train.n_rows)
    noticed = [
        shrink(X[each], train.y[each])[1] for each in (slice(None), shuffled, shuffled[:ROWS])
    ]
    errors = error(forest), error(fewest.model), error(small.model)
    return (fewest.members, *errors), (changed, false_alarm, *noticed)


@click.command("shrink", help=__doc__)
def command():
    print_head("Set", "Members kept", "Error of all 300", "Of those kept", "In 8 kB")
    for name in REPORTED:
        print_row(name, *measure(name)[0])
    results, checks = zip(*map(measure, REPORTED), strict=True)
    print_row("Mean", *np.mean(results, axis=0))
    changed, false_alarms, *noticed = np.sum(checks, axis=0)
    print("Labels changed by keeping all:", changed)
    print("Unseen rows taken for training rows:", false_alarms)
    print("Training rows noticed as they are, shuffled, and as a sample:", *noticed)
