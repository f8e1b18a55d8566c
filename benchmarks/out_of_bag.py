"""How near the out-of-bag estimates of 20 bags come to the held-out error, on the public sets.

Each bag is fitted on one fold of a repeated 10-fold cross-validation. The held-out error of those
same 20 bags is itself off by a point or more on small sets, so the estimates are also set against
that of 100 bags.
"""

import click
import numpy as np

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.out_of_bag import OutOfBag, judge
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.registry import native_learner
from bagwise.table.folds import assign_folds, splits
from benchmarks.reference import load_table, public_names

BAGS, REPEATS = 20, 10


def measure(learner, table, members, seed):
    """The plain and the corrected estimate, then the error of the same bags and of all."""
    estimates, errors = [], []
    for repeat in range(REPEATS):
        for fold, (train, test) in enumerate(splits(assign_folds(table, 10, seed, repeat))):
            trainer = Trainer(Recipe(learner), table.take(train), derived_seed(seed, repeat, fold))
            bag = assemble(trainer, trainer.fit(range(members)))
            errors.append(np.mean(bag.predict(table.take(test)) != table.y[test]))
            if len(estimates) < BAGS:
                out_of_bag = OutOfBag(trainer.table)
                for judgement in judge(trainer, bag.members):
                    out_of_bag.add(judgement)
                estimates.append([out_of_bag.error(), out_of_bag.curve()(members)])
    return *np.mean(estimates, axis=0), np.mean(errors[:BAGS]), np.mean(errors)


@click.command(help=__doc__)
@click.option("--learner", default="tree")
@click.option("--members", default=10)
@click.option("--seed", default=0)
def main(learner, members, seed):
    names = np.array(public_names())
    found = [measure(native_learner(learner), load_table(name), members, seed) for name in names]
    plain, corrected, same_bags, all_bags = 100 * np.array(found).T
    print("| Estimate | Against | Mean gap | Mean absolute gap | Sets within 1 point |")
    print("|---|---|--:|--:|--:|")
    for against, error in [("the same 20 bags", same_bags), ("100 bags", all_bags)]:
        for label, estimate in [("`1 - oob_score_`", plain), ("`oob_curve_[-1]`", corrected)]:
            gap = estimate - error
            near = f"{np.sum(abs(gap) <= 1)} of {len(gap)}"
            print(f"| {label} | {against} | {gap.mean():+.2f} | {abs(gap).mean():.2f} | {near} |")
    print("\nOff:", *(f"{n} {g:+.1f}" for n, g in zip(names, gap, strict=True) if abs(g) > 1))
    print(f"The same 20 bags are within 1 point of 100 on {np.sum(abs(same_bags - all_bags) <= 1)}")


if __name__ == "__main__":
    main()
