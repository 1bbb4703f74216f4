"""What the weights of edges mean, and the network that follows from them."""

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.errors import InputError, located
from omicweave.io.guess.edges import LENGTH, STRENGTH
from omicweave.io.guess.header import fold
from omicweave.io.options import InputFile
from omicweave.views.network import Network


def make_network(file: InputFile, ids: pd.Index, ends: np.ndarray, values: np.ndarray, label: str) -> Network:
    """An undirected network from pairs of node numbers, whose `values` the file calls `label`."""
    weights = file.options.weights
    loops = ends[:, 0] == ends[:, 1]
    file.note("edge", [f"{id_} - {id_}" for id_ in ids[ends[loops, 0]]], "it joins a node to itself")
    ends, values = ends[~loops], values[~loops]
    if weights is None:
        weights = "strength" if STRENGTH.fullmatch(fold(label)) else "length"
        if (values != 1).any():
            file.guessed.setdefault("weights", weights)
            meaning = "closer" if weights == "strength" else "farther apart"
            reason = f"larger values put nodes {meaning}; the option weights changes this"
            file.note("edge weights", [label], reason, action=f"read as {weights}s")
    if weights == "ignore":
        values = np.ones(len(values))
    faulty = ~np.isfinite(values) | (values < 0) | (values == 0) & bool(LENGTH.fullmatch(fold(label)))
    if faulty.any():
        first, second = ids[ends[faulty.argmax()]]
        raise InputError(
            f"{file}: the edge from {first!r} to {second!r} has the {label} {values[faulty.argmax()]:g}, "
            "and weights must be positive. Use absolute values, remove such edges, or set weights: ignore."
        )
    if absent := (values == 0).sum():
        file.note("edges", [f"{absent:,} of {len(values):,}"], "a weight of zero means no edge")
        ends, values = ends[values > 0], values[values > 0]
    lengths = 1 / values if weights == "strength" else values
    with located(file):
        network = Network(sparse.coo_array((lengths, tuple(ends.T)), shape=(len(ids), len(ids))), ids)
    if repeats := len(ends) - network.lengths.nnz // 2:
        reason = "direction is ignored, and of several edges between two nodes the shortest counts"
        if len(ends) != network.lengths.nnz or not np.isclose(lengths.sum(), network.lengths.sum()):
            file.note("edges", [f"{repeats:,} of {len(ends):,}"], reason, action="merged")
    return network
