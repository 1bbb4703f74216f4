"""NGL-F's options: their checks, and what they come to for each view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from omicweave.errors import InputError, some

Centroids: TypeAlias = int | Mapping[str, int] | None
Layers: TypeAlias = Sequence[int] | Mapping[str, Sequence[int]] | None

_PUBLISHED_LAYERS = (10, 10)


@dataclass(frozen=True)
class Settings:
    """The arguments of `nglf` or `nglf_literal`."""

    is_literal: bool
    seed: int
    centroids: Centroids
    layers: Layers
    epochs: int
    learning_rate: float
    restarts: int
    device: str
    progress: bool | None
    scale: bool

    @property
    def method(self) -> str:
        return "nglf_literal" if self.is_literal else "nglf"

    def check(self, views: Sequence[str]) -> None:
        """Refuse a value for a view that is not there."""
        for option, given in (("centroids", self.centroids), ("layers", self.layers)):
            if isinstance(given, Mapping) and (unknown := sorted(set(given) - set(views), key=str)):
                raise InputError(
                    f"{self.method}: {option} names {some(unknown)}, but the views are {some(views, 20)}."
                )

    def widths(self, view: str, samples: int, clusters: int) -> tuple[int, ...]:
        """The units of each dense layer of a view's network; the last are its centroids."""
        usual = clusters if self.is_literal else max(min(2 * clusters, samples // 2), clusters)
        centroids = max(min(_of_view(self.centroids, view) or usual, samples), 2)
        layers = _PUBLISHED_LAYERS if self.is_literal else (2 * centroids,) * 2
        return (*(_of_view(self.layers, view) or layers), centroids)


def _of_view(given: object, view: str) -> Any:
    return given.get(view) if isinstance(given, Mapping) else given
