"""Choosing a decision table's columns by best-first search on leave-one-out accuracy.

The rows that agree on all the chosen columns form a *group*. A group's vector is the weight of each
class plus 1, except that, as in WEKA, the class of the group's first row gets no extra 1.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import uint32
from bagwise.tasks import stop_if_abandoned

_CLEARLY_ABOVE_ONE = 1 + 1e-6
_LEAST_GAIN = 1e-7  # of accuracy


class Sample(NamedTuple):
    """A member's distinct rows, in the order of their first appearance, with every value binned."""

    codes: Ints  # (drawn columns, rows)
    widths: Ints  # one more than the highest code of each column
    y: Ints
    weight: Floats
    prior: Floats  # the weight of each class, plus 1


def best_columns(sample: Sample, stale_limit: int) -> list[int]:
    """Search forward from no columns until `stale_limit` steps in a row bring nothing better."""
    margin = _LEAST_GAIN * sample.weight.sum()
    best: list[int] = []
    best_score = -np.inf
    waiting = [(best_score, best)]
    scored: dict[frozenset[int], Floats] = {}
    stale = 0
    while waiting and stale < stale_limit:
        stop_if_abandoned()
        subset = waiting.pop(0)[1]
        key = frozenset(subset)
        if key not in scored:
            scored[key] = _score_extensions(sample, np.array(subset, dtype=np.intp))
        *scores, own_score = scored[key].tolist()
        best_score = best_score if subset else own_score
        stale += 1
        for column, score in enumerate(scores):
            if score > best_score + margin:
                best, best_score, stale = [*subset, column], score, 0
        # As in WEKA, a subset may wait twice, and the list is no longer than the limit.
        leaders = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:stale_limit]
        waiting += [(scores[each], [*subset, each]) for each in leaders if each not in key]
        waiting = sorted(waiting, key=lambda entry: -entry[0])[:stale_limit]
    return sorted(best)


@kernel
def tabulate(sample: Sample, subset: Indices) -> tuple[Ints, Floats]:
    """The groups' codes, end to end in ascending order, and their vectors followed by the prior."""
    rows, starts = _groups(sample, subset)
    n_groups = len(starts) - 1
    keys = np.empty(n_groups * len(subset), dtype=np.int32)
    vectors = np.ones((n_groups + 1, len(sample.prior)))
    for group in range(n_groups):
        first = rows[starts[group]]
        for index, column in enumerate(subset):
            keys[group * len(subset) + index] = sample.codes[column, first]
        vectors[group, sample.y[first]] = 0.0
        for row in rows[starts[group] : starts[group + 1]]:
            vectors[group, sample.y[row]] += sample.weight[row]
    for k, weight in enumerate(sample.prior):
        vectors[n_groups, k] = weight
    return keys, vectors


@kernel
def _groups(sample: Sample, subset: Indices) -> tuple[Array, Array]:
    """The rows sorted stably by their codes in some columns, and where each group starts."""
    n_rows = len(sample.y)
    rows, spare = np.empty(n_rows, dtype=np.uint32), np.empty(n_rows, dtype=np.uint32)
    for row in range(n_rows):
        rows[row] = row
    for index in range(len(subset) - 1, -1, -1):
        codes = sample.codes[subset[index]]
        offsets = np.zeros(sample.widths[subset[index]] + 1, dtype=np.uint32)
        for code in codes:
            offsets[code + 1] += 1
        for code in range(1, len(offsets)):
            offsets[code] += offsets[code - 1]
        for each in rows:
            spare[offsets[codes[each]]] = each
            offsets[codes[each]] += 1
        rows, spare = spare, rows
    starts, n_groups = np.zeros(n_rows + 1, dtype=np.uint32), 1
    for index in range(1, n_rows):
        differs = False
        for column in subset:
            differs |= sample.codes[column, rows[index]] != sample.codes[column, rows[index - 1]]
        starts[n_groups] = index
        n_groups += differs
    starts[n_groups] = n_rows
    return rows, starts[: n_groups + 1]


@kernel
def _score_extensions(sample: Sample, subset: Indices) -> Floats:
    """The weight that leave-one-out gets right with each column added, and last with none.

    A column that is in the subset already scores minus infinity.
    """
    rows, starts = _groups(sample, subset)
    n_columns, widest = len(sample.widths), 1
    for width in sample.widths:
        widest = max(widest, width)
    totals = np.zeros((widest, len(sample.prior)))
    first_class, seen = np.full(widest, -1, dtype=np.int32), np.empty(widest + 1, dtype=np.uint32)
    scores = np.zeros(n_columns + 1)
    for column in subset:
        scores[column] = -np.inf
    fallback = _fallback_class(sample.prior)
    constant = np.zeros(len(rows), dtype=np.int32)
    for column in range(n_columns, -1, -1):
        if scores[column] < 0:
            continue
        if column < n_columns and sample.widths[column] == 1:
            scores[column] = scores[n_columns]
            continue
        codes = sample.codes[column] if column < n_columns else constant
        scores[column] = _score(sample, codes, rows, starts, fallback, totals, first_class, seen)
    return scores


@kernel(borrow=True)
def _fallback_class(prior: Floats) -> int:
    """The class that the prior still predicts with one of its rows left out, or -1."""
    top = 0
    for k in range(len(prior)):
        top = k if prior[k] > prior[top] else top
    for k in range(len(prior)):
        if k != top and (prior[k] > prior[top] - 1 or (prior[k] == prior[top] - 1 and k < top)):
            return -1
    return top


@kernel(borrow=True)
def _score(
    sample: Sample,
    codes: Ints,
    rows: Array,
    starts: Array,
    fallback: int,
    totals: Floats,
    first_class: Ints,
    seen: Array,
) -> float:
    """Divide each group by one more column, and add up what the parts get right."""
    correct = 0.0
    for group in range(len(starts) - 1):
        n_seen = 0
        for row in rows[starts[group] : starts[group + 1]]:
            code, k = uint32(codes[row]), sample.y[row]
            totals[code, uint32(k)] += sample.weight[row]
            if first_class[code] < 0:
                first_class[code], seen[n_seen] = k, code
                n_seen += 1
        for code in seen[:n_seen]:
            correct += _correct_in_group(totals[code], first_class[code], fallback)
            first_class[code] = -1
            for k in range(totals.shape[1]):
                totals[code, k] = 0.0
    return correct


@kernel(inline=True, borrow=True)
def _correct_in_group(weights: Floats, first_class: int, fallback: int) -> float:
    """Leave out one copy of a row at a time. Only the leading class can survive that.

    Where no entry is left above 1, the prior predicts.
    """
    top, second, most, next_most = 0, 0, -1.0, -1.0
    for k in range(len(weights)):
        entry = weights[k] + (k != first_class)
        if entry > most:
            top, second, most, next_most = k, top, entry, most
        elif entry > next_most:
            second, next_most = k, entry
    if most <= _CLEARLY_ABOVE_ONE:
        return weights[fallback] if fallback >= 0 else 0.0
    most -= min(1.0, weights[top])
    if max(most, next_most) <= _CLEARLY_ABOVE_ONE:
        return weights[top] * (top == fallback)
    return weights[top] * (most > next_most or (most == next_most and top < second))
