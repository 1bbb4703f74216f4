"""The groups of views of all routes, in one table."""

from pathlib import Path

from omicweave.comparison.routes import leading_first
from omicweave.io.results import read_table, write_table


def write_view_groups(routes: list[str], folder: Path) -> None:
    """Write ``view_groups.tsv``: the leading route's groups and their stability, and the other's groups."""
    routes = leading_first(routes)
    first, *others = (
        read_table(folder / "compare" / route / "view_groups.tsv", index="view") for route in routes
    )
    for route, table in zip(routes[1:], others, strict=True):
        first[f"{route}_group"] = table["group"]
    write_table(first, folder / "view_groups.tsv")
