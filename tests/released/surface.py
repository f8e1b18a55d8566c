"""The public surface as plain data: names, signatures, defaults, options and JSON keys.

`python -m tests.released.surface NAME` records it as surfaces/NAME.json, once for each release.
Beside it, NAME.txt lists the names that the release's user docs show. Only those are promised.
"""

import inspect
import json
import re
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from click.testing import CliRunner

import bagwise
from bagwise.cli.main import cli

FOLDER = Path(__file__).parent / "surfaces"

JSON_COMMANDS = (
    "advise wine --learners stump,naive-bayes --pool 10 --max-size 1MB",
    "size wine --learner stump --pool 10",
    "select wine --learner stump --pool 10",
    "fit wine --learner stump --members 3 -o model",
    "export model -o model.c",
    "study iris wine --learners stump,oner --cv 2x2 --members 3 --out run",
    "report run",
    "compare run/scores.csv --lower-is-better",
    "reproduce theory --quick --out theory",
)
# Holds the unfitted model. It was never documented, and is no JSON key.
INTERNAL = {"blueprint"}
DEVELOPER_PAGES = {"architecture", "add-a-learner"}


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return {
        each.name: {
            "kind": each.kind.name,
            "position": None if each.kind >= each.KEYWORD_ONLY else position,
            "default": "required" if each.default is each.empty else repr(each.default),
        }
        for position, each in enumerate(found)
    }


def attributes(instance):
    """Each public attribute, with the parameters of those that are our own methods."""
    found = {}
    for name in set(dir(instance)) - INTERNAL:
        owner = next((each for each in type(instance).__mro__ if name in vars(each)), None)
        if name.startswith("_") or not (owner is None or owner.__module__.startswith("bagwise")):
            continue
        member = getattr(type(instance), name, None)
        found[name] = parameters(member) if inspect.isfunction(member) else {}
    return found


def signatures():
    public = {name: getattr(bagwise, name) for name in bagwise.__all__}
    return {
        name: {} if name.endswith(("Error", "Warning", "Note")) else parameters(each)
        for name, each in public.items()
    }


def results():
    X, y = bagwise.read_data("wine")
    bag = bagwise.BaggingClassifier("stump", 5, oob_score=True, random_state=0).fit(X, y)
    advice = bagwise.advise(X, y, learners="stump", pool=10)
    errors = {"a": [0.1, 0.2, 0.3], "b": [0.2, 0.4, 0.5]}
    made = {
        "BaggingClassifier": bag,
        "DecisionStump": bagwise.DecisionStump().fit(X, y),
        "advise": advice,
        "advise.learners": advice.learners[0],
        "size_curve": bagwise.size_curve("stump", X, y, pool=10),
        "selection_curve": bagwise.selection_curve("stump", X, y, pool=10),
        "export_model": bagwise.export_model(bag, "bag.c"),
        "run_study": bagwise.run_study("wine", "stump", out="study", cv="2x2", members=2),
        "bias_variance": bagwise.bias_variance("stump", X, y, cv="2x2", members=2),
        "compare": bagwise.compare(errors, higher_is_better=False),
    }
    return {name: attributes(each) for name, each in made.items()}


def options(command=cli, path="bagwise"):
    found = {path: {}}
    for each in command.params:
        described = {"required": each.required, "nargs": each.nargs}
        if isinstance(each, click.Option):
            default = each.to_info_dict()["default"]
            if not each.is_flag and default not in (None, ()):
                # One value and a list of it mean the same.
                listed = default if isinstance(default, list | tuple) else [default]
                described["default"] = ",".join(map(str, listed))
            described |= {"is_flag": each.is_flag} | ({"repeats": True} if each.multiple else {})
            found[path] |= dict.fromkeys(each.opts, described)
        else:
            found[path][f"argument {len([k for k in found[path] if k[0] != '-'])}"] = described
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            found |= options(command.get_command(None, name), f"{path} {name}")
    return found


def keys(value):
    if isinstance(value, dict):
        return {key: keys(each) for key, each in value.items()}
    return keys(value[0]) if isinstance(value, list) and value else {}


def json_keys():
    found = {}
    for command in JSON_COMMANDS:
        result = CliRunner().invoke(cli, [*command.split(), "--json"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        found[command] = keys(json.loads(result.stdout))
    return found


def names_in(value):
    if not isinstance(value, dict):
        return set()
    return set(value).union(*map(names_in, value.values()))


def shown_names(surface, checkout):
    """The surface's names that stand in the code spans and blocks of a checkout's user docs."""
    pages = [checkout / "README.md", *(checkout / "docs").glob("*.md")]
    text = "\n".join(page.read_text() for page in pages if page.stem not in DEVELOPER_PAGES)
    code = " ".join(span for _, span in re.findall(r"(`+)(.+?)\1", text, re.DOTALL))
    return sorted(names_in(surface) & set(re.findall(r"--?[a-z][\w-]*|\w+", code)))


PARTS = {each.__name__: each for each in (signatures, results, options, json_keys)}

if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        surface = {name: part() for name, part in PARTS.items()}
    with (FOLDER / f"{sys.argv[1]}.json").open("x") as file:
        file.write(json.dumps(surface, sort_keys=True, separators=(",", ":")) + "\n")
    names = shown_names(surface, Path(bagwise.__file__).parents[2])
    (FOLDER / f"{sys.argv[1]}.txt").write_text("\n".join(names) + "\n")
