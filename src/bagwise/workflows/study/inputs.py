"""The forms in which a study's entries get a table. Each is made once, and not for every fold."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from bagwise.learners.protocol import Learner
from bagwise.table.schema import Column
from bagwise.table.table import Table
from bagwise.workflows.study.keys import table_key


class Inputs:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._keys: dict[Table, str] = {}

    def of(self, learner: Learner, *, needs_source: bool) -> tuple[Table, str]:
        """An entry's table, and the key of what the entry sees. A scorer needs the caller's X."""
        keyed = table = self._table
        if not hasattr(learner, "estimator"):
            keyed = self._encoded
            table = table if needs_source else keyed
        elif hasattr(learner, "takes_frame"):
            if table.source is not None:  # The same, whether or not a learner needed it encoded.
                keyed = table = self._own
            elif learner.takes_frame:
                table = self._frame
            elif self._is_plain:
                table = self._array
        if keyed not in self._keys:
            self._keys[keyed] = table_key(keyed)
        return table, self._keys[keyed]

    @cached_property
    def _encoded(self) -> Table:
        return self._table if self._table.source is None else replace(self._table, source=None)

    @cached_property
    def _own(self) -> Table:
        return self._holding(self._table.source)

    @cached_property
    def _frame(self) -> Table:
        from bagwise.learners.foreign_input import as_frame  # Imports scikit-learn, which is slow.

        return self._holding(as_frame(self._table))

    @cached_property
    def _array(self) -> Table:
        return self._holding(self._table.values.T.copy())

    @cached_property
    def _is_plain(self) -> bool:
        """Whether one-hot encoding and filling the blanks would change nothing."""
        return self._table.schema.all_numeric and not np.isnan(self._table.values).any()

    def _holding(self, source: Any) -> Table:
        table = self._table
        schema = replace(table.schema, columns=tuple(map(Column, table.schema.names)))
        return replace(table, schema=schema, values=np.empty((0, table.n_rows)), source=source)
