"""NGL-F's loss: separation + quantization + edges, as published and in a form with gradients.

Both take the centroids (restarts x centroids x features) and their squared distances from the samples
(restarts x centroids x samples), and return the three terms of each restart (restarts x 3).
"""

import torch
from torch import Tensor

# Floors for lengths on the unit sphere, which keep gradients finite where points coincide.
LEAST_SQUARE = 1e-6
_LEAST_GAP = 1e-3


class LiteralLoss:
    """The published terms of one restart. Only quantization has a gradient."""

    def __init__(self, distances: Tensor) -> None:
        self._distances = distances

    def __call__(self, centroids: Tensor, squared: Tensor) -> Tensor:
        nearest, winners = squared[0].min(dim=0)
        quantization = torch.linalg.vector_norm(nearest)
        # E counts each sample once, so its L1 norm is their number wherever the centroids are.
        edges = nearest.new_tensor(len(nearest))
        return torch.stack([self._separation(winners), quantization, edges])[None]

    def _separation(self, winners: Tensor) -> Tensor:
        """The largest cluster diameter over the largest single-linkage gap; 0 without a gap."""
        living, clusters = winners.unique(return_inverse=True)
        far = self._distances.new_full(living.shape, torch.inf)
        diameters, gaps = [], []
        for cluster in range(len(living)):
            members = torch.nonzero(clusters == cluster)[:, 0]
            rows = self._distances.index_select(0, members)
            diameters.append(rows.amax(dim=0)[members].max())
            gaps.append(far.scatter_reduce(0, clusters, rows.amin(dim=0), "amin"))
        gap = torch.stack(gaps).max()
        return torch.where(gap > 0, torch.stack(diameters).max() / gap, 0)


def smooth_loss(centroids: Tensor, squared: Tensor) -> Tensor:
    """The terms as functions of the centroids, so that all three have a gradient.

    Quantization is the norm of the samples' distances from their centroids. A sample adds to the edge
    between its two nearest centroids as far as it is torn between them; the norm of these shares grows
    with the number of samples as quantization does.
    """
    squared = squared.clamp_min(LEAST_SQUARE)
    nearest, winners = squared.min(dim=1, keepdim=True)
    runner_up = squared.scatter(1, winners, torch.inf).min(dim=1, keepdim=True).values
    quantization = nearest.sum(dim=(1, 2)).sqrt()
    edges = torch.linalg.vector_norm(nearest / runner_up, dim=(1, 2))
    separation = _separation_bound(centroids, squared, nearest, winners)
    return torch.stack([separation, quantization, edges], dim=1)


def _separation_bound(centroids: Tensor, squared: Tensor, nearest: Tensor, winners: Tensor) -> Tensor:
    """An upper bound on the published ratio that needs no distances between samples.

    A diameter is at most twice the radius, and the gap between two clusters is at least the sum of
    their margins from the plane halfway between their centroids.
    """
    inner = centroids @ centroids.mT
    norms = inner.diagonal(dim1=1, dim2=2)
    apart = (norms[:, :, None] + norms[:, None] - 2 * inner).clamp_min(LEAST_SQUARE).sqrt()
    # Entry (a, b): the least that a sample of cluster b loses by going to centroid a.
    least = torch.full_like(inner, torch.inf).scatter_reduce(
        2, winners.expand_as(squared), squared - nearest, "amin"
    )
    dead = least.isinf()
    margins = least.masked_fill(dead, 0) / (2 * apart)
    gap = (margins + margins.mT).masked_fill(dead | dead.mT, 0).amax(dim=(1, 2))
    return 2 * nearest.amax(dim=(1, 2)).sqrt() / gap.clamp_min(_LEAST_GAP)
