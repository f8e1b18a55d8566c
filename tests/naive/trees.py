"""The tree learners, written in the obvious way: recursive, on literally repeated rows."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.special import xlogy

EPSILON = 1e-6
TIE = 1e-11


@dataclass
class Rows:
    values: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    schema: object

    @staticmethod
    def of(table, rows, weights=None):
        weights = np.ones(len(rows)) if weights is None else weights
        return Rows(table.values[:, rows], table.y[rows], weights, table.schema)

    def totals(self, chosen=slice(None)):
        return np.bincount(self.y[chosen], self.weights[chosen], self.schema.n_classes) + 0.0

    def masks(self, column, threshold):
        x = self.values[column]
        if threshold is None:
            return [x == code for code in range(self.schema.arities[column])]
        return [x <= threshold, x > threshold]

    def table(self, column, threshold):
        return np.array([self.totals(mask) for mask in self.masks(column, threshold)])

    def missing(self, column):
        return self.totals(np.isnan(self.values[column]))

    def gaps(self, column):
        distinct = np.unique(self.values[column][~np.isnan(self.values[column])])
        return list(pairwise(distinct))

    def divided(self, column, threshold, shares):
        for mask, share in zip(self.masks(column, threshold), shares, strict=True):
            weights = self.weights * (mask + share * np.isnan(self.values[column]))
            kept = weights > 0
            yield Rows(self.values[:, kept], self.y[kept], weights[kept], self.schema)


@dataclass
class Tree:
    totals: np.ndarray
    test: tuple = ()  # column, and threshold or None
    shares: np.ndarray = None
    children: list = field(default_factory=list)

    def proba(self, row, inherited=None):
        own = self.totals / self.totals.sum() if self.totals.sum() > 0 else inherited
        if not self.children:
            return own
        value, threshold = row[self.test[0]], self.test[1]
        if np.isnan(value):
            return self.shares @ [child.proba(row, own) for child in self.children]
        return self.children[int(value if threshold is None else value > threshold)].proba(row, own)

    def leaves(self):
        return [leaf for child in self.children for leaf in child.leaves()] or [self]


def information(weights):
    """Summed over the rows, if given a table."""
    totals = np.sum(weights, axis=-1)
    return (np.sum(xlogy(totals, totals)) - np.sum(xlogy(weights, weights))) / np.log(2)


def mistakes(totals):
    return totals.sum() - totals.max()


def first_best(scores, margin):
    best = 0
    for index, score in enumerate(scores):
        if score > scores[best] + margin:
            best = index
    return best


def with_test(rows, test, make_child):
    known = rows.table(*test).sum(axis=1)
    shares = known / known.sum()
    parts = rows.divided(*test, shares)
    return Tree(rows.totals(), test, shares, [make_child(*each) for each in enumerate(parts)])


def gain_tree(rows, min_split=2.0, min_branch=0.0):
    totals, splits = rows.totals(), []
    if totals.sum() < min_split - EPSILON or mistakes(totals) <= EPSILON:
        return Tree(totals)
    for column, arity in enumerate(rows.schema.arities):
        cuts = [np.nextafter((a + b) / 2, -np.inf) for a, b in rows.gaps(column)]
        if not cuts:
            continue
        cuts = [None] if arity else cuts
        scores = [-information(rows.table(column, cut)) / totals.sum() for cut in cuts]
        cut = cuts[first_best(scores, TIE)]
        known = rows.table(column, cut)
        completed = known + np.outer(known.sum(axis=1) / known.sum(), rows.missing(column))
        gain = (information(totals) - information(completed)) / totals.sum()
        splits.append((gain, (column, cut), completed.sum(axis=1)))
    if not splits:
        return Tree(totals)
    gain, test, branches = splits[first_best([split[0] for split in splits], TIE)]
    if gain <= EPSILON or (branches >= min_branch - EPSILON).sum() < 2:
        return Tree(totals)
    return with_test(rows, test, lambda _, part: gain_tree(part, min_split, min_branch))


def rep_tree(growing, held_out):
    def prune(tree, rows, majority):
        majority = tree.totals.argmax() if tree.totals.any() else majority
        error = rows.totals().sum() - rows.totals()[majority]
        tree.totals = tree.totals + rows.totals()
        if tree.children:
            parts = zip(tree.children, rows.divided(*tree.test, tree.shares), strict=True)
            below = sum(prune(child, part, majority) for child, part in parts)
            if below + EPSILON < error:
                return below
        tree.children = []
        return error

    tree = gain_tree(growing, 4.0, 2.0)
    prune(tree, held_out, 0)
    return tree


def c45_candidate(rows, column):
    """The gain, ratio and threshold of a column's split, or None."""
    weight, missing = rows.weights.sum(), rows.missing(column).sum()

    def gain_at(cut):
        known = rows.table(column, cut)
        return (information(known.sum(axis=0)) - information(known)) / weight

    if rows.schema.arities[column]:
        if (rows.table(column, None).sum(axis=1) >= 2 - EPSILON).sum() < 2:
            return None
        cut, gain = None, gain_at(None)
    else:
        least = np.clip(0.1 * (weight - missing) / rows.schema.n_classes, 2, 25)
        cuts = [(a + b) / 2 for a, b in rows.gaps(column) if a + 1e-5 < b]
        cuts = [cut for cut in cuts if rows.table(column, cut).sum(axis=1).min() >= least - EPSILON]
        if not cuts or (~np.isnan(rows.values[column])).sum() < 2 * least:
            return None
        cut = cuts[first_best([gain_at(cut) for cut in cuts], EPSILON)]
        gain = gain_at(cut) - np.log2(len(cuts)) / weight
        if gain <= EPSILON:
            return None
    spread = information(np.append(rows.table(column, cut).sum(axis=1), missing)) / weight
    return gain, gain / spread, cut


def c45_grown(rows, whole):
    totals, arities = rows.totals(), rows.schema.arities
    if totals.sum() < 4 - EPSILON or mistakes(totals) <= EPSILON:
        return Tree(totals)
    splits = {column: c45_candidate(rows, column) for column in range(len(arities))}
    splits = {column: split for column, split in splits.items() if split}
    has_many = arities >= 0.3 * len(whole.y)
    gains = [split[0] for column, split in splits.items() if not has_many[column] or has_many.all()]
    if not gains:
        return Tree(totals)
    columns = [column for column, split in splits.items() if split[0] >= np.mean(gains) - 1e-3]
    column = columns[first_best([splits[column][1] for column in columns], EPSILON)]
    _, ratio, cut = splits[column]
    if ratio <= EPSILON:
        return Tree(totals)
    if cut is not None:
        cut = whole.values[column][whole.values[column] <= cut + EPSILON].max()
    return with_test(rows, (column, cut), lambda _, part: c45_grown(part, whole))


def collapsed(tree):
    if sum(mistakes(leaf.totals) for leaf in tree.leaves()) >= mistakes(tree.totals) - 1e-3:
        return Tree(tree.totals)
    return Tree(tree.totals, tree.test, tree.shares, [collapsed(each) for each in tree.children])


def laplace_corrected(tree):
    totals = tree.totals + 1 if tree.totals.any() else tree.totals
    return Tree(totals, tree.test, tree.shares, [laplace_corrected(each) for each in tree.children])


def surcharge(n, e, z=0.6744897501960817):
    if e == 0:
        return n * (1 - 0.25 ** (1 / n))
    if e < 1:
        return surcharge(n, 0) + e * (surcharge(n, 1) - surcharge(n, 0))
    if e + 0.5 >= n:
        return max(n - e, 0)
    f = (e + 0.5) / n
    root = np.sqrt(f * (1 - f) / n + z**2 / (4 * n**2))
    return n * (f + z**2 / (2 * n) + z * root) / (1 + z**2 / n) - e


def estimated_error(tree):
    leaves = [leaf.totals for leaf in tree.leaves() if leaf.totals.any()]
    return sum(mistakes(each) + surcharge(each.sum(), mistakes(each)) for each in leaves)


def refilled(tree, rows):
    if not tree.children:
        return Tree(rows.totals())
    return with_test(rows, tree.test, lambda index, part: refilled(tree.children[index], part))


def c45_pruned(tree, rows, raisings):
    """Appends each subtree that it raises to `raisings`."""
    if not tree.children:
        return tree
    old = tree.children
    tree = with_test(rows, tree.test, lambda index, part: c45_pruned(old[index], part, raisings))
    weights = np.array([child.totals.sum() for child in tree.children])
    raised = refilled(tree.children[np.flatnonzero(weights >= weights.max() - EPSILON)[-1]], rows)
    as_leaf, kept, as_raised = map(estimated_error, (Tree(tree.totals), tree, raised))
    if as_leaf <= min(kept, as_raised) + 0.1 + EPSILON:
        return Tree(tree.totals)
    if as_raised <= kept + 0.1 + EPSILON:
        raisings.append(raised)
        return c45_pruned(raised, rows, raisings)
    return tree


def stump_proba(rows, new_values):
    def branches(values, column, key):
        x = values[column]
        return np.where(np.isnan(x), 2, x != key if rows.schema.arities[column] else x > key)

    def table(test):
        return np.array([rows.totals(branches(rows.values, *test) == each) for each in range(3)])

    tests = [
        (column, key)
        for column, arity in enumerate(rows.schema.arities)
        for key in (range(arity) if arity else map(np.mean, rows.gaps(column)))
    ]
    test = tests[first_best([-information(table(each)) / len(rows.y) for each in tests], TIE)]
    totals = table(test)
    totals[2] = totals[2] if totals[2].any() else rows.totals()
    totals[~totals.any(axis=1)] = totals[2]
    return (totals / totals.sum(axis=1, keepdims=True))[branches(new_values, *test)]
