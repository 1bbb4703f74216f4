"""The files of a figure: what they hold, and that they depend on nothing but the figure."""

import io
import os
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from omicweave.plot.formats import file_contents
from omicweave.plot.sheet import heading, sheet
from omicweave.plot.style import house_style
from omicweave.plot.text import write
from omicweave.report.figures.figure import StudyFigure
from omicweave.stages.figures import _save_side_by_side

NAME = "<b>&amp; $x$ Ω"


def small(title=NAME):
    figure, (ax,) = sheet((50, [1]), width=120)
    heading(ax, title, "A")
    ax.scatter(*np.random.default_rng(0).random((2, 500)), rasterized=True)
    return figure, title


def test_the_svg_has_text_as_text_and_the_png_has_the_drawn_pixels():
    with house_style():
        figure, _ = small()
        (canvas := FigureCanvasAgg(figure)).draw()
        drawn, files = np.array(canvas.buffer_rgba())[..., :3], file_contents(figure)
    svg = ElementTree.fromstring(files["svg"])
    assert [text.text for text in svg.findall(".//{*}text")] == ["A", NAME]
    assert (len(svg.findall(".//{*}image")), svg.findall(".//{*}use")) == (1, [])
    image = Image.open(io.BytesIO(files["png"]))
    assert np.array_equal(image, drawn)
    assert image.info["dpi"] == pytest.approx((200, 200), abs=0.1)


@pytest.mark.parametrize("style", [{}, {"ha": "right"}, {"ha": "center", "rotation": 90}])
def test_a_line_is_placed_where_matplotlib_would_put_it(style):
    pictures = []
    with house_style():
        for is_ours in (True, False):
            figure, (ax,) = sheet((90, [1]), width=120)
            text = write(ax, 0.5, 0.5, "AVAWAY 12", rotation_mode="anchor", **style)
            text.__class__ = type(text) if is_ours else Text
            (canvas := FigureCanvasAgg(figure)).draw()
            pictures.append(np.array(canvas.buffer_rgba(), int))
    assert np.abs(pictures[0] - pictures[1]).max() < 64 < np.ptp(pictures[0])


def test_forked_processes_write_the_same_bytes_and_a_lost_one_is_made_up_for(tmp_path):
    job = os.getpid()
    figures = [StudyFigure(name, "", "", lambda name=name: small(name)) for name in "ab"]
    figures.append(StudyFigure("c", "", "", lambda: small("c") if os.getpid() == job else os._exit(1)))
    for threads in (1, 3):
        assert _save_side_by_side(figures, tmp_path / str(threads), threads) == {name: name for name in "abc"}
    alone, forked = ({path.name: path.read_bytes() for path in (tmp_path / n).iterdir()} for n in "13")
    assert (len(alone), alone) == (9, forked)
