"""A figure that is not drawn yet, with its name and caption."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from omicweave.plot.key import Key
from omicweave.plot.sheet import save
from omicweave.plot.style import house_style
from omicweave.report.results import Results
from omicweave.report.wording import MOST_LABELLINGS


@dataclass(frozen=True)
class StudyFigure:
    """One figure of a study."""

    name: str
    """The name of its files."""
    section: str
    """The part of the report that shows it: a key of ``report.page.SECTIONS``."""
    title: str
    caption: str
    draw: Callable[[], Figure]
    replaces: tuple[str, ...] = ()
    """The general figures that show the same, and so are not drawn."""

    def save(self, folder: Path) -> None:
        """Draw the figure, and write it as PDF and PNG."""
        # Drawing makes so many objects that collecting them as it goes would take a quarter of the time.
        collecting = gc.isenabled()
        gc.disable()
        try:
            with house_style():
                save(self.draw(), folder, self.name)
        finally:
            gc.collect(0)
            if collecting:
                gc.enable()


def label_keys(results: Results) -> list[Key]:
    """Return the colours of the first few labellings that the user gave."""
    return [Key.given(results.labels[name]) for name in results.labels.columns[:MOST_LABELLINGS]]
