"""Heat maps: of tables with named rows and columns, and of large square matrices."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize

from omicweave.plot.annotated import Block, annotated_heatmap, shades
from omicweave.plot.axis import NAME_PITCH, Scale, column_room, frame, name_columns, name_rows, number
from omicweave.plot.key import Key, largest_classes
from omicweave.plot.sheet import box, on_page, reserve
from omicweave.plot.strips import STRIP, rectangles, strip_indent, strips
from omicweave.plot.style import (
    BODY,
    DPI,
    FAINT,
    INK,
    LINE,
    MUTED,
    SEQUENTIAL,
    SMALL,
    STEEP,
)
from omicweave.plot.text import shorten, widest, width, write
from omicweave.views.assays import Colours

COLOUR_BAR = 20.0  # the points that a colour bar takes from the foot of its cell

_MOST_NUMBERS = 200
MOST_CLASSES = 45


def colour_bar(ax: Axes, scale: Scale, colours: Colormap = SEQUENTIAL) -> None:
    """Write the scale of a heat map along the foot of its cell."""
    left, bottom, wide, _ = box(ax)
    page, low, high = on_page(ax), number(scale.low, 2), number(scale.high, 2)
    length = min(60.0, 0.25 * wide)
    label = shorten(scale.label, wide - length - width(low + high, SMALL) - 16)
    write(ax, left, bottom + 3, label, transform=page, color=MUTED)
    start = left + width(label) + width(low, SMALL) + 10
    write(ax, start - 3, bottom + 3.3, low, SMALL, transform=page, ha="right")
    write(ax, start + length + 3, bottom + 3.3, high, SMALL, transform=page)
    lefts = start + np.linspace(0, length, 32, endpoint=False)  # the blocks overlap, or seams would show
    ramp = rectangles(ax, lefts, start + length, bottom + 2, bottom + 9, colours(np.linspace(0, 1, 32)))
    ramp.set(antialiased=False, transform=page, clip_on=False)
    reserve(ax, bottom=COLOUR_BAR)


def _averaged(ax: Axes, values: np.ndarray) -> np.ndarray:
    """Average neighbouring cells until a side has no more cells than pixels."""
    for axis, points in enumerate(box(ax)[:1:-1]):
        if (count := values.shape[axis]) > (pixels := int(points * DPI / 72)):
            edges = np.linspace(0, count, pixels + 1).astype(int)
            sizes = np.expand_dims(np.diff(edges), 1 - axis)
            values = np.add.reduceat(values, edges[:-1], axis=axis, dtype=float) / sizes
    return values


def cells(ax: Axes, values: np.ndarray, scale: Scale, colours: Colormap = SEQUENTIAL) -> None:
    """Fill the axes with one cell per value, with row 0 at the top."""
    rows, columns = values.shape
    norm = Normalize(scale.low, scale.high)
    if values.size <= 1600:
        edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
        ax.pcolormesh(*edges, values, cmap=colours, norm=norm, edgecolors="white", linewidth=0.4)
    else:
        picture = colours(norm(np.ma.masked_invalid(_averaged(ax, values))), bytes=True)
        extent = (-0.5, columns - 0.5, rows - 0.5, -0.5)
        ax.imshow(picture, extent=extent, aspect="auto", interpolation="nearest")
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    outline = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]).T
    ax.plot(*outline, transform=ax.transAxes, color=FAINT, linewidth=0.5, clip_on=False)


def _write_values(
    ax: Axes, values: np.ndarray, scale: Scale, write_zeros: bool, counts: np.ndarray | None
) -> None:
    _, _, wide, tall = box(ax)
    longest = "0.00" if counts is None else f"{counts.max():,}"
    fits = wide / values.shape[1] >= width(longest, SMALL) + 2 and tall / len(values) >= NAME_PITCH
    if not fits or (counts is None and values.size > _MOST_NUMBERS):
        return
    for row, column in np.argwhere(np.isfinite(values) & (write_zeros | (values != 0))):
        dark = values[row, column] > scale.low + 0.62 * (scale.high - scale.low)
        y = row + 0.36 * SMALL * len(values) / tall
        if counts is None:
            text = f"{round(values[row, column], 2) + 0:.2f}".replace("-0", "−")
        else:
            text = f"{counts[row, column]:,}"
        write(ax, column, y, text, SMALL, ha="center", color="white" if dark else INK)


def table_heatmap(
    ax: Axes,
    table: pd.DataFrame,
    scale: Scale,
    *,
    groups: Key | None = None,
    square: bool = False,
    write_zeros: bool = True,
    counts: np.ndarray | None = None,
) -> None:
    """Draw a table of shares as shades, with its names and numbers where they fit.

    ``groups`` colours the rows and columns of a square table, which ``square`` keeps square.
    ``counts`` are written in place of the shares.
    """
    colour_bar(ax, scale)
    _, _, wide, tall = box(ax)
    drop = STRIP if groups else 0.0
    columns = [str(name) for name in table.columns]
    narrowest = (wide - min(widest(map(str, table.index)), 0.4 * wide) - drop - 4) / len(columns)
    if square:
        narrowest = min(narrowest, (tall - min(widest(columns), 0.4 * tall) - drop - 5) / len(columns))
    size = BODY if narrowest >= BODY * LINE else SMALL
    room = column_room(columns, narrowest, 0.4 * tall, size) if narrowest >= NAME_PITCH else 0.0
    reserve(ax, bottom=room + drop)
    pitch = narrowest if square else box(ax)[3] / len(table)
    if pitch >= NAME_PITCH:
        name_rows(ax, table.index, gap=drop + 3, share=0.4, size=BODY if pitch >= BODY * LINE else SMALL)
    else:
        reserve(ax, left=drop)
    if square:
        _make_square(ax)
    values = table.to_numpy(dtype=float)
    cells(ax, values, scale)
    _write_values(ax, values, scale, write_zeros, counts)
    if room:
        name_columns(ax, columns, room, drop=drop, size=size)
    if groups:
        strips(ax, columns, [groups], titled=False)
        strips(ax, list(table.index), [groups], side="left")


def _make_square(ax: Axes) -> None:
    _, _, wide, tall = box(ax)
    reserve(ax, right=max(wide - tall, 0), bottom=max(tall - wide, 0))


def adjacency_matrix(
    ax: Axes, matrix: np.ndarray, ids: Sequence[str], label: str, bars: Sequence[Key]
) -> None:
    """Draw a sample-by-sample matrix in the order given, over one strip for each of ``bars``.

    The darkest shade stands for the 99th percentile of the links, so that a few very strong ones
    do not bleach the rest.
    """
    links = matrix[np.triu(matrix > 0, 1)]
    scale = Scale(label, 0, float(np.quantile(links, 0.99)) if links.size else 1.0)
    _matrix(ax, np.minimum(matrix, scale.high), ids, scale, STEEP, bars)


def share_matrix(ax: Axes, matrix: np.ndarray, ids: Sequence[str], label: str, bars: Sequence[Key]) -> None:
    """The same for values from 0 to 1, on a linear scale."""
    _matrix(ax, matrix, ids, Scale(label, 0, 1), SEQUENTIAL, bars)


def _matrix(
    ax: Axes, matrix: np.ndarray, ids: Sequence[str], scale: Scale, colours: Colormap, bars: Sequence[Key]
) -> None:
    colour_bar(ax, scale, colours)
    reserve(ax, left=strip_indent(bars), bottom=STRIP * len(bars))
    _make_square(ax)
    cells(ax, matrix, scale, colours)
    strips(ax, ids, bars)


def presence(ax: Axes, table: pd.DataFrame, label: str = "Samples") -> None:
    """Draw which columns each row has, the fullest rows and columns first."""
    table = table.iloc[np.argsort(-table.sum(axis=1).to_numpy(), kind="stable")]
    present = table.to_numpy(dtype=np.uint8)
    rows, columns = present.shape
    name_rows(ax, table.index, share=0.3, size=SMALL)
    name_rows(ax, [f"{count:,}" for count in present.sum(axis=1)], side="right", size=SMALL)
    frame(ax, x=Scale(label, 0, columns, whole=True))
    shades = SEQUENTIAL(0.15 + 0.65 * _averaged(ax, present[:, np.lexsort(1 - present[::-1])]), bytes=True)
    ax.imshow(shades, extent=(0, columns, rows - 0.5, -0.5), aspect="auto", interpolation="nearest")
    ax.hlines(np.arange(1, rows) - 0.5, 0, columns, color="white", linewidth=1.5)


def harmonic_table(ax: Axes, clusters: pd.Series, labels: pd.Series, *, counted: bool = False) -> None:
    """Shade, for each of the largest classes and each cluster, the harmonic mean of purity and efficiency.

    The cells of a ``counted`` table say how many have both.
    """
    labels = labels.reindex(clusters.index)
    counts, shown = pd.crosstab(labels, clusters), largest_classes(labels, MOST_CLASSES)
    sizes = np.add.outer(counts.sum(axis=1).to_numpy(), counts.sum(axis=0).to_numpy())
    scale = Scale("Shade: harmonic mean" if counted else "Harmonic mean", 0, 1)
    written = counts.loc[shown].to_numpy() if counted else None
    table_heatmap(ax, (2 * counts / sizes).loc[shown], scale, counts=written)


def marker_heatmap(
    ax: Axes, values: pd.DataFrame, marked: Key, bars: Sequence[Key], units: Sequence[Colours | None] = ()
) -> None:
    """Draw features (rows, which ``marked`` colours) under strips of the entities' classes.

    Rows are z-scores, unless ``units`` gives them the colours of an assay. Each unit is a block.
    """
    blocks, units = [], list(units) or [None] * len(values)
    for unit in dict.fromkeys(units):
        rows = values[[own == unit for own in units]]
        blocks.append(
            Block("", rows, *shades(unit, rows.to_numpy(dtype=float)), marked.colours_of(rows.index))
        )
    annotated_heatmap(ax, values.columns, bars, blocks)
