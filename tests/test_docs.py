"""The manual's examples run, its links lead somewhere and its reference is complete."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import bagwise
from bagwise.cli.main import COMMANDS, cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SETS_UP = ("make ", "pip ", "curl ")  # The CI script, test_install.py and the reference folder.


def shell_commands(block):
    """Split a block into commands, keeping a here-document with its command."""
    pattern = r"^[^\n]*<<\s*'?(\w+)'?\n.*?^\1$|^[^\n]+"
    found = re.finditer(pattern, block.replace("\\\n", " "), re.MULTILINE | re.DOTALL)
    return [each[0] for each in found if not each[0].startswith(SETS_UP)]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(page, run_cli, tmp_path, monkeypatch, request):
    if "\narm-none-eabi-gcc" in page.read_text() and not shutil.which("arm-none-eabi-gcc"):
        pytest.skip("needs gcc-arm-none-eabi, which .ci/run installs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    for name in {"telco.csv", "lending.csv", "houses.csv"} & set(
        re.findall(r"\w+\.csv", page.read_text())
    ):
        shutil.copy(request.getfixturevalue("reference") / "data/field" / name, ".")
    names = {"__name__": "__main__"}
    for language, block in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(block, names)
            continue
        for command in shell_commands(block):
            if command.startswith("bagwise ") and not set(command) & set("|<>*"):
                run_cli(*shlex.split(command, comments=True)[1:])
            else:
                subprocess.run(command, shell=True, check=True)


def test_the_readme_shows_real_output(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pattern = r"^bagwise (advise .*?)\n```\n\n```text\n(.*?)```"
    command, shown = re.search(pattern, PAGES[0].read_text(), re.MULTILINE | re.DOTALL).groups()
    printed = run_cli(*command.split()).stdout
    assert [part for part in shown.split("...\n") if part not in printed] == []


@pytest.mark.parametrize(
    "module", sorted({getattr(bagwise, name).__module__ for name in bagwise.__all__})
)
def test_the_docstring_examples_give_their_output(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(import_module(module)).failed == 0


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs/reference.md").read_text()
    commands = [cli.get_command(None, name) for name in COMMANDS]
    commands += [each for group in commands for each in getattr(group, "commands", {}).values()]
    flags = {max(option.opts, key=len) for command in commands for option in command.params}
    wanted = [*bagwise.__all__, *(flag for flag in flags if flag.startswith("--"))]
    assert [name for name in wanted if not re.search(rf"{name}(?![\w-])", reference)] == []
