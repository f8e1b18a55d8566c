"""From DATA to predictors and a class."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.readers.arff import open_arff
from bagwise.readers.builtin import BUILT_IN
from bagwise.readers.options import Options, find_all, find_column
from bagwise.readers.source import frame_source
from bagwise.readers.text import TextFile
from bagwise.table.encode import make_table
from bagwise.table.table import Table


def _read(source: PathLike, options: Options) -> Any:
    if source in BUILT_IN:
        opened = frame_source(BUILT_IN[str(source)]())
    elif not Path(source).exists():
        raise InputError(f"There is no file '{source}'.")
    else:
        opened = open_arff(TextFile.open(Path(source), options.encoding))
    blocks = list(opened.blocks(()))
    frame = pd.concat([block.frame for block in blocks], ignore_index=True)
    weights = np.concatenate(
        [np.ones(len(each.frame)) if each.weights is None else each.weights for each in blocks]
    )
    y = frame.pop(find_column(options.target or opened.names[-1], opened.names))
    groups = frame.pop(find_column(options.group, opened.names)) if options.group else None
    return frame.drop(columns=find_all(options.ignore, opened.names)), y, weights, groups


def read_data(
    source: PathLike, *, target: str | None = None, return_weights: bool = False, **options: Any
) -> Any:
    """Read a table as predictors and a class."""
    X, y, weights, _ = _read(source, Options.of(target=target, **options))
    return (X, y, weights) if return_weights else (X, y)


def read_table(source: PathLike, **options: Any) -> Table:
    """Read and encode a table, with its row weights and groups."""
    from dataclasses import replace

    X, y, weights, groups = _read(source, Options.of(**options))
    return replace(make_table(X, y, weights=weights, groups=groups), source=None)
