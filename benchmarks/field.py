"""Two real jobs, done with default options and scored on rows that bagwise never saw."""

import warnings

import click
import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split

import bagwise
from benchmarks.baselines import baselines
from benchmarks.reference import load_frame

SPLITS = 5


def beside_the_peers(name, options, ours, theirs):
    found = []
    for seed in range(SPLITS):
        X, y = load_frame(name)
        X, new, y, truth = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
        advice = bagwise.advise(X, y, random_state=seed, **options)
        peers = {name: each.fit(X, y).predict_proba(new) for name, each in baselines(seed).items()}
        found.append([advice.score, ours(advice.model, new, truth)])
        found[-1] += [theirs(proba[:, 1], truth) for proba in peers.values()]
        print(f"  {advice.choice}:", *(f"{each:.4f}" for each in found[-1]), flush=True)
    means = zip(["promised", "bagwise", *peers], np.mean(found, axis=0), strict=True)
    print(name, *(f"{label} {mean:.4f}" for label, mean in means), sep="; ")


def telco():
    def cost(says_yes, truth):
        return np.mean(np.where(truth == "Yes", 5 * ~says_yes, says_yes))

    beside_the_peers(
        "telco",
        {"costs": {"Yes": 5}},
        lambda model, new, truth: cost(model.predict(new) == "Yes", truth),
        lambda proba, truth: cost(proba > 1 / 6, truth),
    )


def mammography():
    beside_the_peers(
        "mammography",
        {"metric": "average-precision"},
        lambda model, new, truth: average_precision_score(truth, model.predict_proba(new)[:, 1]),
        lambda proba, truth: average_precision_score(truth, proba),
    )


PARTS = {each.__name__: each for each in (telco, mammography)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    warnings.simplefilter("ignore")
    for part in parts or PARTS:
        PARTS[part]()


if __name__ == "__main__":
    main()
