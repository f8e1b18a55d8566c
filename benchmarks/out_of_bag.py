"""How near the out-of-bag estimates come to the held-out error, on the public sets.

Each bag is fitted on one fold of a repeated 10-fold cross-validation. On small sets the mean of 20
bags is itself off by about a point, so longer runs are shown too, to tell bias from noise.
"""

import click
import numpy as np

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.out_of_bag import OutOfBag, predict_out_of_bag
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.registry import native_learner
from bagwise.table.folds import assign_folds, splits
from benchmarks.reference import load_table, public_names

FOLDS = 10
# The number of bags behind the estimate, and behind the held-out error.
COMPARISONS = (20, 20), (20, 300), (100, 300)


def measure(learner, table, members, seed):
    """Each bag's plain estimate, corrected estimate and held-out error, in points."""
    judged, tested = COMPARISONS[-1]
    found = []
    for repeat in range(tested // FOLDS):
        for fold, (train, test) in enumerate(splits(assign_folds(table, FOLDS, seed, repeat))):
            trainer = Trainer(Recipe(learner), table.take(train), derived_seed(seed, repeat, fold))
            bag = assemble(trainer, trainer.fit(range(members)))
            estimates = np.nan, np.nan
            if len(found) < judged:
                out_of_bag = OutOfBag(trainer.table)
                for prediction in predict_out_of_bag(trainer, bag.members):
                    out_of_bag.add(prediction)
                proba = out_of_bag.proba()
                wrong = proba.argmax(axis=1) != trainer.table.y
                estimates = wrong[proba[:, 0] >= 0].mean(), out_of_bag.curve()(members)
            found.append([*estimates, np.mean(bag.predict(table.take(test)) != table.y[test])])
    return 100 * np.array(found).T


@click.command(help=__doc__)
@click.option("--learner", default="tree")
@click.option("--members", default=10)
@click.option("--seed", default=0)
def main(learner, members, seed):
    names = public_names()
    found = [measure(native_learner(learner), load_table(name), members, seed) for name in names]
    plain, corrected, held_out = np.stack(found, axis=1)
    print("| Estimate | Bags | Held out | Mean gap | Mean absolute gap | Sets within 1 point |")
    print("|---|--:|--:|--:|--:|--:|")
    rows = [
        ("the plain out-of-bag error", plain, *COMPARISONS[1]),
        ("held-out", held_out, *COMPARISONS[1]),
    ]
    rows += [("`oob_curve_[-1]`", corrected, *each) for each in COMPARISONS]
    for label, estimate, judged, tested in rows:
        gap = estimate[:, :judged].mean(axis=1) - held_out[:, :tested].mean(axis=1)
        figures = f"{gap.mean():+.2f} | {abs(gap).mean():.2f} | {np.sum(abs(gap) <= 1)}"
        print(f"| {label} | {judged} | {tested} | {figures} of {len(gap)} |")
    print("\nOff:", *(f"{n} {g:+.1f}" for n, g in zip(names, gap, strict=True) if abs(g) > 1))


if __name__ == "__main__":
    main()
