"""Generated tables, and what scikit-posthocs and baycomp make of them.

`python -m tests.workflows.compare.references` records references.json, and needs both libraries.
"""

import json
from importlib.metadata import version
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

RECORDED = Path(__file__).with_name("references.json")
# Data sets, methods, and the step in accuracy from one method to the next.
TABLES = {"small": (14, 4, 0.012), "usual": (30, 6, 0.006), "large": (128, 8, 0.003)}
ROPES = (0, 0.01)


def table(name):
    """Methods differ in noise too, so that the two post-hoc tests disagree."""
    sets, methods, step = TABLES[name]
    rng = np.random.RandomState(sets)  # Its stream is frozen.
    noise = rng.normal(size=(sets, methods)) * rng.choice([0.003, 0.01, 0.04], methods)
    values = rng.uniform(0.6, 0.9, (sets, 1)) - step * np.arange(methods) + noise
    return pd.DataFrame(values, [f"set {n}" for n in range(sets)], list("ABCDEFGH"[:methods]))


def tied_table():
    """Whole percentages: many zeros and ties, and means that lie on the edge of a rope of 1."""
    return (100 * table("usual")).round().iloc[:, :4]


def _holm(scores):
    import scikit_posthocs
    from scikit_posthocs._plotting import _find_maximal_cliques

    long = scores.melt(var_name="method", value_name="score")
    p = scikit_posthocs.posthoc_wilcoxon(long, "score", "method", p_adjust="holm")
    groups = _find_maximal_cliques(p >= 0.05)  # What its diagram joins.
    return {
        "p": {a + b: p.loc[a, b] for a, b in combinations(scores, 2)},
        "groups": sorted("".join(sorted(group)) for group in groups if len(group) > 1),
    }


def _bayesian(scores, rope):
    from baycomp import SignedRankTest

    found = {}
    for name in scores.columns[1:]:
        test = SignedRankTest(scores["A"].to_numpy(), scores[name].to_numpy(), rope, random_state=1)
        found[name] = list(test.probs())
    return found


if __name__ == "__main__":
    references = {
        "versions": {name: version(name) for name in ("scikit-posthocs", "baycomp")},
        "holm": {name: _holm(table(name)) for name in TABLES},
        "bayesian": {f"{n} {rope}": _bayesian(table(n), rope) for n in TABLES for rope in ROPES}
        | {f"tied {rope}": _bayesian(tied_table(), rope) for rope in (0, 1)},
    }
    RECORDED.write_text(json.dumps(references) + "\n")
