"""Lay a figure out in points and save it.

Each panel starts as axes that fill its whole cell, and gives up strips of it for its heading, keys
and labels. Text is measured from the font, so a figure is drawn once per format and no more.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, AffineDeltaTransform, ScaledTranslation, Transform

from omicweave.io.atomic import atomic
from omicweave.plot.formats import file_contents
from omicweave.plot.inset import Inset, current_inset, inset_of
from omicweave.plot.style import DPI, HEADING
from omicweave.plot.text import shorten, write

WIDTH = 518.0  # 183 mm, two columns of a journal
MARGIN, GAP = 6.0, 14.0
HEADING_HEIGHT = 16.0

Row = tuple[float, Sequence[float]]  # height in points, and each cell's share of the width


def sheet(*rows: Row, width: float = WIDTH, foot: float = 0) -> tuple[Figure, list[Axes]]:
    """Make a figure from rows of cells; return it with the cells' blank axes, in reading order.

    ``foot`` points stay free below the last row. On an inset, the sheet takes that one's size instead.

    Examples
    --------
    >>> figure, (left, right, below) = sheet((100, [2, 1]), (60, [1]))
    """
    height = sum(tall for tall, _ in rows) + GAP * (len(rows) - 1)
    page = current_inset() or Figure((width / 72, (height + foot + 2 * MARGIN) / 72), dpi=DPI)
    across, up = _size(page) - 2 * MARGIN
    cells = _cells(page, (MARGIN, MARGIN + foot, across, up - foot), rows)
    return _figure(cells[0]), cells


def sheet_width(asked: float) -> float:
    """Return the width that a sheet gets when it asks for this one."""
    return inset.size[0] if (inset := current_inset()) else asked


def split(ax: Axes, *rows: Row) -> list[Axes]:
    """Divide what is left of a cell into smaller ones; the rows' heights count as shares."""
    return _cells(_page(ax), box(ax), rows)


def _cells(page: Figure | Inset, area: tuple[float, float, float, float], rows: Sequence[Row]) -> list[Axes]:
    start, bottom, width, height = area
    add, whole = page.add_cell if isinstance(page, Inset) else page.add_axes, np.tile(_size(page), 2)
    height = max(height, GAP * (len(rows) - 1) + 1)
    stretch = (height - GAP * (len(rows) - 1)) / sum(tall for tall, _ in rows)
    cells, top = [], bottom + height
    for tall, shares in rows:
        left, free = start, max(width - GAP * (len(shares) - 1), 1)
        for share in shares:
            wide = free * share / sum(shares)
            ax = add(tuple([left, top - stretch * tall, wide, stretch * tall] / whole))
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
    across, up = _size(_page(ax))
    return left * across, bottom * up, wide * across, tall * up


def _figure(ax: Axes) -> Figure:
    figure = ax.get_figure(root=True)
    assert isinstance(figure, Figure)
    return figure


def _page(ax: Axes) -> Figure | Inset:
    return inset_of(ax) or _figure(ax)


def _size(page: Figure | Inset) -> np.ndarray:
    return page.size if isinstance(page, Inset) else page.get_size_inches() * 72


def reserve(ax: Axes, *, left: float = 0, bottom: float = 0, right: float = 0, top: float = 0) -> None:
    """Shrink the axes by so many points on each side."""
    x, y, wide, tall = box(ax)
    across, up = _size(_page(ax))
    wide, tall = max(wide - left - right, 1), max(tall - bottom - top, 1)
    ax.set_position(((x + left) / across, (y + bottom) / up, wide / across, tall / up))


def on_page(ax: Axes) -> Transform:
    """Return the transform from points on the page, which outlasts any shrinking of the axes."""
    page = _page(ax)
    whole = page.host.transAxes if isinstance(page, Inset) else page.transFigure
    return Affine2D().scale(*1 / _size(page)) + whole


def shifted(ax: Axes, base: Transform, right: float = 0, up: float = 0) -> Transform:
    """Return a transform moved by so many points."""
    return base + ScaledTranslation(right, up, AffineDeltaTransform(on_page(ax)))  # type: ignore[arg-type]


def heading(ax: Axes, title: str, letter: str = "") -> None:
    """Head a cell with its title, and its letter where the caption refers to one."""
    if (inset := inset_of(ax)) and not inset.lettered:
        letter = ""
    x, y, wide, tall = box(ax)
    baseline, indent = y + tall - HEADING, 13.0 * bool(letter)
    if letter:
        write(ax, x, baseline, letter, 10, transform=on_page(ax), weight="bold")
    title = shorten(title, wide - indent, HEADING)
    write(ax, x + indent, baseline, title, HEADING, transform=on_page(ax))
    reserve(ax, top=HEADING_HEIGHT)


def save(figure: Figure, folder: Path, name: str) -> None:
    """Write ``name.pdf``, ``name.svg`` and ``name.png``; the same figure always gives the same bytes.

    Examples
    --------
    >>> save(sheet((100, [1]))[0], Path("."), "blank")
    >>> sorted(path.name for path in Path(".").glob("blank.*"))
    ['blank.pdf', 'blank.png', 'blank.svg']
    """
    for suffix, contents in file_contents(figure).items():
        with atomic(folder / f"{name}.{suffix}") as path:
            path.write_bytes(contents)
