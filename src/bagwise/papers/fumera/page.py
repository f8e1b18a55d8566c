"""The report on Fumera et al.'s experiment."""

import math
from collections.abc import Iterator, Mapping

import pandas as pd

from bagwise.papers.fumera.cell import HIDDEN_UNITS, MEMBERS, SCHEMES
from bagwise.papers.fumera.curves import (
    EXPONENTS,
    FOLLOWING,
    NETWORKS,
    TREES,
    Curve,
    Curves,
    Series,
)
from bagwise.papers.fumera.figures import law_panels, scheme_panels
from bagwise.papers.fumera.protocol import (
    COSTLY,
    LARGE,
    LARGE_TRIALS,
    PAPER_NAMES,
    TRIALS,
    Protocol,
)
from bagwise.papers.report import FUMERA_2008, Page, Section
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import listed

_QUICK = "This is the quick version, on built-in data. Its marks say nothing about the paper."
_AXES = (
    "At m = 1 is one bootstrap member; the single model is trained on the whole training set. "
    "p is the fitted exponent, which the law says is 1."
)


def make_page(protocol: Protocol, curves: Curves, warnings: list[str]) -> Page:
    return Page(
        title="Does the error of a bag fall as 1/m?",
        paper=FUMERA_2008,
        protocol=list(_steps(protocol, curves)),
        sections=list(_sections(curves)),
        tables=_tables(curves),
        warnings=[_QUICK] if protocol.built_in else warnings,
    )


def _steps(protocol: Protocol, curves: Curves) -> Iterator[str]:
    def size(name: str, series: Series) -> str:
        return "{1} ensembles on each of {0} training sets".format(*protocol.size(name, series))

    if curves.small:
        yield (
            f"{len(curves.small[TREES])} small sets, with {size('', TREES)}. An ensemble has 1 to "
            f"{MEMBERS} members. The seed is {protocol.seed}."
        )
    yield "A training set is a random 80% of the rows, and the rest are the test set."
    if not protocol.built_in:
        yield (
            "DNA, Optdigits and Image keep their test parts, and train on 80% of the other rows, "
            "if their rows are in the original order."
        )
        yield "The paper does not say which Breast cancer, Heart and Waveform it used: we assume."
    if protocol.cut:
        costly = listed(PAPER_NAMES[name] for name in COSTLY)
        yield f"The networks on {costly} are cut to {size(COSTLY[0], NETWORKS)}."
    if curves.large:
        yield (
            f"CoverType trains on 20% of its rows, with {size(LARGE, TREES)}. Its networks train "
            f"for {protocol.large_epochs} epochs."
        )
    yield "The paper does not name its tree. Ours is C4.5, unpruned, with two or more rows a leaf."
    yield (
        f"Nor does it give a training schedule. Our networks train for {protocol.epochs} epochs of "
        "online back-propagation, with a learning rate of 0.3 and a momentum of 0.2."
    )
    yield (
        f"On each training set, the number of hidden units is the best of {listed(HIDDEN_UNITS)}, "
        f"by the out-of-bag error of {TRIALS} trial networks ({LARGE_TRIALS} on CoverType)."
    )
    yield (
        f"Subspaces, randomized trees and forests use the same tree on the small sets, with "
        f"{size('', Series('tree', 'forest'))}. The weighted average weighs each tree by the "
        "inverse of its out-of-bag error."
    )
    yield (
        "The law takes E(1) for E1 and E(50) for E∞, as in the paper. A curve is near the law if, "
        f"for m > 5, it deviates by at most {FOLLOWING:.0%} of its reduction, E(1) − E(50)."
    )
    yield (
        "A curve's exponent is the least-squares p of a + b/m^p, with a 95% jackknife interval "
        "over the training sets. It follows the law if it is near it, p is from "
        f"{EXPONENTS[0]:.2f} to {EXPONENTS[1]:.2f}, and the interval excludes 1/2 and 2."
    )


def _sections(curves: Curves) -> Iterator[Section]:
    if curves.small:
        yield _section("trees", "Trees (the paper's Figure 2)", curves.small[TREES])
        yield _section("networks", "Networks (the paper's Figure 3)", curves.small[NETWORKS])
    if curves.large:
        both = {"Trees": curves.large[TREES], "Networks": curves.large[NETWORKS]}
        yield _section("covertype", "CoverType (the paper's Figure 4)", both)
    if curves.small:
        for base in ("tree", "network"):
            votes = curves.small[Series(base, rule="vote")]
            yield _section(f"{base}-votes", f"The majority vote of {base}s", votes)
        by_scheme = {
            name: {scheme: curves.small[Series("tree", scheme)][name] for scheme in SCHEMES}
            for name in curves.small[TREES]
        }
        caption = "The same tree under four ways of making members differ."
        yield Section("schemes", "Other schemes", caption, scheme_panels(by_scheme))


def _section(name: str, title: str, curves: Mapping[str, Curve]) -> Section:
    header = ["", "Single", "E(1)", "E(50)", "Deviation, m > 5", "m > 10", "Ten give"]
    rows = [
        [
            label,
            *(f"{each:.4f}" for each in (curve.single, curve.errors[0], curve.limit)),
            *(f"{curve.deviation(beyond):.4f}" for beyond in (5, 10)),
            "n/a" if math.isnan(curve.share_at_ten) else f"{curve.share_at_ten:.0%}",
            str(curve.exponent),
            "yes" if curve.follows_law else "no",
        ]
        for label, curve in curves.items()
    ]
    return Section(
        name, title, _AXES, law_panels(curves), Grid([*header, "Exponent", "Follows"], rows)
    )


def _tables(curves: Curves) -> dict[str, pd.DataFrame]:
    found = [(name, s, curve) for s, sets in curves.small.items() for name, curve in sets.items()]
    found += [(PAPER_NAMES[LARGE], series, curve) for series, curve in curves.large.items()]
    summary, errors = [], []
    for name, series, curve in found:
        key = {"dataset": name, **series._asdict()}
        errors.append(key | {f"e{size}": each for size, each in enumerate(curve.errors, 1)})
        summary.append(
            {
                **key,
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
                "exponent": curve.exponent.value,
                "exponent_low": curve.exponent.low,
                "exponent_high": curve.exponent.high,
                "exponent_from_2": curve.exponent_from_two,
            }
        )
    return {"summary": pd.DataFrame(summary), "curves": pd.DataFrame(errors)}
