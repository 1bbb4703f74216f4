"""The declaration of weave."""

from typing import Any

from omicweave.fusion.registry import SCALE, Method, base_memory


def _run(views: Any, **settings: Any) -> Any:
    from omicweave.fusion.weave.fusion import weave

    return weave(views, **settings)


WEAVE = Method(
    name="weave",
    title="weave",
    description="weave, which weighs each view by its agreement with the others and takes a consensus of "
    "Gaussian mixtures in their joint space",
    criterion="penalised log-likelihood per entity",
    options={"scale": SCALE},
    memory=base_memory,
    run=_run,
    most_clusters=200,
)
