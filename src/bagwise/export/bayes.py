"""Naive Bayes members as blocks of numbers, and the error function where no library gives it."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from bagwise.arrays import Floats
from bagwise.learners.naive_bayes import NaiveBayesMembers
from bagwise.table.schema import Schema

LEAST_MASS = 1e-75  # as in the learner


def blocks(members: NaiveBayesMembers, member: int, schema: Schema) -> Iterator[Floats]:
    """The log priors, and then a flat block for each drawn column.

    That is the (categories, classes) log likelihoods. For a number it is the precision, and in
    steps of that each class's mean and then its deviation times √2.
    """
    lines, start = members.lines.part(member), 1
    yield lines[0]
    for arity in schema.arities[members.columns[member]]:
        own = lines[start : start + (arity or 3)]
        start += len(own)
        yield own.ravel() if arity else np.hstack([own[0, 0], own[1], own[2] * math.sqrt(2)])


def erfcx_terms(n_terms: int) -> Floats:
    """The terms of p, highest first, such that erfc(x) exp(x²) ≈ t p(2t − 1) at t = 2/(2 + x)."""
    from scipy.special import erfcx

    def wanted(u: Floats) -> Floats:
        t = (u + 1) / 2
        return erfcx(2 / t - 2) / t

    return (
        Chebyshev.interpolate(wanted, n_terms - 1)
        .convert(kind=Polynomial)
        .coef[::-1]
        .astype(np.float64)
    )
