"""NGL-F's dual network, and two ways to start it.

The network reads the transposed matrix: each feature is one input vector with an entry per sample.
Output unit c, read across the features, is therefore centroid c. Every parameter has a first axis of
restarts, which train side by side and never mix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from omicweave.fusion.nglf.samples import Samples

_VARIANCE_FLOOR = 1e-5
_RIDGE = 1e-6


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


def random_network(
    samples: Samples, layers: Sequence[int], centroids: int, random: np.random.Generator
) -> DualNetwork:
    """One restart with the usual start of dense layers: uniform within 1/√inputs."""
    shapes = list(pairwise([samples.size, *layers, centroids]))
    return DualNetwork(
        _on(samples, np.ones((1, 1, samples.size))),
        _on(samples, np.zeros((1, 1, samples.size))),
        [_on(samples, random.uniform(-1, 1, (1, out, into)) / np.sqrt(into)) for into, out in shapes],
        [_on(samples, random.uniform(-1, 1, (1, out, 1)) / np.sqrt(into)) for into, out in shapes],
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
        [_on(samples, weight) for weight in weights],
        [_on(samples, np.zeros((*weight.shape[:2], 1))) for weight in weights],
    )
    hidden = network.last_hidden(samples).cpu().double()
    targets = samples.mix(_on(samples, mixtures)).cpu().double()
    # Of all exact fits, take the one nearest to subtracting the two parts.
    unit = np.arange(layers[-1])
    direct = torch.from_numpy(np.vstack([np.eye(centroids), -np.eye(centroids)])[unit % (2 * centroids)].T)
    direct = direct * torch.from_numpy(unit < 2 * centroids)
    gram = hidden @ hidden.mT + _RIDGE * torch.eye(layers[-1])
    output = direct + torch.linalg.solve(gram, hidden @ (targets - direct @ hidden).mT).mT
    network.weights[-1] = _on(samples, output.numpy())
    return network


def _on(samples: Samples, values: np.ndarray) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, dtype=np.float32)).to(samples.device)
