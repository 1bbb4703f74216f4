"""Trees as Newick text. Nothing here recurses, so trees may be of any depth."""

import re
from urllib.parse import quote

from omicweave.io.trees.newick import NAME_COMMENT
from omicweave.views.tree import Tree

_PLAIN_NAME = re.compile(r"""[^\s(),:;\[\]'"]+""")


def to_newick(tree: Tree, name: str | None = None) -> str:
    """A tree as one line of Newick with exact lengths; a `name` goes in a comment in front."""
    children: list[list[int]] = [[] for _ in tree.parents]
    for node, parent in enumerate(tree.parents[:-1].tolist()):
        children[parent].append(node)
    labels, lengths = tree.labels, tree.lengths.tolist()
    pieces = [] if name is None else [f"{NAME_COMMENT}{quote(name, safe=' ')}]"]
    root = len(lengths) - 1
    pending: list[int | str] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            pieces.append(item)
            continue
        ending = ";" if item == root else f":{lengths[item]!r}"
        if item < len(labels):
            label = labels[item]
            pieces.append(
                (label if _PLAIN_NAME.fullmatch(label) else "'" + label.replace("'", "''") + "'") + ending
            )
            continue
        pending.append(")" + ending)
        for child in reversed(children[item]):
            pending += child, ","
        pending[-1] = "("
    return "".join(pieces)
