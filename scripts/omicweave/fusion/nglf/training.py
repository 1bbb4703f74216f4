"""Training of one view's dual network, literally or with every term of the loss at work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from omicweave.fusion.nglf.graphs import Competition
from omicweave.fusion.nglf.loss import LEAST_SQUARE, LiteralLoss, smooth_loss
from omicweave.fusion.nglf.network import DualNetwork, network_at, random_network
from omicweave.fusion.nglf.optimisers import Adagrad, Adam
from omicweave.fusion.nglf.samples import Samples

# The first layer chooses each centroid's samples. The other parameters move all centroids at once, and
# learn at this share of the rate.
_FINE_TUNING = 0.03


@dataclass
class Trainer:
    """A view's network with its loss and optimiser."""

    samples: Samples
    network: DualNetwork
    loss: Callable[[Tensor, Tensor], Tensor]
    optimiser: Adagrad | Adam
    keeps_best: bool
    """Whether a restart ends with its epoch of fewest dead centroids and then lowest loss, or its last."""

    def __post_init__(self) -> None:
        for parameter in self.network.parameters:
            parameter.requires_grad_()

    def epoch(self) -> tuple[Tensor, Tensor]:
        """Take one step on all samples; return the loss terms and the squared distances before it."""
        terms, squared = self._forward()
        gradients = torch.autograd.grad(terms.sum(), self.network.parameters)
        with torch.no_grad():
            self.optimiser.step(gradients)
        return terms.detach(), squared.detach()

    def run(self, epochs: int, on_epoch: Callable[[], object]) -> Competition:
        """Train, and let the centroids compete for the samples."""
        history, kept = [], _BestEpochs()
        for _ in range(epochs):
            terms, squared = self.epoch()
            history.append(terms)
            if self.keeps_best:
                kept.offer(terms, squared)
            on_epoch()
        with torch.no_grad():
            kept.offer(*self._forward())
        squared = kept.squared.clamp_min(LEAST_SQUARE).cpu().numpy()
        ranks = np.argsort(kept.squared.cpu().numpy(), axis=1, kind="stable")[:, :2].copy()
        first, second = np.take_along_axis(squared, ranks, axis=1).swapaxes(0, 1)
        return Competition(
            winners=ranks[:, 0],
            runners_up=ranks[:, 1],
            closeness=first / second,
            best=int(np.lexsort((kept.losses.cpu().numpy(), kept.dead.cpu().numpy()))[0]),
            losses=torch.stack(history).cpu().double().mean(dim=1).numpy(),
            features=self.samples.features,
            widths=[weight.shape[1] for weight in self.network.weights],
        )

    def _forward(self) -> tuple[Tensor, Tensor]:
        centroids = self.network.centroids(self.samples)
        squared = self.samples.squared_distances_to(centroids)
        return self.loss(centroids, squared), squared


class _BestEpochs:
    """For each restart, the state offered with the fewest dead centroids and then the lowest loss."""

    squared: Tensor
    dead: Tensor
    losses: Tensor

    def offer(self, terms: Tensor, squared: Tensor) -> None:
        losses, winners = terms.sum(dim=1), squared.min(dim=1).indices
        dead = squared.new_ones(squared.shape[:2]).scatter_(1, winners, 0).sum(dim=1)
        if hasattr(self, "squared"):
            better = losses.isfinite() & ((dead < self.dead) | ((dead == self.dead) & (losses < self.losses)))
            squared = torch.where(better[:, None, None], squared, self.squared)
            dead, losses = torch.where(better, dead, self.dead), torch.where(better, losses, self.losses)
        self.squared, self.dead, self.losses = squared, dead, losses


def literal_trainer(
    samples: Samples,
    distances: np.ndarray,
    layers: Sequence[int],
    centroids: int,
    rate: float,
    random: np.random.Generator,
) -> Trainer:
    """The authors' training: a random start, the published loss and Adagrad."""
    network = random_network(samples, layers, centroids, random)
    loss = LiteralLoss(torch.from_numpy(distances.astype(np.float32)).to(samples.device))
    return Trainer(samples, network, loss, Adagrad(network.parameters, rate), keeps_best=False)


def default_trainer(
    samples: Samples, layers: Sequence[int], mixtures: np.ndarray, rate: float, epochs: int
) -> Trainer:
    """A start among the samples, the smooth loss and Adam."""
    network = network_at(samples, layers, mixtures)
    # Adam moves every entry by about its rate, so a unit with many inputs needs a smaller one.
    first, *later = (rate / weight.shape[2] for weight in network.weights)
    offset = _FINE_TUNING * rate / np.sqrt(samples.features)
    rates = [offset, offset, first, *(_FINE_TUNING * own for own in later), *[offset] * len(network.biases)]
    return Trainer(samples, network, smooth_loss, Adam(network.parameters, rates, epochs), keeps_best=True)
