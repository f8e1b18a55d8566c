"""Closed pipes, narrow encodings, and outputs that would replace an estimator's file."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from bagwise.cli.main import cli, expanded
from bagwise.errors import InputError, as_argument
from bagwise.files import check_outputs
from bagwise.option_names import command_line

ENCODINGS = ("cp1252", "cp437", "ascii")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The blank class makes a warning, which is printed before the work.
    rows = [f"{n / 3},{n % 7},{'éè'[n > 20]}" for n in range(40)]
    Path("d.csv").write_text("\n".join(["x,z,class", *rows, "1,1,"]), encoding="utf-8")
    scores = [f"d{n},{n},{n + n % 3},{n - 1}" for n in range(8)]
    Path("s.csv").write_text("\n".join(["set,a,b,c", *scores]))


def printed(encoding, *arguments):
    result = CliRunner(charset=encoding).invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout_bytes


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("advise d.csv --learners stump --save m --report r.html", ["m", "r.html"]),
        ("size d.csv --learner stump --plot p.svg", ["p.svg"]),
        ("fit d.csv --learner stump -o m", ["m"]),
        ("evaluate old d.csv --allow-seen --report r.html", ["r.html"]),
        ("predict old d.csv -o p.csv", ["p.csv"]),
        ("export old -o m.c", ["m.c"]),
        ("compare s.csv --lower-is-better --plot p.svg", ["p.svg"]),
        ("study d.csv --learners stump --cv 2 --out run", ["run/study.sqlite"]),
    ],
)
def test_files_are_written_whatever_becomes_of_the_reader(command, written, monkeypatch, run_cli):
    run_cli("fit", "d.csv", "--learner", "stump", "-o", "old")
    pipes = [os.pipe(), os.pipe()]
    for reader, _ in pipes:
        os.close(reader)
    with os.fdopen(pipes[0][1], "w") as out, os.fdopen(pipes[1][1], "w") as err:
        monkeypatch.setattr(sys, "stdout", out)
        monkeypatch.setattr(sys, "stderr", err)
        with pytest.raises(SystemExit) as ending:
            cli(command.split())
    assert ending.value.code == 0
    assert all(Path(name).stat().st_size for name in written)


@pytest.mark.parametrize(("command", "status"), [("--help", 0), ("predict old d.csv", 1)])
def test_a_closed_pipe_ends_the_process_quietly(command, status, closed_pipe, run_cli):
    run_cli("fit", "d.csv", "--learner", "stump", "-o", "old")
    arguments = [sys.executable, "-m", "bagwise", *command.split()]
    done = subprocess.run(arguments, stdout=closed_pipe, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (status, "")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_output_is_utf_8_whatever_the_locale(encoding):
    printed(encoding, "fit", "d.csv", "--learner", "stump", "-o", "m")
    assert "é".encode() in printed(encoding, "evaluate", "m", "d.csv", "--allow-seen")
    assert "proba_é".encode() in printed(encoding, "predict", "m", "d.csv")


@pytest.mark.parametrize(
    "command",
    [
        "advise d.csv --learners stump,est.py:G --report est.py",
        "advise d.csv --learners est.py:G --save link",
        "size d.csv --learner est.py:G --plot link.svg",
        "fit d.csv --learner est.py:G -o ./est.py",
        "fit d.csv --learner est.py:G -o neighbour.py",
    ],
)
def test_no_output_replaces_an_estimators_file(command, run_cli, monkeypatch):
    code = {"est.py": "from neighbour import G", "neighbour.py": "from bagwise import C45 as G"}
    for name, text in code.items():
        Path(name).write_text(text)
    for name in ("link", "link.svg"):
        Path(name).symlink_to("est.py")
    monkeypatch.setattr(sys, "path", list(sys.path))
    try:
        assert "would replace Python code" in run_cli(*command.split(), status=2).stderr
    finally:
        del sys.modules["neighbour"]
    assert {name: Path(name).read_text() for name in code} == code


def test_on_windows_only_paths_are_expanded():
    Path("m").touch()
    kept = ["--missing", "?", "--missing", "*", "--missing", "~", "%d/%m/%Y", "none*.csv"]
    assert expanded(["*.csv", *kept]) == ["d.csv", "s.csv", *kept]


def test_on_windows_a_hint_is_in_double_quotes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with command_line(()):
        hints = [as_argument(each) for each in ("unit price", "R&D", "C:\\runs\\a")]
    assert hints == ['"unit price"', '"R&D"', "C:\\runs\\a"]


def test_another_spelling_of_a_file_is_that_file(monkeypatch, tmp_path, run_cli):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "would replace" in run_cli("fit", "~/d.csv", "-o", "d.csv", status=2).stderr
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(InputError, match="would replace"):
        check_outputs(["Model", "model"], [])
