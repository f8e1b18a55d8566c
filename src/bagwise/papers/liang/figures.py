"""The one figure that a study's report lacks: two readings of Liang et al.'s stability."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from bagwise.report.render.figure import BLUE, FAINT, new_axes, new_figure
from bagwise.report.render.labels import label_points


def stability_readings(ours: Mapping[str, float], literal: Mapping[str, float]) -> Figure:
    figure = new_figure(6.4, 4.6)
    axes = new_axes(
        figure,
        x="Normalised mean rank by the variance of the predictions (Figure 2)",
        y="By the variance of the error rate (Definition 2)",
        grid="both",
    )
    points = np.array([(ours[name], literal[name]) for name in ours])
    axes.plot([0, 1], [0, 1], color=FAINT, linewidth=2)
    axes.plot(*points.T, "o", color=BLUE, markeredgecolor="white")
    axes.set(xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
    label_points(axes, points, list(ours))
    return figure
