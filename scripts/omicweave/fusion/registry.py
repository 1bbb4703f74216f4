"""The fusion methods: what each must declare, and the module in which it does.

The Snakefile and the report read every declaration. So a declaring module imports nothing heavy outside its
`run`, and this one imports no method: editing a method then reruns only that method's jobs.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import pandas as pd

from omicweave.errors import InputError, some
from omicweave.limits import EXACT_UP_TO, gigabytes, require_memory
from omicweave.schema import check

METHODS = {
    "weave": "omicweave.fusion.weave.method",
    "snf": "omicweave.fusion.snf.method",
    "nglf": "omicweave.fusion.nglf.method",
    "nglf_literal": "omicweave.fusion.nglf.method",
    "mfa": "omicweave.fusion.hierarchical.method",
    "umkl": "omicweave.fusion.hierarchical.method",
}
"""Name -> the module that holds its `Method`, under the name in capitals."""
DEFAULT_METHOD = "weave"
SINGLE_VIEWS = "single_views"
"""Stands, among a study's methods, for each view clustered alone by the default one."""

SCALE = {"type": "boolean", "default": True}
"""The option that standardises the columns of tables, except those that keep their spreads."""

_LANCZOS_COLUMNS = 1000
# A fit holds about this many copies of the views' scores, which have at most `_SCORE_COLUMNS` in all.
_SCORE_COPIES, _SCORE_COLUMNS, _SCORES_PER_VIEW = 6, 2000, 20


@dataclass(frozen=True, kw_only=True)
class Method:
    """All that the library, the config and the report know of a fusion method."""

    name: str
    title: str
    description: str
    """Completes "Entities were clustered by ..." in the Methods paragraph."""
    criterion: str
    """What it maximises to choose a number of clusters."""
    options: Mapping[str, Mapping[str, Any]]
    """Name -> a JSON schema with a ``default``."""
    memory: Callable[[pd.DataFrame, int], float]
    """The bytes that it needs for views (as `describe` lists them) of this many entities."""
    run: Callable[..., Any]
    """Takes aligned views, and by name `clusters` (rising numbers, or None), `seed` and every option.

    It returns a `Fusion`."""
    solve: Callable[..., pd.DataFrame] | None = None
    """Like `run`, but returns only the ``solutions``, if that is quicker. Subsamples need no more."""
    most_clusters: int | None = None
    most_subsamples: int | None = None
    """For the stability of a study's clusters, if the method is slow."""
    packages: tuple[str, ...] = ()
    """Those to list in the report beside the usual ones."""
    runtime_options: tuple[str, ...] = ()
    """Those that do not affect the results."""
    similarity_unit: str = "Similarity"
    can_use_gpu: bool = False
    """If so, it has the option ``device``, and `run` is given one that works."""

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of a set of options, less their defaults, which `completed` adds."""
        rules = {
            name: {key: rule[key] for key in rule if key != "default"} for name, rule in self.options.items()
        }
        return {"type": "object", "additionalProperties": False, "properties": rules}

    def completed(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Check the given options, and add the defaults of the others."""
        check(options, self.schema, self.name, source="the call")
        return {name: options.get(name, rule["default"]) for name, rule in self.options.items()}

    def asks_for_gpu(self, options: Mapping[str, Any]) -> bool:
        """Whether these options need a GPU. ``device: auto`` does not: it only uses one that is there."""
        return self.can_use_gpu and options.get("device", "auto").startswith("cuda")

    def require_feasible(self, views: pd.DataFrame, entities: int, clusters: Sequence[int] | None) -> None:
        """Refuse more clusters than the method finds, or views (as described) too large for the memory."""
        if clusters and self.most_clusters and max(clusters) > self.most_clusters:
            raise InputError(
                f"{self.name} finds at most {self.most_clusters} clusters, not {max(clusters):,}. "
                "Use the method mfa."
            )
        needed, least = self.memory(views, entities), base_memory(views, entities)
        remedy = (
            "Tables and trees need far less than networks and matrices; or keep fewer features or samples."
        )
        if needed > least:
            remedy = f"The method {DEFAULT_METHOD} would need about {gigabytes(least)}."
        require_memory(needed, f"{self.name} on {entities:,} samples and {len(views):,} views", remedy)


def method_named(name: str) -> Method:
    """The declaration of a method."""
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"There is no fusion method {name!r}. Choose from {some(METHODS, len(METHODS))}.")
    return getattr(import_module(METHODS[name]), name.upper())


def base_memory(views: pd.DataFrame, entities: int) -> float:
    """The bytes that every method needs, to hold the views and to end with a fit in weave's joint space."""
    sizes = views["entities"].astype(float)
    cells, matrices = sizes * views["features"], sizes[~views["kind"].isin(["table", "tree"])] ** 2
    held = cells.sum() + matrices[views["kind"] != "network"].sum()
    one_view = max(
        1.2 * cells.max(), 2 * matrices.to_numpy().max(initial=0), 8 * min(entities**2, EXACT_UP_TO**2 / 4)
    )
    if (views["kind"] != "table").any():
        one_view += entities * _LANCZOS_COLUMNS
    scores = _SCORE_COPIES * entities * min(_SCORES_PER_VIEW * len(views), _SCORE_COLUMNS)
    return 8.0 * (held + one_view + scores)
