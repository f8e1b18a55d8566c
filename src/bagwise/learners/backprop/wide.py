"""Training with the hidden units in the vector lanes, which suits networks of many weights.

These are still online updates, rearranged so that the first layer is touched once per block of
eight rows. With momentum m, row s with inputs x_s and error terms e_s has, by step t, moved the
weights by e_s x_s (1 - m^(t-s)) / (1 - m). We keep the *settled* weights, in which every finished
block has made its whole move. Row t's sums are then

    settled . x_t  +  sum over s < t of  e_s (x_s . x_t) (inside_s - m^(t-s)) / (1 - m),

where inside_s is 1 if s is in t's block, and 0 if it is settled. A settled row's term fades below
rounding within a few steps. The rows' order never changes, so all that multiplies e_s is worked
out once and appended to row t's inputs, and the e_s themselves are appended to the weights:

    terms    | inputs and 1     | factors of earlier rows | factors of the block's rows |
    sources  | settled weights  | their error terms       | their error terms           |

A block takes one matrix product for the first two parts, its rows one by one for the third part
and the output layer, and a second product to settle. Members are interleaved within a row, so
that the CPU works on one while it waits for another.
"""

import math
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Singles
from bagwise.jit import inlined, kernel
from bagwise.jit.vectors import LANES, aligned_zeros, clip, fma, load, spread, store, sum_lanes
from bagwise.learners.backprop.networks import Networks, sigmoid, slope, step_ranges

_BLOCK = 8
_FADED = 1e-6
_LARGEST_ERROR = 3.0  # Of a linear output, in standard deviations. It keeps every step bounded.
_STRIPS_AT_ONCE = 8  # Enough to keep the CPU busy; more would only crowd its caches.


class _Rows(NamedTuple):
    terms: Singles  # (blocks, members, terms, block rows)
    targets: Singles  # (rows, 2, outputs): the targets and the rates
    is_linear: bool


class _State(NamedTuple):
    """A *strip* is 16 hidden units. Output k of member i is number i * classes + k."""

    sources: Singles  # (members, strips, terms, lanes)
    sums: Singles  # (members, strips, block rows, lanes)
    activations: Singles  # (members, strips, lanes)
    real_units: Singles  # (strips, lanes): 1, but 0 for the padding of the last strip
    output: Singles  # (members, strips, classes, 2, lanes): each weight beside its last change
    biases: Singles  # (2, outputs): likewise
    signals: Singles  # (outputs,): their sums, then their error terms


def steps_to_fade(momentum: float) -> int:
    """For how many steps after its own a row's momentum still counts."""
    return int(math.log(_FADED) / math.log(momentum)) if momentum else 0


def wide_step_seconds(n_inputs: int, n_hidden: int, n_classes: int, momentum: float) -> float:
    n_strips, n_terms = -(-n_hidden // LANES), n_inputs + steps_to_fade(momentum) / 2
    return 1e-9 * (n_classes + n_strips * (8 + 0.5 * n_terms + 2 * n_classes))


def wide_group_size(n_hidden: int) -> int:
    """How many members train together."""
    return math.ceil(_STRIPS_AT_ONCE / math.ceil(n_hidden / LANES))


def train_wide(networks: Networks, epochs: int, momentum: float) -> None:
    for group in networks.in_groups(wide_group_size(networks.hidden.shape[1])):
        _train_together(group, epochs, momentum)


def _train_together(networks: Networks, epochs: int, momentum: float) -> None:
    n_members, n_rows, n_inputs = networks.inputs.shape
    n_hidden, n_classes = networks.hidden.shape[1], networks.output.shape[1]
    memory = steps_to_fade(momentum)
    rows = _arrange_rows(networks, momentum, memory)
    state = _arrange_state(networks, rows)
    n_vectors = _BLOCK * (state.sources.size + state.output.size) // LANES
    for first, last in step_ranges(epochs * len(rows.terms), n_vectors):
        _learn_blocks(rows, state, n_inputs, np.float32(momentum), first, last)

    sources = _from_strips(state.sources, n_hidden)
    # Take back the part of the last rows' moves that momentum had yet to make.
    ages = np.arange(memory, 0, -1)
    for age, source in zip(ages, range(n_inputs, n_inputs + memory), strict=True):
        unmade = sources[:, :, source, None] * np.float32(momentum**age / (1 - momentum))
        sources[:, :, :n_inputs] -= unmade * networks.inputs[:, None, -age % n_rows]
    networks.hidden[:] = sources[:, :, :n_inputs]
    networks.output[:, :, :-1] = _from_strips(state.output[:, :, :, 0], n_hidden).swapaxes(1, 2)
    networks.output[:, :, -1] = state.biases[0, : n_members * n_classes].reshape(n_members, -1)


def _arrange_rows(networks: Networks, momentum: float, memory: int) -> _Rows:
    n_members, n_rows, n_inputs = networks.inputs.shape
    n_classes = networks.output.shape[1]
    terms = aligned_zeros(-(-n_rows // _BLOCK), n_members, n_inputs + memory + _BLOCK, _BLOCK)
    for member, inputs in enumerate(networks.inputs):
        _fill_terms(inputs, momentum ** np.arange(memory + _BLOCK), momentum, terms, member)
    n_outputs = n_members * n_classes
    targets = aligned_zeros(n_rows, 2, -(-n_outputs // LANES) * LANES)
    one_hot = networks.labels.T[:, :, None] == np.arange(n_classes)
    wanted = networks.labels.T if networks.is_linear else one_hot.reshape(n_rows, n_outputs)
    targets[:, 0, :n_outputs] = wanted
    targets[:, 1, :n_outputs] = networks.rates.T.repeat(n_classes, axis=1)
    return _Rows(terms, targets, networks.is_linear)


def _arrange_state(networks: Networks, rows: _Rows) -> _State:
    n_members, n_hidden, n_inputs = networks.hidden.shape
    n_strips, n_classes = -(-n_hidden // LANES), networks.output.shape[1]
    state = _State(
        sources=aligned_zeros(n_members, n_strips, rows.terms.shape[2], LANES),
        sums=aligned_zeros(n_members, n_strips, _BLOCK, LANES),
        activations=aligned_zeros(n_members, n_strips, LANES),
        real_units=aligned_zeros(n_strips, LANES),
        output=aligned_zeros(n_members, n_strips, n_classes, 2, LANES),
        biases=aligned_zeros(2, rows.targets.shape[2]),
        signals=aligned_zeros(rows.targets.shape[2]),
    )
    state.sources[:, :, :n_inputs] = _to_strips(networks.hidden)
    state.real_units.flat[:n_hidden] = 1
    state.output[:, :, :, 0] = _to_strips(networks.output[:, :, :-1].swapaxes(1, 2))
    state.biases[0, : n_members * n_classes] = networks.output[:, :, -1].ravel()
    return state


def _to_strips(by_unit: Singles) -> Singles:
    """From (members, units, anything) to (members, strips, anything, lanes)."""
    padded = np.pad(by_unit, ((0, 0), (0, -by_unit.shape[1] % LANES), (0, 0)))
    return padded.reshape(len(padded), -1, LANES, padded.shape[2]).swapaxes(2, 3)


def _from_strips(strips: Singles, n_units: int) -> Singles:
    return strips.swapaxes(2, 3).reshape(len(strips), -1, strips.shape[2])[:, :n_units].copy()


@kernel(reorder=True)
def _fill_terms(
    inputs: Singles, fading: Array, momentum: float, terms: Singles, member: int
) -> None:
    n_rows, n_inputs = inputs.shape
    block_start = terms.shape[2] - _BLOCK
    for row in range(n_rows):
        block, index = divmod(row, _BLOCK)
        for j in range(n_inputs):
            terms[block, member, j, index] = inputs[row, j]
        for term in range(n_inputs, block_start + index):
            age = block_start + index - term
            earlier, overlap = inputs[(row - age) % n_rows], 0.0
            for j in range(n_inputs):
                overlap += earlier[j] * inputs[row, j]
            share = (term >= block_start) - fading[age]
            if abs(share) > _FADED:
                terms[block, member, term, index] = overlap * share / (1 - momentum)


@kernel(borrow=True, unroll=False)
def _learn_blocks(
    rows: _Rows, state: _State, n_inputs: int, momentum: np.float32, first: int, last: int
) -> None:
    n_members, n_strips = state.activations.shape[:2]
    for step in range(first, last):
        block = step % len(rows.terms)
        terms, targets = rows.terms[block], rows.targets[block * _BLOCK : (block + 1) * _BLOCK]
        for member in range(n_members):
            for strip in range(n_strips):
                _start_sums(terms[member], state.sources[member, strip], state.sums[member, strip])
        for index in range(len(targets)):
            _forward(terms, state, index)
            _output_errors(targets[index], state, momentum, rows.is_linear)
            _backward(state, index, momentum)
        for member in range(n_members):
            for strip in range(n_strips):
                sources = state.sources[member, strip]
                _settle(terms[member], sources, n_inputs, len(targets), momentum)


@inlined
def _start_sums(terms: Singles, sources: Singles, sums: Singles) -> None:
    """The first matrix product, written out so that a block's sums stay in registers."""
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = spread(0.0)
    for term in range(len(sources) - _BLOCK):
        source, x = load(sources, term), terms[term]
        s0, s1 = fma(x[0], source, s0), fma(x[1], source, s1)
        s2, s3 = fma(x[2], source, s2), fma(x[3], source, s3)
        s4, s5 = fma(x[4], source, s4), fma(x[5], source, s5)
        s6, s7 = fma(x[6], source, s6), fma(x[7], source, s7)
    store(sums, 0, s0)
    store(sums, 1, s1)
    store(sums, 2, s2)
    store(sums, 3, s3)
    store(sums, 4, s4)
    store(sums, 5, s5)
    store(sums, 6, s6)
    store(sums, 7, s7)


@inlined
def _forward(terms: Singles, state: _State, index: int) -> None:
    n_members, n_strips, n_classes = state.output.shape[:3]
    block_start = max(0, terms.shape[1] - _BLOCK)  # Lets Numba skip its negative-index check.
    for strip in range(n_strips):
        real = load(state.real_units, strip)
        for member in range(n_members):
            total = load(state.sums, (member, strip, index))
            for term in range(block_start, block_start + index):
                error = load(state.sources, (member, strip, term))
                total = fma(terms[member, term, index], error, total)
            store(state.activations, (member, strip), sigmoid(total) * real)
    for member in range(n_members):
        for k in range(n_classes):
            total = spread(0.0)
            for strip in range(n_strips):
                weight = load(state.output, (member, strip, k, 0))
                total = fma(weight, load(state.activations, (member, strip)), total)
            state.signals[member * n_classes + k] = sum_lanes(total)


@inlined
def _output_errors(targets: Singles, state: _State, momentum: np.float32, is_linear: bool) -> None:
    for k in range(0, len(state.signals), LANES):
        bias = load(state.biases, (0, k))
        target, rate = load(targets, (0, k)), load(targets, (1, k))
        total = load(state.signals, k) + bias
        if is_linear:
            error = rate * clip(target - total, -_LARGEST_ERROR, _LARGEST_ERROR)
        else:
            predicted = sigmoid(total)
            error = rate * (target - predicted) * slope(predicted)
        change = fma(momentum, load(state.biases, (1, k)), error)
        store(state.signals, k, error)
        store(state.biases, (0, k), bias + change)
        store(state.biases, (1, k), change)


@inlined
def _backward(state: _State, index: int, momentum: np.float32) -> None:
    n_members, n_strips, n_classes = state.output.shape[:3]
    source = state.sources.shape[2] - _BLOCK + index
    for strip in range(n_strips):
        for member in range(n_members):
            activation, propagated = load(state.activations, (member, strip)), spread(0.0)
            output = state.output[member, strip]
            for k in range(n_classes):
                error, weight = state.signals[member * n_classes + k], load(output, (k, 0))
                propagated = fma(error, weight, propagated)
                change = fma(momentum, load(output, (k, 1)), error * activation)
                store(output, (k, 0), weight + change)
                store(output, (k, 1), change)
            store(state.sources, (member, strip, source), propagated * slope(activation))


@inlined
def _settle(
    terms: Singles, sources: Singles, n_inputs: int, n_rows: int, momentum: np.float32
) -> None:
    """The second matrix product. The rows that a short block lacks have inputs of 0."""
    errors, whole_move = sources[len(sources) - _BLOCK :], spread(1 / (1 - momentum))
    e0, e1, e2, e3 = (load(errors, 0), load(errors, 1), load(errors, 2), load(errors, 3))
    e4, e5, e6, e7 = (load(errors, 4), load(errors, 5), load(errors, 6), load(errors, 7))
    for j in range(n_inputs):
        x = terms[j]
        early = fma(x[3], e3, fma(x[2], e2, fma(x[1], e1, x[0] * e0)))
        late = fma(x[7], e7, fma(x[6], e6, fma(x[5], e5, x[4] * e4)))
        store(sources, j, fma(early + late, whole_move, load(sources, j)))
    for source in range(n_inputs, len(sources) - _BLOCK):
        store(sources, source, load(sources, source + n_rows))
