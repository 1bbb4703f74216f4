"""The declarations of NGL-F: trained so that every term of its loss has an effect, and as published."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from omicweave.fusion.devices import DEVICE
from omicweave.fusion.registry import SCALE, Method, base_memory

_TORCH_BYTES = 0.4e9
_COUNT = {"type": "integer", "minimum": 1}
_RATE = {"type": "number", "exclusiveMinimum": 0}


def _run(views: Any, *, clusters: Sequence[int] | None, **settings: Any) -> Any:
    from omicweave.fusion.nglf.fusion import Settings, nglf

    return nglf(views, clusters, Settings(**settings))


def _memory(views: pd.DataFrame, entities: int) -> float:
    """Each view's distances, the sample graph with its working copies, and the tables."""
    cells = (views["entities"].astype(float) * views["features"]).sum()
    return base_memory(views, entities) + _TORCH_BYTES + (4 * len(views) + 24) * entities**2 + 20 * cells


def _per_view(rule: dict[str, Any]) -> dict[str, Any]:
    """The schema of one value for all views, or of view -> value. By default it follows the clusters."""
    return rule | {"type": [rule["type"], "object", "null"], "additionalProperties": rule, "default": None}


NGLF = Method(
    name="nglf",
    title="NGL-F",
    description="neural graph learning fusion (NGL-F), trained on differentiable forms of its loss, with "
    "spectral clustering",
    criterion="eigengap",
    options={
        "centroids": _per_view({"type": "integer", "minimum": 2}),
        "layers": _per_view({"type": "array", "items": _COUNT, "minItems": 1}),
        "epochs": _COUNT | {"default": 30},
        "learning_rate": _RATE | {"default": 0.2},
        "restarts": _COUNT | {"default": 16},
        "device": DEVICE,
        "progress": {"type": ["boolean", "null"], "default": None},
        "scale": SCALE,
    },
    memory=_memory,
    run=partial(_run, is_literal=False),
    most_subsamples=5,
    packages=("torch",),
    runtime_options=("device", "progress"),
    similarity_unit="Shared centroids",
    can_use_gpu=True,
)
NGLF_LITERAL = replace(
    NGLF,
    name="nglf_literal",
    title="literal NGL-F",
    description="NGL-F exactly as published, with spectral clustering",
    options={name: rule for name, rule in NGLF.options.items() if name != "restarts"}
    | {"epochs": _COUNT | {"default": 200}, "learning_rate": _RATE | {"default": 0.01}},
    run=partial(_run, is_literal=True, restarts=1),
)
