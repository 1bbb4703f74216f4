"""Lay a figure out in points and save it.

Each panel starts as axes that fill its whole cell, and gives up strips of it for its heading, keys
and labels. Text is measured from the font, so a figure is drawn once per format and no more.
"""

from collections.abc import Sequence
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform
from PIL import Image

from omicweave.io.atomic import atomic
from omicweave.plot.style import DPI, FONT, HEADING, PRINT_DPI
from omicweave.plot.text import shorten, write

WIDTH = 518.0  # 183 mm, two columns of a journal
MARGIN, GAP = 6.0, 14.0
HEADING_HEIGHT = 16.0

Row = tuple[float, Sequence[float]]  # height in points, and each cell's share of the width


def sheet(*rows: Row, width: float = WIDTH, foot: float = 0) -> tuple[Figure, list[Axes]]:
    """Make a figure from rows of cells; return it with the cells' blank axes, in reading order.

    ``foot`` points stay free below the last row.

    Examples
    --------
    >>> figure, (left, right, below) = sheet((100, [2, 1]), (60, [1]))
    """
    height = sum(tall for tall, _ in rows) + GAP * (len(rows) - 1)
    figure = Figure((width / 72, (height + foot + 2 * MARGIN) / 72), dpi=DPI)
    return figure, _cells(figure, (MARGIN, MARGIN + foot, width - 2 * MARGIN, height), rows)


def split(ax: Axes, *rows: Row) -> list[Axes]:
    """Divide what is left of a cell into smaller ones; the rows' heights count as shares."""
    assert isinstance(ax.figure, Figure)
    return _cells(ax.figure, box(ax), rows)


def _cells(figure: Figure, area: tuple[float, float, float, float], rows: Sequence[Row]) -> list[Axes]:
    start, bottom, width, height = area
    page = np.tile(figure.get_size_inches() * 72, 2)
    stretch = (height - GAP * (len(rows) - 1)) / sum(tall for tall, _ in rows)
    cells, top = [], bottom + height
    for tall, shares in rows:
        left, free = start, width - GAP * (len(shares) - 1)
        for share in shares:
            wide = free * share / sum(shares)
            ax = figure.add_axes(tuple([left, top - stretch * tall, wide, stretch * tall] / page))
            ax.set_axis_off()
            cells.append(ax)
            left += wide + GAP
        top -= stretch * tall + GAP
    return cells


def grid(count: int, columns: int, height: float) -> list[Row]:
    """Return rows for ``count`` equal cells; cells left over stay blank."""
    columns = min(columns, count)
    return [(height, [1.0] * columns)] * -(-count // columns)


def box(ax: Axes) -> tuple[float, float, float, float]:
    """Return the left, bottom, width and height of the axes, in points."""
    left, bottom, wide, tall = ax.get_position(original=True).bounds
    across, up = _size(ax)
    return left * across, bottom * up, wide * across, tall * up


def _size(ax: Axes) -> np.ndarray:
    assert isinstance(ax.figure, Figure)
    return ax.figure.get_size_inches() * 72


def reserve(ax: Axes, *, left: float = 0, bottom: float = 0, right: float = 0, top: float = 0) -> None:
    """Shrink the axes by so many points on each side."""
    x, y, wide, tall = box(ax)
    across, up = _size(ax)
    wide, tall = max(wide - left - right, 1), max(tall - bottom - top, 1)
    ax.set_position(((x + left) / across, (y + bottom) / up, wide / across, tall / up))


def on_page(ax: Axes) -> Transform:
    """Return the transform from points on the page, which outlasts any shrinking of the axes."""
    return Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans


def shifted(ax: Axes, base: Transform, right: float = 0, up: float = 0) -> Transform:
    """Return a transform moved by so many points."""
    return base + ScaledTranslation(right / 72, up / 72, ax.figure.dpi_scale_trans)


def heading(ax: Axes, title: str, letter: str = "") -> None:
    """Head a cell with its title, and its letter where the caption refers to one."""
    x, y, wide, tall = box(ax)
    baseline, indent = y + tall - HEADING, 13.0 * bool(letter)
    if letter:  # as an outline: embedding a second font would cost more than drawing the panel
        write(ax, x, baseline, letter, 10, transform=on_page(ax), weight="bold").set_path_effects([Normal()])
    title = shorten(title, wide - indent, HEADING)
    write(ax, x + indent, baseline, title, HEADING, transform=on_page(ax))
    reserve(ax, top=HEADING_HEIGHT)


def save(figure: Figure, folder: Path, name: str) -> None:
    """Write ``name.pdf`` and ``name.png``; the same figure always gives the same bytes.

    Examples
    --------
    >>> save(sheet((100, [1]))[0], Path("."), "blank")
    >>> sorted(path.name for path in Path(".").glob("blank.*"))
    ['blank.pdf', 'blank.png']
    """
    borrowed = any(text.get_fontfamily() != [FONT] for ax in figure.axes for text in ax.texts)
    # An installed font may hold PostScript outlines, which cannot be embedded as TrueType.
    with mpl.rc_context({"pdf.fonttype": 3} if borrowed else {}), atomic(folder / f"{name}.pdf") as path:
        metadata = {"CreationDate": None, "Creator": "omicweave"}
        figure.savefig(path, format="pdf", dpi=PRINT_DPI, metadata=metadata)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    with atomic(folder / f"{name}.png") as path:
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        image.save(path, format="png", dpi=(DPI, DPI), compress_level=3)
