"""Line charts: scores over a count, losses over epochs, and survival over time."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from omicweave.plot.axis import Scale, frame
from omicweave.plot.key import Key
from omicweave.plot.sheet import box, on_page, reserve
from omicweave.plot.strips import evenly
from omicweave.plot.style import ACCENT, INK, LINE, MUTED, SMALL
from omicweave.plot.text import write

_MOST_STEPS = 800
_MOST_BANDS = 3
AT_RISK_ROWS = 12


def curves(ax: Axes, table: pd.DataFrame, key: Key, x_label: str, y: Scale, *, peaks: bool = False) -> None:
    """Draw each column against the index, in the colour that ``key`` gives its name.

    With ``peaks`` a dot marks the highest point of each curve.
    """
    x = table.index.to_numpy(dtype=float)
    frame(ax, Scale.around(x_label, x, 0.03, whole=True), y)
    columns = list(zip(table.to_numpy(dtype=float).T, key.colours_of(table.columns), strict=True))
    for values, colour in reversed(columns):  # the first column lies on top
        known = np.flatnonzero(np.isfinite(values))
        shown = known[evenly(len(known), _MOST_STEPS)]
        ax.plot(x[shown], values[shown], color=colour)
        if peaks and known.size:
            mark(ax, x[np.nanargmax(values)], np.nanmax(values), colour)


def mark(ax: Axes, x: float, y: float, colour: object = INK) -> None:
    """Single out one point of a curve."""
    (dot,) = ax.plot(x, y, "o", color=colour, markersize=5, markeredgecolor="white", markeredgewidth=0.6)
    dot.set(zorder=4, clip_on=False)


def evidence(ax: Axes, scores: pd.Series, chosen: int, label: str) -> None:
    """Draw the score of each number of clusters, and mark the number that was chosen."""
    counts = scores.index.to_numpy()
    across = Scale.around("Number of clusters", [*counts, chosen], whole=True)
    frame(ax, across, Scale.around(label, scores, 0.1))
    ax.plot(counts, scores.to_numpy(), "o-", color=MUTED, markersize=2.5, linewidth=0.9)
    ax.axvline(chosen, color=ACCENT, linewidth=0.6, dashes=(4, 3))
    if chosen in scores.index:
        mark(ax, chosen, scores[chosen], ACCENT)


def kaplan_meier(ax: Axes, table: pd.DataFrame, clusters: Key, unit: str = "") -> None:
    """Draw survival curves over the numbers at risk.

    ``table`` has the columns cluster, time, at_risk, censored, survival, lower and upper, and
    ``clusters`` colours the cluster numbers, as text. A few curves get their confidence bands.
    """
    groups = {str(cluster): rows for cluster, rows in table.groupby("cluster")}
    counted = list(groups) if len(groups) <= AT_RISK_ROWS else []
    left, bottom, _, _ = box(ax)
    pitch = SMALL * LINE + 0.5
    reserve(ax, left=18, bottom=pitch * (len(counted) + 1) * bool(counted))
    time = Scale(f"Time ({unit})" if unit else "Time", 0, 1.02 * table["time"].max() or 1.0)
    frame(ax, time, Scale("Survival probability", 0, 1.02))
    for rows, colour in zip(groups.values(), clusters.colours_of(groups), strict=True):
        steps = rows.iloc[evenly(len(rows), _MOST_STEPS)]
        ax.step(steps["time"], steps["survival"], where="post", color=colour)
        ends = steps[steps["censored"] > 0]
        ax.plot(ends["time"], ends["survival"], "|", color=colour, markersize=3.5, markeredgewidth=0.6)
        if len(groups) <= _MOST_BANDS:
            lower, upper = steps["lower"].ffill(), steps["upper"].ffill()
            ax.fill_between(steps["time"], lower, upper, step="post", color=colour, alpha=0.1, linewidth=0)
    if not counted:
        return
    page, ticks = on_page(ax), ax.get_xticks()
    places = box(ax)[0] + ticks / time.high * box(ax)[2]
    write(ax, left, bottom + pitch * len(counted) + 1, "At risk", SMALL, transform=page, color=MUTED)
    for row, name in enumerate(reversed(counted)):
        y, rows = bottom + pitch * row + 1, groups[name]
        write(ax, left, y, f"Cluster {name}", SMALL, transform=page, color=MUTED)
        at_risk = np.append(rows["at_risk"], 0)[np.searchsorted(rows["time"], ticks)]
        for x, count in zip(places, at_risk, strict=True):
            write(ax, x, y, f"{count:,.0f}", SMALL, transform=page, ha="center")
