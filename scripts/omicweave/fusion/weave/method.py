"""The declaration of weave."""

from typing import Any

from omicweave.fusion.registry import SCALE, Method, base_memory


def _run(views: Any, **settings: Any) -> Any:
    from omicweave.fusion.weave.fusion import weave

    return weave(views, **settings)


def _solve(views: Any, **settings: Any) -> Any:
    from omicweave.fusion.weave.fusion import weave_solutions

    return weave_solutions(views, **settings)


WEAVE = Method(
    name="weave",
    title="weave",
    description="weave, which reduces each view to principal axes (by default, in a wide table, weighting "
    "features by their spread, damping each sample's overall level and ignoring XIST and Y genes), proposes "
    "partitions from nearest-neighbour graphs, refines them as Gaussian mixtures, and takes their vote",
    criterion="support in the neighbour graphs",
    options={"scale": SCALE},
    memory=base_memory,
    run=_run,
    solve=_solve,
    most_clusters=200,
)
