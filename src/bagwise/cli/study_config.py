"""A study's options in a TOML file. They are the defaults, so the command line overrides them."""

import glob
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import click

from bagwise.api.options import is_path
from bagwise.cli.options import DATA_OPTIONS
from bagwise.errors import InputError, suggestion

DATA_ENTRIES = "bagwise.data"  # Where the context keeps the file's list of data sets.
OF_A_DATA_SET = [*DATA_OPTIONS, "costs", "positive", "time", "in_order", "validation", "task"]


def load_config(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is None:
        return
    from bagwise.api.study_entries import with_files_in

    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"'{path}' is not valid TOML in UTF-8: {error}") from error
    entries = _as_list(config.pop("data", []))
    if isinstance(config.get("methods"), dict):
        config["methods"] = [f"{name}={method}" for name, method in config["methods"].items()]
    context.default_map = _options(context, config, path)
    if "out" in config:
        context.default_map["out"] = path.parent / context.default_map["out"]
    for option in config.keys() & {"learners", "methods", "metric"}:
        context.default_map[option] = with_files_in(path.parent, context.default_map[option])
    context.meta[DATA_ENTRIES] = [each for e in entries for each in _data(context, e, path)]


def _data(context: click.Context, entry: Any, path: Path) -> Iterator[dict[str, Any]]:
    """Expand "sets/*.arff", or a table of `source`, `name` and that data set's own options."""
    entry = dict(entry) if isinstance(entry, dict) else {"source": entry}
    source, name = entry.pop("source", None), entry.pop("name", None)
    if not isinstance(source, str) or not isinstance(name, str | None):
        raise InputError(f"In '{path}', each data set needs a `source`; it and `name` are text.")
    options = _options(context, entry, path, OF_A_DATA_SET)
    for option in context.command.params:
        if option.callback and option.name in options:
            options[option.name] = option.callback(context, option, options[option.name])
    for each in _sources(source, path.parent):
        yield {"source": each, "name": name, "options": options}


def _sources(source: str, folder: Path) -> list[str]:
    if not is_path(source):
        return [source]
    found = [] if (folder / source).exists() else glob.glob(source, root_dir=folder)  # noqa: PTH207
    return [str(folder / each) for each in sorted(found) or [source]]


def _options(
    context: click.Context, given: dict[str, Any], path: Path, only: Collection[str] | None = None
) -> dict[str, Any]:
    """Read each value as if it had been typed after its flag."""
    known = {
        each.opts[0].removeprefix("--"): each
        for each in context.command.params
        if isinstance(each, click.Option) and each.expose_value
        if only is None or each.name in only
    }
    options = {}
    for key, value in given.items():
        if (option := known.get(key.replace("_", "-"))) is None:
            hint = suggestion(key, [*known, "data"] if only is None else known)
            if only is not None:
                hint += " The options of the whole study go above the first [[data]]."
            raise InputError(f"In '{path}', there is no option {key!r}. {hint}")
        values = _as_list(value)
        if any(isinstance(each, dict | list) for each in values) or (
            isinstance(value, list) and not option.multiple
        ):
            raise InputError(f"In '{path}', {key!r} cannot be {value!r}.")
        try:
            typed = [option.type.convert(str(each), None, context) for each in values]
        except click.BadParameter as error:
            raise InputError(f"In '{path}', {key!r}: {error.message}") from error
        options[str(option.name)] = typed if option.multiple else typed[0]
    return options


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
