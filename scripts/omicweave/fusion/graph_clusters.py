"""From a fused graph of the entities to a result, as SNF and NGL-F both go."""

import numpy as np
import pandas as pd

from omicweave.cluster.spectral import clusters_of_embedding, spectral_embedding, weigh_cluster_counts
from omicweave.fusion.result import Fusion, most_clusters
from omicweave.geometry.points import on_axes


def choose_clusters(affinity: np.ndarray) -> tuple[int, pd.DataFrame]:
    """The number of clusters with the largest eigengap, and the evidence."""
    evidence = weigh_cluster_counts(affinity, range(2, most_clusters(len(affinity)) + 1))
    return int(evidence["clusters"][evidence["score"].idxmax()]), evidence


def fusion_of_graph(method: str, affinity: np.ndarray, ids: pd.Index, clusters: int) -> Fusion:
    """Cluster the graph spectrally."""
    embedding = spectral_embedding(affinity, clusters)
    return Fusion(
        method,
        labels=pd.Series(clusters_of_embedding(embedding), ids, name="cluster"),
        embedding=on_axes(embedding, ids),
        similarity=pd.DataFrame(affinity, ids, ids, copy=False),
    )
