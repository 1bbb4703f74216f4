"""A fusion's method, run afresh on subsamples of the entities."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from omicweave.cluster.ensemble import draw
from omicweave.errors import InputError
from omicweave.fusion.registry import method_named
from omicweave.fusion.result import Origin
from omicweave.threads import in_turn, spreading
from omicweave.views.checks import MIN_ENTITIES
from omicweave.views.kinds import View, ids_of, subset

FOLDS = 5
LARGEST_SUBSAMPLE = 2000
_MOST_THREADS = 4  # each holds a subsample


def is_large(entities: int) -> bool:
    """Whether a subsample is capped, so that most entities may never be drawn."""
    return entities * (FOLDS - 1) / FOLDS > LARGEST_SUBSAMPLE


def recluster(
    method: str, origin: Origin, ids: pd.Index, count: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, dict[int, np.ndarray]]]:
    """Each subsample's rows, and its labels for each number of clusters."""
    draws = list(_subsamples(len(ids), count, origin.solutions.columns.max(), rng))
    jobs = zip(draws, rng.integers(2**31, size=count).tolist(), strict=True)

    def run(job: tuple[np.ndarray, int]) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        return job[0], _cluster_afresh(method, origin, ids[job[0]], job[1])

    if method_named(method).can_use_gpu:  # it sets the threads, or has the card, for itself
        return in_turn(run, jobs)
    with spreading(most=_MOST_THREADS) as spread, threadpool_limits(1):
        return spread(run, jobs)


def _subsamples(entities: int, count: int, clusters: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The rows of each. Five in a row leave each entity out once, so that all get to judge the gaps."""
    for number in range(count):
        if is_large(entities):
            yield draw(entities, LARGEST_SUBSAMPLE, rng)
            continue
        if number % FOLDS == 0:
            folds = np.array_split(rng.permutation(entities), FOLDS)
        spare = max(entities - max(MIN_ENTITIES, clusters + 1), 0)
        yield np.setdiff1d(np.arange(entities), folds[number % FOLDS][:spare])


def among(views: Mapping[str, View], ids: pd.Index) -> dict[str, View]:
    """The views of these entities alone, less those that hold too few."""
    held = {name: ids[ids_of(view).get_indexer(ids) >= 0] for name, view in views.items()}
    return {name: subset(views[name], own) for name, own in held.items() if len(own) >= MIN_ENTITIES}


def _cluster_afresh(method: str, origin: Origin, ids: pd.Index, seed: int) -> dict[int, np.ndarray]:
    """The method's labels for these entities alone, from 0, for each number of clusters."""
    counts = origin.solutions.columns
    possible = counts[counts <= len(ids) - (len(counts) > 1)].tolist() or [1]
    try:
        views = among(origin.views, ids)
        found = method_named(method).run(views, clusters=possible, seed=seed, **origin.options).solutions
    except InputError:  # nothing varies in this subsample, so it has no clusters
        found = pd.DataFrame()
    found = found.reindex(index=ids, columns=counts, fill_value=0)
    return {count: pd.factorize(labels)[0] for count, labels in found.items()}
