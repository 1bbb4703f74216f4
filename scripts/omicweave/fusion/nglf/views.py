"""NGL-F's training of all views, one after the other."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from omicweave.errors import InputError
from omicweave.fusion.nglf.graphs import Competition
from omicweave.fusion.nglf.samples import Samples
from omicweave.fusion.nglf.settings import Settings
from omicweave.fusion.nglf.start import points_on_sphere, starting_mixtures
from omicweave.fusion.nglf.training import Trainer, default_trainer, literal_trainer
from omicweave.fusion.threads import Spread, spreading
from omicweave.geometry.from_view import geometry_of
from omicweave.geometry.points import Points
from omicweave.views.encoding import Encoding
from omicweave.views.kinds import View


def train_views(
    views: Mapping[str, View], widths: Mapping[str, tuple[int, ...]], settings: Settings
) -> dict[str, Competition]:
    """Train each view's network. The paper's loss is a sum over views, so none affects another."""
    device, competitions = choose_device(settings.device), {}
    hidden = None if settings.progress is None else not settings.progress
    epochs = settings.epochs * len(views)
    with (
        repeatable_arithmetic() as spread,
        tqdm(desc=settings.method, total=epochs, unit="epoch", disable=hidden, leave=False) as bar,
    ):
        for name, view in views.items():
            trainer = _trainer(view, widths[name], settings, device, spread)
            competitions[name] = trainer.run(settings.epochs, bar.update)
            if not np.isfinite(competitions[name].losses).all():
                raise InputError(
                    f"{settings.method}: the loss of view {name!r} outgrew single precision. "
                    "Lower the learning_rate, or give the view in larger units."
                )
    return competitions


def _trainer(
    view: View, widths: tuple[int, ...], settings: Settings, device: torch.device, spread: Spread
) -> Trainer:
    *layers, centroids = widths
    # Every view starts from the same seed, so that their names and their order play no part.
    random = np.random.default_rng(settings.seed)
    if not settings.is_literal:
        points = points_on_sphere(geometry_of(view, scale=settings.scale))
        mixtures = starting_mixtures(points, centroids, settings.restarts, random)
        samples = Samples(points, device, spread)
        return default_trainer(samples, layers, mixtures, settings.learning_rate, settings.epochs)
    if isinstance(view, pd.DataFrame):
        points = Encoding.fit(view, scale=settings.scale).apply(view)
    else:
        points = geometry_of(view).factor()
        if not points.size:  # a subsample's entities can all coincide
            points = np.zeros((len(points), 1))
    samples, distances = Samples(points, device, spread), Points(points).distances()
    return literal_trainer(samples, distances, layers, centroids, settings.learning_rate, random)


def choose_device(name: str) -> torch.device:
    """The named device; "auto" is a CUDA GPU if there is one."""
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())] if name != "cpu" else []
    known = ["cpu", *(["cuda"] if gpus else []), *gpus]
    if name == "auto":
        return torch.device("cuda" if gpus and torch.cuda.is_available() else "cpu")
    if name not in known:
        raise InputError(
            f"NGL-F: there is no device {name!r} here. Set device to auto or {' or '.join(known)}."
        )
    return torch.device(name)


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
