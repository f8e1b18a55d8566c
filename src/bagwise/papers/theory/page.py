"""The report on the simulation of Fumera et al.'s equations."""

from collections.abc import Mapping

import pandas as pd

from bagwise.papers.report import FUMERA_2008, Page, Section
from bagwise.papers.theory import protocol
from bagwise.papers.theory.figures import added_error_panels
from bagwise.papers.theory.problem import BAYES_ERROR
from bagwise.papers.theory.protocol import LEARNERS, POOL, ROWS, SIZES, SMOOTH, WEIGHTED_SIZE
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import listed

_QUICK = "This is the quick version. With so few training sets, chance can change a mark."


def make_page(learners: Mapping[str, protocol.AddedErrors], training_sets: int, seed: int) -> Page:
    against_single = _against_single(learners)
    return Page(
        title="Does the theory of bagging hold?",
        paper=f"Equations 1 to 8 of {FUMERA_2008}",
        protocol=_steps(training_sets, seed),
        sections=[
            Section(
                "added-error",
                "Added error against size",
                "In points of error beyond the Bayes error, on logarithmic axes. The parts come "
                "from the measured boundaries of the bags, and equation 8 from single members.",
                added_error_panels(learners),
            ),
            Section(
                "weights",
                "Correlated members and unequal weights",
                f"The exact added error of {WEIGHTED_SIZE} members, in points, with equation 2's "
                "prediction in brackets. Members are correlated through their training set.",
                grid=_weights_grid(learners),
            ),
            Section(
                "single",
                "What the paper leaves open: the bag against the single model",
                f"Added error, in points, of a bag of {SIZES[-1]} and of one model trained on the "
                "original set. The gain's 95% interval is over the training sets.",
                grid=_single_grid(against_single),
            ),
        ],
        tables={
            "sizes": _joined({name: each.by_size for name, each in learners.items()}, "members"),
            "weights": _joined({name: p.by_weighting for name, p in learners.items()}, "weights"),
            "single": against_single,
        },
        warnings=[_QUICK] if training_sets <= protocol.QUICK_TRAINING_SETS else [],
    )


def _steps(training_sets: int, seed: int) -> list[str]:
    network = LEARNERS["mlp"]
    return [
        "Two equally likely classes are normal, with means −1 and +1 and unit variance. The Bayes "
        f"error is {BAYES_ERROR:.2%}, and a model's added error is integrated, not sampled.",
        f"On each of {training_sets} training sets of {ROWS} rows, "
        f"{POOL} bootstrap members are cut into disjoint bags of {listed(SIZES)}. "
        f"The seed is {seed}.",
        f"The learners are {listed(LEARNERS)}. The network has {network['hidden_units']} hidden "
        f"units and trains for {network['epochs']} epochs.",
        f"The unequal weights, on {WEIGHTED_SIZE} members, fall linearly or halve at each member.",
        "An exponent is the slope on logarithmic axes, with a 95% jackknife interval over the "
        "training sets.",
        "The framework assumes one boundary and smooth estimates. A claim is reproduced if it "
        f"holds for every learner, and partly if it holds for {listed(SMOOTH)}, which meet that.",
    ]


def _joined(frames: Mapping[str, pd.DataFrame], index: str) -> pd.DataFrame:
    return pd.concat(frames, names=["learner", index]).reset_index()


def _against_single(learners: Mapping[str, protocol.AddedErrors]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "learner": name,
            "single": errors.single_exact,
            "single_equation_1": errors.single.total,
            "one_member": errors.by_size["exact"].iloc[0],
            "bag": errors.by_size["exact"].iloc[-1],
            "gain": errors.gain.mean,
            "gain_low": errors.gain.low,
            "gain_high": errors.gain.high,
        }
        for name, errors in learners.items()
    )


def _single_grid(frame: pd.DataFrame) -> Grid:
    rows = [
        [
            row["learner"],
            *(_points(row[column]) for column in ("single", "one_member", "bag", "gain")),
            f"{_points(row['gain_low'])} to {_points(row['gain_high'])}",
        ]
        for row in frame.to_dict("records")
    ]
    return Grid(["Learner", "Single model", "One member", "Bag", "Gain", "95% interval"], rows)


def _weights_grid(learners: Mapping[str, protocol.AddedErrors]) -> Grid:
    rows = [
        [
            name,
            f"{errors.correlation:.2f}",
            *(f"{_points(a)} ({_points(b)})" for a, b in errors.by_weighting.to_numpy()),
        ]
        for name, errors in learners.items()
    ]
    return Grid(["Learner", "Correlation", *map(str.capitalize, protocol.WEIGHTINGS)], rows)


def _points(error: float) -> str:
    return f"{100 * error:.3f}"
