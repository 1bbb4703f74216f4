"""The declaration of weave."""

from typing import Any

from omicweave.fusion.registry import SCALE, Method, base_memory


def _run(views: Any, **settings: Any) -> Any:
    from omicweave.fusion.weave.fusion import weave

    return weave(views, **settings)


WEAVE = Method(
    name="weave",
    title="weave",
    description="weave, in which nearest-neighbour graphs of the weighted views propose partitions, Gaussian "
    "mixtures in the views' joint space refine them, and the results vote",
    criterion="support in the neighbour graphs",
    options={"scale": SCALE},
    memory=base_memory,
    run=_run,
    most_clusters=200,
)
