"""The recommended model beside the peers at their defaults, on samples of 600 rows."""

import warnings

import click
import pandas as pd

import bagwise
from benchmarks.baselines import baselines
from benchmarks.reference import cached, sample

SETS = """adult car cmc covertype dna hypothyroid kr-vs-kp letter optdigits page-blocks segment
shuttle sick spambase waveform yeast"""
ROWS = 600


def errors(name, seed):
    X, y, new, truth = sample(name, ROWS, seed)
    models = {"bagwise": bagwise.advise(X, y, random_state=seed, n_jobs=1).model}
    models |= {peer: each.fit(X, y) for peer, each in baselines(seed).items()}
    return {peer: 100 * (1 - each.score(new, truth)) for peer, each in models.items()}


@click.command(help=__doc__)
@click.option("--cache", required=True, help="A folder for finished samples.")
@click.option("--samples", default=3)
def main(cache, samples):
    warnings.simplefilter("ignore")
    found = {
        (name, seed): cached(cache, f"{name}.{seed}", lambda: errors(name, seed))  # noqa: B023
        for seed in range(10, 10 + samples)
        for name in SETS.split()
    }
    by_set = pd.DataFrame(found).T.groupby(level=0).mean()
    by_set["best peer on each set"] = by_set.drop(columns="bagwise").min(axis=1)
    print(pd.concat([by_set, by_set.mean().to_frame("Mean").T]).round(2).to_string())


if __name__ == "__main__":
    main()
