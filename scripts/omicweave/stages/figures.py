"""Draw the figures of a study from its result tables."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.io.results import write_table
from omicweave.report.figures import agreement, clusters, consensus, methods, networks, traits, views
from omicweave.report.figures.figure import Plate
from omicweave.report.results import Outputs


def all_plates(outputs: Outputs, extra: Iterable[Plate] = ()) -> list[Plate]:
    """Return the extra figures, then every general one that the results allow and they do not replace."""
    plates = list(extra)
    replaced = {name for plate in plates for name in plate.replaces}
    for topic in (clusters, traits, methods, views, networks, consensus, agreement):
        plates += [plate for plate in topic.plates(outputs) if plate.name not in replaced]
    return plates


def draw_figures(
    study_folder: Path, figures_folder: Path, settings: Mapping[str, Any], extra: Iterable[Plate] = ()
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
    plates = all_plates(Outputs(study_folder, settings), extra)
    for plate in plates:
        plate.save(figures_folder)
    captions = [(plate.name, plate.section, plate.title, plate.caption) for plate in plates]
    columns = ["figure", "section", "title", "caption"]
    write_table(pd.DataFrame(captions, columns=columns), figures_folder / "captions.tsv")
