"""NGL-F from views to clusters: a network is trained for each view, and their sample graph is clustered."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from omicweave.errors import InputError, some
from omicweave.fusion.nglf.graphs import Competition, graded_graph, literal_graph, sample_graph, tables_of
from omicweave.fusion.nglf.network import Samples
from omicweave.fusion.nglf.training import (
    AXES,
    Trainer,
    default_trainer,
    literal_trainer,
    points_on_sphere,
    starting_mixtures,
)
from omicweave.fusion.result import Fusion, partial_notes, usual_counts
from omicweave.fusion.similarity_graph import IMPUTATION_NOTE, fusion_of_graph, graph_nodes
from omicweave.fusion.weave.view_axes import reduce_view
from omicweave.geometry.from_view import geometry_of
from omicweave.geometry.points import Points
from omicweave.threads import Spread, spreading
from omicweave.views.assays import keeps_spreads
from omicweave.views.encoding import Encoding
from omicweave.views.kinds import View, ids_of

_PUBLISHED_LAYERS = (10, 10)


@dataclass(frozen=True)
class Settings:
    """The seed and the options of `nglf` or `nglf_literal`."""

    is_literal: bool
    seed: int
    centroids: int | Mapping[str, int] | None
    layers: Sequence[int] | Mapping[str, Sequence[int]] | None
    epochs: int
    learning_rate: float
    restarts: int
    device: str
    progress: bool | None
    scale: bool

    @property
    def method(self) -> str:
        return "nglf_literal" if self.is_literal else "nglf"

    def widths(self, view: str, samples: int, clusters: int) -> tuple[int, ...]:
        """The units of each dense layer of a view's network; the last are its centroids."""
        usual = clusters if self.is_literal else max(min(2 * clusters, samples // 2), clusters)
        centroids = max(min(_of_view(self.centroids, view) or usual, samples), 2)
        layers = _PUBLISHED_LAYERS if self.is_literal else (2 * centroids,) * 2
        return (*(_of_view(self.layers, view) or layers), centroids)


def _of_view(given: object, view: str) -> Any:
    return given.get(view) if isinstance(given, Mapping) else given


def nglf(views: Mapping[str, View], clusters: Sequence[int] | None, settings: Settings) -> Fusion:
    """Fuse the views by either form of NGL-F."""
    for option, given in (("centroids", settings.centroids), ("layers", settings.layers)):
        if isinstance(given, Mapping) and (unknown := sorted(set(given) - set(views), key=str)):
            raise InputError(
                f"{settings.method}: {option} names {some(unknown)}, but the views are {some(views, 20)}."
            )
    ids, places = graph_nodes(views, clusters)

    def widths_for(count: int) -> dict[str, tuple[int, ...]]:
        return {name: settings.widths(name, len(ids_of(view)), count) for name, view in views.items()}

    graph_of = literal_graph if settings.is_literal else graded_graph
    # One training is sized for the most clusters and gives every solution. The leading one then gets its own.
    widths = widths_for(max(clusters or usual_counts(len(ids))))
    competitions = _train_views(views, widths, settings)
    fusion = fusion_of_graph(settings.method, graph_of(competitions, places), ids, clusters)
    if widths_for(fusion.lead) != widths:
        competitions = _train_views(views, widths_for(fusion.lead), settings)
        own = fusion_of_graph(settings.method, graph_of(competitions, places), ids, [fusion.lead])
        fusion.solutions[fusion.lead], fusion.embedding = own.labels, own.embedding
    fusion.similarity = pd.DataFrame(sample_graph(competitions, places), ids, ids, copy=False)
    fusion.tables = tables_of(competitions, views)
    treatment = "Each pair is judged by the views that hold both." if settings.is_literal else IMPUTATION_NOTE
    fusion.notes += partial_notes(views, treatment)
    if not settings.is_literal and any(each.features > AXES for each in competitions):
        fusion.notes.append(f"The centroids compete on at most {AXES} principal axes of each view.")
    if dead := int((fusion.tables["centroids"]["samples"] == 0).sum()):
        fusion.notes.append(f"{dead} of the {len(fusion.tables['centroids'])} centroids win no sample.")
    return fusion


def _train_views(
    views: Mapping[str, View], widths: Mapping[str, tuple[int, ...]], settings: Settings
) -> list[Competition]:
    """Train each view's network. The paper's loss is a sum over views, so none affects another."""
    competitions = []
    hidden = None if settings.progress is None else not settings.progress
    epochs = settings.epochs * len(views)
    with (
        repeatable_arithmetic() as spread,
        tqdm(desc=settings.method, total=epochs, unit="epoch", disable=hidden, leave=False) as bar,
    ):
        for name, view in views.items():
            trainer = _trainer(view, widths[name], settings, spread)
            competitions.append(trainer.run(settings.epochs, bar.update))
            if not np.isfinite(competitions[-1].losses).all():
                raise InputError(
                    f"{settings.method}: the loss of view {name!r} outgrew single precision. "
                    "Lower the learning_rate, or give the view in larger units."
                )
    return competitions


def _trainer(view: View, widths: tuple[int, ...], settings: Settings, spread: Spread) -> Trainer:
    # Every view starts from the same seed, so that their names and their order play no part.
    random = np.random.default_rng(settings.seed)
    if not settings.is_literal:
        points = points_on_sphere(reduce_view(view, AXES, scale=settings.scale).scores)
        mixtures = starting_mixtures(points, widths[-1], settings.restarts, random)
        samples = Samples(points, settings.device, spread)
        return default_trainer(samples, widths[:-1], mixtures, settings.learning_rate, settings.epochs)
    if isinstance(view, pd.DataFrame):
        points = Encoding.fit(view, scale=settings.scale and not keeps_spreads(view)).apply(view)
    else:
        points = geometry_of(view).factor()
        if not points.size:  # a subsample's entities can all coincide
            points = np.zeros((len(points), 1))
    samples, distances = Samples(points, settings.device, spread), Points(points).distances()
    return literal_trainer(samples, distances, widths, settings.learning_rate, random)


@contextmanager
def repeatable_arithmetic() -> Iterator[Spread]:
    """Keep libraries from splitting sums among threads, since training magnifies their last digits."""
    before = torch.get_num_threads()
    with spreading(lambda: torch.set_num_threads(1)) as spread, threadpool_limits(1), torch.enable_grad():
        torch.set_num_threads(1)
        try:
            yield spread
        finally:
            torch.set_num_threads(before)
