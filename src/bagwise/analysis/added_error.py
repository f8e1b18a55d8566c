"""Tumer and Ghosh's added error, as in equations 1 to 8 of Fumera, Roli and Serrau (2008).

Two classes meet at the ideal boundary x*, with class i below it and class j above. A classifier
estimates their posteriors with errors εi and εj, and ε = εi − εj at its boundary. `slope` is that
of P(j|x) − P(i|x) at x*, and `density` is that of x there. To first order, the boundary moves by
ε/slope, which adds density · ε² / (2 · slope) to the Bayes error.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bagwise.arrays import Floats
from bagwise.errors import InputError


class AddedError(NamedTuple):
    """The expected error beyond the Bayes error, and the two parts that add up to it."""

    total: float
    bias: float
    variance: float


def boundary_shift(error: ArrayLike, *, slope: float) -> Floats:
    """How far an error in the estimated posteriors moves the boundary between two classes.

    Parameters
    ----------
    error : float or array
        ε: the error in the lower class's posterior less that in the upper class's.
    slope : float
        That of the upper class's posterior less the lower class's, at the ideal boundary.

    Returns
    -------
    float or array
        The distance from the ideal boundary, positive towards the upper class.

    Examples
    --------
    >>> float(boundary_shift(0.1, slope=2))
    0.05
    """
    return np.asarray(error, dtype=np.float64) / _positive("slope", slope)


def added_error(
    mean: ArrayLike,
    covariance: ArrayLike,
    *,
    slope: float,
    density: float,
    weights: ArrayLike | None = None,
) -> AddedError:
    """The expected added error of one classifier (equation 1) or a linear combination (2).

    Parameters
    ----------
    mean : float or array of shape (members,)
        The mean of each member's error ε, as `boundary_shift` defines it.
    covariance : float, array of shape (members,) or (members, members)
        The errors' covariance, or only their variances if they are uncorrelated.
    slope, density : float
        At the ideal boundary: the slope as in `boundary_shift`, and the density of the data.
    weights : array of shape (members,), optional
        Equal by default. They are scaled to add up to 1.

    Returns
    -------
    AddedError
        A named tuple of `total`, `bias` and `variance`.

    Examples
    --------
    >>> added_error([0.5, 0.5], [1, 1], slope=0.5, density=1)
    AddedError(total=0.75, bias=0.25, variance=0.5)
    """
    means, covariances = _moments(mean, covariance)
    shares = np.ones(len(means)) if weights is None else _finite("weights", weights)
    if shares.shape != means.shape or shares.sum() <= 0:
        raise InputError(f"weights must be {len(means)} numbers, one a member, with a sum above 0.")
    shares = shares / shares.sum()
    return _scaled((shares @ means) ** 2, shares @ covariances @ shares, slope, density)


def bagged_added_error(
    errors: ArrayLike, members: float, *, slope: float, density: float
) -> AddedError:
    """The expected added error of a bag (equation 8), estimated from single members' errors.

    The bias part does not depend on the size, and the variance part falls as 1/members. Both
    estimates are unbiased, so a bias part near 0 can come out slightly negative.

    Parameters
    ----------
    errors : array of shape (training sets, bootstrap samples)
        The error ε of a member fitted on each sample. One training set will do.
    members : float
        1 gives one bootstrap member (equation 5), and `math.inf` ideal bagging (3 and 4).
    slope, density : float
        As in `added_error`.

    Returns
    -------
    AddedError
        A named tuple of `total`, `bias` and `variance`.

    Examples
    --------
    >>> bagged_added_error([[1, 3]], 4, slope=0.5, density=1)
    AddedError(total=3.5, bias=3.0, variance=0.5)
    """
    samples = np.atleast_2d(_finite("errors", errors))
    if samples.ndim != 2 or samples.shape[1] < 2:
        raise InputError("errors must have a row for each training set, and two or more columns.")
    if not members >= 1:
        raise InputError(f"members must be at least 1, not {members!r}.")
    variance = samples.var(axis=1, ddof=1).mean()
    # The square of a mean of n samples exceeds the square of the true mean by variance / n.
    bias = (samples.mean(axis=1) ** 2).mean() - variance / samples.shape[1]
    return _scaled(bias, variance / members, slope, density)


def optimal_weights(mean: ArrayLike, covariance: ArrayLike) -> Floats:
    """The weights, adding up to 1, that minimise `added_error`.

    They are equal for exchangeable members, such as a bag's. Strongly correlated members of
    unequal quality can get negative weights.

    Parameters
    ----------
    mean, covariance : array
        Of the members' errors, as in `added_error`.

    Returns
    -------
    array of shape (members,)

    Examples
    --------
    >>> optimal_weights([0, 0], [1, 3]).round(2).tolist()
    [0.75, 0.25]
    """
    means, covariances = _moments(mean, covariance)
    products = covariances + np.outer(means, means)
    ones = np.ones((len(means), 1))
    # Lagrange's conditions. Least squares also copes with identical or error-free members.
    system = np.block([[products / (products.max() or 1), ones], [ones.T, np.zeros((1, 1))]])
    return np.linalg.lstsq(system, np.eye(len(system))[-1])[0][:-1]


def _scaled(bias: float, variance: float, slope: float, density: float) -> AddedError:
    factor = _positive("density", density) / (2 * _positive("slope", slope))
    return AddedError(*(float(factor * part) for part in (bias + variance, bias, variance)))


def _moments(mean: ArrayLike, covariance: ArrayLike) -> tuple[Floats, Floats]:
    means, given = _finite("mean", mean), _finite("covariance", covariance)
    matrix = np.diag(given) if given.ndim == 1 else given
    if means.ndim != 1 or matrix.shape != means.shape * 2:
        raise InputError(
            f"mean has shape {means.shape} and covariance {given.shape}. Give one mean a member, "
            "and one variance a member or a square matrix."
        )
    round_off = 1e-9 * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > round_off or np.linalg.eigvalsh(matrix)[0] < -round_off:
        raise InputError("covariance must be symmetric and positive semi-definite.")
    return means, matrix


def _finite(name: str, values: ArrayLike) -> Floats:
    array = np.atleast_1d(np.asarray(values, dtype=np.float64))
    if array.size == 0 or not np.isfinite(array).all():
        raise InputError(f"{name} must hold finite numbers.")
    return array


def _positive(name: str, value: float) -> float:
    if not 0 < value < np.inf:
        raise InputError(f"{name} must be a number above 0, not {value!r}.")
    return value
