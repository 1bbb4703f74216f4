"""What the weights of edges mean, and the network that follows from them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.errors import InputError
from omicweave.io.guess.header import fold
from omicweave.ledger import Ledger
from omicweave.views.network import Network

_LENGTH = re.compile(".*(?:length|distance|dissimilarity)s?|dist|cost")
_STRENGTH = re.compile(
    ".*(?:strength|(?<!dis)similarity|score|correlation|confidence|affinity|count|support|frequency|"
    "probability|importance)s?|p?corr?|rho|r|sim"
)
_WEIGHT = re.compile("(?:edge)?weights?|w|value")


def first_named(pattern: re.Pattern[str], names: Sequence[str]) -> int | None:
    """The place of the first column whose name fits a pattern."""
    return next((place for place, name in enumerate(names) if pattern.fullmatch(fold(name))), None)


def weight_column(names: Sequence[str], weights: str | None) -> int | None:
    """The column of weights. A name that fits the stated meaning comes first."""
    patterns = (_STRENGTH, _WEIGHT, _LENGTH) if weights == "strength" else (_LENGTH, _WEIGHT, _STRENGTH)
    return next((place for pattern in patterns if (place := first_named(pattern, names)) is not None), None)


def make_network(
    ids: pd.Index,
    ends: np.ndarray,
    values: np.ndarray,
    label: str,
    weights: str | None,
    source: str,
    name: str,
    ledger: Ledger,
) -> Network:
    """An undirected network from pairs of node numbers, whose `values` the file calls `label`."""
    loops = ends[:, 0] == ends[:, 1]
    ledger.add(name, "edge", [f"{id_} - {id_}" for id_ in ids[ends[loops, 0]]], "it joins a node to itself")
    ends, values = ends[~loops], values[~loops]
    if weights is None:
        weights = "strength" if _STRENGTH.fullmatch(fold(label)) else "length"
        if (values != 1).any():
            meaning = "closer" if weights == "strength" else "farther apart"
            reason = f"larger values put nodes {meaning}; the option weights changes this"
            ledger.add(name, "edge weights", [label], reason, action=f"read as {weights}s")
    if weights == "ignore":
        values = np.ones(len(values))
    faulty = ~np.isfinite(values) | (values < 0) | (values == 0) & bool(_LENGTH.fullmatch(fold(label)))
    if faulty.any():
        first, second = ids[ends[faulty.argmax()]]
        raise InputError(
            f"{source}: the edge from {first!r} to {second!r} has the {label} {values[faulty.argmax()]:g}, "
            "and weights must be positive. Use absolute values, remove such edges, or set weights: ignore."
        )
    if absent := (values == 0).sum():
        ledger.add(name, "edges", [f"{absent:,} of {len(values):,}"], "a weight of zero means no edge")
        ends, values = ends[values > 0], values[values > 0]
    lengths = 1 / values if weights == "strength" else values
    try:
        network = Network(sparse.coo_array((lengths, tuple(ends.T)), shape=(len(ids), len(ids))), ids)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if repeats := len(ends) - network.lengths.nnz // 2:
        reason = "direction is ignored, and of several edges between two nodes the shortest counts"
        if len(ends) != network.lengths.nnz or not np.isclose(lengths.sum(), network.lengths.sum()):
            ledger.add(name, "edges", [f"{repeats:,} of {len(ends):,}"], reason, action="merged")
    return network
