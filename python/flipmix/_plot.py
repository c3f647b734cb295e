"""Draws a figure with matplotlib. The library decides what is in it, as for its own SVG."""

import textwrap
from typing import Any

import matplotlib
import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes

PAGE_INCHES = 7.0
LINES: dict[str, dict[str, Any]] = {
    "line": {"linewidth": 1.6},
    "thin": {"linewidth": 0.5},
    "dashed": {"linewidth": 1.1, "linestyle": "--"},
    "dotted": {"linewidth": 1.1, "linestyle": ":"},
}
MOST_CATEGORIES = 10


def draw(figure: dict[str, Any], axes: Any) -> Axes:
    """Draws on some axes or on a new figure, and returns the first axes."""
    if axes is None:
        return _draw_whole(figure)
    given: list[Axes] = list(np.ravel(axes))
    if not given or not all(isinstance(ax, Axes) for ax in given):
        raise ValueError("`ax` must be matplotlib axes, or a list of them")
    charts = [chart for row in figure["rows"] for chart in row["charts"] if chart]
    for chart, ax in zip(charts, given, strict=False):
        _draw_chart(chart, ax)
    if given[0].get_legend_handles_labels()[0]:
        given[0].legend(frameon=False, fontsize="small")
    return given[0]


def _draw_whole(figure: dict[str, Any]) -> Axes:
    rows = figure["rows"]
    columns = len(rows[0]["charts"])
    heights = [(0.6 if row["is_below"] else 1.0) * [3.6, 2.8, 2.1][columns - 1] for row in rows]
    page = pyplot.figure(figsize=(PAGE_INCHES, sum(heights) + 0.9), layout="constrained")
    grid = page.add_gridspec(len(rows), columns, height_ratios=heights)
    legend = {}
    for place, chart in enumerate(chart for row in rows for chart in row["charts"]):
        if chart:
            ax = page.add_subplot(grid[place])
            _draw_chart(chart, ax)
            legend.update({label: handle for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)})
    page.suptitle(textwrap.fill(_literal(figure["title"]), 90), fontsize="medium")
    page.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    return page.axes[0]


def _draw_chart(chart: dict[str, Any], ax: Axes) -> None:
    x, y = chart["x"], chart["y"]
    if chart["heat"]:
        extent = (*x["range"], *y["range"])
        image = ax.imshow(chart["heat"]["rows"], extent=extent, origin="lower", aspect="auto", vmin=0, vmax=1)
        ax.figure.colorbar(image, ax=ax, label=chart["heat"]["label"])
    for series in chart["series"]:
        _draw_series(series, ax)
    ax.set_title(textwrap.fill(_literal(chart["title"]), 42), fontsize="medium")
    ax.set(xscale=_scale(x), xlim=x["range"], xlabel=_literal(x["label"]))
    ax.set(yscale=_scale(y), ylim=y["range"], ylabel=_literal(y["label"]))
    names = x["categories"]
    if any(len(name) > 4 for name in names):
        ax.set_xticks(range(1, len(names) + 1), map(_literal, names), rotation=50, ha="right")
    elif names:
        places = range(len(names), 0, -1 - len(names) // MOST_CATEGORIES)
        ax.set_xticks(places, [_literal(names[place - 1]) for place in places])


def _draw_series(series: dict[str, Any], ax: Axes) -> None:
    x, y = np.array(series["points"]).T
    kind, values = series["mark"]["kind"], series["mark"].get("values")
    colour = series["colour"]
    style: dict[str, Any] = {
        "color": colour if isinstance(colour, str) else matplotlib.colormaps["viridis"](colour),
        "label": _literal(series["label"]),
    }
    if kind == "dots":
        ax.scatter(x, y, s=2 * np.square(values or 3), alpha=0.55 if values else 1, linewidths=0, zorder=3, **style)
    elif kind == "band":
        # The bands of an ordered family lie on top of each other.
        ax.fill_between(x, y, values, alpha=0.22 if isinstance(series["colour"], str) else 0.08, linewidth=0, **style)
    elif kind == "boxes":
        low, lower, median, upper, high = np.array(values).T
        ax.vlines(x, low, high, color="#777777", linewidth=0.8, zorder=0)
        ax.bar(x, upper - lower, 0.7, lower, **style)
        ax.hlines(median, x - 0.35, x + 0.35, color="#555555", linewidth=1)
    else:
        ax.plot(x, y, **LINES[kind], **style)


def _scale(axis: dict[str, Any]) -> str:
    return "log" if axis["is_logarithmic"] else "linear"


def _literal(text: str) -> str:
    """matplotlib would typeset what stands between dollar signs."""
    return text.replace("$", r"\$")
