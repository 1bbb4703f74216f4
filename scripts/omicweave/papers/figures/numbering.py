"""Which figures each of the papers' studies draws, and under what numbers."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from omicweave.papers.figures import drawings
from omicweave.plot.diagram import rule_graph
from omicweave.plot.sheet import save, sheet
from omicweave.plot.style import house_style
from omicweave.report.figures import consensus, fusions, views
from omicweave.report.figures.figure import StudyFigure
from omicweave.report.results import Results

_LAST_AXIS = 5
# The rules that are stages of the papers' methods.
_STAGES = {
    "download_files": "Download",
    "preprocess": "Preprocessing",
    "build_tree": "Tree building",
    "graphical_lasso": "Graphical lasso",
    "compare_views": "MDS/MFA comparison",
    "fuse_views": "Fusion: SNF, NGL-F",
    "evaluate_clusters": "Evaluation",
}


def draw_workflow(edges: Iterable[tuple[str, str]], folder: Path) -> None:
    """Write ``figure_01_workflow`` in each format, given the pairs (rule, rule that reads its output)."""
    with house_style():
        figure, (ax,) = sheet((470, [1]), width=460)
        # Tables go straight on; without that arrow every view would seem to become a tree or a network.
        rule_graph(ax, edges, _STAGES, kept=[("preprocess", "align_views")])
        save(figure, folder, "figure_01_workflow")


def _numbered(number: int | str, figure: StudyFigure, *also_replaces: str) -> StudyFigure:
    """Make a figure ``Figure 2``, or ``Additional file 1``, and let it stand in for the general one."""
    label = f"Figure {number}" if isinstance(number, int) else number
    prefix = f"figure_{number:02}" if isinstance(number, int) else number.lower().replace(" ", "_")
    name, title = f"{prefix}_{figure.name}", f"{label}. {figure.title}"
    return replace(figure, name=name, title=title, replaces=(figure.name, *also_replaces))


def _sim_trees(results: Results) -> Iterator[StudyFigure]:
    if "mfa" in results.routes:
        yield _numbered(2, views.view_groups(results, _LAST_AXIS))
        yield _numbered(3, consensus.consensus_trees(results, "mfa"))
    if "kernel" in results.routes:
        yield _numbered(4, views.kernel_groups(results))
        trees = consensus.consensus_trees(results, "kernel")
        yield _numbered(5, replace(trees, name="kernel_consensus_trees", title="Consensus trees by kernels"))
    if consensus.has_entity_map(results):
        yield _numbered("Additional file 1", consensus.entity_map(results))


def _sim_networks(results: Results) -> Iterator[StudyFigure]:
    if "mfa" in results.routes:
        yield _numbered(6, views.view_groups(results, _LAST_AXIS))
        if titles := consensus.network_titles(results, "mfa", with_all=False):
            yield _numbered(7, consensus.consensus_networks(results, "mfa", titles))
    if "kernel" in results.routes:
        yield _numbered(8, views.kernel_groups(results))


def _mouse_embryo(results: Results) -> Iterator[StudyFigure]:
    if "mfa" in results.routes:
        yield _numbered(9, views.view_groups(results, _LAST_AXIS))
        yield _numbered(10, consensus.consensus_trees(results, "mfa"))
    if "kernel" in results.routes:
        yield _numbered("Additional file 2", views.kernel_groups(results))


def _brca_networks(results: Results) -> Iterator[StudyFigure]:
    if "mfa" in results.routes and (titles := consensus.network_titles(results, "mfa", with_all=False)):
        yield _numbered(11, drawings.subtype_networks(results, titles), "view_groups", "consensus_networks")


def _brca_trees(results: Results) -> Iterator[StudyFigure]:
    if "mfa" in results.routes and len(results.table("compare/mfa/ari_over_cuts.tsv")):
        yield _numbered(12, drawings.omics_trees(results), "view_groups", "consensus_trees", "ari_over_cuts")


def _lung(results: Results) -> Iterator[StudyFigure]:
    if results.methods_with("layers.tsv"):
        yield _numbered(2, drawings.layers(results))
    labelled = len(results.labels.columns) > 0
    if methods := results.methods_with("similarity.npz"):
        yield _numbered(3, fusions.similarity_matrices(results, by_label=labelled))
        if labelled:
            yield _numbered(4, drawings.sample_graphs(results, methods))
            replaced = ["clusters_and_labels"] if results.lead in methods else []
            yield _numbered(5, drawings.harmonic_means(results, methods), *replaced)


_FIGURES = {
    "sim_trees": _sim_trees,
    "sim_networks": _sim_networks,
    "mouse_embryo": _mouse_embryo,
    "brca_networks": _brca_networks,
    "brca_trees": _brca_trees,
    "lung": _lung,
}


def paper_figures(study_folder: Path, settings: Mapping[str, Any]) -> list[StudyFigure]:
    """Return the figures that ``paper_figures`` names, as far as the study ran what they show."""
    if not (study := settings.get("paper_figures")):
        return []
    results = Results(study_folder, settings)
    # The first paper's captions describe its recipe.
    return list(_FIGURES[study](results)) if results.is_published or study == "lung" else []
