"""Does bagging help, with which learner, and how few members are enough?

The names in ``__all__`` are the public interface; every submodule is internal. They load on first
use, so that the command line starts without Numba or scikit-learn.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "errors": ["BagwiseWarning", "InputError"],
    "readers.read": ["read_data"],
    "estimators.bagging": ["BaggingClassifier"],
    "estimators.learners": [
        "C45",
        "PART",
        "DecisionStump",
        "DecisionTable",
        "KNearestNeighbors",
        "LinearSVM",
        "MultilayerPerceptron",
        "NaiveBayes",
        "NBTree",
        "OneR",
        "RandomTree",
        "REPTree",
        "make_learner",
    ],
    "api.models": ["export_model", "load_model", "save_model"],
    "api.advice": ["advise", "size_curve"],
    "api.selection": ["selection_curve"],
    "api.study": ["bias_variance", "run_study"],
    "api.compare": ["compare"],
    "analysis.added_error": [
        "added_error",
        "bagged_added_error",
        "boundary_shift",
        "optimal_weights",
    ],
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'bagwise' has no attribute {name!r}")
    return getattr(import_module(f"bagwise.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
