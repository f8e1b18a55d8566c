import json

import pandas as pd
import pytest

ROWS = [(f"set {n}", 0.1 + n / 100, 0.2 + n / 200, 0.505) for n in range(16)]


@pytest.fixture
def scores(tmp_path):
    frame = pd.DataFrame(ROWS, columns=["data", "bag", "tree", "stümp"]).round(3)
    frame.to_csv(tmp_path / "scores.csv", index=False)
    return tmp_path / "scores.csv"


def test_json_holds_the_documented_keys_and_no_infinity(run_cli, scores):
    result = json.loads(run_cli("compare", scores, "--lower-is-better", "--json").stdout)
    assert result["mean_ranks"] == {"bag": 1, "tree": 2, "stümp": 3}
    assert result["friedman"] == {"chi2": 32, "f": None, "p": pytest.approx(6.0**-15)}
    assert result["critical_difference"] == pytest.approx(0.829, abs=1e-3)
    assert result["groups"] == []
    first = {"a": "bag", "b": "tree", "wilcoxon_t": 0, "wilcoxon_p": 2**-15, "holm_p": 3 * 2**-15}
    assert result["pairs"][0].items() >= first.items()


@pytest.mark.parametrize("flags", [[], ["--higher-is-better", "--lower-is-better"]])
def test_exactly_one_direction_is_needed(run_cli, scores, flags):
    assert "exactly one" in run_cli("compare", scores, *flags, status=2).stderr


def test_a_spreadsheets_file_gives_what_a_clean_one_does(run_cli, scores, tmp_path):
    body = scores.read_text().replace(",", ";").replace(".", ",").removeprefix("data")
    (tmp_path / "saved.csv").write_text(f"Results;;;\n{body}", encoding="cp1252")
    clean, saved = (
        run_cli("compare", path, "--lower-is-better").stdout
        for path in (scores, tmp_path / "saved.csv")
    )
    assert saved == clean
    assert max(map(len, clean.splitlines())) <= 80


def test_scores_in_the_first_column_are_not_taken_for_names(run_cli, scores):
    result = run_cli("compare", scores, "--lower-is-better", "--ignore", "data", "--json")
    assert list(json.loads(result.stdout)["mean_ranks"]) == ["bag", "tree", "stümp"]
    assert "Found no names" in result.stderr


def test_whole_numbers_are_not_taken_for_names_in_silence(run_cli, scores):
    scores.write_text(scores.read_text().replace("set ", ""))
    assert "first column, 'data'" in run_cli("compare", scores, "--lower-is-better").stderr


def test_an_empty_cell_is_named(run_cli, scores):
    scores.write_text(scores.read_text().replace("0.13,", ","))
    assert (
        "'bag' on 'set 3' is empty"
        in run_cli("compare", scores, "--lower-is-better", status=2).stderr
    )


def test_it_writes_a_diagram_and_a_page(run_cli, scores, tmp_path):
    plot, page = tmp_path / "ranks.svg", tmp_path / "ranks.html"
    run_cli("compare", scores, "--lower-is-better", "--plot", plot, "--report", page)
    assert "Critical difference 0.83" in plot.read_text()
    assert "bag ranks first" in page.read_text()


def test_no_output_overwrites_the_scores(run_cli, scores):
    before = scores.read_bytes()
    run_cli("compare", scores, "--lower-is-better", "--report", scores, status=2)
    assert scores.read_bytes() == before
    scores = scores.rename(scores.with_suffix(".tex"))
    run_cli("compare", scores, "--lower-is-better", "--latex", scores.parent, status=2)
    assert scores.read_bytes() == before


def test_it_takes_a_control_and_a_rope_and_writes_latex(run_cli, scores, tmp_path):
    options = [
        "--post-hoc",
        "holm",
        "--control",
        "tree",
        "--rope",
        0.01,
        "--latex",
        tmp_path / "a/b",
    ]
    result = json.loads(run_cli("compare", scores, "--lower-is-better", *options, "--json").stdout)
    assert [(each["b"], each["wins"]) for each in result["against_control"]] == [
        ("bag", 0),
        ("stümp", 16),
    ]
    assert [(each["better"], each["worse"]) for each in result["bayesian"]] == [(0, 1), (1, 0)]
    assert r"set 0 & \textbf{0.100} & 0.200 & 0.505" in (tmp_path / "a/b/scores.tex").read_text()
    assert (tmp_path / "a/b/critical-difference.pdf").exists()
