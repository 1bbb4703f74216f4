"""A sheet that lies within the axes of somebody else's figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.transforms import Bbox, TransformedBbox

from omicweave.plot.text import shown_texts

_SMALLEST = 0.2  # Matplotlib sets no text below one point


def room_of(host: Axes) -> np.ndarray:
    """Return the width and height of axes in points."""
    return np.array(host.bbox.size) * 72 / host.figure.dpi


class Inset:
    """A sheet of ``size`` points that is stretched over its host, wherever a later layout puts that.

    It is the locator of its cells, whose own positions are shares of the sheet. Where the host is the
    smaller, text and marks shrink with it.
    """

    def __init__(self, host: Axes, size: np.ndarray, lettered: bool) -> None:
        self.host, self.size, self.lettered, self._scale = host, size, lettered, 1.0

    @property
    def cells(self) -> list[Axes]:
        """The axes that have been made on it."""
        return [ax for ax in _cells_on(self.host) if inset_of(ax) is self]

    def add_cell(self, shares: tuple[float, float, float, float]) -> Axes:
        """Make axes from their left, bottom, width and height."""
        ax = self.host.inset_axes(shares)
        ax.set(position=shares, axes_locator=self)
        return ax

    def __call__(self, ax: Axes, renderer: object = None) -> Bbox:
        scale = float(np.clip((room_of(self.host) / self.size).min(), _SMALLEST, 1))
        if not np.isclose(scale, self._scale):
            self._rescale(scale)
        within = self.host.transAxes - self.host.figure.transSubfigure
        return TransformedBbox(ax.get_position(original=True), within).frozen()

    def _rescale(self, scale: float) -> None:
        change, self._scale = scale / self._scale, scale
        for text in shown_texts(self.cells):
            text.set_fontsize(change * float(text.get_fontsize()))
        for cell in self.cells:
            cell.tick_params(pad=2 * scale, length=2.5 * scale)
            for line in cell.lines:
                line.set_markersize(change * line.get_markersize())
            for dots in cell.collections:
                if isinstance(dots, PathCollection):
                    dots.set_sizes(change**2 * dots.get_sizes())

    def is_clear(self) -> bool:
        """Say whether all texts keep off each other and within the host."""
        for cell in self.cells:
            cell.apply_aspect(self(cell))
        extents = [text.get_window_extent().extents for text in shown_texts(self.cells)]
        slack = self.host.figure.dpi / 72 * self._scale  # a text's box is larger than its letters
        corners = np.reshape(extents, (-1, 2, 2))
        low, high = corners[:, 0] + slack, corners[:, 1] - slack
        meet = ((low[:, None] < high) & (low < high[:, None])).all(axis=2)
        outside = (low < self.host.bbox.min) | (high > self.host.bbox.max)
        return not (np.triu(meet, 1).any() or outside.any())


_CURRENT: ContextVar[Inset | None] = ContextVar("inset", default=None)


def current_inset() -> Inset | None:
    """Return the inset that a new sheet is to be made on, if there is one."""
    return _CURRENT.get()


def inset_of(ax: Axes) -> Inset | None:
    """Return the inset that a cell lies on, if it does."""
    return locator if isinstance(locator := ax.get_axes_locator(), Inset) else None


def _cells_on(host: Axes) -> list[Axes]:
    return [ax for ax in host.child_axes if isinstance(ax, Axes) and inset_of(ax)]


@contextmanager
def within(host: Axes, size: np.ndarray, *, lettered: bool) -> Iterator[Inset]:
    """Make the next sheet in the host's area, in place of any earlier one."""
    for ax in _cells_on(host):
        ax.remove()
    token = _CURRENT.set(inset := Inset(host, size, lettered))
    try:
        yield inset
    finally:
        _CURRENT.reset(token)
