"""PART, with partial trees grown by recursion on weights for all rows."""

import numpy as np
from scipy.stats import norm

from tests.naive.candidate_split import SLACK, candidate
from tests.naive.discretize import information


def proba(train, test, confidence=0.25, min_leaf_weight=2):
    one_hot, arities = np.eye(train.schema.n_classes)[train.y], train.schema.arities

    def choose(weight):
        here = weight > 0
        by_class = one_hot[here] * weight[here, None]
        splits = {
            column: candidate(x[here], arities[column], by_class, min_leaf_weight)
            for column, x in enumerate(train.values)
        }
        splits = {column: found for column, found in splits.items() if found}
        gains = [found.gain for c, found in splits.items() if arities[c] < 0.3 * train.n_rows]
        best, ratio = None, 0.0
        for column, found in splits.items() if gains else ():
            if found.gain >= np.mean(gains) - 1e-3 and found.ratio > ratio + SLACK:
                best, ratio = (column, found), found.ratio
        return best

    def expand(weight):
        """The conditions on the way to the heaviest leaf, and its class weights."""
        totals = weight @ one_hot
        chosen = choose(weight) if totals.sum() - totals.max() > SLACK else None
        if chosen is None:
            return [], totals
        tests = conditions(train, *chosen)
        children = [weight * test(train) for test in tests]
        parts = [child @ one_hot for child in children]
        heavy = [b for b, part in enumerate(parts) if part.sum() > min_leaf_weight - SLACK]
        found = {}
        for branch in sorted(heavy, key=lambda b: round(information(parts[b]) / parts[b].sum(), 7)):
            found[branch] = expand(children[branch])
            if found[branch][0]:
                break
        else:
            kept = sum(estimated_errors(part, confidence) for part in parts if part.any())
            if estimated_errors(totals, confidence) <= kept + 0.1:
                return [], totals
        branch = max(sorted(found), key=lambda b: round(found[b][1].sum(), 7))
        return [tests[branch], *found[branch][0]], found[branch][1]

    weight, mass, result = np.ones(train.n_rows), np.ones(test.n_rows), 0
    while weight.any():
        path, totals = expand(weight)
        left = 1 - np.prod([each(train) for each in path], axis=0)
        covered = np.prod([each(test) for each in path], axis=0)
        result += np.outer(mass * covered, totals / totals.sum())
        weight, mass = weight * left * (left > SLACK), mass * (1 - covered)
    return result


def conditions(train, column, split):
    """For each branch, a function that gives how much of a table's rows it covers."""
    seen = train.values[column]
    cut = seen[seen <= split.threshold + SLACK].max(initial=-np.inf)

    def condition(branch):
        def coverage(table):
            x = table.values[column]
            taken = x if train.schema.arities[column] else x > cut
            return np.where(np.isnan(x), split.shares[branch], taken == branch)

        return coverage

    return [condition(branch) for branch in range(len(split.shares))]


def estimated_errors(totals, confidence):
    n, errors, z = totals.sum(), totals.sum() - totals.max(), norm.isf(confidence)

    def surcharge(e):
        if e + 0.5 >= n:
            return max(n - e, 0)
        f = (e + 0.5) / n
        root = np.sqrt(f * (1 - f) / n + z**2 / (4 * n**2))
        return n * (f + z**2 / (2 * n) + z * root) / (1 + z**2 / n) - e

    at_ends = [n * (1 - confidence ** (1 / n)), surcharge(1)]
    return errors + (surcharge(errors) if errors >= 1 else np.interp(errors, [0, 1], at_ends))
