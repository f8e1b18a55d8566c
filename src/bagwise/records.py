"""The base of the frozen records that workflows return."""

from dataclasses import fields, is_dataclass
from typing import Any


class Record:
    """Fields without a repr stay out of the JSON: they are bulky, or differ from run to run."""

    def to_dict(self) -> dict[str, Any]:
        """The record as plain values: what `--json` prints."""
        return _plain(self)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value) if each.repr}
    return [_plain(each) for each in value] if isinstance(value, tuple) else value
