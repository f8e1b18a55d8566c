import shutil
import string
import subprocess

import pytest

from bagwise.report.render import latex
from bagwise.report.render.grid import Grid


def test_special_characters_are_escaped():
    assert latex.escape(r"my_model 5% \end") == r"my\_model 5\% \textbackslash{}end"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_table_of_any_names_compiles(tmp_path):
    latin = "".join(map(chr, range(0xA0, 0x180)))
    names = ["my_model", "[first]", "*", r"\input{x}", string.punctuation, latin, "中文 −±χ²…\x00"]
    grid = Grid(["[a]", "b_c"], [[name, "<0.001"] for name in names], strong=[1])
    body = latex.table(grid, caption=string.punctuation, label="tab:names")
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}%s\end{document}"
    (tmp_path / "paper.tex").write_text(document % body, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout
