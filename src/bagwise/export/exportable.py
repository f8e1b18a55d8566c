"""Which learners can be saved, and which can be exported. Both are known before any fitting."""

from bagwise.errors import InputError
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.learners.resolve import learner_name

EXPORTABLE = ("tree", "c45", "reptree", "random-tree", "stump")


def can_save(learner: Learner) -> bool:
    return registered_name(learner) is not None


def can_export(learner: Learner) -> bool:
    return registered_name(learner) in EXPORTABLE


def check_savable(learner: Learner) -> None:
    if not can_save(learner):
        raise InputError(
            f"{learner_name(None, learner)} is not one of bagwise's own learners, and a model file "
            "holds arrays only, never code. Fit it in Python with bagwise.BaggingClassifier, and "
            "save that with pickle or skops."
        )


def check_exportable(learner: Learner) -> None:
    if not can_export(learner):
        raise InputError(
            f"A model of {learner_name(None, learner)} cannot be exported. "
            f"C and ONNX take {', '.join(EXPORTABLE[:-1])} and {EXPORTABLE[-1]}."
        )
