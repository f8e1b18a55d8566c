import re
import shutil
import string
import subprocess

import numpy as np
import pandas as pd
import pytest

from bagwise import compare
from bagwise.report.render import latex, text
from bagwise.report.render.grid import Grid, Styled
from bagwise.report.render.latex_text import escape
from bagwise.report.render.wrapping import wrap

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
METHODS = [
    "HistGradientBoostingClassifier",
    "RandomForestClassifier",
    "decision-table (bagged, 50)",
    "c45(confidence=0.1,min_leaf_weight=5)",
    "my_method_v2 & 5%",
    "WWWWWWWWWWMMMMMMMMMM",
    *(f"ExtraTreesClassifier-{number}" for number in range(6)),
]


def typeset(folder, tables, options="twocolumn", packages="booktabs"):
    """LaTeX's complaints about size. Without graphicx, no table can be scaled to fit."""
    body = "\n\\clearpage\n".join(tables)
    document = rf"\documentclass[{options}]{{article}}\usepackage{{{packages}}}\begin{{document}}"
    (folder / "paper.tex").write_text(f"{document}\n{body}\n\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout
    return re.findall(r"Overfull.*|Float too large.*", run.stdout)


def main_table(methods=METHODS, sets=48):
    def entry(number):
        return Styled("100.00", deviation="12.34", bold=number % 3 == 0, mark="•" * (number % 2))

    names = [f"postoperative-patient-data-{number}" for number in range(sets)]
    rows = [
        [name, *(entry(row + n) for n in range(len(methods)))] for row, name in enumerate(names)
    ]
    rows.append(["Wins/ties/losses", *["10/20/18"] * len(methods)])
    grid = Grid(["Data set", *methods], rows, summary_rows=1)
    return latex.table(grid, caption="Mean error and its deviation. " * 9, label="tab:main")


def test_special_characters_are_escaped():
    assert escape(r"my_model 5% \end a--b") == r"my\_model 5\% \textbackslash{}end a-{}-b"


def test_a_name_breaks_between_its_words():
    assert wrap("RandomForestClassifier", 4.6) == ["Random", "Forest", "Classifier"]
    assert wrap("ForestClassifier", 4) == ["Forest", "Class-", "ifier"]


def test_an_entry_is_text_to_the_terminal_and_bold_in_latex():
    grid = Grid(["", "a"], [["x", Styled("1.5", deviation="0.2", bold=True, mark="•")]])
    assert text.table(grid).endswith("x  •1.5 ± 0.2")
    written = latex.table(grid, caption="", label="t")
    assert r"x & \textbf{$\bullet$1.5 $\pm$ 0.2} \\" in written
    assert r"\begin{table}" in written


def test_twelve_methods_stand_side_by_side_and_no_score_is_lost():
    assert set(re.findall(r"\\begin{tabular}{(\w+)}", main_table())) == {"l" + 12 * "r"}
    for methods in (METHODS, METHODS * 3):
        written = main_table(methods)
        assert written.count("100.00") == written.count("12.34") == 48 * len(methods)
        assert written.count(r"\label") == 1


@needs_latex
def test_tables_fit_a_two_column_page(tmp_path):
    scores = pd.DataFrame(np.random.default_rng(0).random((60, 12)), columns=METHODS)
    result = compare(scores, higher_is_better=True, control=METHODS[0], rope=0.01)
    tables = [path.read_text() for path in result.to_latex(tmp_path) if path.suffix == ".tex"]
    assert len(tables) == 6
    tables += [main_table((METHODS * 3)[:count], 3) for count in range(1, 15)]
    assert typeset(tmp_path, [*tables, main_table(), main_table(METHODS * 3)]) == []


@needs_latex
def test_a_narrower_page_overflows_unless_graphicx_is_loaded(tmp_path):
    tables = [main_table(sets=3)]
    assert typeset(tmp_path, tables, "onecolumn")
    assert typeset(tmp_path, tables, "onecolumn", "booktabs,graphicx") == []


@needs_latex
def test_a_table_of_any_names_compiles(tmp_path):
    latin = "".join(map(chr, range(0xA0, 0x180)))
    names = ["my_model", "[first]", "*", r"\input{x}", string.punctuation, latin, "中文 −±χ²…\x00"]
    grid = Grid(
        ["[a]", "b_c"], [[name, Styled("<0.001", mark="◦†↑↓")] for name in names], strong=[1]
    )
    assert typeset(tmp_path, [latex.table(grid, caption=string.punctuation, label="t")]) == []


def test_greek_letters_are_set_as_such():
    assert escape("ν-SVM λ Δ") == r"$\nu$-SVM $\lambda$ $\Delta$"
