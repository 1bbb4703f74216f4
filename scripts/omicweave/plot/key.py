"""Colours for classes, and the legends that explain them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from omicweave.plot.sheet import MARGIN, WIDTH, Row, box, on_page, reserve, sheet, sheet_width
from omicweave.plot.style import BODY, FAINT, FOUND, GIVEN, LIGHT, LINE, MUTED, OTHER, STEPS
from omicweave.plot.text import shorten, shorten_all, width, write
from omicweave.views.order import natural

_ROW = BODY * LINE + 1
_LONGEST_NAME = 150.0
_MOST_LISTED = 36
# Each shape with the size at which it looks as large as the others.
_SHAPES = (("o", 1.0), ("s", 0.9), ("^", 1.1), ("D", 0.8), ("v", 1.1), ("P", 1.1), ("<", 1.1))
_SQUARE = 1
_OWN_DISTANCE = 45.0  # in CIELAB; colours this far apart are told apart even in thin stripes
_SWATCH, _ENTRY = 8.0, 15.0  # points for an entry's mark, and for that and the space after its name


@dataclass(frozen=True)
class Key:
    """A colour for each class of some items."""

    title: str
    names: list[str]
    colours: list[str]
    codes: pd.Series  # item -> place in names; -1 where the class is not known
    is_ordered: bool = False

    @classmethod
    def found(cls, classes: pd.Series, title: str) -> "Key":
        """Colour clusters or groups, which are numbered from 1. A number always has the same colour."""
        codes = classes.fillna(0).astype(int) - 1
        count = int(codes.max()) + 1
        return cls(title, [str(code + 1) for code in range(count)], list(islice(cycle(FOUND), count)), codes)

    @classmethod
    def given(cls, classes: pd.Series, title: str | None = None) -> "Key":
        """Colour the user's labels: ordered ones on a ramp. Past twelve others, the rarest share a grey."""
        if isinstance(classes.dtype, pd.CategoricalDtype) and classes.cat.ordered:
            levels = classes.cat.remove_unused_categories().cat
            names = [str(level) for level in levels.categories]
            return cls(
                title or str(classes.name), names, _steps(0, len(names)), levels.codes.astype(int), True
            )
        known = classes.dropna().astype(str)
        names = largest_classes(known, len(GIVEN))
        codes = known.map(pd.Series(range(len(names)), index=names)).fillna(len(names))
        colours = list(GIVEN[: len(names)])
        if rest := known.nunique() - len(names):
            names, colours = [*names, f"{rest:,} more"], [*colours, OTHER]
        codes = codes.reindex(classes.index).fillna(-1).astype(int)
        return cls(title or str(classes.name), names, colours, codes)

    def unlike(self, others: Sequence["Key"]) -> "Key":
        """The same in colours that stay apart from each other and, as far as can be, from those keys'."""
        if self.is_ordered:
            return replace(self, colours=_steps(sum(key.is_ordered for key in others), len(self.names)))
        for key in others:  # a second opinion on the same classes; numbers may stand for anything
            if {*self.names} <= {*key.names} and not key.is_ordered and not "".join(self.names).isdigit():
                return replace(self, colours=[key.colours[key.names.index(name)] for name in self.names])
        pool, chosen = [*GIVEN, *LIGHT], list[str]()
        taken = [FAINT, *(colour for key in others for colour in key.colours)]
        for colour in self.colours:
            # Within a track only the colour tells classes apart, so that comes first.
            apart = np.minimum(_distances(pool, [FAINT, *chosen]), _OWN_DISTANCE)
            scores = 3 * apart + np.minimum(_distances(pool, taken), _OWN_DISTANCE)
            chosen.append(colour if colour == OTHER else pool.pop(int(scores.argmax())))
        return replace(self, colours=chosen)

    @property
    def repeats(self) -> bool:
        """Whether classes share colours, and so need their numbers written beside them."""
        return len(set(self.colours)) < len(self.colours)

    def codes_of(self, items: Iterable[str]) -> np.ndarray:
        """Return each item's place in ``names``, or -1."""
        return self.codes.reindex(pd.Index(items), fill_value=-1).to_numpy()

    def colours_of(self, items: Iterable[str]) -> np.ndarray:
        """Return each item's colour as RGBA; an item of no known class is pale grey."""
        return to_rgba_array([*self.colours, FAINT])[self.codes_of(items)]


def _steps(hue: int, count: int) -> list[str]:
    ramp = LinearSegmentedColormap.from_list("steps", STEPS[hue % len(STEPS)])
    return [to_hex(shade) for shade in ramp(np.linspace(0, 1, count))]


def _distances(colours: Sequence[str], others: Sequence[str]) -> np.ndarray:
    """From each colour to the nearest of the others, in CIELAB."""
    linear = ((to_rgba_array([*colours, *others])[:, :3] + 0.055) / 1.055) ** 2.4
    x, y, z = np.cbrt(
        np.array([[0.434, 0.376, 0.19], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]) @ linear.T
    )
    lab = np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])
    return np.linalg.norm(lab[: len(colours), None] - lab[len(colours) :], axis=2).min(axis=1)


def largest_classes(classes: pd.Series, most: int) -> list[str]:
    """Return the names of at most so many classes, in natural order."""
    sizes = classes.value_counts()
    return natural(sizes[natural(sizes.index)].sort_values(ascending=False, kind="stable").index[:most])


def marker_of(code: int, colour: str, diameter: float) -> dict[str, Any]:
    """Return the style of a class's marks: a shape backs up its colour, and a rim sets off a pale one."""
    shape, size = _SHAPES[code % len(_SHAPES)] if code >= 0 else _SHAPES[0]
    return {
        "linestyle": "none",
        "marker": shape,
        "markersize": size * diameter,
        "markerfacecolor": colour,
        "markeredgecolor": tuple(0.7 * part for part in to_rgb(colour)),
        "markeredgewidth": 0.3,
    }


def _flow(keys: Sequence[Key], room: float) -> list[tuple[float, int, str, str | None, int]]:
    """Break keys into lines; return each entry's x, line, text, colour (none for titles), code."""
    entries: list[tuple[float, int, str, str | None, int]] = []
    x, line = 0.0, 0
    for key in keys:
        listed = len(FOUND) if len(key.names) > _MOST_LISTED else len(key.names)
        names = shorten_all(key.names[:listed], min(_LONGEST_NAME, room - 10))
        classes = list(zip(names, key.colours, range(listed), strict=False))
        if len(held := key.codes.unique()):  # another cohort may lack a cluster
            classes = [entry for entry in classes if entry[2] in held]
        if listed < len(key.names):
            classes.append((f"and so on to {key.names[-1]}", "white", _SQUARE))
        if (key.codes < 0).any():
            classes.append(("none", FAINT, -1))
        title = shorten(key.title, min(_LONGEST_NAME, room))
        if x and x + width(title) + sum(width(name) + _ENTRY for name, *_ in classes) > room:
            x, line = 0.0, line + 1
        if title:
            entries.append((x, line, title, None, 0))
            x += width(title) + 7
        for name, colour, code in classes:
            if x and x + _SWATCH + width(name) > room:
                x, line = 0.0, line + 1
            entries.append((x, line, name, colour, code))
            x += width(name) + _ENTRY
        x += 10
    return entries


def _legend_height(keys: Sequence[Key], room: float) -> float:
    entries = _flow(keys, room)
    return (entries[-1][1] + 1) * _ROW + 4 if entries else 0.0


def legend(ax: Axes, keys: Sequence[Key], *, shapes: bool = False) -> None:
    """Write keys along the foot of a cell, in as many lines as they need."""
    left, bottom, wide, _ = box(ax)
    _write_keys(ax, keys, (left, bottom, wide), shapes)
    reserve(ax, bottom=_legend_height(keys, wide))


def _write_keys(ax: Axes, keys: Sequence[Key], foot: tuple[float, float, float], shapes: bool) -> None:
    left, bottom, wide = foot
    height, page = _legend_height(keys, wide), on_page(ax)
    for x, line, text, colour, code in _flow(keys, wide):
        y = bottom + height - (line + 1) * _ROW - 1
        if colour is None:
            write(ax, left + x, y, text, transform=page, color=MUTED)
            continue
        style = marker_of(code if shapes else _SQUARE, colour, 5)
        ax.add_artist(Line2D([left + x + 3], [y + 2.5], transform=page, clip_on=False, **style))
        write(ax, left + x + _SWATCH, y, text, transform=page)


def keyed_sheet(
    keys: Sequence[Key], *rows: Row, shapes: bool = False, width: float = WIDTH
) -> tuple[Figure, list[Axes]]:
    """Make a sheet with one legend for all its cells along the foot."""
    width = sheet_width(width)
    height = _legend_height(keys, width - 2 * MARGIN)
    figure, cells = sheet(*rows, width=width, foot=height + 4 * bool(keys))
    _write_keys(cells[0], keys, (MARGIN, MARGIN, width - 2 * MARGIN), shapes)
    return figure, cells
