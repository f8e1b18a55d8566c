"""The commonest of scikit-learn's named scorers, from our own metrics.

scikit-learn takes some milliseconds to check the input of each call, which is as long as many of
our bags take to fit. These apply to a fold that tests every class, and leave any other to it.
"""

from dataclasses import replace

import numpy as np

from bagwise.analysis.metrics import METRICS
from bagwise.arrays import Floats
from bagwise.table.table import Table
from bagwise.workflows.study.predictions import Prediction


def quick_score(name: str, prediction: Prediction, test: Table) -> float | None:
    """The scorer's value to rounding, or None where scikit-learn must be asked."""
    if not test.class_totals().all():
        return None
    n_classes, proba = test.schema.n_classes, prediction.proba
    labels = 1.0 * np.equal.outer(np.asarray(prediction.labels), np.arange(n_classes))
    last = int(test.schema.sorted_classes[-1]) if n_classes == 2 else None
    is_usable = proba is not None and np.allclose(proba.sum(axis=1), 1)

    def ours(metric: str, values: Floats | None, positive: int | None = None) -> float:
        assert values is not None
        return replace(METRICS[metric], positive=positive).score(values, test.y, test.weights)

    match name:
        case "accuracy":
            return 1 - ours("error", labels)
        case "balanced_accuracy":
            return 1 - ours("balanced-error", labels)
        case "matthews_corrcoef":
            return ours("mcc", labels)
        case "f1_macro":
            return float(np.mean([ours("f1", labels, each) for each in range(n_classes)]))
        case "roc_auc" if last is not None and prediction.decision is not None:
            is_finite = np.isfinite(prediction.decision).all()
            return ours("auc", prediction.decision, last) if is_finite else None
        case "roc_auc" if last is not None and is_usable:
            return ours("auc", proba, last)
        case "roc_auc_ovr" if is_usable:
            return ours("auc", proba, last)
        case "neg_log_loss" if is_usable:
            return -ours("log-loss", proba)
    return None
