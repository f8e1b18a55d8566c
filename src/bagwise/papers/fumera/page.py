"""The report on Fumera et al.'s experiment."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from bagwise.files import PathLike
from bagwise.papers.fumera import protocol as plan
from bagwise.papers.fumera.cell import HIDDEN_UNITS, MEMBERS, SCHEMES
from bagwise.papers.fumera.claims import RULES
from bagwise.papers.fumera.curves import NETWORKS, TREES, Curve, Curves, Series, small_sets
from bagwise.papers.fumera.figures import law_panels, scheme_panels
from bagwise.papers.jobs import Run
from bagwise.papers.reproduction import FUMERA_2008, Reproduction, frame_grid
from bagwise.report.document import Heading, Part, Plot
from bagwise.report.render.text import listed

_QUICK = "This is the quick version, on built-in data. Its marks say nothing about the paper."
_AXES = (
    "At m = 1 is one bootstrap member; the single model is trained on the whole training set. "
    "p is the fitted exponent, which the law says is 1."
)
_COLUMNS = {
    "": "{dataset}",
    "Single": "{single:.4f}",
    "E(1)": "{e1:.4f}",
    "E(50)": "{e50:.4f}",
    "Deviation, m > 5": "{deviation_beyond_5:.4f}",
    "m > 10": "{deviation_beyond_10:.4f}",
    "Ten give": "{share_at_10:.0%}",
    "Exponent": "{exponent:.2f} ({exponent_low:.2f} to {exponent_high:.2f})",
    "Follows": "{follows_law}",
}


def reproduce(run: Run, data: PathLike | None = None, cut: bool = False) -> Reproduction:
    protocol = replace(plan.QUICK if run.quick else plan.Protocol(cut=cut), seed=run.seed)
    curves, warnings = plan.run_protocol(protocol, run, data)
    found = [({"dataset": n, **s._asdict()}, c) for s in curves for n, c in curves[s].items()]
    errors = (key | {f"e{m}": e for m, e in enumerate(c.errors, 1)} for key, c in found)
    summary = pd.DataFrame(key | _summary(curve) for key, curve in found)
    return Reproduction(
        FUMERA_2008,
        list(_steps(protocol, curves)),
        [_QUICK] if run.quick else warnings,
        RULES.check(curves),
        run.out / "report.html",
        "Does the error of a bag fall as 1/m?",
        list(evidence(curves)),
        {"summary": summary, "curves": pd.DataFrame(errors)},
    )


def _steps(protocol: plan.Protocol, curves: Curves) -> Iterator[str]:
    def size(name: str, series: Series) -> str:
        return "{1} ensembles on each of {0} training sets".format(*protocol.size(name, series))

    yield (
        f"{len(small_sets(curves, TREES))} small sets, with {size('', TREES)}. An ensemble has 1 "
        f"to {MEMBERS} members. The seed is {protocol.seed}. A training set is a random 80% of the "
        "rows, and the rest are the test set. DNA, Optdigits and Image keep their own test parts."
    )
    if protocol.cut:
        costly = listed(plan.PAPER_NAMES[name] for name in plan.COSTLY)
        yield f"The networks on {costly} are cut to {size(plan.COSTLY[0], NETWORKS)}."
    if "CoverType" in curves[TREES]:
        yield f"CoverType trains on 20% of its rows, with {size(plan.LARGE, TREES)}."
    yield "The paper does not name its tree. Ours is C4.5, unpruned, with two or more rows a leaf."
    yield (
        f"Nor does it give a training schedule. Our networks train for {protocol.epochs} epochs "
        f"({protocol.large_epochs} on CoverType) of online back-propagation, with a learning rate "
        f"of 0.3 and a momentum of 0.2. They have {listed(HIDDEN_UNITS)} hidden units, and each "
        "training set keeps the width with the lowest out-of-bag error."
    )
    yield (
        f"Subspaces, randomized trees and forests have {size('', Series('tree', 'forest'))}. The "
        "weighted average weighs each tree by the inverse of its out-of-bag error."
    )
    yield (
        "The law takes E(1) for E1 and E(50) for E∞, as in the paper. A curve is near the law if, "
        "for m > 5, it deviates by at most a fifth of its reduction, E(1) − E(50)."
    )
    yield (
        "A curve's exponent is the least-squares p of a + b/m^p, with a 95% jackknife interval "
        "over the training sets. It follows the law if it is near it, p is from 0.71 to 1.41, and "
        "the interval excludes 1/2 and 2."
    )


def evidence(curves: Curves) -> Iterator[Part]:
    bases = {"Trees": TREES, "Networks": NETWORKS}
    large = {k: curves[s]["CoverType"] for k, s in bases.items() if "CoverType" in curves[s]}
    trees = small_sets(curves, TREES)
    for name, title, sets in [
        ("trees", "Trees (the paper's Figure 2)", trees),
        ("networks", "Networks (the paper's Figure 3)", small_sets(curves, NETWORKS)),
        ("covertype", "CoverType (the paper's Figure 4)", large),
        *(
            (f"{b}-votes", f"The majority vote of {b}s", small_sets(curves, Series(b, rule="vote")))
            for b in ("tree", "network")
        ),
    ]:
        if sets:
            frame = pd.DataFrame({"dataset": k, **_summary(curve)} for k, curve in sets.items())
            yield Heading(title), Plot(partial(law_panels, sets), _AXES, name)
            yield frame_grid(frame, _COLUMNS)
    if trees:
        by_scheme = {name: {s: curves[Series("tree", s)][name] for s in SCHEMES} for name in trees}
        caption = "The same tree under four ways of making members differ."
        yield Heading("Other schemes"), Plot(partial(scheme_panels, by_scheme), caption, "schemes")


def _summary(curve: Curve) -> dict[str, object]:
    return {
        "training_sets": len(curve.by_training_set),
        "ensembles": curve.ensembles,
        "hidden_units": " ".join(map(str, curve.hidden_units)),
        "single": curve.single,
        "e1": curve.errors[0],
        "e50": curve.limit,
        "deviation_beyond_5": curve.deviation(5),
        "deviation_beyond_10": curve.deviation(10),
        "share_at_10": curve.share_at_ten,
        "best_size": curve.best_size,
        "follows_law": curve.follows_law,
        "near_law": curve.is_near_law,
        **dict(zip(("exponent", "exponent_low", "exponent_high"), curve.exponent, strict=True)),
        "exponent_from_2": curve.exponent_from_two,
    }
