"""A view's fixed matrix of samples, and the two thin products that NGL-F takes with it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from omicweave.fusion.threads import Spread, in_turn

# Each thread takes whole blocks and they are added in order, so no sum depends on the number of threads.
_FEATURES_PER_BLOCK = 2048


class Samples:
    """The matrix X of samples by features, in single precision on a device."""

    def __init__(self, points: np.ndarray, device: torch.device, spread: Spread = in_turn) -> None:
        self.size, self.features = points.shape
        self.device = device
        self.values = torch.from_numpy(np.ascontiguousarray(points, dtype=np.float32)).to(device)
        self.squared_norms = torch.linalg.vector_norm(self.values, dim=1).square()
        self.variances, self.means = torch.var_mean(self.values, dim=1, correction=0)
        width = _FEATURES_PER_BLOCK if device.type == "cpu" else self.features
        self._blocks = [slice(start, start + width) for start in range(0, self.features, width)]
        self._spread = spread if len(self._blocks) > 1 else in_turn

    def mix(self, weights: Tensor) -> Tensor:
        """``weights @ X``: from (..., samples) to (..., features)."""
        return _Product.apply(weights, self._mix, self._match)

    def squared_distances_to(self, centroids: Tensor) -> Tensor:
        """From centroids (..., features) to their squared distances from the samples (..., samples)."""
        inner = _Product.apply(centroids, self._match, self._mix)
        return centroids.square().sum(dim=-1, keepdim=True) - 2 * inner + self.squared_norms

    def _mix(self, weights: Tensor) -> Tensor:
        return torch.cat(self._spread(lambda block: weights @ self.values[:, block], self._blocks), dim=1)

    def _match(self, vectors: Tensor) -> Tensor:
        first, *rest = self._spread(lambda block: vectors[:, block] @ self.values[:, block].T, self._blocks)
        return sum(rest, first)


class _Product(torch.autograd.Function):
    """A linear map of the last axis, given with its transpose."""

    @staticmethod
    def forward(context: Any, rows: Tensor, product: Any, transposed: Any) -> Tensor:
        context.transposed = transposed
        return product(rows.detach().flatten(end_dim=-2)).unflatten(0, rows.shape[:-1])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed(gradient.flatten(end_dim=-2)).unflatten(0, gradient.shape[:-1]), None, None
