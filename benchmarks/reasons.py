"""How often the first reason is that of the exact Shapley values, and how long reasons take."""

import math
import time

import click
import numpy as np

import bagwise
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.registry import native_learner
from bagwise.table.table import Table
from bagwise.workflows.explain import explain_rows
from benchmarks.reference import load_table, reference_folder

SETS = "diabetes,vowel,heart-statlog,credit-a"


def exact_values(model, row, output):
    """By enumerating every set of known columns, with the others blank."""
    n = len(row)
    numbers = np.arange(2**n)
    known = numbers >> np.arange(n)[:, None] & 1 > 0
    worth = model.proba(Table(model.schema, np.where(known, row[:, None], np.nan)))[:, output]
    weights = np.array([1 / (n * math.comb(n - 1, size)) for size in range(n)])
    sizes, without = known.sum(axis=0), [numbers[~each] for each in known]
    return [(worth[s + 2**k] - worth[s]) @ weights[sizes[s]] for k, s in enumerate(without)]


def agreement(name, learner, n_rows):
    table = load_table(name)
    order = np.random.default_rng(0).permutation(table.n_rows)
    new, train = table.take(order[:n_rows]), table.take(np.sort(order[n_rows:]))
    model = fit_ensemble(Recipe(native_learner(learner)), train, 3, 0)
    why = explain_rows(model, new, 1)
    outputs = map(model.schema.classes.index, why.label)
    exact = np.array(
        [exact_values(model, *each) for each in zip(new.values.T, outputs, strict=True)]
    )
    signs = np.where(why.label == why.prediction, 1, -1)[:, None]
    first = (signs * why.contributions.to_numpy()).argmax(axis=1)
    support = signs * exact
    same = support[np.arange(n_rows), first] >= support.max(axis=1) - 1e-9
    return table.schema.n_columns, same.mean()


@click.command(help=__doc__)
@click.option("--sets", default=SETS, show_default=True)
@click.option("--learners", default="tree,logistic", show_default=True)
@click.option("--rows", default=100, show_default=True)
@click.option("--jobs", default=2, show_default=True)
def main(sets, learners, rows, jobs):
    for name in filter(None, sets.split(",")):
        for learner in learners.split(","):
            columns, share = agreement(name, learner, rows)
            print(f"{name} ({columns} columns), {learner}: the same first reason in {share:.0%}")
    X, y = bagwise.read_data(reference_folder() / "data/field/telco.csv", target="Churn")
    bag = bagwise.BaggingClassifier("tree", 50, random_state=0).fit(X[1000:], y[1000:])
    bagwise.explain(bag, X[:1])
    wall, cpu = time.perf_counter(), time.process_time()
    bagwise.explain(bag, X[:1000], n_jobs=jobs).reasons(3)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"Telco, 1,000 rows and 50 trees: {wall:.1f} s on {jobs} threads, {cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
