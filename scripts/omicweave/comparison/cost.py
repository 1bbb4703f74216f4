"""Whether a comparison can be done, and the memory it needs, known before it starts."""

import pandas as pd

from omicweave.errors import InputError, some
from omicweave.limits import EXACT_UP_TO, LEADING_AXES, MEAN_TREE_UP_TO, require_memory, similarity_draw

FEWEST_ENTITIES = 3
JOINING_BYTES = 24
"""For each pair of taxa in a consensus phylogeny."""
_BYTES = 8
_OUTLIER_BYTES, _OUTLIER_CELLS = 32, 2e7
_BY_PAIR_OF_VIEWS = 16
_LANCZOS_COLUMNS = 2000


def comparison_memory(route: str, views: pd.DataFrame, entities: int, recipe: str) -> float:
    """Bytes, roughly, for comparing views (as `describe` lists them) on a number of entities."""
    drawn, are_trees = min(entities, similarity_draw(len(views))), (views["kind"] == "tree").all()
    pairs = len(views) * drawn**2
    needed = _BYTES * (_BY_PAIR_OF_VIEWS * len(views) ** 2 + 6 * drawn**2) + _OUTLIER_BYTES * min(
        pairs, _OUTLIER_CELLS
    )
    if recipe == "published":
        return needed + route_memory(route, views, entities)
    if are_trees and not views["ultrametric"].all():  # phylogenies, which need no MFA
        return (
            needed + JOINING_BYTES * entities**2 + (route == "kernel") * route_memory(route, views, entities)
        )
    # Half of each view's matrix, and the sums of its rows over each other view's entities.
    sets = len(views) if (views["entities"] < entities).any() and not are_trees else 1
    mean_tree = JOINING_BYTES * entities**2 * (are_trees and entities <= MEAN_TREE_UP_TO)
    return (
        needed
        + _BYTES * (pairs / 2 + len(views) * drawn * sets)
        + mean_tree
        + route_memory(route, views, entities)
    )


def route_memory(route: str, views: pd.DataFrame, entities: int) -> float:
    """Bytes for combining the views, by MFA or as kernels."""
    square, cells = entities**2, 3 * entities * views["features"].sum()
    if route == "kernel":
        return _BYTES * float(cells + (4 * len(views) + 6) * square)
    decomposed = ((views["kind"] != "table") & ~views["ultrametric"]).sum()
    if entities <= EXACT_UP_TO:
        return _BYTES * float(cells + (decomposed + 8) * square)
    matrices = (
        views["kind"].isin(["distance", "kernel"]).sum()
        + 1.2 * (~views["kind"].isin(["tree", "table"])).any()
    )
    return _BYTES * float(
        cells + entities * (_LANCZOS_COLUMNS + decomposed * LEADING_AXES) + matrices * square
    )


def require_comparable(route: str, views: pd.DataFrame, entities: int, recipe: str) -> None:
    """Refuse views (as `describe` lists them) with too few entities, or too many for the memory."""
    if entities < FEWEST_ENTITIES:
        raise InputError(
            f"Only {entities} samples are in all {len(views):,} views, and recipe: published needs "
            f"{FEWEST_ENTITIES}. Leave recipe out to compare on all samples, or drop the smallest views, "
            f"such as {some(views['entities'].nsmallest(3).index)}."
        )
    remedy = (
        "With routes: [mfa], no view needs a matrix."
        if route == "kernel"
        else "Trees and tables need far less than networks and matrices; or compare fewer samples."
    )
    work = f"Comparing {len(views):,} views of {entities:,} samples by {route}"
    require_memory(comparison_memory(route, views, entities, recipe), work, remedy)
