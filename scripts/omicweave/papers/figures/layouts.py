"""Which of the papers' figures each study draws."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from omicweave.papers.figures import mds_mfa, ngl_f
from omicweave.report.figures.figure import Plate
from omicweave.report.results import Outputs

LAYOUTS: dict[str, Callable[[Outputs], Iterator[Plate]]] = {
    "sim_trees": mds_mfa.sim_trees,
    "sim_networks": mds_mfa.sim_networks,
    "mouse_embryo": mds_mfa.mouse_embryo,
    "brca_networks": mds_mfa.brca_networks,
    "brca_trees": mds_mfa.brca_trees,
    "lung": ngl_f.lung,
}


def paper_plates(study_folder: Path, settings: Mapping[str, Any]) -> list[Plate]:
    """Return the figures that ``paper_figures`` names, as far as the study ran what they show."""
    layout = settings.get("paper_figures")
    return list(LAYOUTS[layout](Outputs(study_folder, settings))) if layout else []
