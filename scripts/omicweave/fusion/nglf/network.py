"""NGL-F's dual network, the samples that it reads, and two ways to start it.

The network reads the transposed matrix: each feature is one input vector with an entry per sample.
Output unit c, read across the features, is therefore centroid c. Every parameter has a first axis of
restarts, which train side by side and never mix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from omicweave.threads import Spread, in_turn

_VARIANCE_FLOOR = 1e-5
_RIDGE = 1e-6
# Each thread takes whole blocks and they are added in order, so no sum depends on the number of threads.
_FEATURES_PER_BLOCK = 2048


class Samples:
    """The matrix X of samples by features, in single precision on a device."""

    def __init__(self, points: np.ndarray, device: str, spread: Spread = in_turn) -> None:
        self.size, self.features = points.shape
        self.device = device
        self.values = self.tensor(points)
        self.squared_norms = torch.linalg.vector_norm(self.values, dim=1).square()
        self.variances, self.means = torch.var_mean(self.values, dim=1, correction=0)
        width = _FEATURES_PER_BLOCK if device == "cpu" else self.features
        self._blocks = [slice(start, start + width) for start in range(0, self.features, width)]
        self._spread = spread if len(self._blocks) > 1 else in_turn

    def tensor(self, values: np.ndarray) -> Tensor:
        """The values in the precision and on the device of the samples."""
        return torch.from_numpy(np.ascontiguousarray(values, dtype=np.float32)).to(self.device)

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


@dataclass
class DualNetwork:
    """Batch normalisation, dense ReLU layers, and a linear layer with one unit per centroid."""

    gains: Tensor
    """Restarts x 1 x samples, as are the shifts."""
    shifts: Tensor
    weights: list[Tensor]
    """For each dense layer, restarts x outputs x inputs."""
    biases: list[Tensor]
    """For each dense layer, restarts x outputs x 1."""

    @property
    def parameters(self) -> list[Tensor]:
        return [self.gains, self.shifts, *self.weights, *self.biases]

    def centroids(self, samples: Samples) -> Tensor:
        """Restarts x centroids x features."""
        return self.weights[-1] @ self.last_hidden(samples) + self.biases[-1]

    def last_hidden(self, samples: Samples) -> Tensor:
        """What the output layer reads: restarts x units x features."""
        # The batch never changes, so its normalisation folds into the first layer and X is read as it is.
        slopes = self.gains * torch.rsqrt(samples.variances + _VARIANCE_FLOOR)
        offsets = (self.weights[0] * (self.shifts - slopes * samples.means)).sum(dim=2, keepdim=True)
        hidden = torch.relu(samples.mix(self.weights[0] * slopes) + (offsets + self.biases[0]))
        for weight, bias in zip(self.weights[1:-1], self.biases[1:-1], strict=True):
            hidden = torch.relu(weight @ hidden + bias)
        return hidden


def random_network(samples: Samples, widths: Sequence[int], random: np.random.Generator) -> DualNetwork:
    """One restart with the usual start of dense layers: uniform within 1/√inputs."""
    shapes = list(pairwise([samples.size, *widths]))
    return DualNetwork(
        samples.tensor(np.ones((1, 1, samples.size))),
        samples.tensor(np.zeros((1, 1, samples.size))),
        [samples.tensor(random.uniform(-1, 1, (1, out, into)) / np.sqrt(into)) for into, out in shapes],
        [samples.tensor(random.uniform(-1, 1, (1, out, 1)) / np.sqrt(into)) for into, out in shapes],
    )


def network_at(samples: Samples, layers: Sequence[int], mixtures: np.ndarray) -> DualNetwork:
    """A network whose centroids start as these mixtures of samples (restarts x centroids x samples).

    A pair of ReLU units carries the positive and the negative part of each centroid. The output layer
    is fitted by least squares, which is exact if every layer is twice as wide as the centroids are many.
    """
    restarts, centroids, _ = mixtures.shape
    signed = np.concatenate([mixtures, -mixtures], axis=1)
    weights = [signed[:, np.arange(layers[0]) % (2 * centroids)]]
    weights += [
        np.tile(np.eye(into)[np.arange(out) % into], (restarts, 1, 1)) for into, out in pairwise(layers)
    ]
    weights.append(np.zeros((restarts, centroids, layers[-1])))
    network = DualNetwork(
        torch.sqrt(samples.variances + _VARIANCE_FLOOR).repeat(restarts, 1, 1),
        samples.means.repeat(restarts, 1, 1),
        [samples.tensor(weight) for weight in weights],
        [samples.tensor(np.zeros((*weight.shape[:2], 1))) for weight in weights],
    )
    hidden = network.last_hidden(samples).cpu().double()
    targets = samples.mix(samples.tensor(mixtures)).cpu().double()
    # Of all exact fits, take the one nearest to subtracting the two parts.
    unit = np.arange(layers[-1])
    direct = torch.from_numpy(np.vstack([np.eye(centroids), -np.eye(centroids)])[unit % (2 * centroids)].T)
    direct = direct * torch.from_numpy(unit < 2 * centroids)
    gram = hidden @ hidden.mT + _RIDGE * torch.eye(layers[-1])
    output = direct + torch.linalg.solve(gram, hidden @ (targets - direct @ hidden).mT).mT
    network.weights[-1] = samples.tensor(output.numpy())
    return network
