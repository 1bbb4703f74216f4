"""ow.pl draws the report's figures within a user's axes, and leaves the rest of their figure alone."""

import io
import pydoc
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import omicweave as ow
from omicweave.io.results import read_table
from omicweave.plot.text import shown_texts

pytestmark = [pytest.mark.xdist_group("report"), pytest.mark.filterwarnings("error")]


def words(ax):
    return [text.get_text() for text in shown_texts(ax.child_axes)]


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[::-1, :, :3]


def test_every_figure_file_has_a_name(marked_up):
    files = read_table(marked_up.folder / "figures" / "captions.tsv")["figure"].tolist()
    assert ow.pl.names(marked_up.folder) == files
    assert set(files) <= set(dir(ow.pl))
    assert "cluster_gaps(study" in pydoc.plain(pydoc.render_doc(ow.pl))
    with pytest.raises(ow.InputError, match=r"no figure 'oncoprint'.*cluster_map, "):
        ow.pl.oncoprint(marked_up.folder)
    with pytest.raises(ow.InputError, match=r"no finished study.*marked_up"):
        ow.pl.survival(marked_up.folder.parent)


@pytest.mark.parametrize("layout", ["constrained", "tight"])
def test_all_panels_stay_within_their_axes_when_the_layout_moves_them(marked_up, layout):
    with mpl.rc_context({"font.size": 20, "axes.grid": True}):
        settings, figure = dict(mpl.rcParams), Figure((9, 4), dpi=60, layout=layout)
        holder = figure.subfigures(1, 1) if layout == "constrained" else figure
        ax, other = holder.subplots(1, 2, sharey=True, width_ratios=(3, 1))
        assert ow.pl.view_groups(marked_up.folder, ax=ax) is ax
        assert (dict(mpl.rcParams), figure.axes, other.get_ylim()) == (settings, [ax, other], (0, 1))
        assert "Tree of the views" in words(ax)
        assert "A" not in words(ax)
        figure.set_size_inches(7, 3)
        drawn = pixels(figure)
        for cell in ax.child_axes:
            cell.set_visible(False)
        rows, columns = np.nonzero((drawn != pixels(figure)).any(axis=2))
        for cell in ax.child_axes:
            cell.set_visible(True)
    inked = [columns.min(), rows.min(), columns.max(), rows.max()]
    margins = (inked - ax.bbox.extents) * [1, 1, -1, -1]
    assert (margins >= 0).all()
    assert (margins < 20).all()
    file = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format="svg", bbox_inches="tight")
    assert r"$x^2 \frac{$" in ElementTree.fromstring(file.getvalue()).itertext()


def test_axes_that_are_too_small_get_the_whole_figure_and_a_warning(marked_up):
    ax = Figure((1, 1)).subplots()
    with pytest.warns(UserWarning, match="Give it larger axes"):
        ow.pl.survival(marked_up.folder, ax=ax)
    assert "At risk" in words(ax)


def test_objects_give_the_figure_of_the_study_whatever_their_order(marked_up):
    clusters = read_table(marked_up.folder / "clusters.tsv", index="id")["weave"]
    survival = read_table(marked_up.folder / "prepared" / "survival.tsv", index="id")
    of_study, of_objects = ow.pl.survival(marked_up.folder), ow.pl.survival(clusters, survival[::-1])
    assert np.array_equal(pixels(of_study.figure), pixels(of_objects.figure))
    plt.close("all")
    with pytest.raises(ow.InputError, match="Make the same IDs its index"):
        ow.pl.survival(clusters, survival.reset_index())
    with pytest.raises(ow.InputError, match="numbers from 1"):
        ow.pl.survival(clusters - 1, survival)


def test_a_fusions_map_is_coloured_by_labels_that_are_matched_by_id():
    fusion = ow.fuse({"rna": pd.DataFrame({"a": [1, 2, 3, 11, 12], "b": [1, 0, 2, 9, 8]})}, clusters=2)
    ax = ow.pl.cluster_map(
        fusion, pd.Series({4: "y", 3: "y", 2: "x", 1: "x", 0: "x"}), ax=Figure().subplots()
    )
    by_cluster, by_label = (
        [line.get_xydata().tolist() for line in cell.lines if line.get_zorder() == 3]
        for cell in ax.child_axes
    )
    assert (by_cluster, len(by_cluster)) == (by_label, 2)
