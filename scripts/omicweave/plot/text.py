"""Measure, shorten and write text. Whatever a name holds, it is shown as text."""

import os.path
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from omicweave.plot.style import BODY, FONT

ELLIPSIS = "…"
_LONGEST = 240  # characters; more than fit on any line of a figure


def font_file(family: str) -> str:
    """Return the path of a family's regular font."""
    return font_manager.findfont(font_manager.FontProperties(family=[family]))


def _font(family: str) -> FT2Font:
    """Never keep it: forked processes would share its place in the file, so Matplotlib opens it anew."""
    return font_manager.get_font(font_file(family))


@cache
def _installed_families() -> list[str]:
    """List the machine's own regular fonts, the sans-serif ones first."""
    families = {
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and not font.fname.startswith(mpl.get_data_path())
    }
    return sorted(families, key=lambda name: ("Sans" not in name, name))


@cache
def _family_with(character: str) -> str | None:
    if _font(FONT).get_char_index(ord(character)):
        return FONT
    having = (name for name in _installed_families() if _font(name).get_char_index(ord(character)))
    return next(having, None)


@cache
def _advance(character: str) -> float:
    font = _font(_family_with(character) or FONT)
    return font.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM


def printable(name: object) -> str:
    """Put a name on one line, spelling out by code point any character that no font has."""
    text = " ".join(str(name).split())
    if len(text) > _LONGEST:
        text = text[: _LONGEST // 2] + ELLIPSIS + text[-_LONGEST // 2 :]
    return "".join(c if c.isprintable() and _family_with(c) else f"U+{ord(c):04X}" for c in text)


def width(text: str, size: float = BODY) -> float:
    """Return the width of a line in points, without drawing it."""
    return size * sum(map(_advance, printable(text)))


def widest(texts: Iterable[str], size: float = BODY) -> float:
    """Return the width of the widest line in points."""
    return max((width(text, size) for text in texts), default=0.0)


def shorten(name: object, room: float, size: float = BODY) -> str:
    """Cut the middle out of a name that is wider than ``room`` points."""
    text = shown = printable(name)
    kept = len(text)
    while kept > 1 and (excess := width(shown, size) - room) > 0:
        kept = max(1, kept - max(1, int(excess / size)))
        shown = text[: kept - kept // 2] + ELLIPSIS + text[len(text) - kept // 2 :]
    return shown


def shorten_all(names: Iterable[object], room: float, size: float = BODY) -> list[str]:
    """Shorten names to ``room`` points, giving up first the start and the end that all share."""
    texts = [printable(name) for name in names]
    for step in (1, -1):
        if widest(texts, size) > room:
            shared = len(os.path.commonprefix([text[::step] for text in texts]))  # noqa: RUF071
            if len(texts) > 1 and shared > 8:
                texts = [(ELLIPSIS + text[::step][shared - 4 :])[::step] for text in texts]
    return [shorten(text, room, size) for text in texts]


def wrap(text: str, room: float, size: float = BODY) -> list[str]:
    """Break a text into two even lines if it is wider than ``room`` points."""
    words = printable(text).split(" ")
    if width(text, size) <= room or len(words) == 1:
        return [shorten(text, room, size)]
    breaks = ([" ".join(words[:place]), " ".join(words[place:])] for place in range(1, len(words)))
    return [shorten(line, room, size) for line in min(breaks, key=lambda lines: widest(lines, size))]


@lru_cache(4096)
def _set_width(text: str, families: tuple[str, ...], weight: str) -> float:
    """Return the width of a line as it is set, with its kerning, in font sizes."""
    font = font_manager.FontProperties(family=list(families), style="normal", weight=weight, size=1)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


class _Line(Text):
    """Text that is placed without measuring its box anew for each format, which halves its cost."""

    def draw(self, renderer: RendererBase) -> None:
        text, angle, font = self.get_text(), self.get_rotation(), self.get_fontproperties()
        is_anchored = self.get_verticalalignment() == "baseline" and (
            not angle or self.get_rotation_mode() == "anchor"
        )
        is_plain = text.isprintable() and not (self.get_parse_math() or self.get_usetex())
        is_bare = not (self.get_bbox_patch() or self.get_path_effects() or self.get_clip_on())
        x, y = self.get_transform().transform(self.get_unitless_position())
        if not (is_anchored and is_plain and is_bare and text and self.get_visible() and np.isfinite(x + y)):
            super().draw(renderer)
            return
        if before := {"left": 0, "center": 0.5, "right": 1}[self.get_horizontalalignment()]:
            before *= _set_width(text, tuple(font.get_family()), font.get_weight())
            before *= float(np.asarray(renderer.points_to_pixels(font.get_size_in_points())))
            x, y = x - before * np.cos(np.radians(angle)), y - before * np.sin(np.radians(angle))
        pen = renderer.new_gc()
        pen.set_foreground(to_rgba(self.get_color(), self.get_alpha()))
        y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
        renderer.draw_text(pen, x, y, text, font, angle, ismath=False, mtext=self)
        pen.restore()
        self.stale = False


def write(ax: Axes, x: float, y: float, text: str, size: float = BODY, **style: Any) -> Text:
    """Write one line, never as mathematics, in installed fonts that have its letters."""
    text = printable(text)
    families = dict.fromkeys([FONT, *(_family_with(character) for character in text)])
    artist = _Line(x, y, text, size=size, family=list(families), parse_math=False, clip_on=False, **style)
    artist.set_fontfeatures(["-liga"])  # a ligature would make the PDF embed the font a second time
    ax.add_artist(artist)
    return artist


def shown_texts(cells: Iterable[Axes]) -> list[Text]:
    """Return all that is written on these axes and at their ticks."""
    texts: list[Text] = []
    for ax in cells:
        texts += ax.texts
        for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
            texts += axis.get_ticklabels() if axis.get_visible() else []
    return texts
