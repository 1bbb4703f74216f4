"""Gene sets, from GMT files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from omicweave.errors import InputError
from omicweave.io.files import expand, load_text

_LAYOUT = "Each line of a GMT file holds a set's name, a description and its genes, with tabs between them."
_WEIGHT = re.compile(r",[-+.\deE]+$")  # Enrichr writes TP53,1.0


def read_gene_sets(paths: str | Path | Iterable[str | Path]) -> dict[str, list[str]]:
    """Read GMT files, which may be gzipped or named by a glob, as name -> genes, both sorted.

    A set that is given twice counts once. Different sets of one name are told apart as ``NAME (2)``.

    Examples
    --------
    >>> import omicweave as ow
    >>> _ = Path("sets.gmt").write_text("hypoxia\\tfrom a paper\\tVEGFA\\tCA9\\t\\t\\n")
    >>> ow.read_gene_sets("sets.gmt")
    {'hypoxia': ['CA9', 'VEGFA']}
    """
    versions: dict[str, list[list[str]]] = defaultdict(list)
    for pattern in [paths] if isinstance(paths, str | Path) else paths:
        for file in expand(pattern):
            if not (found := list(_sets_in(file))):
                raise InputError(f"{file} holds no gene set. {_LAYOUT}")
            for name, genes in found:
                versions[name] += [genes] * (genes not in versions[name])
    sets: dict[str, list[str]] = {}
    for name in sorted(versions):
        label, number = name, 1
        for genes in sorted(versions[name]):
            while label in sets or (label != name and label in versions):
                label = f"{name} ({(number := number + 1)})"
            sets[label] = genes
    return sets


def _sets_in(file: Path) -> Iterator[tuple[str, list[str]]]:
    lines = load_text(file).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate(lines, start=1):
        if not line.strip() or (line.startswith("#") and "\t" not in line.strip()):
            continue
        name, *cells = (cell.strip(' "\xa0') for cell in line.split("\t"))
        if not (name and cells):
            fault = "has no name" if cells else f"has no tab ({line[:40]!r})"
            raise InputError(f"{file}, line {number} {fault}. {_LAYOUT}")
        listed = [_WEIGHT.sub("", cell) for cell in cells[1:]] if "," in line else cells[1:]
        if genes := sorted(set(listed) - {""}):
            yield name, genes
