"""Networks from Cytoscape's simple interaction format."""

from pathlib import Path

import numpy as np
import pandas as pd

from omicweave.errors import InputError
from omicweave.io.files import decode, load_bytes
from omicweave.io.networks.edge_weights import make_network
from omicweave.ledger import Ledger
from omicweave.views.network import Network
from omicweave.views.order import natural


def read_sif(path: Path, name: str, ledger: Ledger) -> Network:
    """One network of all interactions. A line is a lone node, or a node, an interaction and its targets."""
    text = decode(load_bytes(path), path)
    delimiter = "\t" if "\t" in text else None  # names may hold spaces only in a file with tabs
    nodes: set[str] = set()
    interactions, ends = set(), []
    for line, content in enumerate(text.splitlines(), start=1):
        cells = list(filter(None, map(str.strip, content.split(delimiter))))
        if len(cells) == 2:
            raise InputError(
                f"{path}, line {line} has two cells. SIF needs a source, an interaction and a target, as in "
                "'a pp b'. Add the missing cell, or give a plain edge list the suffix .tsv."
            )
        nodes.update(cells[:1], cells[2:])
        interactions.update(cells[1:2])
        ends += [node for target in cells[2:] for node in (cells[0], target)]
    if not ends:
        raise InputError(f"{path} has no edges. Check that it was saved completely.")
    if len(interactions) > 1:
        ledger.add(name, "interaction", natural(interactions), "all form one network", action="merged")
    ids = pd.Index(natural(nodes), dtype=object)
    places = ids.get_indexer(ends).reshape(-1, 2)
    return make_network(ids, places, np.ones(len(places)), "", "ignore", str(path), name, ledger)
