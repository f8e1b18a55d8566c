import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from bagwise.jit import kernel
from bagwise.jit.vectors import LANES, aligned_zeros, clip, fma, load, store, sum_lanes
from bagwise.learners.backprop.networks import sigmoid, slope


@kernel
def _calculate(rows):
    a, b = load(rows, 0), load(rows, (1, 0))
    store(rows, 2, (a + b) * (2 - a) / b)
    store(rows, 3, clip(fma(a, 3, b), 10, 40))
    store(rows, 4, load(rows, (0, 4)))
    return sum_lanes(a)


@kernel
def _activate(x, activations, slopes):
    for first in range(0, len(x), LANES):
        store(activations, first, sigmoid(load(x, first)))
        store(slopes, first, slope(load(activations, first)))


def test_vectors_calculate_as_numpy_does():
    rows = aligned_zeros(5, LANES)
    rows[:2] = np.arange(2 * LANES).reshape(2, LANES)
    a, b = rows[:2]
    assert _calculate(rows) == a.sum()
    assert_array_equal(rows[2], (a + b) * (2 - a) / b)
    assert_array_equal(rows[3], np.clip(3 * a + b, 10, 40))
    assert_array_equal(rows[4], np.arange(4, 4 + LANES))


def test_arrays_start_on_a_cache_line():
    assert all(aligned_zeros(length, 3).ctypes.data % 64 == 0 for length in range(1, 40))


def test_the_sigmoid_is_accurate_and_never_flat():
    x = np.linspace(-50, 50, 1000 * LANES, dtype=np.float32)
    x[[0, -1]] = -np.inf, np.inf
    activations, slopes = np.empty_like(x), np.empty_like(x)
    _activate(x, activations, slopes)
    assert_allclose(activations, expit(x.astype(float)), rtol=0, atol=1e-6)
    assert slopes.min() > 1e-7
