"""Linear members and perceptrons as weights on inputs that all the members share.

Each member's own scaling is folded into its weights, so a row is coded once for the whole bag:

    a number, or one of two categories    the input is (value - centre) * scale; one weight a unit
    one of more categories                the input is the scale; one weight a category and unit
    a blank                               the input is the member's fill, or 0 among more categories

A column's scale makes its largest weight 1, so that the weights round well to integers. The link
turns a member's sums into its probabilities: by `softmax` against the first class, by the votes of
`pairs` of classes, or as the hidden layer of a perceptron of `sigmoid` units. Under the
`identity` link, the one sum is the predicted number.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from bagwise.arrays import Bools, Floats, Indices, Ints
from bagwise.ensemble.model import Ensemble
from bagwise.learners.common.inputs import input_widths
from bagwise.learners.registry import registered_name
from bagwise.table.schema import Schema

FARTHEST = 1e100  # as in the learners
_LINKS = {"mlp": "sigmoid", "svm": "pairs", "linear": "identity"}


class Network(NamedTuple):
    link: str
    used: Indices  # the schema's columns that have a weight
    widths: Ints  # (used,): weights a unit
    centres: Floats  # (used,)
    scales: Floats  # (used,)
    fills: Floats  # (members, used), as inputs
    weights: Floats  # (members, units, inputs)
    biases: Floats  # (members, units)
    seen: Bools  # (members, classes)
    outputs: Floats  # (members, classes, units + 1), for the sigmoid link


def network(ensemble: Ensemble) -> Network:
    schema, widths = ensemble.schema, input_widths(ensemble.schema)
    members: Any = ensemble.members
    link = _LINKS.get(str(registered_name(ensemble.recipe.learner)))
    link = "softmax" if link is None or (link == "pairs" and schema.n_classes == 1) else link
    layers = list(_first_layers(members, link, schema.n_classes))
    n_units, firsts = max(1, *map(len, layers)), widths.cumsum() - widths
    fills, centres = _fills(members, schema)
    weights = np.zeros((len(layers), n_units, int(widths.sum())))
    biases = np.zeros((len(layers), n_units))
    for member, layer in enumerate(layers):
        own, bias = weights[member, : len(layer)], biases[member, : len(layer)]
        (middles, radii), start = members.scaling.part(member).T, 0
        slopes = layer[:, :-1] / radii
        bias += layer[:, -1]
        for column in members.columns[member]:
            inputs, fill = slice(start, start + widths[column]), fills[member, column]
            start, block = inputs.stop, slopes[:, inputs]
            if widths[column] == 1:
                bias += block @ (centres[column] - middles[inputs])
            else:
                indicators = (
                    middles[inputs] if np.isnan(fill) else np.arange(widths[column]) == fill
                )
                bias += block @ (indicators - middles[inputs])
                block = block - (block @ indicators)[:, None]
            own[:, firsts[column] : firsts[column] + widths[column]] += block

    scales = np.maximum.reduceat(np.abs(weights).max(axis=(0, 1)), firsts)
    is_used = scales > 0
    is_used[0] |= not is_used.any()  # C has no empty array.
    scales[scales == 0] = 1
    fills = np.nan_to_num(np.where(widths == 1, fills - centres, 0)) * scales
    return Network(
        link,
        np.flatnonzero(is_used),
        widths[is_used],
        centres[is_used],
        scales[is_used],
        fills[:, is_used],
        (weights / np.repeat(scales, widths))[..., np.repeat(is_used, widths)],
        biases,
        getattr(members, "seen", np.ones((len(layers), schema.n_classes), dtype=np.bool_)),
        _output_layers(members, n_units, schema.n_outputs) if link == "sigmoid" else np.zeros(0),
    )


def _first_layers(members: Any, link: str, n_classes: int) -> Iterator[Floats]:
    """Each member's (units, own inputs + 1), with the units of classes that it never saw."""
    for member in range(len(members)):
        length = len(members.scaling.part(member)) + 1
        if link == "sigmoid":
            yield members.hidden.part(member).reshape(-1, length).astype(np.float64)
            continue
        planes, seen = members.planes.part(member).reshape(-1, length), members.seen[member]
        if link == "identity":
            yield planes
        elif link == "softmax":
            layer = np.zeros((n_classes, length))
            layer[np.flatnonzero(seen)[1:]] = planes
            yield layer[1:]
        else:
            pairs = seen[list(combinations(range(n_classes), 2))]
            layer = np.zeros((len(pairs), length))
            layer[:, -1] = np.where(pairs[:, 0], -1, 1)
            layer[pairs.all(axis=1)] = planes
            yield layer


def _fills(members: Any, schema: Schema) -> tuple[Floats, Floats]:
    """What stands for a blank in each member and column, or NaN, and a typical one by column."""
    widths = input_widths(schema)
    fills = np.full((len(members), schema.n_columns), np.nan)
    for member, columns in enumerate(members.columns):
        if hasattr(members, "fills"):
            fills[member, columns] = members.fills[member]
        else:
            middles = members.scaling.part(member)[widths[columns].cumsum() - 1, 0]
            fills[member, columns] = np.where(widths[columns] == 1, middles, np.nan)
    middle = (np.count_nonzero(~np.isnan(fills), axis=0) - 1) // 2
    return fills, np.nan_to_num(np.sort(fills, axis=0)[middle, np.arange(schema.n_columns)])


def _output_layers(members: Any, n_units: int, n_classes: int) -> Floats:
    outputs = np.zeros((len(members), n_classes, n_units + 1))
    for member, own in enumerate(outputs):
        layer = members.output.part(member).reshape(n_classes, -1)
        own[:, : layer.shape[1] - 1], own[:, -1] = layer[:, :-1], layer[:, -1]
    return outputs
