"""A finished figure as the bytes of a PNG, a PDF and an SVG file."""

import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patheffects import Normal
from PIL import Image

from omicweave.plot.style import FONT, PRINT_DPI
from omicweave.plot.text import font_file, shown_texts

_COMMON = frozenset(map(chr, range(32, 127))) | frozenset("…−–·×≥≤±²₀₁’“”")
_FINE = 2.0  # pixels to a point, at which a viewer that smooths an image no longer blurs its cells


def file_contents(figure: Figure) -> dict[str, bytes]:
    """Return the contents of each file by its suffix; the same figure always gives the same bytes."""
    texts, small_font = shown_texts(figure.axes), _small_font()[1]
    borrowed = any(text.get_fontfamily() != [FONT] for text in texts)
    bold = [text for text in texts if text.get_fontweight() == "bold"]
    if all(_COMMON.issuperset(text.get_text()) for text in texts):
        for text in texts:
            if (text.get_fontweight(), text.get_fontstyle()) == ("normal", "normal"):
                text.get_fontproperties().set_file(small_font)
    contents = {"png": _png(figure)}
    for image in (image for ax in figure.axes for image in ax.images):
        _embed_unsampled(image)

    for text in bold:  # as an outline: embedding a second font would cost more than drawing the panel
        text.set_path_effects([Normal()])
    # An installed font may hold PostScript outlines, which cannot be embedded as TrueType.
    contents["pdf"] = _vector(figure, "pdf", {"pdf.fonttype": 3 if borrowed else 42}, CreationDate=None)
    for text in bold:
        text.set_path_effects([])

    for text in texts:  # an SVG only names its fonts; Verdana is as wide as ours
        text.set_fontfamily([*text.get_fontfamily(), "sans-serif"])
    settings = {"svg.fonttype": "none", "svg.hashsalt": "omicweave", "font.sans-serif": [FONT, "Verdana"]}
    return contents | {"svg": _vector(figure, "svg", settings, Date=None)}


@cache
def _small_font() -> tuple[TemporaryDirectory[str], Path]:
    """Cut the font down to the common characters, in a folder that lasts as long as the process.

    Every PDF embeds a subset of its font, and to cut that from the whole would take a third of the time.
    """
    from fontTools import subset

    options = subset.Options(hinting=False, glyph_names=True, legacy_kern=True)
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "FFTM"]
    cutter, folder = subset.Subsetter(options), TemporaryDirectory()
    cutter.populate(text="".join(_COMMON))
    with subset.load_font(font_file(FONT), options) as font:
        cutter.subset(font)
        font.save(path := Path(folder.name) / "font.ttf")
    return folder, path


def _embed_unsampled(image: AxesImage) -> None:
    """Spare an image the resampling to print resolution, which only makes more pixels to compress."""
    values = image.get_array()
    assert values is not None
    points = np.flip(image.get_window_extent().size) * 72 / image.figure.dpi
    down, across = np.ceil(_FINE * np.abs(points) / values.shape[:2]).astype(int).clip(1)
    image.set(data=values.repeat(down, axis=0).repeat(across, axis=1), interpolation="none")


def _vector(figure: Figure, suffix: str, settings: Mapping[str, object], **metadata: None) -> bytes:
    file = io.BytesIO()
    with mpl.rc_context(settings):  # type: ignore[arg-type]
        figure.savefig(file, format=suffix, dpi=PRINT_DPI, metadata={"Creator": "omicweave", **metadata})
    return file.getvalue()


def _png(figure: Figure) -> bytes:
    canvas, file = FigureCanvasAgg(figure), io.BytesIO()
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image.save(file, "png", compress_level=1, dpi=(figure.dpi, figure.dpi))
    return file.getvalue()
