"""Fitting members in batches, on threads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bagwise.ensemble.sampling import Sampler
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.members import Members
from bagwise.learners.protocol import Draws
from bagwise.learners.registry import registered_name
from bagwise.table.table import Table
from bagwise.table.weights import with_weights_as_counts
from bagwise.tasks import Progress, no_progress, run_tasks, thread_count


class Trainer:
    """A recipe prepared on a table. It fits members by their index, from any thread."""

    def __init__(self, recipe: Recipe, table: Table, seed: int) -> None:
        assert recipe.learner.can_take(table)  # A sparse table has no dense values to read.
        recipe.check(table.schema)
        self.recipe, self.table, self.seed = recipe, table, seed
        self.sampler = Sampler(table, recipe.sampling, seed)
        if not recipe.sampling.keeps_all_rows:  # The sampler has already used the weights.
            table = replace(table, weights=None)
        elif table.weights is not None and registered_name(recipe.learner):
            table = with_weights_as_counts(table)
        self.fit_draws = recipe.learner.prepare(table)

    def batches(self, members: range, n_jobs: int | None = None) -> list[range]:
        """Cut the members into tasks of about equal size, with work for every thread."""
        threads = thread_count(n_jobs)
        rounds = -(-len(members) // (self.recipe.learner.batch_size(self.table) * threads))
        size = -(-len(members) // (rounds * threads))
        return [members[start : start + size] for start in range(0, len(members), size)]

    def fit_batch(self, members: Sequence[int]) -> tuple[Draws, Members]:
        draws = self.sampler.draws(members)
        return draws, self.fit_draws(draws)

    def fit_batches(
        self, members: range, n_jobs: int | None = None
    ) -> Iterator[tuple[Draws, Members]]:
        """Yield the batches in member order, for a caller who may score and discard them."""
        batches = self.batches(members, n_jobs)
        return run_tasks(self.fit_batch, batches, n_jobs if len(batches) > 1 else None, ahead=2)

    def fit(
        self, members: range, n_jobs: int | None = None, progress: Progress = no_progress
    ) -> Members:
        parts: list[Members] = []
        done = 0
        for _, part in self.fit_batches(members, n_jobs):
            parts.append(part)
            done += len(part)
            progress("Fitting members", done, len(members))
        return type(parts[0]).concat(parts)
