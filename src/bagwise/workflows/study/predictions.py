"""What one fit predicts for its fold's test rows. Every metric and size is scored from that.

The arrays take one of three forms, and each also has the `seconds` to fit and to test a member.

    members, weights          each member's weighted probabilities or votes: gives any size
    sizes, stages             the probabilities at some sizes, where the members' would be too many
    labels, proba, decision   what an estimator itself answers, of which it may lack the last two
"""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Indices
from bagwise.ensemble.schemes import Recipe
from bagwise.table.schema import Schema
from bagwise.validation.fits import Fitted, cross_validate, member_blocks
from bagwise.validation.splitters import Fold
from bagwise.workflows.study.store import Arrays

MOST_SAVED = 50_000  # Numbers from one fit: 400 kB before compression.


class Model(NamedTuple):
    """What a cell fits."""

    recipe: Recipe
    is_estimator: bool = False  # A method or a user's learner, which gets no decision rule.
    own_labels: bool = False  # Its `predict` is asked, since it may have a rule of its own.


class Prediction(NamedTuple):
    """By class code. Without `labels` of its own, a model predicts its most probable class."""

    proba: Floats | None
    labels: Array | None = None
    decision: Floats | None = None


def predict_fold(fold: Fold, model: Model, sizes: Sequence[int], saved: Arrays | None) -> Arrays:
    """Predictions at these rising sizes. Only the members that `saved` lacks are fitted."""
    if saved is not None and _covers(saved, sizes):
        return saved
    earlier = saved if saved is not None and "members" in saved else None
    numbers = range(0 if earlier is None else len(earlier["members"]), sizes[-1])

    def predict(fitted: Fitted) -> Arrays:
        between = time.perf_counter()
        arrays = _of_estimator(fitted) if model.own_labels else _of_members(fitted, sizes, earlier)
        seconds = np.array([between - started, time.perf_counter() - between])
        return arrays | {"seconds": seconds / len(numbers)}

    started = time.perf_counter()
    return next(cross_validate([fold], [(model.recipe, numbers)], predict))


def at_sizes(arrays: Arrays, sizes: Sequence[int]) -> list[Prediction]:
    if "labels" in arrays:
        return [Prediction(arrays.get("proba"), arrays["labels"], arrays.get("decision"))]
    if "members" in arrays:
        return list(map(Prediction, _stages(arrays["members"], arrays["weights"], sizes)))
    return list(map(Prediction, arrays["stages"][arrays["sizes"].searchsorted(sizes)]))


def class_labels(schema: Schema) -> Array:
    """The classes as scikit-learn takes them: of one type, so a mixture becomes text."""
    return np.array(schema.classes)


def class_codes(known: Array, labels: Any) -> Indices:
    """The position of each of an estimator's labels among the `known` ones."""
    code_of = {label: code for code, label in enumerate(known.tolist())}
    try:
        return np.array([code_of[each] for each in np.ravel(labels).tolist()], dtype=np.intp)
    except KeyError as error:
        raise ValueError(f"It predicted {error}, which is no class.") from None


def _covers(saved: Arrays, sizes: Sequence[int]) -> bool:
    if "sizes" in saved:
        return set(sizes) <= set(saved["sizes"].tolist())
    return "labels" in saved or sizes[-1] <= len(saved["members"])


def _of_estimator(fitted: Fitted) -> Arrays:
    """By class code: the one member's `labels`, and its `proba` and `decision` if it has them."""
    members: Any = fitted.model.members
    test, schema = fitted.fold.test, fitted.fold.test.schema
    estimator = members.estimators[0]
    is_as_is = getattr(fitted.model.recipe.learner, "as_is", False)
    # A learner's members are fitted on the ranks of the labels.
    known = class_labels(schema) if is_as_is else np.argsort(schema.sorted_classes)

    def by_code(values: Any, absent: float) -> Floats:
        spread = np.full((test.n_rows, schema.n_classes), absent)
        spread[:, class_codes(known, estimator.classes_)] = values
        return spread

    last, X = _last_step(estimator, members.inputs(0, test).copy())
    answers: Arrays = {"labels": class_codes(known, last.predict(X)).reshape(test.n_rows)}
    if hasattr(last, "predict_proba"):
        answers["proba"] = by_code(last.predict_proba(X), 0.0)
    if is_as_is and hasattr(last, "decision_function") and hasattr(last, "classes_"):
        decision = np.asarray(last.decision_function(X), dtype=np.float64)
        decision = np.column_stack([-decision, decision]) if decision.ndim == 1 else decision
        if decision.shape[1] == len(last.classes_):  # Not one for each pair of classes.
            answers["decision"] = by_code(decision, decision.min() - 1)
    return answers


def _last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """Take the rows through a pipeline's transformers once, for all three answers."""
    while type(estimator).__module__ == "sklearn.pipeline":
        *transformers, estimator = (step for _, step in estimator.steps)
        for each in transformers:
            X = X if each is None or isinstance(each, str) else each.transform(X)
    return estimator, X


def _of_members(fitted: Fitted, sizes: Sequence[int], earlier: Arrays | None) -> Arrays:
    bag, test = fitted.model, fitted.fold.test
    weights = bag.weights if earlier is None else np.r_[earlier["weights"], bag.weights]
    keeps_members = len(weights) * test.n_rows * test.schema.n_outputs <= MOST_SAVED
    blocks = []
    for rows, parts in member_blocks(bag, test):
        if earlier is not None:
            parts = np.concatenate([earlier["members"][:, rows], parts])
        blocks.append(parts if keeps_members else _stages(parts, weights, sizes))
    joined = np.concatenate(blocks, axis=1)
    if keeps_members:
        return {"members": joined, "weights": weights}
    return {"sizes": np.array(sizes), "stages": joined}


def _stages(parts: Floats, weights: Floats, sizes: Sequence[int]) -> Floats:
    """Running sums add in member order, so each stage has the bits of a bag of that size."""
    last = np.subtract(sizes, 1)
    return np.cumsum(parts[: sizes[-1]], axis=0)[last] / np.cumsum(weights)[last, None, None]
