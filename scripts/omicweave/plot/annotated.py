"""A heat map in blocks, each with its own colour scale, under tracks that describe its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap, Normalize, to_rgb

from omicweave.plot.axis import NAME_PITCH, Scale, number
from omicweave.plot.key import Key
from omicweave.plot.sheet import box, reserve, shifted
from omicweave.plot.strips import STRIP, rectangles
from omicweave.plot.style import BODY, DIVERGING, INK, MUTED, RAMPS, SMALL
from omicweave.plot.text import shorten, shorten_all, widest, width, write
from omicweave.views.assays import Colours

Track: TypeAlias = Key | pd.Series
"""Classes, or numbers by item."""

_HEAD = 16.0  # points above each block, for its title and scale
_RAMP = 44.0  # the length of a colour scale
_FEWEST_SLOTS, _GAP_SHARE = 600, 0.006
_TRACK_RAMP = RAMPS["green"]
_CALLS = ListedColormap(["#E8EAEC", INK]).with_extremes(bad="white")


@dataclass(frozen=True)
class Block:
    """Features x items in one unit."""

    title: str
    values: pd.DataFrame
    scale: Scale
    """A ``whole`` one is for calls of 0 and 1."""
    colours: Colormap
    marks: np.ndarray
    """The colour, as RGBA, beside each row."""
    notes: Sequence[str] = ()
    """What to write after each row."""


def shades(unit: Colours | None, values: np.ndarray) -> tuple[Scale, Colormap]:
    """Return the scale and the colours of values in an assay's unit, or else of z-scores."""
    if unit is None:
        return Scale("z-score", -2.5, 2.5), DIVERGING
    if unit.ramp == "ink":
        return Scale(unit.label, 0, 1, whole=True), _CALLS
    if np.isfinite(unit.low):
        return Scale(unit.label, unit.low, unit.high), RAMPS[unit.ramp]
    reach = float(np.nanquantile(np.abs(values[values != 0]), 0.98))
    return Scale(unit.label, -reach, reach), RAMPS[unit.ramp]


def annotated_height(
    tracks: Sequence[Track], blocks: Sequence[Block], pitch: float = NAME_PITCH + 0.1
) -> float:
    """Return the points that a map needs with rows `pitch` apart, by default just enough for their names."""
    return STRIP * len(tracks) + sum(_HEAD + pitch * len(block.values) for block in blocks)


def annotated_heatmap(ax: Axes, items: pd.Index, tracks: Sequence[Track], blocks: Sequence[Block]) -> None:
    """Draw the items in the order given. If they are sorted by the first track, gaps part its classes."""
    _, _, wide, tall = box(ax)
    pitch = (tall - annotated_height(tracks, blocks, 0)) / sum(len(block.values) for block in blocks)
    room = 0.24 * wide
    titles = shorten_all([own.title if isinstance(own, Key) else own.name for own in tracks], room, SMALL)
    names = [shorten_all(block.values.index, room, SMALL) if pitch >= NAME_PITCH else [] for block in blocks]
    spans = [_span(track.reindex(items)) for track in tracks if isinstance(track, pd.Series)]
    after = [*(note for block in blocks for note in block.notes), *(_span_text(span) for span in spans)]
    left = max(widest(titles, SMALL) + 4, *(widest(own, SMALL) + STRIP + 1 for own in names))
    reserve(ax, left=left, right=widest(after, SMALL) + 4 * bool(after))
    slots = _slots(
        tracks[0].codes_of(items) if tracks and isinstance(tracks[0], Key) else np.zeros(len(items))
    )

    for place, (track, title) in enumerate(zip(tracks, titles, strict=True)):
        top, middle = place * STRIP, (place + 0.5) * STRIP - 0.7
        if isinstance(track, Key):
            colours = track.colours_of(items)
        else:
            span = _span(track.reindex(items))
            colours = _TRACK_RAMP(0.1 + 0.9 * Normalize(*span)(track.reindex(items).to_numpy(dtype=float)))
            _label(ax, 1, middle, _span_text(span), 3, color=MUTED)
        _paint(ax, colours[None], slots, top, top + STRIP - 1.4)
        _label(ax, 0, middle, title, -3, color=MUTED)
    if tracks and isinstance(tracks[0], Key) and (slots < 0).any():
        _name_classes(ax, tracks[0], tracks[0].codes_of(items), slots)

    top = STRIP * len(tracks)
    for block, own in zip(blocks, names, strict=True):
        top += _HEAD
        _head(ax, block, top)
        edges = top + pitch * np.arange(len(block.values) + 1)
        norm = Normalize(block.scale.low, block.scale.high)
        values = block.values.reindex(columns=items).to_numpy(dtype=float)
        _paint(ax, block.colours(norm(np.ma.masked_invalid(values))), slots, top, edges[-1])
        if block.scale.whole:
            ax.hlines(edges[1:-1], 0, 1, color="white", linewidth=1)
        near, far = np.array([-2, 2 - STRIP]) / box(ax)[2]
        rectangles(ax, far, near, edges[:-1], edges[1:], block.marks).set(clip_on=False, antialiased=False)
        for texts, edge, offset in ((own, 0, -STRIP), (block.notes if own else (), 1, 3)):
            for text, y in zip(texts, edges + pitch / 2, strict=False):
                _label(ax, edge, y, text, offset)
        top = edges[-1]
    ax.set(xlim=(0, 1), ylim=(tall, 0))


def _slots(codes: np.ndarray) -> np.ndarray:
    """The item in each column of the picture, or -1 in a gap."""
    slots = np.repeat(np.arange(len(codes)), -(-_FEWEST_SLOTS // len(codes)))
    starts = np.flatnonzero(np.diff(codes[slots])) + 1
    if len(starts) >= len(np.unique(codes)):
        return slots
    return np.insert(slots, np.repeat(starts, round(_GAP_SHARE * len(slots))), -1)


def _paint(ax: Axes, colours: np.ndarray, slots: np.ndarray, top: float, bottom: float) -> None:
    picture = np.where(slots[:, None] < 0, 255, (255 * colours[:, slots]).round()).astype(np.uint8)
    ax.imshow(picture[..., :3], extent=(0, 1, bottom, top), aspect="auto", interpolation="nearest")


def _label(ax: Axes, x: float, y: float, text: str, offset: float, size: float = SMALL, **style: str) -> None:
    beside = shifted(ax, ax.transData, right=offset, up=-0.36 * size)
    write(ax, x, y, text, size, transform=beside, **{"ha": "right" if offset < 0 else "left"} | style)


def _span(numbers: pd.Series) -> tuple[float, float]:
    """The range of a track's colours, which a few extreme values do not stretch."""
    low, high = numbers.quantile([0.02, 0.98], interpolation="nearest")
    return (low, high) if low < high else (numbers.min(), numbers.max())


def _span_text(span: tuple[float, float]) -> str:
    return f"{number(span[0])} to {number(span[1])}"


def _name_classes(ax: Axes, key: Key, codes: np.ndarray, slots: np.ndarray) -> None:
    shown = np.where(slots < 0, -1, codes[slots])
    for start, end in pairwise(np.flatnonzero(np.diff(shown, prepend=-2, append=-2))):
        code = shown[start]
        if code >= 0 and (end - start) / len(slots) * box(ax)[2] > width(key.names[code], SMALL) + 1:
            ink = INK if sum(to_rgb(key.colours[code])) > 1.4 else "white"
            _label(
                ax,
                (start + end) / 2 / len(slots),
                STRIP / 2 - 0.7,
                key.names[code],
                0,
                ha="center",
                color=ink,
            )


def _head(ax: Axes, block: Block, top: float) -> None:
    """Write the block's title on the left, and its scale on the right."""
    wide, y, scale = box(ax)[2], top - 5.5, block.scale
    low, high = ("", "") if scale.whole else (number(scale.low, 2), number(scale.high, 2))
    levels, length = (np.ones(1), 5.0) if scale.whole else (np.linspace(0, 1, 32, endpoint=False), _RAMP)
    end = 1 - (width(high, SMALL) + 3) / wide
    start = end - length / wide
    lefts = np.linspace(start, end, len(levels), endpoint=False)  # the blocks overlap, or seams would show
    rectangles(ax, lefts, end, y - 2.5, y + 2.5, block.colours(levels)).set(antialiased=False)
    _label(ax, end, y, high, 3)
    _label(ax, start, y, low, -3)
    _label(ax, start, y, scale.label, -width(low, SMALL) - 7, color=MUTED)
    _label(ax, 0, y, shorten(block.title, start * wide - width(low + scale.label, SMALL) - 15), 0, BODY)
