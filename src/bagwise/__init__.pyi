from .analysis.added_error import added_error, bagged_added_error, boundary_shift, optimal_weights
from .api.advice import advise, size_curve
from .api.compare import compare
from .api.models import export_model, load_model, save_model
from .api.reproduce import reproduce
from .api.selection import selection_curve
from .api.study import bias_variance, run_study
from .errors import BagwiseWarning, InputError
from .estimators.bagging import BaggingClassifier
from .estimators.learners import (
    C45,
    PART,
    DecisionStump,
    DecisionTable,
    KNearestNeighbors,
    LinearSVM,
    MultilayerPerceptron,
    NaiveBayes,
    NBTree,
    OneR,
    RandomTree,
    REPTree,
    make_learner,
)
from .readers.read import read_data

__version__: str
__all__ = [
    "C45",
    "PART",
    "BaggingClassifier",
    "BagwiseWarning",
    "DecisionStump",
    "DecisionTable",
    "InputError",
    "KNearestNeighbors",
    "LinearSVM",
    "MultilayerPerceptron",
    "NBTree",
    "NaiveBayes",
    "OneR",
    "REPTree",
    "RandomTree",
    "added_error",
    "advise",
    "bagged_added_error",
    "bias_variance",
    "boundary_shift",
    "compare",
    "export_model",
    "load_model",
    "make_learner",
    "optimal_weights",
    "read_data",
    "reproduce",
    "run_study",
    "save_model",
    "selection_curve",
    "size_curve",
]
