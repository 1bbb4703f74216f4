"""Each panel shows the numbers that it was given, at any size, with no label over another."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path
from scipy.cluster import hierarchy

from drawing import faults, shown_texts
from omicweave.plot.axis import Scale
from omicweave.plot.curves import kaplan_meier
from omicweave.plot.dendrogram import dendrogram, leaf_order, sideways_dendrogram
from omicweave.plot.diagram import rule_graph
from omicweave.plot.heatmap import harmonic_table, table_heatmap
from omicweave.plot.key import Key, legend
from omicweave.plot.maps import point_map
from omicweave.plot.sheet import sheet
from omicweave.plot.style import FOUND, GIVEN, house_style

pytestmark = pytest.mark.filterwarnings("error")

# Machado, Oliveira and Fernandes's simulations of protanopia, deuteranopia and tritanopia.
COLOUR_BLINDNESS = [
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]


@pytest.fixture
def ax():
    with house_style():
        yield sheet((300, [1]), width=320)[1][0]


def texts(ax):
    return [text.get_text() for text in shown_texts(ax.figure)]


def groups_of(names, count=3):
    return Key.found(pd.Series(np.arange(len(names)) % count + 1, names), "Group")


@pytest.mark.parametrize("palette", [FOUND, GIVEN])
@pytest.mark.parametrize("eyes", COLOUR_BLINDNESS)
def test_colours_stay_apart_under_colour_blindness(palette, eyes):
    rgb = np.array([to_rgb(colour) for colour in palette])
    seen = np.clip(((rgb + 0.055) / 1.055) ** 2.4 @ np.transpose(eyes), 0, 1)
    x, y, z = np.cbrt([[0.434, 0.376, 0.19], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]] @ seen.T)
    lab = np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])
    assert min(np.linalg.norm(one - other) for one, other in combinations(lab, 2)) > 12


def test_rare_labels_share_one_colour_and_gaps_get_another():
    labels = pd.Series([f"c{size}" for size in range(1, 16) for _ in range(size)] + [None], name="kind")
    key = Key.given(labels)
    assert key.names == [*(f"c{size}" for size in range(4, 16)), "3 more"]
    assert key.codes_of([0, 5, 6, 120, "absent"]).tolist() == [12, 12, 0, -1, -1]


def test_ordered_levels_darken_and_a_further_track_takes_other_colours():
    stages = Key.given(
        pd.Series(pd.Categorical(["high", "low", "mid"], ["low", "mid", "high"], ordered=True))
    )
    assert stages.names == ["low", "mid", "high"]
    assert (np.diff([sum(to_rgb(colour)) for colour in stages.colours]) < 0).all()
    assert len({*stages.colours, *stages.unlike([stages]).colours}) == 6
    first, same, other = (Key.given(pd.Series([*names])) for names in ("abcd", "bd", "wxyz"))
    assert same.unlike([first]).colours == first.colours[1::2]
    assert len({*first.colours, *other.unlike([first]).colours}) == 8


def test_a_legend_leaves_out_a_cluster_that_nobody_is_in(ax):
    legend(ax, [Key.found(pd.Series([1, 3]), "Cluster")])
    assert texts(ax) == ["Cluster", "1", "3"]


def test_a_dendrogram_has_scipys_order_and_branches(ax):
    linkage = hierarchy.linkage(np.random.default_rng(0).normal(size=(20, 3)), "ward")
    dendrogram(ax, linkage, [f"leaf {leaf}" for leaf in range(20)])
    expected = hierarchy.dendrogram(linkage, no_plot=True)
    corners = np.column_stack([np.ravel(expected["icoord"]) / 10 - 0.5, np.ravel(expected["dcoord"])])
    drawn = np.vstack([line.get_xydata() for line in ax.lines]).round(9)
    assert set(map(tuple, corners.round(9))) <= set(map(tuple, drawn))
    assert [text for text in texts(ax) if "leaf" in text] == [f"leaf {leaf}" for leaf in expected["leaves"]]


def test_a_chain_of_100000_leaves_takes_a_bounded_number_of_lines(ax):
    size = 100_000
    merges = np.arange(size - 1)
    linkage = np.column_stack([merges + 1, np.r_[0, size + merges[:-1]], merges + 1, merges + 2]).astype(
        float
    )
    names = [str(leaf) for leaf in range(size)]
    dendrogram(ax, linkage, names, groups=groups_of(names), bars=[groups_of(names)])
    assert leaf_order(linkage).tolist() == list(range(size))[::-1]
    assert sum(len(line.get_xdata()) for line in ax.lines) < 20_000
    assert len(ax.collections[0].get_paths()) <= 1500


@pytest.mark.parametrize(("views", "named"), [(2, True), (30, True), (400, False)])
def test_views_are_named_when_they_fit(ax, views, named):
    names = [f"view_{view}" for view in range(views)]
    linkage = hierarchy.linkage(np.random.default_rng(0).normal(size=(views, 2)), "ward")
    sideways_dendrogram(ax, linkage, names, groups_of(names, 20))
    assert set(names) & set(texts(ax)) == (set(names) if named else set())
    assert faults(ax.figure) == []


@pytest.mark.parametrize("spread", [0, 1e-9, 0.01, 1])
def test_crowded_points_are_all_named(ax, spread):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(3, 2)).repeat(6, axis=0) + spread * rng.normal(size=(18, 2))
    names = [f"Cell type {point}" for point in range(18)]
    point_map(ax, pd.DataFrame(points, names, ["Axis 1", "Axis 2"]), groups_of(names))
    assert set(names) <= set(texts(ax))
    assert faults(ax.figure) == []


@pytest.mark.parametrize("views", [2, 12, 25, 1000])
def test_a_similarity_map_is_square_and_legible(ax, views):
    names = [f"a fairly long name {view}" for view in range(views)]
    table = pd.DataFrame(np.random.default_rng(0).random((views, views)), names, names)
    table_heatmap(ax, table, Scale("RV", 0, 1), groups=groups_of(names), square=True)
    assert ax.bbox.width == pytest.approx(ax.bbox.height)
    assert faults(ax.figure) == []


def test_harmonic_means_are_those_of_precision_and_recall(ax):
    clusters = pd.Series([1, 1, 1, 2, 2, 2], list("abcdef"))
    harmonic_table(ax, clusters, pd.Series(["y", "y", "y", "x", "x", None], list("edcbaf")))
    assert [text for text in texts(ax) if "." in text] == ["0.80", "0.00", "0.33", "0.80"]


def test_counts_stand_in_the_cells_of_their_label_and_cluster(ax):
    clusters = pd.Series([1, 1, 1, 2, 2, 2], list("abcdef"))
    harmonic_table(ax, clusters, pd.Series(["y", "y", "y", "x", "x", None], list("edcbaf")), counted=True)
    cells = [text for text in ax.texts if text.get_transform() is ax.transData]
    written = {tuple(np.round(text.get_position())): text.get_text() for text in cells}
    assert written == {(0, 0): "2", (1, 0): "0", (0, 1): "1", (1, 1): "2"}


def test_the_numbers_at_risk_stand_under_their_ticks(ax):
    table = pd.DataFrame(
        {"time": [0, 10, 25, 50], "at_risk": [17, 17, 13, 7], "survival": [1, 0.8, 0.5, 0.3]}
    )
    table = table.assign(cluster=1, censored=0, lower=0.0, upper=1.0)
    kaplan_meier(ax, table, groups_of(["1"]))
    assert ax.get_xticks().tolist() == [0, 10, 20, 30, 40, 50]
    assert [text.get_text() for text in ax.texts][-7:] == ["Cluster 1", "17", "17", "13", "7", "7", "7"]
    assert faults(ax.figure) == []


def test_every_rule_lies_below_those_it_needs(ax):
    edges = [("fetch", "prepare"), ("prepare", "report"), ("logo", "report")]
    edges += [
        edge for step in "abcdef" for edge in (("prepare", f"method_{step}"), (f"method_{step}", "report"))
    ]
    rule_graph(ax, edges)
    height = {text.get_text(): text.get_position()[1] for text in ax.texts}
    assert all(height[before] > height[after] for before, after in edges)
    assert faults(ax.figure) == []


def test_implied_arrows_are_left_out_and_the_others_pass_no_box(ax):
    needed = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "z"), ("a", "y"), ("y", "z")]
    rule_graph(ax, [*needed, ("a", "c"), ("a", "z")], {"b": "A stage"}, kept=[("a", "c"), ("b", "y")])
    arrows = [patch.get_path() for patch in ax.patches if isinstance(patch, FancyArrowPatch)]
    boxes = [patch.get_bbox().padded(-2) for patch in ax.patches if isinstance(patch, FancyBboxPatch)]
    assert (len(arrows), len(boxes)) == (len(needed) + 1, 6)
    shafts = [Path(arrow.to_polygons(closed_only=False)[0]) for arrow in arrows]
    assert not any(shaft.intersects_bbox(box, filled=False) for shaft in shafts for box in boxes)
    assert "A stage" in texts(ax)
