"""The jobs that give a plan the cells that its store lacks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, product

from bagwise.workflows.study.cell import Cell, Saved, run_cells
from bagwise.workflows.study.fits import Fit
from bagwise.workflows.study.jobs import Job
from bagwise.workflows.study.plan import Dataset, Plan, fold_key
from bagwise.workflows.study.store import Store

_SECONDS_PER_FIT = 5e-4  # Drawing and scoring, which a learner's own estimate leaves out.


class Lacking:
    """It holds one byte a cell, and makes each job only when that is due."""

    def __init__(self, plan: Plan, fits: Mapping[str, Sequence[Fit]], store: Store) -> None:
        self._plan, self._fits = plan, fits
        self._lacks: list[bytes] = []
        for dataset, repeat in self._repeats():
            keys = [cell.key for *_, cells in self._cells(dataset, repeat) for cell in cells]
            self._lacks.append(bytes(not is_saved for is_saved in store.has(keys)))
        self.cells = sum(lacks.count(1) for lacks in self._lacks)
        self.seconds = sum(job.seconds for job in self.jobs(None))

    def jobs(self, predictions: Store | None) -> Iterator[Job]:
        settings = self._plan.settings
        for (dataset, repeat), lacks in zip(self._repeats(), self._lacks, strict=True):
            flags = iter(lacks)
            for fit, fold, planned in self._cells(dataset, repeat) if any(lacks) else ():
                if not (cells := list(compress(planned, [next(flags) for _ in planned]))):
                    continue
                saved = None
                if predictions is not None:
                    key = fold_key(dataset.splits[repeat], fit.key, fold)
                    saved = Saved(key, predictions.packed([key]).get(key, [None])[0])
                seconds = _SECONDS_PER_FIT + fit.member_seconds * max(e.members for e in cells)
                arguments = (fit.model, cells, settings, repeat, fold, saved)
                yield Job(tuple(e.key for e in cells), fit.table, run_cells, arguments, seconds)

    def _repeats(self) -> Iterator[tuple[Dataset, int]]:
        datasets = self._plan.datasets
        for repeat in range(max(dataset.repeats for dataset in datasets)):
            yield from ((dataset, repeat) for dataset in datasets if repeat < dataset.repeats)

    def _cells(self, dataset: Dataset, repeat: int) -> Iterator[tuple[Fit, int, list[Cell]]]:
        """A fold's costly fits come first, so that cheap ones fill the threads' last moments."""
        fits = sorted(
            self._fits[dataset.name],
            key=lambda fit: -fit.member_seconds * fit.scored[0][-1].members,
        )
        split = dataset.splits[repeat]
        for fold, fit in product(range(self._plan.settings.folds), fits):
            scored = (each for by_size in fit.scored for each in by_size)
            yield fit, fold, [Cell(fold_key(split, e.key, fold), *e[1:]) for e in scored]
