"""The report on the simulation of Fumera et al.'s equations."""

from functools import partial

import pandas as pd

from bagwise.papers.jobs import Run
from bagwise.papers.reproduction import FUMERA_2008, Reproduction, frame_grid
from bagwise.papers.theory.claims import RULES
from bagwise.papers.theory.figures import added_error_panels
from bagwise.papers.theory.problem import BAYES_ERROR
from bagwise.papers.theory.protocol import LEARNERS, POOL, ROWS, SIZES, SMOOTH, simulate
from bagwise.report.document import Heading, Part, Plot
from bagwise.report.render.text import listed

_TRAINING_SETS, _QUICK_TRAINING_SETS = 200, 20
_QUICK = "This is the quick version. With so few training sets, chance can change a mark."
_WEIGHTS = {
    "Learner": "{learner}",
    "Weights": "{weights}",
    "Exact added error": "{exact:.3%}",
    "Equation 2": "{equation_2:.3%}",
    "Correlation": "{correlation:.2f}",
}
_SINGLE = {
    "Learner": "{learner}",
    "Single model": "{single:.3%}",
    "One member": "{one_member:.3%}",
    f"Bag of {SIZES[-1]}": "{bag:.3%}",
    "Gain": "{gain:.3%} ({gain_low:.3%} to {gain_high:.3%})",
}


def reproduce(run: Run) -> Reproduction:
    training_sets = _QUICK_TRAINING_SETS if run.quick else _TRAINING_SETS
    learners = simulate(run, training_sets)
    tables = {
        name: pd.concat(
            {k: getattr(each, part) for k, each in learners.items()}, names=["learner"]
        ).reset_index()
        for name, part in [("sizes", "by_size"), ("weights", "by_weighting")]
    }
    tables["single"] = pd.DataFrame({"learner": k, **e.against_single} for k, e in learners.items())
    caption = (
        "In points of error beyond the Bayes error, on logarithmic axes. The parts come from the "
        "measured boundaries of the bags, and equation 8 from single members."
    )
    evidence: list[Part] = [
        Heading("Added error against size"),
        Plot(partial(added_error_panels, learners), caption, "added-error"),
        Heading("Correlated members and unequal weights"),
        frame_grid(tables["weights"], _WEIGHTS, "A shared training set correlates the members."),
        Heading("What the paper leaves open: the bag against the single model"),
        frame_grid(tables["single"], _SINGLE, "Added errors, with a 95% interval for the gain."),
    ]
    return Reproduction(
        f"Equations 1 to 8 of {FUMERA_2008}",
        _steps(training_sets, run.seed),
        [_QUICK] if run.quick else [],
        RULES.check(learners),
        run.out / "report.html",
        "Does the theory of bagging hold?",
        evidence,
        tables,
    )


def _steps(training_sets: int, seed: int) -> list[str]:
    return [
        "Two equally likely classes are normal, with means −1 and +1 and unit variance. The Bayes "
        f"error is {BAYES_ERROR:.2%}, and a model's added error is integrated, not sampled.",
        f"On each of {training_sets} training sets of {ROWS} rows, {POOL} bootstrap members are "
        f"cut into disjoint bags of {listed(SIZES)}. The seed is {seed}.",
        f"The learners are {listed(LEARNERS)}. The network has {LEARNERS['mlp']['hidden_units']} "
        f"hidden units and trains for {LEARNERS['mlp']['epochs']} epochs.",
        "The unequal weights, on 8 members, fall linearly or halve at each member.",
        "An exponent is the slope on logarithmic axes, with a 95% jackknife interval over the "
        "training sets.",
        "The framework assumes one boundary and smooth estimates. A claim is reproduced if it "
        f"holds for every learner, and partly if it holds for {listed(SMOOTH)}, which meet that.",
    ]
