"""What DATA can name: a file or a built-in set, whose source is at the top of its file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

# These are our own copies, since importing scikit-learn for its loaders takes a second.
BUILT_IN = {
    name: Path(__file__).parent / "data" / f"{name}.arff.gz"
    for name in ("iris", "wine", "wdbc", "digits", "waveform", "led", "monks")
}


class DataFile(NamedTuple):
    """A file, openml:ID or a built-in name, with the readers' options and perhaps a name."""

    source: str
    options: Mapping[str, Any] = {}
    name: str | None = None
