"""Give a figure the number that it has in its paper."""

from dataclasses import replace

from omicweave.report.figures.figure import StudyFigure


def numbered(number: int | str, figure: StudyFigure, name: str | None = None) -> StudyFigure:
    """Make a figure ``Figure 2``, or ``Additional file 1``, and let it stand in for the general one."""
    label = f"Figure {number}" if isinstance(number, int) else number
    prefix = f"figure_{number:02}" if isinstance(number, int) else number.lower().replace(" ", "_")
    return replace(
        figure,
        name=f"{prefix}_{name or figure.name}",
        title=f"{label}. {figure.title}",
        replaces=figure.replaces or (() if name else (figure.name,)),
    )
