"""What NGL-F's trained centroids give: the sample graph S, the centroid graphs E, and their tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicweave.fusion.similarity_graph import imputation_weights
from omicweave.views.kinds import View, ids_of

TERMS = ["separation", "quantization", "edges"]


@dataclass(frozen=True)
class Competition:
    """The outcome of training one view."""

    winners: np.ndarray
    """Restarts x samples: the nearest centroid."""
    runners_up: np.ndarray
    closeness: np.ndarray
    """The winner's squared distance over the runner-up's: 1 on their border."""
    best: int
    """The restart of lowest loss."""
    losses: np.ndarray
    """Epochs x terms, as means over the restarts."""
    features: int
    widths: list[int]
    """The units of each dense layer; the last are the centroids."""

    def memberships(self) -> np.ndarray:
        """Samples x (restarts · centroids) indicators."""
        return np.eye(self.widths[-1])[self.winners.T].reshape(self.winners.shape[1], -1)

    def graded_memberships(self) -> np.ndarray:
        """Memberships that follow the edges of E to the runner-up, and count for less in a crowd."""
        shares = np.eye(self.widths[-1])[self.runners_up.T] * self.closeness.T[:, :, None]
        shares = self.memberships() + shares.reshape(len(shares), -1)
        totals = shares.sum(axis=0)
        return shares * np.sqrt(len(shares) / np.where(totals > 0, totals, 1))


def sample_graph(competitions: Sequence[Competition], places: Sequence[np.ndarray]) -> np.ndarray:
    """S: the number of views in which two samples share a centroid, as a mean over the restarts."""
    factor = np.hstack(_on_all_samples([each.memberships() for each in competitions], places))
    graph = factor @ factor.T
    graph /= len(competitions[0].winners)
    return graph


def literal_graph(competitions: Sequence[Competition], places: Sequence[np.ndarray]) -> np.ndarray:
    """S as a mean over the views that hold both samples. Its few values could not rank stand-ins."""
    graph = sample_graph(competitions, places)
    if any(len(rows) < len(graph) for rows in places):
        present = np.hstack(_on_all_samples([np.ones((len(rows), 1)) for rows in places], places))
        shared_views = present @ present.T
        graph /= np.maximum(shared_views, 1, out=shared_views)
    return graph


def graded_graph(competitions: Sequence[Competition], places: Sequence[np.ndarray]) -> np.ndarray:
    """How much two samples share centroids, squared. One that a view lacks has those of its stand-ins."""
    shares = _on_all_samples([each.graded_memberships() for each in competitions], places)

    def likeness(view: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return shares[view][rows] @ shares[view][columns].T

    factor = np.hstack(
        [
            block if len(places[view]) == len(block) else imputation_weights(view, places, likeness) @ block
            for view, block in enumerate(shares)
        ]
    )
    graph = factor @ factor.T
    # The square rewards pairs that several views join at once, so one view can split another's groups.
    return np.square(graph, out=graph)


def _on_all_samples(blocks: Sequence[np.ndarray], places: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each view's block, with rows of zeros for the samples that it lacks."""
    size = max(rows.max() for rows in places) + 1
    padded = [np.zeros((size, block.shape[1])) for block in blocks]
    for full, block, rows in zip(padded, blocks, places, strict=True):
        full[rows] = block
    return padded


def tables_of(competitions: Sequence[Competition], views: Mapping[str, View]) -> dict[str, pd.DataFrame]:
    """The losses, the layers, and the centroids of each view's best restart."""
    by_view = [_tables(name, own, ids_of(views[name])) for name, own in zip(views, competitions, strict=True)]
    return {name: pd.concat([tables[name] for tables in by_view], ignore_index=True) for name in by_view[0]}


def _tables(view: str, competition: Competition, ids: pd.Index) -> dict[str, pd.DataFrame]:
    winners, runners_up = competition.winners[competition.best], competition.runners_up[competition.best]
    count, losses = competition.widths[-1], competition.losses
    pairs, samples = np.unique(np.sort([winners, runners_up], axis=0), axis=1, return_counts=True)
    columns = {
        "loss": {
            "epoch": np.arange(len(losses)) + 1,
            **dict(zip(TERMS, losses.T, strict=True)),
            "total": losses.sum(axis=1),
        },
        "centroid_graph": {"source": pairs[0] + 1, "target": pairs[1] + 1, "samples": samples},
        "centroids": {"centroid": np.arange(count) + 1, "samples": np.bincount(winners, minlength=count)},
        "layers": _layers(competition, len(ids)),
    }
    tables = {name: pd.DataFrame({"view": view, **table}) for name, table in columns.items()}
    return tables | {"assignments": pd.DataFrame({"id": ids, "view": view, "centroid": winners + 1})}


def _layers(competition: Competition, samples: int) -> dict[str, object]:
    widths, hidden = competition.widths, len(competition.widths) - 1
    return {
        "layer": ["input", "batch normalisation", *(f"dense {n + 1}" for n in range(hidden)), "output"],
        "activation": ["", "", *["ReLU"] * hidden, "linear"],
        "rows": competition.features,
        "columns": [samples, samples, *widths],
        "weight_rows": [0, 0, samples, *widths[:-1]],
        "weight_columns": [0, 0, *widths],
    }
