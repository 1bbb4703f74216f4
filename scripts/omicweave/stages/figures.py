"""Draw the figures of a study from its result tables."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.io.results import write_table
from omicweave.report.figures import agreement, clusters, consensus, methods, networks, traits, views
from omicweave.report.figures.figure import StudyFigure
from omicweave.report.results import Results


def study_figures(results: Results, extra: Iterable[StudyFigure] = ()) -> list[StudyFigure]:
    """Return the extra figures, then every general one that the results allow and they do not replace."""
    figures = list(extra)
    replaced = {name for figure in figures for name in figure.replaces}
    for topic in (clusters, traits, methods, views, networks, consensus, agreement):
        figures += [figure for figure in topic.figures(results) if figure.name not in replaced]
    return figures


def draw_figures(
    study_folder: Path, figures_folder: Path, settings: Mapping[str, Any], extra: Iterable[StudyFigure] = ()
) -> None:
    """Write each figure that the study's results allow as PDF and PNG, and ``captions.tsv``.

    Parameters
    ----------
    study_folder
        The study's results.
    figures_folder
        Where to write; the captions come last.
    settings
        The study's settings.
    extra
        Further figures. They come first, and stand in for the general ones that they replace.
    """
    figures = study_figures(Results(study_folder, settings), extra)
    for figure in figures:
        figure.save(figures_folder)
    captions = [(figure.name, figure.section, figure.title, figure.caption) for figure in figures]
    columns = ["figure", "section", "title", "caption"]
    write_table(pd.DataFrame(captions, columns=columns), figures_folder / "captions.tsv")
