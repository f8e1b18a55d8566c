from types import SimpleNamespace

import pytest
from numba.core import event

from bagwise.api import progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    return clock


def test_a_log_gets_an_occasional_line_with_the_time_left(clock, capsys):
    with progress.reporting(True) as report:
        for clock.now in range(1, 31):
            report("Fitting", clock.now, 4_000)
    assert capsys.readouterr().err.splitlines() == [
        "Fitting: 0%, about 1:06:25 left",
        "Fitting: 1%, about 1:06:10 left",
    ]


def test_the_time_left_does_not_count_compiling(clock, capsys):
    with progress.reporting(True) as report:
        with event.trigger_event("numba:compile"):
            clock.now = 60
        report("Fitting", 1, 100)
        clock.now = 80
        report("Fitting", 21, 100)
    assert capsys.readouterr().err.splitlines() == [
        "Compiling kernels (first use only)",
        "Fitting: 1%",
        "Fitting: 21%, about 0:01:19 left",
    ]


def test_the_time_left_does_not_count_an_earlier_job(clock, capsys):
    with progress.reporting(True) as report:
        clock.now = 100
        report("Reading", 48, 48)
        report("Fitting", 0, 100)
        clock.now = 120
        report("Fitting", 20, 100)
    assert capsys.readouterr().err.splitlines() == ["Fitting: 20%, about 0:01:20 left"]
