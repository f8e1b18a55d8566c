"""A model as a C struct, for code that is the same for every model of its kind.

Compact C takes this form for all learners, and exact C for those that are not trees.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.export import packed_trees
from bagwise.export.bayes import LEAST_MASS, blocks, erfcx_terms
from bagwise.export.c_text import c_file, c_numbers, c_table, c_type
from bagwise.export.exportable import form_of
from bagwise.export.network import FARTHEST, network
from bagwise.export.offsets import column_offsets, shifted_trees
from bagwise.learners.common.float32 import LARGEST_SINGLE, as_singles
from bagwise.learners.refined.layout import VALUE_BITS

_LARGEST_SHORT = 2**15 - 1
_FARTHEST_SINGLE = 1e25
_ERFCX_TERMS = 11


class CModel(NamedTuple):
    """A field is a NumPy scalar, or an array to which the struct points. Its type is its C type."""

    template: str
    code: str  # Models with the same name here compile to the same instructions.
    fields: dict[str, Any]
    n_numbers: int  # of scratch, on the stack
    n_indices: int
    switches: dict[str, Any]  # for the template

    def source(self, ensemble: Ensemble, name: str, **values: Any) -> bytes:
        # The narrowest first, where the shortest instructions reach them.
        fields = sorted(self.fields.items(), key=lambda f: 8 if f[1].ndim else f[1].itemsize)
        types = (f"const {c_type(v)} *{n}" if v.ndim else f"{c_type(v)} {n}" for n, v in fields)
        initial = ((n, f"{name}_{n}" if v.ndim else c_numbers(v[None])[0]) for n, v in fields)
        tables = (
            c_table(f"{name}_{n}", v.ravel(), f" {name.upper()}_IN_FLASH")
            for n, v in fields
            if v.ndim
        )
        return c_file(
            self.template,
            ensemble,
            name,
            tables="\n\n".join(tables),
            field_types="\n".join(f"    {each};" for each in types),
            field_values="\n".join(f"    {value}, /* {field} */" for field, value in initial),
            n_numbers=self.n_numbers,
            n_indices=self.n_indices,
            **self.switches | values,
        )


def c_model(ensemble: Ensemble, compact: bool) -> CModel:
    makers = {"trees": _trees, "refined": _refined, "network": _network, "bayes": _bayes}
    offsets = column_offsets(ensemble) if compact else np.zeros(ensemble.schema.n_columns)
    model = makers[form_of(ensemble)](ensemble, offsets, compact)
    fields: dict[str, Any] = model.fields | {
        "n_classes": np.uint16(ensemble.schema.n_outputs),
    }
    if ensemble.schema.classes:
        fields["class_weights"] = class_weights(ensemble)
    if compact:
        doubles = {name: each for name, each in fields.items() if each.dtype == float}
        if any(np.abs(each).max() > LARGEST_SINGLE for each in doubles.values()):
            raise InputError(
                "The model holds a number beyond a float's range, so it has no compact form. "
                "Rescale the columns whose values are above 1e30 or all below 1e-30, and fit again."
            )
        fields |= {name: as_singles(each) for name, each in doubles.items()}
        # Rounding must be small beside the model's own error, unless it has none.
        width = ensemble.intervals.width(len(ensemble), 0.5) if ensemble.intervals else 0
        if width and np.spacing(np.abs(fields["centre"])) > width / 4 > 1e-12 * abs(
            doubles["centre"]
        ):
            raise InputError(
                "The target varies too little for its size to be held in a float, so the model has "
                "no compact form. Subtract a constant from the target, and fit again."
            )
    shown = {
        k: int(x) if x % 1 == 0 and abs(x) < 2**63 else x
        for k, x in enumerate(offsets.tolist())
        if x
    }
    switches: dict[str, Any] = {"compact": compact, "libm": not compact, "offsets": shown}
    switches |= {"uses_exp": True, "checks_codes": True, "refined": False, "subsets": False}
    return model._replace(fields=fields, switches=switches | model.switches)


def class_weights(ensemble: Ensemble) -> Floats:
    rule = ensemble.class_weights
    return np.ones(ensemble.schema.n_outputs) if rule is None else rule


def _bag_fields(ensemble: Ensemble, unit: float = 1) -> dict[str, Any]:
    """A member's probabilities add up to `unit`, which may keep them whole, and ties exact.

    A member's number is `centre` plus what it gives, divided by `unit`.
    """
    if ensemble.schema.is_regression:
        size = len(ensemble)
        return {
            "n_members": np.uint32(size),
            "all_units": np.float64(unit * size),
            "centre": np.float64(0),
        }
    weights = ensemble.weights
    weighted = bool((weights != 1).any())
    return {
        "n_members": np.uint32(len(ensemble)),
        "member_weights": weights if weighted else weights[:1],
        "unit": np.float64(unit),
        "all_units": unit * np.cumsum(weights)[-1],
        "weighted": np.uint8(weighted),
        "votes": np.uint8(ensemble.votes),
    }


def _trees(ensemble: Any, offsets: Floats, compact: bool) -> CModel:
    members = shifted_trees(ensemble.members, ensemble.schema, offsets)
    fields, _, waiting, has_subsets = packed_trees.pack_trees(members, ensemble.schema)
    switches = {
        "uses_exp": False,
        "subsets": has_subsets,
        "share_bits": packed_trees.SHARE_BITS,
        "part_bits": packed_trees.PART_BITS,
        "whole_leaf": packed_trees.WHOLE_LEAF,
    }
    fields |= _bag_fields(ensemble, packed_trees.WHOLE_LEAF)
    if ensemble.schema.is_regression:
        lowest, step = packed_trees.leaf_grid(members)
        fields |= _bag_fields(ensemble, 1 / step) | {"centre": np.float64(lowest)}
    n_numbers = ensemble.schema.n_classes + ensemble.schema.n_outputs + waiting
    code = "trees" + ", subsets" * has_subsets + ", number" * ensemble.schema.is_regression
    return CModel("packed", code, fields, n_numbers, 1 + 2 * waiting, switches)


def _refined(ensemble: Any, offsets: Floats, compact: bool) -> CModel:
    fields, has_categories, *_ = packed_trees.pack_refined(ensemble.members, ensemble.schema)
    switches = {"refined": True, "value_bits": VALUE_BITS, "checks_codes": has_categories}
    code = "refined, categories" if has_categories else "refined"
    return CModel("refined", code, fields, ensemble.schema.n_classes, 0, switches)


def _network(ensemble: Ensemble, offsets: Floats, compact: bool) -> CModel:
    net, schema = network(ensemble), ensemble.schema
    _, n_units, n_inputs = net.weights.shape
    top = _LARGEST_SHORT if compact else 1

    def stored(fractions: Floats) -> Array:
        return np.rint(fractions * top).astype(np.int16) if compact else fractions

    has_fills, reaches = net.fills.any(), np.abs(net.fills).max(axis=0)
    fields: dict[str, Any] = _bag_fields(
        ensemble, n_units if compact and net.link == "pairs" else 1
    ) | {
        "used": _column_indices(net.used, compact),
        "arities": schema.arities[net.used].astype(np.uint16),
        "centres": net.centres - offsets[net.used],
        "scales": net.scales / top,
        "fills": stored(net.fills / np.where(reaches, reaches, 1) if has_fills else np.zeros(1)),
        "fill_scales": reaches / top**2 if has_fills else np.zeros(1),
        "weights": stored(net.weights),
        "biases": net.biases,
        "farthest": np.float64(_FARTHEST_SINGLE if compact else FARTHEST),
        "n_used": np.uint32(len(net.used)),
        "n_units": np.uint32(n_units),
        "n_inputs": np.uint32(n_inputs),
        "has_fills": np.uint8(has_fills),
    }
    n_numbers = schema.n_classes + schema.n_outputs + len(net.used)
    if schema.is_regression:  # A large mean is stored apart, or it would use up a float's digits.
        biases = net.outputs[:, :, -1] if net.link == "sigmoid" else net.biases
        fields["centre"] = biases.mean()
        biases -= fields["centre"]
    if net.link == "sigmoid":
        largest = np.abs(net.outputs).max() or np.float64(1)
        fields |= {"outputs": stored(net.outputs / largest), "output_scale": largest / top}
    elif schema.classes:
        fields["seen"] = net.seen.astype(np.uint8)
    # With one class, the one unit that pads the layer needs a place to write to.
    n_numbers += n_units if net.link == "sigmoid" else 1
    switches: dict[str, Any] = {"link": net.link, "weight": c_type(fields["weights"])}
    uses_exp = net.link in ("softmax", "sigmoid")
    switches |= {"uses_exp": uses_exp, "libm": uses_exp and not compact}
    return CModel(
        "network",
        net.link + ", number" * schema.is_regression,
        fields,
        n_numbers,
        len(net.used) + 1,
        switches,
    )


def _bayes(ensemble: Any, offsets: Floats, compact: bool) -> CModel:
    members, schema = ensemble.members, ensemble.schema
    numbers = []
    for member, columns in enumerate(members.columns):
        prior, *own = blocks(members, member, schema)
        numbers.append(prior)
        for column, block in zip(columns, own, strict=True):
            if schema.arities[column]:
                numbers.append(block)
            else:  # The offset's even steps move the means. The rest, its phase, comes last.
                steps, phase = np.divmod(offsets[column] / block[0], 2)
                block[1 : 1 + schema.n_classes] -= 2 * steps
                numbers.append(np.append(block, phase))
    fields = _bag_fields(ensemble) | {
        "numbers": np.concatenate(numbers),
        "columns": _column_indices(members.columns, compact),
        "arities": schema.arities.astype(np.uint16),
        "n_drawn": np.uint32(members.columns.shape[1]),
    }
    if compact:
        fields["terms"] = erfcx_terms(_ERFCX_TERMS)
    switches = {"floor": round(math.log(LEAST_MASS), 5), "n_terms": _ERFCX_TERMS}
    return CModel("bayes", "bayes", fields, 2 * schema.n_classes, 1, switches)


def _column_indices(columns: Array, compact: bool) -> Array:
    if compact and columns.max() >= 2**16:
        raise InputError(f"Compact C takes at most {2**16:,} columns for this learner.")
    return columns.astype(np.uint16 if compact else np.uint32)
