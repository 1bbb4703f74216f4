"""Draw the figures of a study from its result tables."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.io.results import write_table
from omicweave.report.figures.figure import StudyFigure
from omicweave.report.figures.listing import study_figures
from omicweave.report.results import Results


def draw_figures(
    study_folder: Path, figures_folder: Path, settings: Mapping[str, Any], extra: Iterable[StudyFigure] = ()
) -> None:
    """Write each figure that the study's results allow as PDF and PNG, and last ``captions.tsv``.

    The `extra` figures come first, and stand in for the general ones that they replace.
    """
    captions = []
    for figure in study_figures(Results(study_folder, settings), extra):
        caption = figure.save(figures_folder)
        captions.append((figure.name, figure.section, figure.title, caption))
    columns = ["figure", "section", "title", "caption"]
    write_table(pd.DataFrame(captions, columns=columns), figures_folder / "captions.tsv")
