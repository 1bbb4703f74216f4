"""A study's figures: which are drawn, that their labels are clear, and that they repeat."""

import re

import matplotlib as mpl
import pytest

from drawing import faults, shown_texts
from omicweave.io.results import read_table
from omicweave.papers.figures.numbering import paper_figures
from omicweave.plot.style import house_style
from omicweave.report.figures.listing import study_figures
from omicweave.report.results import Results

pytestmark = pytest.mark.xdist_group("report")


def figures_of(study, layout=None):
    extra = paper_figures(study.folder, study.settings | {"paper_figures": layout})
    return {figure.name: figure for figure in study_figures(Results(study.folder, study.settings), extra)}


def assert_clear(figures):
    with house_style():
        for figure in figures:
            drawn, caption = figure.draw()
            assert (figure.name, faults(drawn)) == (figure.name, [])
            texts = [figure.title, caption, *(text.get_text() for text in shown_texts(drawn))]
            assert not [text for text in texts if re.search(r"\bentit(y|ies)\b", text, re.IGNORECASE)]


def test_each_caption_has_its_pdf_and_png_and_no_file_holds_a_users_name(marked_up):
    names = read_table(marked_up.folder / "figures" / "captions.tsv")["figure"].tolist()
    assert names == [
        *(
            "cluster_map",
            "cluster_gaps",
            "cluster_support",
            "cluster_numbers",
            "consensus_matrices",
            "clusters_and_labels",
            "cluster_views",
            *("markers", "loadings", "survival", "clinical_variables"),
        ),
        *("methods", "similarity_matrices", "view_groups", "view_similarity", "membership"),
    ]
    files = {path.name for path in (marked_up.folder / "figures").iterdir()}
    assert files == {
        "captions.tsv",
        *(f"{name}.{suffix}" for name in names for suffix in ("pdf", "png", "svg")),
    }


@pytest.mark.parametrize("study", ["marked_up", "noise"])
def test_no_label_covers_another(request, study):
    assert_clear(figures_of(request.getfixturevalue(study)).values())


def test_no_label_covers_another_in_the_figures_of_a_consensus(marked_up):
    figures = study_figures(Results(marked_up.folder, marked_up.settings | {"methods": []}))[-3:]
    assert [figure.name for figure in figures] == ["consensus_trees", "entity_map", "ari_over_cuts"]
    assert_clear(figures)


def test_markup_in_a_views_name_is_drawn_as_text(marked_up):
    with house_style():
        shown = [text.get_text() for text in shown_texts(figures_of(marked_up)["view_groups"].draw()[0])]
    for name in list(marked_up.settings["views"])[:3]:
        assert shown.count(name) == 2  # on the tree and on the map


def test_figures_repeat_byte_for_byte_whatever_the_users_matplotlib_settings(marked_up, tmp_path):
    figures = figures_of(marked_up)
    with mpl.rc_context({"font.size": 20, "savefig.bbox": "tight", "text.usetex": True}):
        for name in ("view_groups", "cluster_map", "similarity_matrices"):
            figures[name].save(tmp_path)
    files = list(tmp_path.iterdir())
    assert len(files) == 9
    for path in files:
        assert path.read_bytes() == (marked_up.folder / "figures" / path.name).read_bytes()


@pytest.mark.parametrize(
    ("layout", "study", "numbers", "replaced"),
    [
        (
            "sim_trees",
            "networks",
            ["02", "03", "04", "05", "file"],
            ["view_groups", "consensus_trees", "entity_map"],
        ),
        (
            "sim_networks",
            "networks",
            ["06", "07", "08"],
            ["view_groups", "consensus_networks", "kernel_groups"],
        ),
        (
            "mouse_embryo",
            "networks",
            ["09", "10", "file"],
            ["view_groups", "consensus_trees", "kernel_groups"],
        ),
        ("brca_networks", "networks", ["11"], ["view_groups", "consensus_networks"]),
        ("brca_trees", "networks", ["12"], ["view_groups", "consensus_trees", "ari_over_cuts"]),
        ("lung", "trained", ["02", "03", "04", "05"], ["similarity_matrices", "clusters_and_labels"]),
    ],
)
def test_a_papers_figures_carry_its_numbers_and_replace_the_general_ones(
    request, layout, study, numbers, replaced
):
    study = request.getfixturevalue(study)
    general, figures = figures_of(study), figures_of(study, layout)
    own = [figure for name, figure in figures.items() if name not in general]
    assert [figure.name.split("_")[1] for figure in own] == numbers
    assert set(replaced) <= general.keys() - figures.keys()
    assert_clear(own)


def test_a_layout_skips_what_the_study_did_not_run(networks):
    assert paper_figures(networks.folder, networks.settings | {"paper_figures": "lung"}) == []


def test_every_term_of_the_loss_is_drawn_for_every_view(trained):
    with house_style():
        figure = figures_of(trained)["nglf_training"].draw()[0]
        assert faults(figure) == []
    loss = read_table(trained.folder / "fusion" / "nglf" / "loss.tsv")
    for ax, term in zip(figure.axes, ["total", "separation", "quantization", "edges"], strict=False):
        drawn = sorted(line.get_ydata().tolist() for line in ax.lines if len(line.get_ydata()) > 1)
        assert drawn == sorted(values.tolist() for _, values in loss.groupby("view")[term])
