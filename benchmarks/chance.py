"""Fits the constants of `chance` on some sets, and checks it on others.

A case is one learner on a sample of 150 or 500 rows, as `advise` sees it among fourteen. The
truth is the gain, on rows outside the sample, of the bag of the recommended size over the single
model, both trained on the whole sample.
"""

import warnings
from dataclasses import replace
from itertools import product

import click
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from bagwise import defaults
from bagwise.analysis.chance import COEFFICIENTS, is_decided, rows_to_settle, t_test_chance
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import single_recipe
from bagwise.learners.resolve import named_learners
from bagwise.table.encode import make_table
from bagwise.table.labelled import align_labelled
from bagwise.tasks import no_progress
from bagwise.validation.gain import evidence
from bagwise.validation.guess import Guess
from bagwise.workflows.advise.race import Race
from bagwise.workflows.options import Options
from bagwise.workflows.setup import prepare, set_up
from benchmarks.reference import cached, sample

FITTED_ON = (
    "cmc segment kr-vs-kp sick hypothyroid waveform letter shuttle telco credit-g vowel tic-tac-toe"
)
CHECKED_ON = (
    "car yeast dna optdigits spambase page-blocks adult covertype mammography activity occupancy"
)
SIZES = (150, 500)
# The other metrics are checked on fewer samples, with the quick learners.
OTHER_METRICS = dict.fromkeys(("brier", "auc"), CHECKED_ON)
OTHER_METRICS |= {"average-precision": "spambase adult occupancy mammography"}
QUICK = "tree,c45,reptree,random-tree,stump,oner,naive-bayes,knn"


def cases(name, rows, seed, metric):
    X, y, new, truth = sample(name, rows, seed)
    table = make_table(X, y.astype("category").cat.set_categories(sorted({*y, *truth})))
    fresh = align_labelled(table.schema, new, truth)
    learners = named_learners("all,tree,logistic" if metric == defaults.METRIC else QUICK)
    options = Options(metric=metric, seed=seed, validation="shuffled").for_table(table)
    cv, schedule, _ = set_up(
        prepare(replace(table, used=table.schema.names), options), learners, options
    )
    found = []
    for learner, result in (
        Race(cv, Guess(cv), schedule.plans, options, no_progress).run().results.items()
    ):
        evaluation, gain, losses = result.scores, result.gain, []
        plan, width = evaluation.plan, np.ptp(gain.gain_interval)
        for recipe, size in ((single_recipe(plan.learner), 1), (plan.recipe, result.members)):
            rule = evaluation.held_out(size).rules.final
            proba = fit_ensemble(recipe, table, size, seed).proba(fresh)
            losses.append(cv.metric.as_score(cv.metric.score(proba, fresh.y, None, rule)))
        excess = gain.gain - defaults.WITHIN
        found.append(
            {
                "case": f"{name} {seed} {learner}",
                "rows": rows,
                "inputs": evidence(evaluation, gain.gain, defaults.WITHIN, width).tolist(),
                "helps": {"yes": 1, "no": 0, "unclear": 0.5}[gain.helps],
                "t-test": t_test_chance(excess, width, cv.n_folds * plan.repeats),
                "chance": gain.chance,
                "gain": losses[0] - losses[1],
            }
        )
    return found


def collect(cache, names, samples, metric=defaults.METRIC):
    found = []
    for seed, rows, name in product(range(samples), SIZES, names.split()):
        key = f"{metric}.{name}.{rows}.{seed}"
        found += cached(cache, key, lambda: cases(name, rows, seed, metric))  # noqa: B023
    frame = pd.DataFrame(found).dropna()
    return frame.assign(true=frame.gain > defaults.WITHIN)


def show_rules(metric, frame):
    for rule in ("helps", "t-test", "chance"):
        decided = frame[rule].map(is_decided)
        wrong = ((frame[rule] > 0.5) != frame.true)[decided].mean()
        brier = "" if rule == "helps" else f"{((frame[rule] - frame.true) ** 2).mean():.3f}"
        print(
            f"| {metric} | {len(frame):,} | {rule} | {decided.mean():.1%} | {wrong:.1%} | {brier} |"
        )


@click.command(help=__doc__)
@click.option("--cache", required=True, help="A folder for finished samples.")
@click.option("--samples", default=2)
@click.option("--fit", is_flag=True, help="Fit the constants, in place of checking them.")
def main(cache, samples, fit):
    warnings.simplefilter("ignore")
    if fit:
        fitted = collect(cache, FITTED_ON, samples)
        model = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky")
        model.fit(fitted.inputs.tolist(), fitted.true)
        print(f"From {len(fitted):,} cases: {model.coef_[0].round(2)}; in use: {COEFFICIENTS}")
        return
    checked = collect(cache, CHECKED_ON, samples)
    print(
        "| Metric | Cases | Rule | Decided | Wrong among those | Brier |\n|---|--:|---|--:|--:|--:|"
    )
    show_rules(defaults.METRIC, checked)
    for metric, names in OTHER_METRICS.items():
        show_rules(metric, collect(cache, names, max(1, samples // 2), metric))
    bins = checked.groupby(pd.cut(checked.chance, [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]))
    print(
        bins.agg(cases=("true", "size"), chance=("chance", "mean"), true=("true", "mean")).round(3)
    )
    small, large = (checked[checked.rows == rows].set_index("case").chance for rows in SIZES)
    needed = small.map(lambda chance: rows_to_settle(chance, SIZES[0])).dropna()
    for label, part in (("at most", needed <= SIZES[1]), ("more than", needed > SIZES[1])):
        settled = large.reindex(needed.index[part]).dropna().map(is_decided)
        said = f"Open at 150 rows, and said to need {label} 500"
        print(f"{said}: {settled.mean():.0%} of {len(settled)} are settled at 500")


if __name__ == "__main__":
    main()
