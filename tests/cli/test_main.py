import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from bagwise.cli.main import COMMANDS, cli


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "bagwise", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "numba", "pandas", "sklearn", "matplotlib", "rich"}
    assert all(name in done.stdout for name in COMMANDS)


def test_no_summary_is_cut_short_on_a_terminal_of_eighty_columns():
    listing = CliRunner().invoke(cli, ["--help"], terminal_width=78)  # click keeps two spare.
    assert "..." not in listing.output.partition("Commands:")[2]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_eighty_columns(run_cli, command):
    assert max(map(len, run_cli(command, "--help").output.splitlines())) <= 80


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("advise iris --metric auc --metric error", "--metric takes one value, and is given 2"),
        ("advise iris --learners c45 --learners knn", "For several, write --learners A,B."),
        ("fit iris -o a --output=b", "--output takes one value"),
        ("study iris --cv 2 --out a --cv 3", "--cv takes one value"),
        ("reproduce theory --seed 1 --out a --seed 2", "--seed takes one value"),
        ("report --latex --latex -- --t-test", "There is no study in '--t-test'"),
        ("predict absent iris --keep a --keep b", "absent"),
    ],
)
def test_only_an_option_with_one_value_is_refused_when_given_twice(run_cli, command, message):
    assert message in run_cli(*command.split(), status=2).stderr


def test_compiling_is_announced_and_ctrl_c_stops_it_without_a_traceback(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "bagwise", "advise", "iris", "--learners", "c45"],
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        text=True,
        # A shell that runs the tests in the background would have its children ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert "Compiling" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == "Interrupted."
    assert process.returncode == 130


def test_a_warning_from_every_fit_is_shown_once(run_cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sklearn.linear_model import LogisticRegression\n"
        "Hasty = LogisticRegression(max_iter=1)"
    )
    hasty = f"{tmp_path}/mine.py:Hasty"
    result = run_cli("study", "iris", "--learners", hasty, "--cv", "1x2", "--out", tmp_path / "run")
    assert result.stderr.count("failed to converge") == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot catch a SIGTERM from outside")
def test_sigterm_leaves_no_unfinished_file(tmp_path):
    script = """if True:
        import os, signal, time
        from bagwise.cli import main
        from bagwise.files import replacing

        def write(**_):
            with replacing("out.csv"):
                os.kill(os.getpid(), signal.SIGTERM)
                time.sleep(60)

        main.cli = write
        main.main()
    """
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 143
    assert list(tmp_path.iterdir()) == []


def test_numba_without_its_compiler_is_named_as_the_cause(tmp_path):
    command = [sys.executable, "-m", "bagwise", "fit", "iris", "-o", tmp_path / "m"]
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.returncode, "Unset the variable NUMBA_DISABLE_JIT" in done.stderr) == (2, True)
