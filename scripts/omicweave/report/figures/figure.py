"""A figure of a study, which is drawn only when it is saved, and what such figures share."""

import gc
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from string import ascii_uppercase
from typing import ParamSpec

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.sheet import WIDTH, grid, heading, save
from omicweave.plot.style import house_style
from omicweave.report.results import Results
from omicweave.report.wording import MOST_LABELLINGS

Captioned = tuple[Figure, str]
P = ParamSpec("P")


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

    def save(self, folder: Path) -> str:
        """Draw the figure, write it as PDF and PNG, and return its caption."""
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


def study_figure(section: str, title: str) -> Callable[[Callable[P, Captioned]], Callable[P, StudyFigure]]:
    """Make a function that draws return a `StudyFigure` of its own name instead, to be drawn later."""

    def decorate(draw: Callable[P, Captioned]) -> Callable[P, StudyFigure]:
        @wraps(draw)
        def later(*arguments: P.args, **options: P.kwargs) -> StudyFigure:
            return StudyFigure(draw.__name__, section, title, partial(draw, *arguments, **options))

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
    return [Key.given(results.labels[name]) for name in results.labels.columns[:MOST_LABELLINGS]]
