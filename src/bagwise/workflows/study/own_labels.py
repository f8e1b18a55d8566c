"""A user's estimator may have a threshold or a rule of its own, so a study asks it for its labels.

Some of scikit-learn's are known to predict their most probable class, and need not be asked.
"""

from typing import Any

import numpy as np

from bagwise.arrays import Array, Floats, Indices
from bagwise.table.schema import Schema
from bagwise.validation.fits import Fitted
from bagwise.workflows.study.store import Arrays

# `predict` is defined as the first largest of `predict_proba`, in which ties are common.
_BY_DEFINITION = (
    "sklearn.tree.",
    "sklearn.ensemble._forest",
    "sklearn.ensemble._bagging",
    "sklearn.neighbors._classification",
)
# The probabilities are continuous, and rise with the scores that `predict` compares.
_WITHOUT_TIES = (
    "sklearn.linear_model.",
    "sklearn.naive_bayes",
    "sklearn.discriminant_analysis",
    "sklearn.neural_network.",
    "sklearn.gaussian_process.",
    "sklearn.ensemble._gb",
    "sklearn.ensemble._hist_gradient_boosting",
    "sklearn.ensemble._weight_boosting",
    "lightgbm.",
)


def class_labels(schema: Schema) -> Array:
    """The classes as scikit-learn takes them: of one type, so a mixture becomes text."""
    return np.array(schema.classes)


def needs_own_labels(estimator: Any, schema: Schema) -> bool:
    """Whether its labels may differ from the most probable class, with our rule for a tie."""
    if not hasattr(estimator, "predict_proba") or _is_from(estimator, _WITHOUT_TIES):
        return False
    ties_alike = schema.sorted_classes.tolist() == list(range(schema.n_classes))
    return not (ties_alike and _is_from(estimator, _BY_DEFINITION))


def own_answers(fitted: Fitted) -> Arrays:
    """By class code: the one member's `labels`, and its `proba` and `decision` if it has them."""
    members: Any = fitted.model.members
    test, schema = fitted.fold.test, fitted.fold.test.schema
    estimator, X = _last_step(members.estimators[0], members.inputs(0, test).copy())
    is_method = getattr(fitted.model.recipe.learner, "as_is", False)
    # A learner's members are fitted on the ranks of the labels.
    known = class_labels(schema) if is_method else np.argsort(schema.sorted_classes)
    code_of = {label: code for code, label in enumerate(known.tolist())}

    def codes(labels: Any) -> Indices:
        try:
            return np.array([code_of[each] for each in np.ravel(labels).tolist()], dtype=np.intp)
        except KeyError as error:
            raise ValueError(f"It predicted {error}, which is no class.") from None

    def by_code(values: Any, absent: float) -> Floats:
        spread = np.full((test.n_rows, schema.n_classes), absent)
        spread[:, codes(estimator.classes_)] = values
        return spread

    answers: Arrays = {}
    if hasattr(estimator, "predict_proba"):
        answers["proba"] = by_code(proba := estimator.predict_proba(X), 0.0)
    if _is_from(estimator, _BY_DEFINITION):
        answers["labels"] = codes(estimator.classes_)[np.argmax(proba, axis=1)]
    else:
        answers["labels"] = codes(estimator.predict(X)).reshape(test.n_rows)
    if is_method and hasattr(estimator, "decision_function") and hasattr(estimator, "classes_"):
        decision = np.asarray(estimator.decision_function(X), dtype=np.float64)
        decision = np.column_stack([-decision, decision]) if decision.ndim == 1 else decision
        if decision.shape[1] == len(estimator.classes_):  # Not one for each pair of classes.
            answers["decision"] = by_code(decision, decision.min() - 1)
    return answers


def _last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """Take the rows through a pipeline's transformers once, for all three answers."""
    while type(estimator).__module__ == "sklearn.pipeline":
        *transformers, estimator = (step for _, step in estimator.steps)
        for each in transformers:
            X = X if each is None or isinstance(each, str) else each.transform(X)
    return estimator, X


def _is_from(estimator: Any, modules: tuple[str, ...]) -> bool:
    homes = [
        str(getattr(getattr(estimator, name, None), "__module__", ""))
        for name in ("predict", "predict_proba")
    ]
    if set(homes) == {"sklearn.pipeline"}:
        return _is_from(estimator.steps[-1][1], modules)
    return all(home.startswith(modules) for home in homes)
