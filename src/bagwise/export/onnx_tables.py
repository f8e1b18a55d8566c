"""The tables that each ONNX template reads, with the switches that it takes."""

from itertools import combinations
from typing import Any

import numpy as np

from bagwise.arrays import Floats
from bagwise.ensemble.model import Ensemble
from bagwise.export.bayes import LEAST_MASS, blocks, erfcx_terms
from bagwise.export.binary_trees import BinaryTrees, binary_trees, narrowest
from bagwise.export.c_model import class_weights
from bagwise.export.network import FARTHEST, network

Tables = tuple[dict[str, Any], dict[str, Any]]

_PATHS_IN_CACHE = 8_192
_MOST_PROBABILITIES = 1_000_000  # held for the paths of one block of rows
_LARGEST = np.finfo(np.float64).max
_ERFCX_TERMS = 28


def tree_tables(ensemble: Ensemble) -> Tables:
    schema, trees = ensemble.schema, binary_trees(ensemble)
    n_leaves, n_used, n_trees = len(trees.leaves), len(trees.used), len(trees.roots)
    tables = {
        "narrow_used": trees.used,
        "narrow_roots": trees.roots,
        "narrow_columns": narrowest(np.append([n_used] * n_leaves, trees.columns[n_leaves:])),
        "narrow_cuts": trees.cuts,
        "narrow_branches": trees.branches.ravel(),
        "narrow_shares": trees.shares.ravel(),
        "narrow_leaves": trees.leaves,
        "cut_values": trees.cut_values,
        "fractions": trees.fractions,
        "depth": trees.depth,
        "row_length": n_used + 1,
        "one_more_column": [0, 0, 0, 1],
        **_ranges(schema.arities[trees.used]),
        "nan": np.nan,
        "most_rows": [max(1, _PATHS_IN_CACHE // n_trees)],
        "most_paths": _MOST_PROBABILITIES / (n_trees * schema.n_outputs),
        "path_growth": _path_growth(trees) * (trees.step == 0),
        "votes": ensemble.votes,
        **_combining(ensemble, trees.weights),
        "step_size": trees.step,
    }
    return tables, {"step": trees.step}


def network_tables(ensemble: Ensemble) -> Tables:
    net, n_classes = network(ensemble), ensemble.schema.n_classes
    owner = np.repeat(np.arange(len(net.used)), net.widths)
    tables = _member_tables(ensemble, net.used[owner]) | {
        "centres": net.centres[owner],
        "codes": np.concatenate([np.arange(float(width)) for width in net.widths]),
        "is_indicator": net.widths[owner] > 1,
        "scales": net.scales[owner],
        "nearest": -FARTHEST,
        "farthest": FARTHEST,
        "weights_by_member": net.weights.transpose(2, 0, 1),
        "fills": net.fills.T[owner, :, None],
        "biases": net.biases.ravel(),
        "members_and_units": net.biases.shape,
    }
    if net.link == "pairs":
        first, second = np.eye(n_classes)[np.transpose(list(combinations(range(n_classes), 2)))]
        tables |= {"moves": second - first, "first_wins": first.sum(axis=0)}
        tables["seen"] = net.seen[:, None].astype(np.float64)
    elif net.link == "softmax":
        tables |= {"seen": net.seen[:, None], "never": -_LARGEST / 2}
        tables["one_class_before"] = [0, 0, n_classes - net.biases.shape[1], 0, 0, 0]
    elif net.link == "sigmoid":
        outputs = net.outputs.transpose(0, 2, 1)
        tables |= {"outputs": outputs[:, :-1], "output_biases": outputs[:, -1:], "saturation": 45.0}
    return tables, {"link": net.link, "has_fills": net.fills.any()}


def bayes_tables(ensemble: Any) -> Tables:
    """Every member has every column, and counts a numeric one as often as it drew it."""
    schema, members = ensemble.schema, ensemble.members
    arities, n_classes = schema.arities, schema.n_classes
    firsts, numeric = 1 + arities.cumsum() - arities, np.flatnonzero(arities == 0)
    priors = np.empty((len(members), n_classes))
    logs = np.zeros((len(members), 1 + arities.sum(), n_classes))
    normals = np.ones((len(members), len(numeric), 1 + 2 * n_classes))
    counts = np.zeros(normals.shape[:2])
    for member, columns in enumerate(members.columns):
        priors[member], *own = blocks(members, member, schema)
        for column, block in zip(columns, own, strict=True):
            if arities[column]:
                logs[member, firsts[column] :][: arities[column]] += block.reshape(-1, n_classes)
            else:
                normals[member, numeric.searchsorted(column)] = block
                counts[member, numeric.searchsorted(column)] += 1
    tables = _member_tables(ensemble, np.arange(schema.n_columns)) | {
        "n_members": len(members),
        "first_lines": firsts.astype(np.float64),
        "numeric_columns": numeric,
        "priors": priors,
        "category_logs": logs,
        "precisions": normals[..., 0],
        "means": normals[..., 1 : 1 + n_classes],
        "widths": normals[..., 1 + n_classes :],
        "counts": counts,
        "fewest_steps": -1e150,
        "most_steps": 1e150,
        "least_mass": LEAST_MASS,
        **{f"term{index}": term for index, term in enumerate(erfcx_terms(_ERFCX_TERMS))},
    }
    return tables, {"has_numbers": len(numeric) > 0, "n_terms": _ERFCX_TERMS}


def _member_tables(ensemble: Ensemble, used: Any) -> dict[str, Any]:
    return {
        "used": used,
        "class_codes": np.arange(ensemble.schema.n_classes),
        **_ranges(ensemble.schema.arities[used]),
        **_combining(ensemble, ensemble.weights),
    }


def _ranges(arities: Any) -> dict[str, Any]:
    return {
        "is_numeric": arities == 0,
        "lowest": np.where(arities == 0, -_LARGEST, 0),
        "highest": np.where(arities == 0, _LARGEST, arities - 1),
    }


def _combining(ensemble: Ensemble, weights: Floats) -> dict[str, Any]:
    return {
        "member_weights": weights[:, None, None],
        "weight_sum": np.cumsum(weights)[-1],
        "class_weights": class_weights(ensemble),
    }


def _path_growth(trees: BinaryTrees) -> Floats:
    """The log of the factor by which a blank in each column multiplies a row's paths, roughly.

    A complete row has one path a member and a blank row has one a leaf. Between the two, each
    column counts by its share of the tests.
    """
    tests = np.bincount(trees.columns[len(trees.leaves) :], minlength=len(trees.used))
    return np.log1p(tests.sum() / len(trees.roots)) * tests / max(1, tests.sum())
