"""Give a figure the number that it has in its paper."""

from dataclasses import replace

from omicweave.report.figures.figure import Plate


def numbered(number: int | str, plate: Plate, name: str | None = None) -> Plate:
    """Make a plate ``Figure 2``, or ``Additional file 1``, and let it stand in for the general one."""
    label = f"Figure {number}" if isinstance(number, int) else number
    prefix = f"figure_{number:02}" if isinstance(number, int) else number.lower().replace(" ", "_")
    return replace(
        plate,
        name=f"{prefix}_{name or plate.name}",
        title=f"{label}. {plate.title}",
        replaces=plate.replaces or (() if name else (plate.name,)),
    )
