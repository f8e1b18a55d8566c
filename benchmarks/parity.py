"""Agreement with WEKA's recorded predictions, in which row i is tested in fold i % 10."""

import click
import numpy as np

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.learners.resolve import named_learners
from bagwise.table.folds import splits
from benchmarks.reference import load_table, recorded


def cross_validated_labels(learner, table, *, members=0, seed=0):
    """Predict every row on WEKA's folds. No members means the single model."""
    recipe = Recipe(learner) if members else single_recipe(learner)
    labels = np.empty(table.n_rows, dtype=int)
    for fold, (train, test) in enumerate(splits(np.arange(table.n_rows) % 10)):
        trainer = Trainer(recipe, table.take(train), derived_seed(seed, fold))
        model = Ensemble(table.schema, recipe, trainer.fit(range(members or 1)))
        labels[test] = model.predict(table.take(test))
    return labels


def measure(learner, records, seeds=1):
    """For each data set: its rows, the share of equal labels, our error and WEKA's."""
    results = {}
    for name, record in records.items():
        table, theirs = load_table(name), np.array(record["predicted"])
        ours = np.array(
            [
                cross_validated_labels(learner, table, members=record["members"], seed=seed)
                for seed in range(seeds)
            ]
        )
        results[name] = (
            table.n_rows,
            (ours == theirs).mean(),
            (ours != table.y).mean(),
            record["error"],
        )
    return results


@click.command(help=__doc__)
@click.argument("learners", default="all")
@click.option("--bagged", is_flag=True, help="Bags of ten in place of single models.")
@click.option("--seeds", default=1, help="Seeds to average over.")
@click.option("--sets", default="", help="Only these data sets, with commas between them.")
@click.option("--each", is_flag=True, help="Also print each set on which a label differs.")
def main(learners, bagged, seeds, sets, each):
    print("learner         sets  labels equal  worst set                our error  WEKA's")
    for name, learner in named_learners(learners).items():
        records = recorded("bagged" if bagged else "single")[name]
        results = measure(learner, {k: records[k] for k in sets.split(",") if k} or records, seeds)
        rows, equal, ours, theirs = np.array(list(results.values())).T
        worst = f"{equal.min():.2%} {list(results)[equal.argmin()]}"
        print(
            f"{name:15} {len(rows):4}  {np.average(equal, weights=rows):12.2%}  {worst:24}"
            f" {ours.mean():9.2%}  {theirs.mean():6.2%}",
            flush=True,
        )
        for data, (_, share, our_error, their_error) in results.items():
            if each and share < 1:
                print(f"  {data:20}{share:12.2%}{our_error:36.2%}{their_error:8.2%}")


if __name__ == "__main__":
    main()
