"""What the command line needs to offer its options. Importing it loads no large library."""

from bagwise import __version__, defaults
from bagwise.files import discard_unfinished
from bagwise.readers.data_file import BUILT_IN, DataFile

__all__ = ["DataFile", "__version__", "choices", "defaults", "discard_unfinished", "is_path"]


def choices(option: str) -> tuple[str, ...]:
    from bagwise.workflows.compare.compare import POST_HOC_TESTS
    from bagwise.workflows.options import CHOICES
    from bagwise.workflows.study.plan import T_TESTS

    return tuple({**CHOICES, "t_test": T_TESTS, "post_hoc": POST_HOC_TESTS}[option])


def is_path(source: str) -> bool:
    return source not in BUILT_IN and not source.startswith("openml:")
