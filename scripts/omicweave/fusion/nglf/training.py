"""Training of one view's dual network, literally or with every term of the loss at work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from omicweave.fusion.nglf.graphs import Competition
from omicweave.fusion.nglf.loss import LEAST_SQUARE, LiteralLoss, smooth_loss
from omicweave.fusion.nglf.network import DualNetwork, Samples, network_at, random_network

AXES = 50
"""How many principal axes stand for a view."""

# The first layer chooses each centroid's samples. The other parameters move all centroids at once, and
# learn at this share of the rate.
_FINE_TUNING = 0.03
# The depth of the point of projection, as a share of the root mean square radius of the samples.
_DEPTH = 0.5


@dataclass
class Trainer:
    """A view's network with its loss and optimiser."""

    samples: Samples
    network: DualNetwork
    loss: Callable[[Tensor, Tensor], Tensor]
    optimiser: torch.optim.Optimizer
    keeps_best: bool
    """Whether a restart ends with its epoch of fewest dead centroids and then lowest loss, or its last."""
    schedule: torch.optim.lr_scheduler.LRScheduler | None = None

    def __post_init__(self) -> None:
        for parameter in self.network.parameters:
            parameter.requires_grad_()

    def epoch(self) -> tuple[Tensor, Tensor]:
        """Take one step on all samples; return the loss terms and the squared distances before it."""
        terms, squared = self._forward()
        self.optimiser.zero_grad()
        terms.sum().backward()
        self.optimiser.step()
        if self.schedule:
            self.schedule.step()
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
    samples: Samples, distances: np.ndarray, widths: Sequence[int], rate: float, random: np.random.Generator
) -> Trainer:
    """The authors' training: a random start, the published loss and Adagrad."""
    network, loss = random_network(samples, widths, random), LiteralLoss(samples.tensor(distances))
    return Trainer(samples, network, loss, torch.optim.Adagrad(network.parameters, rate), keeps_best=False)


def default_trainer(
    samples: Samples, layers: Sequence[int], mixtures: np.ndarray, rate: float, epochs: int
) -> Trainer:
    """A start among the samples, the smooth loss, and Adam with rates that fall linearly to zero."""
    network = network_at(samples, layers, mixtures)
    (first, *later), fine = network.weights, _FINE_TUNING * rate
    # Adam moves every entry by about its rate, so a unit with many inputs needs a smaller one.
    groups = [
        {"params": first, "lr": rate / first.shape[2]},
        *({"params": weight, "lr": fine / weight.shape[2]} for weight in later),
        {"params": [network.gains, network.shifts, *network.biases], "lr": fine / samples.features**0.5},
    ]
    adam = torch.optim.Adam(groups)
    schedule = torch.optim.lr_scheduler.LambdaLR(adam, lambda epoch: 1 - epoch / epochs)
    return Trainer(samples, network, smooth_loss, adam, keeps_best=True, schedule=schedule)


def points_on_sphere(points: np.ndarray) -> np.ndarray:
    """A view's leading principal coordinates, projected onto the unit sphere from below its centre.

    Directions then count for more than lengths, so that outliers do not each claim a centroid. The added
    coordinate keeps distinct points distinct, which views of one or two axes depend on.
    """
    depth = _DEPTH * np.sqrt(np.square(points).sum(axis=1).mean()) or 1.0
    lifted = np.hstack([points, np.full((len(points), 1), depth)])
    lifted /= np.linalg.norm(lifted, axis=1, keepdims=True)
    return lifted - lifted.mean(axis=0)


def starting_mixtures(
    points: np.ndarray, centroids: int, restarts: int, random: np.random.Generator
) -> np.ndarray:
    """Restarts x centroids x samples: the means of the cells around seeds drawn as in k-means++."""
    size, norms = len(points), np.square(points).sum(axis=1)
    nearest, cells = np.full((restarts, size), np.inf), np.zeros((restarts, size), np.int64)
    odds = np.ones((restarts, size))
    for centroid in range(centroids):
        totals = odds.cumsum(axis=1)
        seeds = (totals < random.random((restarts, 1)) * totals[:, -1:]).sum(axis=1)
        squared = norms[seeds, None] - 2 * points[seeds] @ points.T + norms
        cells[squared < nearest - 1e-12] = centroid
        nearest = np.minimum(nearest, squared)
        odds = np.maximum(nearest, 1e-15)
    members = cells[:, None] == np.arange(centroids)[:, None]
    return members / np.maximum(members.sum(axis=2, keepdims=True), 1)
