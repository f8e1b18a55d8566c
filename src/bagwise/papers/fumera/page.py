"""The report on Fumera et al.'s experiment."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from bagwise.files import PathLike
from bagwise.papers.fumera import protocol as plan
from bagwise.papers.fumera.cell import HIDDEN_UNITS, MEMBERS, SCHEMES
from bagwise.papers.fumera.claims import RULES
from bagwise.papers.fumera.curves import LARGE, NETWORKS, TREES, Curve, Curves, Series, small_sets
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
_MEDIANS = "Medians over the small sets. The law says 50%, 90% and an exponent of 1."
_COLUMNS = {
    "": "{dataset}",
    "Single": "{single:.4f}",
    "E(1)": "{e1:.4f}",
    "E(50)": "{e50:.4f}",
    "Deviation, m > 5": "{deviation_beyond_5:.4f}",
    "m > 10": "{deviation_beyond_10:.4f}",
    "Ten give": "{share_at_10:.0%}",
    "Exponent": "{exponent:.2f} ({exponent_low:.2f} to {exponent_high:.2f})",
}
_FINDINGS = {
    "Members": "{base}",
    "Scheme": "{scheme}",
    "Measure": "{rule}",
    "E(50)": "{e50:.4f}",
    "Deviation, m > 5": "{deviation_beyond_5:.4f}",
    "Two give": "{share_at_2:.0%}",
    "Ten give": "{share_at_10:.0%}",
    "Exponent": "{exponent:.2f}",
    "From m = 2": "{exponent_from_2:.2f}",
}
_RAW = {"Claim": "{statement}", "Measured": "{measured}", "Mark": "{mark}"}


def reproduce(run: Run, data: PathLike | None = None, cut: bool = False) -> Reproduction:
    protocol = replace(plan.QUICK if run.quick else plan.Protocol(cut=cut), seed=run.seed)
    curves, warnings = plan.run_protocol(protocol, run, data)
    found = [({"dataset": n, **s._asdict()}, c) for s in curves for n, c in curves[s].items()]
    errors = (key | {f"e{m}": e for m, e in enumerate(c.errors, 1)} for key, c in found)
    summary = pd.DataFrame(key | _summary(curve) for key, curve in found)
    raw_trees = {s._replace(base="tree"): curves[s] for s in curves if s.base == "raw-tree"}
    claims, raw = RULES.check(curves), pd.DataFrame(RULES.check(curves | raw_trees))
    changed = raw[raw["mark"] != [each.mark for each in claims]]
    small = summary[summary["dataset"] != LARGE].groupby(list(Series._fields), sort=False)
    medians = small.median(numeric_only=True).reset_index()
    ours: list[Part] = [
        Heading("Without Laplace's correction"),
        frame_grid(changed, _RAW, "The marks that change.")._replace(align="lll", stacked=True),
        Heading("Beyond the paper"),
        frame_grid(medians, _FINDINGS, _MEDIANS)._replace(align="lllrrrrrr"),
    ]
    return Reproduction(
        FUMERA_2008,
        list(_steps(protocol, curves)),
        [_QUICK] if run.quick else warnings,
        claims,
        run.out / "report.html",
        "Does the error of a bag fall as 1/m?",
        [*ours, *evidence(curves)],
        {"summary": summary, "curves": pd.DataFrame(errors), "raw-tree-claims": raw},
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
    if LARGE in curves[TREES]:
        cut = ", but one of networks" * protocol.cut
        yield f"CoverType trains on 20% of its rows, with {size(plan.LARGE, TREES)}{cut}."
    yield (
        "The paper does not name its tree, but assumes that it estimates probabilities. The marks "
        "use unpruned C4.5 with Laplace's correction, chosen with the results both ways in view."
    )
    yield (
        f"Networks train for {protocol.epochs} epochs of online back-propagation, with a learning "
        f"rate of 0.3 and a momentum of 0.2. Of {listed(HIDDEN_UNITS)} hidden units, "
        "each training set keeps the width with the lowest out-of-bag error."
    )
    yield (
        f"Randomized trees and forests have {size('', Series('tree', 'forest'))}. The weighted "
        "average weighs each tree by the inverse of its out-of-bag error."
    )
    yield (
        "The reduction is E(1) − E(50). A curve departs from the law at a size if it is over 18% "
        "of its reduction away. Its exponent is the least-squares p of a + b/m^p, with a 95% "
        "jackknife interval over the training sets."
    )
    yield (
        "To find how often a rule passes a true claim, the variation between our training sets is "
        "added to curves that behave as the paper says."
    )


def evidence(curves: Curves) -> Iterator[Part]:
    bases = {"Trees": TREES, "Networks": NETWORKS}
    large = {k: curves[s][LARGE] for k, s in bases.items() if LARGE in curves[s]}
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
        **{f"share_at_{members}": curve.share(members) for members in (2, 10)},
        "best_size": curve.best_size,
        **dict(zip(("exponent", "exponent_low", "exponent_high"), curve.exponent, strict=True)),
        "exponent_from_2": curve.exponent_from_two,
    }
