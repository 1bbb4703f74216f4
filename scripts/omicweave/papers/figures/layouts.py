"""Which of the papers' figures each study draws."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from omicweave.papers.figures import mds_mfa, ngl_f
from omicweave.plot.diagram import RULE_PITCH, ranks, rule_graph
from omicweave.plot.sheet import save, sheet
from omicweave.plot.style import house_style
from omicweave.report.figures.figure import StudyFigure
from omicweave.report.results import Results

LAYOUTS: dict[str, Callable[[Results], Iterator[StudyFigure]]] = {
    "sim_trees": mds_mfa.sim_trees,
    "sim_networks": mds_mfa.sim_networks,
    "mouse_embryo": mds_mfa.mouse_embryo,
    "brca_networks": mds_mfa.brca_networks,
    "brca_trees": mds_mfa.brca_trees,
    "lung": ngl_f.lung,
}


def paper_figures(study_folder: Path, settings: Mapping[str, Any]) -> list[StudyFigure]:
    """Return the figures that ``paper_figures`` names, as far as the study ran what they show."""
    layout = settings.get("paper_figures")
    return list(LAYOUTS[layout](Results(study_folder, settings))) if layout else []


def draw_workflow(edges: Iterable[tuple[str, str]], folder: Path) -> None:
    """Write ``figure_01_workflow`` as PDF and PNG, given the pairs (rule, rule that reads its output)."""
    edges = list(edges)
    with house_style():
        figure, (ax,) = sheet((RULE_PITCH * (max(ranks(edges).values()) + 1), [1]), width=360)
        rule_graph(ax, edges)
        save(figure, folder, "figure_01_workflow")
