"""Networks from GraphML."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

from omicweave.io.files import load_bytes, reading
from omicweave.io.guess.numbers import to_number
from omicweave.io.networks.edge_weights import make_network, weight_column
from omicweave.io.options import Options
from omicweave.ledger import Ledger
from omicweave.views.network import Network


def read_graphml(path: Path, options: Options, name: str, ledger: Ledger) -> Network:
    """The network of a GraphML file. Nodes that igraph or Cytoscape merely numbered take their names."""
    from xml.etree.ElementTree import ParseError

    import networkx

    with reading(path, "GraphML", ParseError, networkx.NetworkXError, ValueError, KeyError):
        graph = networkx.read_graphml(io.BytesIO(load_bytes(path)), force_multigraph=True)
    ids = nodes = pd.Index(list(graph), dtype=object)
    if all(re.fullmatch(r"n?\d+", node) for node in nodes):
        for attribute in ("label", "name"):
            if None not in (named := [value for _, value in graph.nodes(data=attribute)]):
                ids = pd.Index(list(map(str, named)), dtype=object)
    edges = list(graph.edges(data=True))
    attributes = sorted({key for *_, values in edges for key in values})
    weight = weight_column(attributes, options.weights)
    label = "" if weight is None or options.weights == "ignore" else attributes[weight]
    default = graph.graph["edge_default"].get(label, 1)
    values = np.array([to_number(str(edge[2].get(label, default))) for edge in edges], dtype=float)
    ends = nodes.get_indexer([end for edge in edges for end in edge[:2]]).reshape(-1, 2)
    return make_network(ids, ends, values, label, options.weights, str(path), name, ledger)
