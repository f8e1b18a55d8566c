"""`bagwise.compile_kernels`."""

from dataclasses import dataclass
from typing import Any

from bagwise import defaults
from bagwise.api.progress import reporting
from bagwise.learners.compiling.all_kernels import compile_everything
from bagwise.learners.registry import NUMERIC_ONLY, REGISTRY
from bagwise.learners.resolve import named_learners
from bagwise.records import Record
from bagwise.tasks import Progress


@dataclass(frozen=True, repr=False)
class Compilation(Record):
    """The result of `compile_kernels`. Its attributes are the keys of `bagwise compile --json`."""

    learners: tuple[str, ...]
    folder: str

    def __repr__(self) -> str:
        return f"The kernels of {', '.join(self.learners)} are ready in '{self.folder}'."


def compile_kernels(
    learners: Any = None,
    *,
    n_jobs: int | None = defaults.ALL_CORES,
    progress: bool | Progress = False,
) -> Compilation:
    """Fill the kernel cache now, so that no later run has to compile.

    This is for building an image or setting up a cluster. Otherwise kernels compile on their first
    use. The cache serves every install of this version on the same kind of processor, and may be
    read-only once it is filled. `NUMBA_CACHE_DIR` chooses its folder.

    Parameters
    ----------
    learners : str or list, optional
        Names such as ``"c45,knn"``. By default, every learner.
    n_jobs : int or None, default=-1
        How many processes compile. -1 is one for each core.
    progress : bool or callable, default=False
        As in `advise`.

    Returns
    -------
    Compilation
        With `learners` and the cache's `folder`. If that cannot be written, `InputError` is raised.

    Examples
    --------
    >>> import bagwise
    >>> bagwise.compile_kernels("oner").learners
    ('oner',)
    """
    named = named_learners([*REGISTRY, *NUMERIC_ONLY] if learners is None else learners)
    with reporting(progress) as tell:
        return Compilation(tuple(named), str(compile_everything(named, n_jobs, tell)))
