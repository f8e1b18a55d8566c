"""What the caller of compact C subtracts from a column whose values a float cannot tell apart.

A float has seven digits, so as epoch seconds it moves in steps of two minutes. The caller subtracts
a round offset while the value is still exact, and the model is shifted by the same.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from bagwise.arrays import Floats, Indices
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, quoted
from bagwise.export.bayes import blocks
from bagwise.export.exportable import form_of
from bagwise.export.network import network
from bagwise.learners.common.float32 import (
    LARGEST_SINGLE,
    as_singles,
    offset_for,
    single_thresholds,
)
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.table.schema import Schema

_MOST_MERGED = 0.2  # of a column's distinct thresholds


def column_offsets(ensemble: Ensemble) -> Floats:
    """For each of the schema's columns, mostly 0."""
    schema, form = ensemble.schema, form_of(ensemble)
    members: Any = ensemble.members
    if form == "refined":
        return members.offsets_of(0, schema)
    # For each column, values that show where the model must tell numbers apart, and how finely.
    marks: dict[int, Floats] = {}
    if form == "trees":
        marks = {c: members.keys.values[nodes] for c, nodes in _thresholds(members, schema).items()}
    elif form == "network":
        net = network(ensemble)
        ends = net.centres[:, None] + [-1, 1] / net.scales[:, None]
        marks = dict(zip(net.used, ends, strict=True))
    else:
        for member, columns in enumerate(members.columns):
            for column, block in zip(columns, [*blocks(members, member, schema)][1:], strict=True):
                if not schema.arities[column] and column not in marks:
                    means, widths = block[0] * block[1:].reshape(2, -1)
                    marks[column] = np.median(means) + np.array([-1, 1]) * widths.max()
    offsets = np.zeros(schema.n_columns)
    for column, values in marks.items():
        if not schema.arities[column]:
            offsets[column] = offset_for(values, schema.columns[column], form == "trees")
    return offsets


def shifted_trees(members: TreeMembers, schema: Schema, offsets: Floats) -> TreeMembers:
    """The trees for rows less their offsets. Thresholds that floats cannot hold are refused."""
    keys, lost = members.keys.values.copy(), []
    for column, nodes in _thresholds(members, schema).items():
        keys[nodes] -= offsets[column]
        distinct = np.unique(keys[nodes])
        # Thresholds that differ only by rounding errors may merge.
        is_apart = np.diff(distinct) > 1e-12 * abs(distinct[1:] + offsets[column])
        merged = np.count_nonzero(is_apart & (np.diff(as_singles(distinct)) == 0))
        sizes = abs(distinct[distinct != 0])
        beyond = len(sizes) and not 1e-37 < sizes.max() < LARGEST_SINGLE
        if beyond or merged > max(2, _MOST_MERGED * len(distinct)):
            lost.append(schema.names[column])
        elif offsets[column]:
            keys[nodes] = single_thresholds(keys[nodes], offsets[column])
    if lost:
        raise InputError(
            f"The 32-bit floats of compact C cannot hold the values of {quoted(lost)}: they need "
            "more than 7 digits, or are beyond 1e38 or all below 1e-37. Rescale them and fit again."
        )
    return replace(members, keys=members.keys._replace(values=keys))


def _thresholds(members: TreeMembers, schema: Schema) -> dict[int, Indices]:
    """For each numeric column, the nodes whose keys are its thresholds."""
    starts, columns = members.keys.starts, members.columns.values
    tests = np.flatnonzero((members.widths.values > 0) & (schema.arities[columns] == 0))
    nodes = starts[starts.searchsorted(tests, side="right") - 1] + members.links.values[tests]
    # The largest double only sets blanks apart.
    kept = np.flatnonzero(abs(members.keys.values[nodes]) < np.finfo(np.float64).max)
    kept = kept[columns[tests[kept]].argsort(kind="stable")]
    tested, firsts = np.unique(columns[tests[kept]], return_index=True)
    return dict(zip(tested.tolist(), np.split(nodes[kept], firsts[1:]), strict=False))
