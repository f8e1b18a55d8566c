import json
import os
import re
import shutil
import subprocess

import pytest

import bagwise
from tests.tables import mixed_frame

HOSTILE = "<img src=x onerror=alert(1)> $x^$ \x1b[31m"
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --dump-dom"""
# Runs in a wrapper, since the page itself allows no script.
MEASURE = """<body><script>
for (const width of [1100, 375]) {
  const frame = document.createElement("iframe");
  frame.style.width = width + "px";
  frame.onload = () => {
    const page = frame.contentDocument, root = page.documentElement;
    const drawn = [...page.querySelectorAll("svg")].filter(each => each.clientHeight > 50
      && each.getBoundingClientRect().right <= root.clientWidth);  // Whole, with no scrolling.
    const boxes = [root, ...page.querySelectorAll(".scroll")];
    const overflow = Math.max(...boxes.map(each => each.scrollWidth - each.clientWidth));
    document.body.append(`[${width} overflow=${overflow}`,
                         ` figures=${drawn.length} images=${page.images.length}]`);
  };
  frame.srcdoc = PAGE;
  document.body.append(frame);
}
</script>"""


@pytest.fixture(scope="module")
def advice():
    X, y = mixed_frame(150)
    y = y.cat.rename_categories(lambda name: HOSTILE + name).rename(HOSTILE)
    learners = {HOSTILE: "tree", "plain": "naive-bayes"}
    return bagwise.advise(X, y, learners=learners, pool=10, max_size="1MB", random_state=7)


@pytest.fixture(scope="module")
def page(advice, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    advice.to_html(path, title=HOSTILE)
    return path.read_text(encoding="utf-8")


def test_the_page_holds_the_verdict_the_method_and_nothing_to_fetch(page):
    for expected in ("Recommendation:", "The budget of 1 MB", "seed 7", bagwise.__version__):
        assert expected in page
    assert not re.search(r"""<script|<link|<\w+[^>]* src=|href=["'](?!#)""", page)


def test_users_names_stay_text_on_the_page_and_in_the_terminal(advice, page):
    assert "&lt;img" in page
    assert "<img" not in page
    assert "\x1b" not in page + repr(advice)
    assert max(map(len, repr(advice).splitlines())) <= 80


def test_a_notebook_gets_the_page_in_a_frame(advice):
    assert re.match(r"<iframe sandbox.*Recommendation", advice._repr_html_(), re.DOTALL)


def test_the_report_option_writes_the_page(run_cli, tmp_path):
    run_cli("advise", "iris", "--learners", "stump", "--pool", 10, "--report", tmp_path / "r.html")
    assert "<h1>iris: does bagging help?</h1>" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_chromium_draws_every_figure_without_overflow_on_a_desktop_and_a_phone(page, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("Chromium is not on PATH")
    wrapper = tmp_path / "wrapper.html"
    wrapper.write_text(MEASURE.replace("PAGE", json.dumps(page).replace("<", r"\u003c")))
    flags = FLAGS.split()
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", wrapper.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True).stdout
    assert "[1100 overflow=0 figures=8 images=0]" in shown
    assert "[375 overflow=0 figures=8 images=0]" in shown
