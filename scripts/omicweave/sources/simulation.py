"""The simulations of Hulot et al.: several classifications, each seen in several tables or networks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from omicweave.errors import InputError
from omicweave.io.results import write_table
from omicweave.io.write import write_networks
from omicweave.sources.registry import Settings
from omicweave.views.network import Network

# The seeds in the authors' code, one for each classification.
_PUBLISHED_SEEDS = (2000, 1000, 1_000_000)
# R's Mersenne Twister: the words of its key, and the steps that `set.seed` takes before it fills them.
_KEY_LENGTH, _DISCARDED = 624, 51


class Simulation:
    """Draws with the authors' seeds (``draws: published``), or independently from the study's seed.

    The published tables reuse their noise from one classification to the next; independent ones do not.
    """

    def __init__(self, settings: Settings, seed: int) -> None:
        self._settings, self._size = settings, settings["individuals"]
        self._published = settings["draws"] == "published"
        self._generator = np.random.default_rng(seed)
        width = max(len(str(self._size)), 3)
        self.ids = pd.Index([f"i{number + 1:0{width}}" for number in range(self._size)], name="id")
        self.classifications = pd.DataFrame(
            {f"classification_{number + 1}": drawn for number, drawn in enumerate(self._classes())}, self.ids
        )

    def _classes(self) -> list[np.ndarray]:
        counts = self._settings["classes"]
        if not self._published:
            return [self._generator.integers(1, count + 1, self._size) for count in counts]
        if len(counts) > len(_PUBLISHED_SEEDS):
            raise InputError(
                f"The published draws have {len(_PUBLISHED_SEEDS)} classifications, and the source's classes "
                f"ask for {len(counts)}. Set draws: independent."
            )
        return [
            _r_sample(seed, count, self._size) for seed, count in zip(_PUBLISHED_SEEDS, counts, strict=False)
        ]

    def _views(self) -> Iterator[tuple[np.ndarray, int]]:
        for _, classes in self.classifications.items():
            for replicate in range(1, self._settings["replicates"] + 1):
                yield classes.to_numpy(), replicate

    def tables(self) -> Iterator[pd.DataFrame]:
        """Every feature is normal, with the class's number as mean and the replicate's as deviation."""
        features = np.arange(1, self._settings["features"] + 1)
        for classes, replicate in self._views():
            if self._published:
                noise = _r_normals(1000 * features * replicate, self._size).T
            else:
                noise = self._generator.standard_normal((self._size, len(features)))
            yield pd.DataFrame(
                classes[:, None] + replicate * noise, self.ids, [f"feature_{j}" for j in features]
            )

    def networks(self) -> Iterator[Network]:
        """Edges are drawn with one probability within a class, and another between classes."""
        within, between = self._settings["within"], self._settings["between"]
        for classes, replicate in self._views():
            if self._published:
                draws = _r_uniforms(1000 * replicate, self._size**2).reshape(self._size, -1).T
            else:
                draws = self._generator.random((self._size, self._size))
            edges = np.where(classes[:, None] == classes, draws < within, draws >= 1 - between)
            yield Network(np.triu(edges, 1), self.ids)


def write_simulated_tables(settings: Settings, seed: int, folder: Path) -> None:
    """Write ``tables/1.tsv`` and so on, and ``labels.tsv``."""
    simulation = Simulation(settings, seed)
    write_table(simulation.classifications, folder / "labels.tsv")
    for number, table in enumerate(simulation.tables(), start=1):
        write_table(table, folder / "tables" / f"{number}.tsv", exact=True)


def write_simulated_networks(settings: Settings, seed: int, folder: Path) -> None:
    """Write ``networks.tsv``, with one layer for each network, and ``labels.tsv``."""
    simulation = Simulation(settings, seed)
    write_table(simulation.classifications, folder / "labels.tsv")
    networks = {str(number): network for number, network in enumerate(simulation.networks(), start=1)}
    write_networks(networks, folder / "networks.tsv")


def _r_uniforms(seeds: ArrayLike, count: int) -> np.ndarray:
    """Seeds x count: what R's ``set.seed(seed); runif(count)`` gives, for each seed."""
    state = np.atleast_1d(seeds).astype(np.uint32)
    keys = np.empty((len(state), _DISCARDED + _KEY_LENGTH), dtype=np.uint32)
    for step in range(keys.shape[1]):
        keys[:, step] = state = np.uint32(69069) * state + np.uint32(1)
    twister, raw = np.random.MT19937(), np.empty((len(state), count))
    for row, key in enumerate(keys[:, _DISCARDED:].tolist()):
        twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": _KEY_LENGTH}}
        raw[row] = twister.random_raw(count)
    return raw * 2.0**-32


def _r_normals(seeds: ArrayLike, count: int) -> np.ndarray:
    """Seeds x count: what ``rnorm(count)`` gives, by inversion from two uniforms each."""
    draws = _r_uniforms(seeds, 2 * count)
    return ndtri((np.floor(2**27 * draws[:, 0::2]) + draws[:, 1::2]) / 2**27)


def _r_sample(seed: int, classes: int, count: int) -> np.ndarray:
    """What ``sample(classes, count, replace = TRUE)`` gives, by rejection."""
    # At least half of the draws are accepted, so this many are ample.
    draws = (65536 * _r_uniforms(seed, 4 * count + 200)[0]).astype(int) % 2 ** (classes - 1).bit_length()
    return draws[draws < classes][:count] + 1
