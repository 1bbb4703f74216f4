"""The figure of each view before and after its batches were removed."""

from collections.abc import Iterator

from omicweave.report.figures.figure import StudyFigure
from omicweave.report.results import Results


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield those that the results allow."""
    yield from ()
