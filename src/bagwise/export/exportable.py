"""Which learners can be exported, which is known before any fitting."""

from bagwise.errors import InputError
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.learners.resolve import learner_name

EXPORTABLE = ("tree", "c45", "reptree", "random-tree", "stump")


def can_export(learner: Learner) -> bool:
    return registered_name(learner) in EXPORTABLE


def check_exportable(learner: Learner) -> None:
    if not can_export(learner):
        raise InputError(
            f"A model of {learner_name(None, learner)} cannot be exported. "
            f"C and ONNX take {', '.join(EXPORTABLE[:-1])} and {EXPORTABLE[-1]}."
        )
