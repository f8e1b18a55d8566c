"""Scores, bytes and times as people read them."""

import math

from bagwise.analysis.metrics import Metric, metric_named
from bagwise.report.render.text import clip, listed


class Scale:
    """How one metric is shown. Rates are in percent, and their differences in points."""

    def __init__(self, metric: str | Metric) -> None:
        self.metric = metric_named(metric) if isinstance(metric, str) else metric
        self.name, self.is_rate = self.metric.title, self.metric.percent
        self.direction = f"{'higher' if self.metric.higher_is_better else 'lower'} is better"
        self.label = self.name + (" (%)" if self.is_rate else "")
        self.gain_unit = f"points of {self.name}" if self.is_rate else self.name

    @property
    def factor(self) -> int:
        return 100 if self.is_rate else 1

    @property
    def heading(self) -> str:
        """Such as "Error (%)"."""
        return self.label[0].upper() + self.label[1:]

    @property
    def with_article(self) -> str:
        return ("an " if self.name[0] in "AEFMRaeiou" else "a ") + self.name

    def number(self, value: float, sign: str = "", digits: int = 4) -> str:
        if self.metric.in_target_units:
            return significant(value, sign, digits)
        digits = 2 if self.is_rate else digits
        return f"{value * self.factor:{sign}z.{digits}f}" if math.isfinite(value) else "n/a"

    def score(self, value: float) -> str:
        return self.number(value) + ("%" if self.is_rate else "")

    def gap(self, value: float) -> str:
        return self.number(value) + (" points" if self.is_rate else "")

    def narrowing(self, within: float, tolerance: float, model: str) -> str:
        return (
            f"The tolerance was narrowed from {self.tolerance(within)} to "
            f"{self.tolerance(tolerance)}, a tenth of the distance from guessing to the {model}."
        )

    def in_score(self, within: float, score: float) -> float:
        """The difference in score that `within` means near this one."""
        return float(self.metric.tolerance(within, self.metric.as_score(score)))

    def tolerance(self, value: float) -> str:
        if self.metric.task == "regression":
            return f"{100 * value:.3g}%"
        shown = f"{float(f'{value * self.factor:.3g}'):g}"
        return shown + ((" point" if shown == "1" else " points") if self.is_rate else "")

    def span(self, low: float, high: float, sign: str = "", digits: int = 4) -> str:
        return f"{self.number(low, sign, digits)} to {self.number(high, sign, digits)}"

    def gain(self, value: float) -> str:
        """For a paper's table: with a true minus sign, and with none on zero."""
        text = self.number(abs(value))
        return text if text.strip("0.") in ("", "n/a") else "+−"[value < 0] + text

    def interval(self, ends: tuple[float, float]) -> str:
        return " to ".join(map(self.gain, ends)) if math.isfinite(ends[0]) else "none"


def significant(value: float, sign: str = "", digits: int = 4) -> str:
    """A number of any size, such as 123,500, 0.01235 or 1.235e-09."""
    if not math.isfinite(value):
        return "n/a"
    rounded = float(f"{value:.{digits}g}")
    power = math.floor(math.log10(abs(rounded))) if rounded else digits
    if not -5 < power < 9:
        return f"{rounded:{sign}.{digits - 1}e}"
    return f"{rounded:{sign}z,.{max(0, digits - 1 - power)}f}"


def in_bytes(size: float) -> str:
    return _prefixed(size, ("B", "kB", "MB", "GB"))


def in_seconds(seconds: float) -> str:
    return _prefixed(seconds * 1e9, ("ns", "µs", "ms", "s"))


def _prefixed(amount: float, units: tuple[str, ...]) -> str:
    rounded = float(f"{amount:.3g}")
    step = sum(rounded >= 1000**power for power in range(1, len(units)))
    return f"{rounded / 1000**step:g} {units[step]}"


def metric_options(costs: dict[str, float] | None, positive: str | None) -> str:
    """A sentence, after a space, on what the metric was told; or nothing."""
    if costs:
        named = listed(f"'{clip(name, 30)}' costs {n:g}" for name, n in costs.items() if n != 1)
        others = ", and any other mistake 1" * (1 in costs.values())
        return f" A missed {named}{others}." if set(costs.values()) != {1} else ""
    return "" if positive is None else f" The positive class is '{clip(positive, 30)}'."
