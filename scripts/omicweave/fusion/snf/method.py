"""The declaration of SNF."""

from typing import Any

from omicweave.fusion.registry import SCALE, Method, base_memory


def _run(views: Any, seed: int, **settings: Any) -> Any:
    from omicweave.fusion.snf.fusion import snf

    return snf(views, **settings)  # which has nothing random to seed


SNF = Method(
    name="snf",
    title="SNF",
    description="similarity network fusion (SNF) with spectral clustering",
    criterion="eigengap",
    options={
        "neighbours": {"type": "integer", "minimum": 2, "default": 20},
        "sigma": {"type": "number", "exclusiveMinimum": 0, "default": 0.5},
        "steps": {"type": "integer", "minimum": 0, "default": 20},
        "scale": SCALE,
    },
    # One matrix for each view, and the working copies of one view's distances.
    memory=lambda views, entities: base_memory(views, entities) + 8 * (len(views) + 3) * entities**2,
    run=_run,
)
