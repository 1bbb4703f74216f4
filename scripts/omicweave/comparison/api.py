"""The entry point of a comparison."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

import pandas as pd

from omicweave.comparison.cost import require_comparable
from omicweave.comparison.mfa import MfaComparison
from omicweave.comparison.result import Comparison
from omicweave.comparison.routes import ROUTES
from omicweave.errors import InputError, some
from omicweave.preprocess.defaults import Inputs
from omicweave.views.align import original_order, shared_entities
from omicweave.views.kinds import View, describe, subset

if TYPE_CHECKING:
    from omicweave.comparison.kernels import KernelComparison


@overload
def compare(views: Mapping[str, Any], route: Literal["mfa"] = "mfa", **options: Any) -> MfaComparison: ...
@overload
def compare(views: Mapping[str, Any], route: Literal["kernel"], **options: Any) -> "KernelComparison": ...
def compare(views: Mapping[str, Any], route: str = "mfa", **options: Any) -> Comparison:
    """Find which views tell the same story, on the entities that all of them have.

    Parameters
    ----------
    views
        Name -> a DataFrame (entities in rows), AnnData, NetworkX graph, `Tree`, `Network`,
        `Distances` or `Kernel`. Kinds may be mixed. Entities are matched by ID. Raw counts are
        normalised, unless they come from `prepare`.
    route
        "mfa" (scaling, then multiple factor analysis) or "kernel" (kernel similarity).
    groups
        "auto" (the default), "dynamic" or a number of groups.
    mds_axes, mfa_axes
        How many axes to keep of each view that is not a table, and of the analysis; all by default.
    scale
        Whether every column, MDS axes included, gets unit variance; by default they are only centred.
    kernel_weights
        How the kernel route combines views: "full" (the default), "sparse", "statis" or "average".

    Returns
    -------
    A `Comparison`, whose tables by entity have the order and the index values that were given.

    Examples
    --------
    >>> import numpy as np, pandas as pd, omicweave as ow
    >>> mrna, noise = map(pd.DataFrame, np.random.default_rng(0).normal(size=(2, 30, 5)))
    >>> ow.compare({"mrna": mrna, "protein": mrna + noise / 5, "noise": noise}).groups.to_dict()
    {'mrna': 1, 'noise': 2, 'protein': 1}
    """
    inputs = Inputs.of(views)
    comparison = compare_aligned(inputs.views, route, **options)
    comparison.notes += inputs.notes
    comparison.order = original_order(views, comparison.ids)
    return comparison


def compare_aligned(views: Mapping[str, View], route: str, **options: Any) -> Comparison:
    """Compare views that are already checked and in order."""
    _check_options(route, options)
    shared, left_out = shared_entities(views)
    views = {name: subset(view, shared) for name, view in views.items()}
    require_comparable(route, describe(views), len(shared))
    comparison: Comparison
    if route == "mfa":
        comparison = MfaComparison(views, **options)
    else:
        from omicweave.comparison.kernels import KernelComparison

        comparison = KernelComparison(views, **options)
    if len(left_out):
        comparison.notes.append(
            f"The comparison uses the {len(shared):,} entities that every view has, "
            f"and leaves out {len(left_out):,}: {some(left_out, 10)}."
        )
    return comparison


def _check_options(route: str, options: Mapping[str, Any]) -> None:
    if route not in ROUTES:
        raise InputError(f"There is no route {route!r}. Choose from {some(ROUTES)}.")
    if unknown := sorted(set(options) - set(ROUTES[route])):
        raise InputError(f"The {route} route has no option {some(unknown)}. It has {some(ROUTES[route])}.")
    for option in ("mds_axes", "mfa_axes"):
        if (axes := options.get(option)) is not None and not (pd.api.types.is_integer(axes) and axes >= 1):
            raise InputError(
                f"{option} is {axes!r}. Give a whole number from 1, or leave it out to keep all axes."
            )
