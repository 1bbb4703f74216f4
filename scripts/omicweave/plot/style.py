"""The one style of all figures: sizes in points, colours, and Matplotlib's settings."""

from contextlib import AbstractContextManager

import matplotlib as mpl
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, ListedColormap

FONT = "DejaVu Sans"  # ships with Matplotlib, so figures are the same on every machine
SMALL, BODY, HEADING = 6.0, 7.0, 8.0
LINE = 1.35  # the distance between lines of text, in font sizes
DPI, PRINT_DPI = 200, 300  # of the PNG, and of the dense layers in the PDF and the SVG

INK, MUTED, OTHER, FAINT = "#1F2933", "#5F6B76", "#8C8C8C", "#DDDDDD"

# Okabe and Ito's colours for what was found and Paul Tol's for what was given, so that a cluster is
# never mistaken for a label. Each is extended to twelve that stay apart under colour blindness.
FOUND = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#443355", "#DDBB77", "#771133", "#003388", "#AA5533", "#552200"),
)
GIVEN = (
    *("#332288", "#CC6677", "#DDCC77", "#117733", "#88CCEE", "#882255"),
    *("#44AA99", "#999933", "#AA4499", "#333311", "#6677DD", "#552266"),
)
# More for the tracks of a heat map, which together have more classes than one palette (Tol's light ones).
LIGHT = ("#EE8866", "#FFAABB", "#77AADD", "#BBCC33", "#44BB99", "#C2A5CF", "#AA7744", "#CCEEBB")
# For levels with an order, such as stages: the lightest, middle and darkest shade of each hue.
STEPS = (
    ("#FDD9A0", "#E2691F", "#5E1C00"),
    ("#BFE6F0", "#2F8FB5", "#08304F"),
    ("#F3CDE6", "#B0509F", "#42104D"),
)
ACCENT = FOUND[5]


SEQUENTIAL = LinearSegmentedColormap.from_list(
    "sequential", ["#FFFFFF", "#CFE3F0", "#6FAED6", "#1B6FAE", "#0B2A55"]
).with_extremes(bad=FAINT)
# Darkens early, for graphs whose links are mostly weak.
STEEP = ListedColormap(SEQUENTIAL(np.linspace(0, 1, 256) ** 0.6))
DIVERGING = LinearSegmentedColormap.from_list(
    "diverging", ["#0B4A85", "#6FAED6", "#FAFAFA", "#F0A070", "#A82E12"]
).with_extremes(bad=FAINT)
# For values in the unit of an assay. Each is unlike the others, since one heat map may hold them all.
RAMPS = {
    name: LinearSegmentedColormap.from_list(name, shades).with_extremes(bad=FAINT)
    for name, shades in {
        "beta": ["#10235F", "#8A8A7A", "#FFE23D"],
        "ink": ["#FFFFFF", INK],
        "change": ["#1446E0", "#FFFFFF", "#E0142E"],
        "green": ["#FFFFFF", "#6DBE8B", "#0B4D2C"],
    }.items()
}

_TICKS = {"color": MUTED, "labelsize": SMALL, "major.size": 2.5, "major.width": 0.6, "major.pad": 2.0}
_SETTINGS = {
    "font.family": FONT,
    "font.size": BODY,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # the PNG's text is then as wide as the PDF's
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,  # a fixed place spares a layout pass
    "axes.facecolor": "none",
    "lines.linewidth": 1.1,
    "image.composite_image": False,
    "pdf.fonttype": 42,  # journals ask for TrueType, which stays editable
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _TICKS.items()},
}


def house_style() -> AbstractContextManager[None]:
    """Return the context to draw and save figures in; it overrides any ``matplotlibrc``.

    Examples
    --------
    >>> import matplotlib as mpl
    >>> with house_style():
    ...     mpl.rcParams["font.size"]
    7.0
    """
    defaults = {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"}
    return mpl.rc_context(defaults | _SETTINGS)  # type: ignore[arg-type]
