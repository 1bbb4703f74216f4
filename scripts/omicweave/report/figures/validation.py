"""Figures of the clusters in other cohorts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from omicweave.errors import InputError, some
from omicweave.evaluate.validation.api import ALIKE, REAPPEARS
from omicweave.plot.axis import Scale, frame, name_rows
from omicweave.plot.key import Key
from omicweave.plot.sheet import heading, sheet
from omicweave.plot.strips import rectangles
from omicweave.plot.style import MUTED, OTHER
from omicweave.report.answer_validation import cohorts, reappearance
from omicweave.report.figures import outcomes
from omicweave.report.figures.figure import Captioned, StudyFigure, study_figure
from omicweave.report.results import Results
from omicweave.report.wording import quoted

_PITCH = 20.0


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield those that the results allow."""
    for name in cohorts(results):
        own = validation(results, name)
        yield replace(own, name=f"validation_{name}", title=f"{name}: which clusters reappear")
        for figure in outcomes.figures(results, f"validation/{name}"):
            title = f"{name}: {figure.title}"
            yield replace(figure, name=f"validation_{name}_{figure.name}", section="validation", title=title)


@study_figure("validation", "Which clusters reappear")
def validation(results: Results, cohort: str | None = None) -> Captioned:
    """Each cluster's share and markers in a cohort, by default the first, beside the study's."""
    names = cohorts(results)
    if (cohort := cohort or next(iter(names), "")) not in names:
        raise InputError(
            f"The study has no cohort {cohort!r} under validate; it has {some(names) or 'none'}."
        )
    table = reappearance(results, cohort)
    rows, colours = np.arange(len(table)), Key.found(table.index.to_series(), "").colours_of(table.index)
    figure, (left, right) = sheet((48 + _PITCH * len(table), [1, 1]), width=440)

    heading(left, "Share in the cohort, and in the study (grey)", "A")
    name_rows(
        left, [f"Cluster {cluster} (n = {size:,})" for cluster, size in table["size"].items()], share=0.5
    )
    shares = 100 * table[["share", "study_share"]].fillna(0)
    frame(left, x=Scale(f"Per cent of {results.entities}", 0, 1.05 * shares.max(axis=None)))
    rectangles(left, 0, shares["share"], rows - 0.38, rows + 0.1, colours)
    rectangles(left, 0, shares["study_share"], rows + 0.14, rows + 0.36, OTHER)

    heading(right, "Markers beside the study's", "B")
    name_rows(right, table["verdict"], side="right", gap=8)
    frame(right, x=Scale("Correlation", min(table["correlation"].fillna(0).min() - 0.05, 0), 1))
    right.axvline(ALIKE, color=MUTED, linewidth=0.6, dashes=(4, 3))
    right.hlines(rows, 0, table["correlation"].fillna(0), colors=colours.tolist(), linewidth=0.9)
    faces = np.where(table["verdict"].eq(REAPPEARS).to_numpy()[:, None], colours, 1)
    right.scatter(table["correlation"], rows, 26, faces, edgecolors=colours.tolist(), zorder=3, clip_on=False)
    for ax in (left, right):
        ax.set_ylim(len(table) - 0.4, -0.6)
    return figure, (
        f"A: the {results.entities} of {quoted(cohort)} that were assigned to each cluster. B: how well "
        "their markers match the study's, in features that played no part in assigning them. A filled point "
        "is a cluster that reappears: it passes the dashed line, and the cohort is explained better with it "
        "than without."
    )
