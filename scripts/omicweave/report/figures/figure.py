"""A figure of a study, which is drawn only when it is saved, and what such figures share."""

import gc
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from string import ascii_uppercase
from typing import ParamSpec

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicweave.errors import InputError
from omicweave.evaluate.variables import as_variable, is_ordered
from omicweave.plot.inset import room_of, within
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.sheet import WIDTH, box, grid, heading, save
from omicweave.plot.style import BODY, house_style
from omicweave.plot.text import ELLIPSIS
from omicweave.report.results import Results
from omicweave.report.wording import MOST_LABELLINGS

Captioned = tuple[Figure, str]
P = ParamSpec("P")

DRAWINGS: dict[str, Callable[..., Captioned]] = {}
"""Every function that `study_figure` has decorated, by name."""
_SCALES = (1.0, 0.85, 0.72, 0.6, 0.5)  # of the text, tried in turn on axes that are smaller than the figure
_TIGHTEST = 0.3  # of the width or height that a panel has in the report
_LEGIBLE = 4.0  # points


@dataclass(frozen=True)
class StudyFigure:
    """One figure of a study."""

    name: str
    """The name of its files."""
    section: str
    """The part of the report that shows it: a key of ``report.page.SECTIONS``."""
    title: str
    draw: Callable[[], Captioned]
    replaces: tuple[str, ...] = ()
    """The general figures that show the same, and so are not drawn."""
    drawing: str = ""
    """The name of the function that draws it, which several figures may share."""

    def save(self, folder: Path) -> str:
        """Draw the figure, write it as PDF, SVG and PNG, and return its caption."""
        # Drawing makes so many objects that collecting them as it goes would take a quarter of the time.
        collecting = gc.isenabled()
        gc.disable()
        try:
            with house_style():
                figure, caption = self.draw()
                save(figure, folder, self.name)
            return caption
        finally:
            gc.collect(0)
            if collecting:
                gc.enable()

    def draw_on(self, ax: Axes | None) -> Axes:
        """Draw the figure within these axes, or else on a new figure of pyplot's, and return the axes.

        On small axes the panels give way first. The text shrinks only if names would collide or be lost.
        """
        if not isinstance(ax, Axes | None):
            raise InputError(f"ax is a {type(ax).__name__}. Pass one Axes, which will hold all the panels.")
        with house_style():
            own = self.draw()[0]
        size = own.get_size_inches() * 72
        alone = ax is None  # among a user's panels, ours get no letters
        if ax is None:
            import matplotlib.pyplot as plt

            ax = plt.figure(figsize=tuple(size / 72), layout="none").add_axes((0, 0, 1, 1))
        room = _cleared(ax)
        whole = min(1.0, *room / size)  # the scale at which the figure's own layout fits
        for scale in [*(scale for scale in _SCALES if _TIGHTEST * scale <= whole < scale), whole]:
            with house_style(), within(ax, room / scale, lettered=alone) as inset:
                self.draw()
                if scale == whole or (_shows_all(inset.cells, own.axes) and inset.is_clear()):
                    break
        if scale * BODY < _LEGIBLE:
            warnings.warn(
                f"The text of {self.name} had to shrink to {scale * BODY:.1f} points. Give it larger axes: "
                f"in the report it is {size[0] / 72:.1f} by {size[1] / 72:.1f} inches.",
                stacklevel=3,
            )
        return ax


def _cleared(ax: Axes) -> np.ndarray:
    """Hide the frame and ticks of axes, and return the points that the figure's layout then leaves them."""
    ax.set_axis_off()
    if (figure := ax.get_figure(root=True)) and (engine := figure.get_layout_engine()):
        engine.execute(figure)
    ax.apply_aspect()
    return room_of(ax)


def _shows_all(cells: Sequence[Axes], own: Sequence[Axes]) -> bool:
    """Say whether no panel is crushed, and as many names are whole as on the figure's own sheet."""

    def names(panels: Sequence[Axes]) -> int:
        texts = (text.get_text() for ax in panels for text in ax.texts)
        return sum(len(text) > 1 and any(map(str.isalpha, text)) and ELLIPSIS not in text for text in texts)

    shares = [np.divide(box(cell)[2:], box(full)[2:]) for cell, full in zip(cells, own, strict=False)]
    return np.min(shares) >= _TIGHTEST and names(cells) >= names(own)


def study_figure(section: str, title: str) -> Callable[[Callable[P, Captioned]], Callable[P, StudyFigure]]:
    """Make a function that draws return a `StudyFigure` of its own name instead, to be drawn later."""

    def decorate(draw: Callable[P, Captioned]) -> Callable[P, StudyFigure]:
        DRAWINGS[draw.__name__] = draw

        @wraps(draw)
        def later(*arguments: P.args, **options: P.kwargs) -> StudyFigure:
            name = draw.__name__
            return StudyFigure(name, section, title, partial(draw, *arguments, **options), drawing=name)

        return later

    return decorate


def panels(
    titles: Collection[str],
    columns: int,
    height: float,
    keys: Sequence[Key] = (),
    *,
    lettered: bool = True,
    shapes: bool = False,
    width: float = WIDTH,
) -> tuple[Figure, list[Axes]]:
    """Make a grid of equal cells, one under each title, over one legend. Two or more get letters."""
    figure, cells = keyed_sheet(keys, *grid(len(titles), columns, height), shapes=shapes, width=width)
    for ax, title, letter in zip(cells, titles, ascii_uppercase, strict=False):
        if title:
            heading(ax, title, letter if lettered and len(titles) > 1 else "")
    return figure, cells[: len(titles)]


def label_keys(results: Results) -> list[Key]:
    """Return the colours of the first few labellings that the user gave."""
    columns = (results.labels[name] for name in results.labels.columns[:MOST_LABELLINGS])
    return [Key.given(steps if is_ordered(steps := as_variable(own)) else own) for own in columns]
