"""NBTree by recursion, with a naive Bayes model fitted anew for every fold of every child."""

import numpy as np

from tests.naive.candidate_split import candidate
from tests.naive.discretize import binning


def proba(train, test, seed):
    arities, one_hot = train.schema.arities, np.eye(train.schema.n_classes)[train.y]
    shuffled = np.random.default_rng([seed, 1]).permutation(train.n_rows)
    stratified = shuffled[train.y[shuffled].argsort(kind="stable")]
    inherited = np.arange(train.n_rows)
    if not arities.all():
        inherited = shuffled[train.values[arities == 0][-1, shuffled].argsort(kind="stable")]

    def error(weight, order, in_blocks):
        rows = order[weight[order] > 0]
        by_class = one_hot[rows] * weight[rows, None]
        binned, widths = binning(train.values[:, rows], arities, by_class, price_by_rows=True)
        codes, indices, wrong = binned(train.values[:, rows]), np.arange(len(rows)), 0.0
        for fold in np.array_split(indices, 5) if in_blocks else [indices[f::5] for f in range(5)]:
            rest = np.delete(indices, fold)
            logs = log_scores(codes[:, rest], by_class[rest], widths, codes[:, fold])
            labels = (logs > logs.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)
            wrong += weight[rows[fold]] @ (labels != train.y[rows[fold]])
        return wrong

    def best_split(weight, order):
        here, best = weight > 0, None
        if here.sum() < 5 or weight.sum() < 30 or len(set(train.y[here])) == 1:
            return None
        limit = error(weight, order, in_blocks=True) * (0.95 + 1e-9)
        for column, x in enumerate(train.values):
            split = candidate(x[here], arities[column], one_hot[here] * weight[here, None])
            if split is None:
                continue
            children = np.zeros((len(split.shares), train.n_rows))
            children[:, here] = split.portions() * weight[here]
            large = split.takes.sum(axis=1) + np.isnan(x[here]).sum() >= 5 + (arities[column] == 0)
            total = children[~large].sum()
            total += sum(
                error(child, stratified, False) for child in children[large] if child.any()
            )
            if large.sum() >= 2 and total < limit:
                best, limit = (column, split, children), total - 1e-9
        return best

    def model(weight):
        values, by_class = train.values[:, weight > 0], (one_hot * weight[:, None])[weight > 0]
        binned, widths = binning(values, arities, by_class, price_by_rows=True)
        scores = np.exp(log_scores(binned(values), by_class, widths, binned(test.values)))
        return scores / scores.sum(axis=1, keepdims=True)

    def predict(weight, order):
        best = best_split(weight, order)
        if best is None:
            return model(weight)
        column, split, children = best
        x, result = test.values[column], 0
        taken = x if arities[column] else x > split.threshold
        for branch, child in enumerate(children):
            portion = np.where(np.isnan(x), split.shares[branch], taken == branch)
            result += portion[:, None] * (
                predict(child, inherited) if child.any() else model(weight)
            )
        return result

    return predict(np.ones(train.n_rows), np.arange(train.n_rows))


def log_scores(codes, by_class, widths, new_codes):
    logs = np.log(by_class.sum(axis=0) + 1) * np.ones((new_codes.shape[1], 1))
    for seen, width, new in zip(codes, widths, new_codes, strict=True):
        counts = (seen == np.arange(width)[:, None]) @ by_class + 1
        logs += np.log(counts / counts.sum(axis=0))[new] * (new >= 0)[:, None]
    return logs
