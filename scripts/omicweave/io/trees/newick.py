"""Trees from Newick or Nexus, and to Newick. Nothing here recurses, so trees may be of any depth."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NoReturn, TypeAlias
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from omicweave.errors import InputError, located
from omicweave.io.files import load_text
from omicweave.io.options import InputFile
from omicweave.views.tree import Tree

_MARKS = "(),:;"
_OPEN, _CLOSE, _COMMA, _COLON, _END = _MARKS.encode()
_IS_MARK = np.isin(np.arange(256), list(_MARKS.encode()))
_TO_COMMAS = str.maketrans(_MARKS, "," * len(_MARKS))

# A quote opens a name only at its start, which spares the apostrophe in 5'UTR.
_QUOTE_OR_COMMENT = re.compile(
    r"""'(?<![^\s(),;\]]')(?:[^']|'')*+'|"(?<![^\s(),;\]]")[^"]*+"|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]"""
)
_LENGTH = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*")
_STAND_IN = "\0"
_NAME_COMMENT = "[name="
_PLAIN_NAME = re.compile(r"""[^\s(),:;\[\]'"]+""")

_TREES_BLOCK = re.compile(r"\bbegin\s+trees\s*;", re.IGNORECASE)
_TAXA = re.compile(r"\btaxlabels\s([^;]*)", re.IGNORECASE)
_COMMAND = re.compile(r"\s*(?:(translate)\s|u?tree\s[\s*]*([^=(]*)=|(end)(?:block)?\s*$)", re.IGNORECASE)

_Parsed: TypeAlias = tuple[str, np.ndarray, np.ndarray, list[str], np.ndarray | None]


def parse_newick(text: str, source: str = "The text") -> list[Tree]:
    """The trees of a Newick or Nexus text."""
    return list(parse_trees(text, InputFile(Path(source))).values())


def read_trees(file: InputFile) -> dict[str, Tree]:
    """The trees of a Newick or Nexus file by view name."""
    return parse_trees(load_text(file.path), file)


def parse_trees(text: str, file: InputFile) -> dict[str, Tree]:
    """The trees of a Newick or Nexus text by view name.

    One tree takes the file's view name. Several add their own names to it or, failing those, their numbers.
    """
    text, quoted = _set_quotes_aside(text)
    blocks = _nexus_blocks(text, quoted) if text.lstrip()[:6].upper() == "#NEXUS" else [(text, {})]
    found = [tree for block, names in blocks for tree in _Nodes(block, str(file)).trees(quoted | names)]
    if not found:
        raise InputError(f"{file} holds no tree. A Newick tree looks like ((a:1,b:1):1,c:2);")
    parts = [title for title, *_ in found]
    if not all(parts) or len(set(parts)) < len(parts):
        parts = [str(number) for number in range(1, len(parts) + 1)]
    trees = {}
    for number, (part, (_, parents, lengths, leaves, support)) in enumerate(
        zip(parts, found, strict=True), start=1
    ):
        view = file.part(part, len(found))
        with located(f"{file}, tree {number}"):
            trees[view.name] = Tree(
                parents, _usable_lengths(lengths, parents, len(leaves), view), leaves, support
            )
    return trees


def _usable_lengths(lengths: np.ndarray, parents: np.ndarray, leaves: int, file: InputFile) -> np.ndarray:
    branches = lengths[:-1]
    absent = np.isnan(branches)
    if absent.all():
        file.note("branches", ["all"], "the tree has no branch lengths", action="set to 1")
        return np.ones_like(lengths)
    if absent[:leaves].all():  # as ASTRAL writes, which also leaves out one half of the root's branch
        reason = "the tree gives lengths to inner branches only"
        file.note("branches", ["terminal"], reason, action="set to the median inner length")
        lengths[:leaves] = np.median(branches[~absent & (branches > 0)].tolist() or 1)
        lengths[np.isnan(lengths) & (parents == len(parents) - 1)] = 0
        absent = np.isnan(branches)
    if absent.any():
        raise InputError(
            f"{absent.sum():,} of its {len(branches):,} branches have no length. Give lengths to all "
            "branches, to the inner ones or to none, with a decimal point, and quote names that hold commas."
        )
    if negative := (branches < 0).sum():
        reason = f"negative length (the lowest is {branches.min():.3g})"
        file.note("branches", [f"{negative} of {len(branches)}"], reason, action="set to 0")
    return np.maximum(lengths, 0)


def _set_quotes_aside(text: str) -> tuple[str, dict[str, str]]:
    """The text without comments and with a stand-in for each quoted name, and what those stand for."""
    stand_ins: dict[str, str] = {}

    def replace(match: re.Match[str]) -> str:
        found = match[0]
        if found.startswith(_NAME_COMMENT) and text[match.start() - 1 : match.start()] in "\n":
            name = unquote(found[len(_NAME_COMMENT) : -1])
        elif found[0] == "[":
            return ""
        else:
            name = found[1:-1].replace(found[0] * 2, found[0]).strip()
        return stand_ins.setdefault(name, f"{_STAND_IN}{len(stand_ins)}")

    if any(opener in text for opener in "'\"["):
        text = _QUOTE_OR_COMMENT.sub(replace, text)
    return text, {stand_in: name for name, stand_in in stand_ins.items()}


def _nexus_blocks(text: str, quoted: Mapping[str, str]) -> list[tuple[str, dict[str, str]]]:
    """Each TREES block as Newick text, with the names that its leaves' numbers stand for."""
    blocks = []
    before, *sections = _TREES_BLOCK.split(text)
    taxa = listed[1].split() if (listed := _TAXA.search(before)) else []
    numbered = {} if any(map(str.isdigit, taxa)) else {str(n): taxon for n, taxon in enumerate(taxa, start=1)}
    for section in sections:
        names, trees = numbered, []
        for statement in section.split(";"):
            if not (command := _COMMAND.match(statement)):
                continue
            rest = statement[command.end() :]
            if command[3]:
                break
            if command[1]:
                entries = (entry.split(None, 1) for entry in rest.split(","))
                names = {entry[0]: entry[1].strip() for entry in entries if len(entry) == 2}
            else:
                trees.append(f"{command[2].strip()}{rest};")
        blocks.append(("".join(trees), {key: quoted.get(name, name) for key, name in names.items()}))
    return blocks


class _Nodes:
    """All nodes of a Newick text, in the order in which they end, found by whole-array steps."""

    def __init__(self, text: str, source: str) -> None:
        self.source = source
        text = text.strip()
        text = ";" + text + ("" if text.endswith(";") or not text else ";")
        codes = np.frombuffer(text.encode(), dtype=np.uint8)
        self.marks = codes[_IS_MARK[codes]]
        # Word i is the text that follows mark i.
        self.words = np.array(text.translate(_TO_COMMAS).split(",")[1:], dtype=object)
        self.depths = np.cumsum((self.marks == _OPEN).astype(np.int64) - (self.marks == _CLOSE))
        self._check_syntax()

    def _check_syntax(self) -> None:
        marks, depths, before = self.marks, self.depths, np.roll(self.marks, 1)
        unbalanced = (depths < 0) | (marks == _END) & (depths != 0) | (marks == _COMMA) & (depths == 0)
        misplaced = (marks == _OPEN) & np.isin(before, (_CLOSE, _COLON))
        misplaced |= (marks == _COLON) & (before == _COLON)
        inner = np.flatnonzero((marks == _OPEN) & (before != _END))
        if "".join(self.words[inner - 1]).strip():
            misplaced[inner] |= np.array([bool(word.strip()) for word in self.words[inner - 1]])
        if (faulty := unbalanced | misplaced).any():
            fault = (
                "the brackets do not pair up"
                if unbalanced[faulty.argmax()]
                else "a bracket or colon is out of place"
            )
            self._refuse(
                faulty.argmax(),
                f"{fault}. Check that the file is whole, that each tree ends with a semicolon, and that "
                "names holding brackets, commas or colons are in single quotes",
            )

    def _refuse(self, mark: np.integer | int, fault: str) -> NoReturn:
        around = range(max(mark - 3, 1), min(mark + 2, len(self.marks)))
        excerpt = "".join(chr(self.marks[place]) + self.words[place][:30] for place in around)
        excerpt = re.sub(f"{_STAND_IN}\\d+", "'...'", excerpt or self.words[0][:30])
        number = max((self.marks[:mark] == _END).sum(), 1)
        raise InputError(f"{self.source}, tree {number}, near {excerpt!r}: {fault}.")

    def _lengths(self, colons: np.ndarray) -> np.ndarray:
        try:
            return self.words[colons].astype(np.float64)
        except ValueError:
            colon = next(colon for colon in colons if not _LENGTH.fullmatch(self.words[colon]))
            self._refuse(
                colon, "a branch length is not a number. Correct it, or quote a name that holds a colon"
            )

    def trees(self, names: Mapping[str, str]) -> Iterator[_Parsed]:
        """Each tree's title, parents, branch lengths, leaves and support, as `Tree` numbers them."""
        marks = self.marks
        ends = 1 + np.flatnonzero(np.isin(marks[1:], (_CLOSE, _COMMA, _END)))
        measured = marks[ends - 1] == _COLON
        lengths = np.full(len(ends), np.nan)
        lengths[measured] = self._lengths(ends[measured] - 1)
        name_marks = ends - 1 - measured
        is_leaf = marks[name_marks] != _CLOSE
        support = np.full(len(ends), np.nan)
        labelled = np.flatnonzero(~is_leaf & (self.words[name_marks] != ""))
        support[labelled] = pd.to_numeric(self.words[name_marks[labelled]], errors="coerce")
        # A node's parent is the next node to end one level up.
        keys = self.depths[ends - 1] * len(ends) + np.arange(len(ends))
        order = np.argsort(keys)
        parents = order[np.searchsorted(keys[order], keys - len(ends))]
        bounds = np.concatenate([[0], 1 + np.flatnonzero(marks[ends] == _END)])
        for start, stop in pairwise(bounds.tolist()):
            first = ends[start - 1] if start else 0
            title = self.words[first].strip().rsplit("\n", 1)[-1]
            if stop - start == 1:
                if title:
                    self._refuse(first + 1, "this is not a tree. A Newick tree looks like ((a:1,b:1):1,c:2);")
                continue
            nodes = np.argsort(~is_leaf[start:stop], kind="stable")
            numbers = np.empty_like(nodes)
            numbers[nodes] = np.arange(len(nodes))
            own_parents = np.append(numbers[parents[start + nodes[:-1]] - start], -1)
            leaves = self._leaves(name_marks[start:stop][is_leaf[start:stop]], names)
            own_support = None if np.isnan(support[start:stop]).all() else support[start + nodes]
            yield names.get(title, title), own_parents, lengths[start + nodes], leaves, own_support

    def _leaves(self, marks: np.ndarray, names: Mapping[str, str]) -> list[str]:
        leaves = list(map(str.strip, self.words[marks]))
        if names:
            leaves = [names.get(leaf, leaf) for leaf in leaves]
        if "" in leaves:
            self._refuse(
                marks[leaves.index("")], "a leaf has no name. Name every leaf, and remove spare commas"
            )
        if _STAND_IN in "".join(leaves):
            mark = next(mark for mark, leaf in zip(marks, leaves, strict=True) if _STAND_IN in leaf)
            self._refuse(
                mark, "a name is only partly in quotes. Quote all of it, and double a quote inside it"
            )
        return leaves


def to_newick(tree: Tree, name: str | None = None) -> str:
    """A tree as one line of Newick, with exact lengths and any support; a `name` leads, in a comment."""
    children: list[list[int]] = [[] for _ in tree.parents]
    for node, parent in enumerate(tree.parents[:-1].tolist()):
        children[parent].append(node)
    labels, lengths = tree.labels, tree.lengths.tolist()
    support = [math.nan] * len(lengths) if tree.support is None else tree.support.tolist()
    pieces = [] if name is None else [f"{_NAME_COMMENT}{quote(name, safe=' ')}]"]
    root = len(lengths) - 1
    pending: list[int | str] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            pieces.append(item)
            continue
        ending = ";" if item == root else f":{lengths[item]!r}"
        if item < len(labels):
            label, escaped = labels[item], labels[item].replace("'", "''")
            pieces.append((label if _PLAIN_NAME.fullmatch(label) else f"'{escaped}'") + ending)
            continue
        pending.append(")" + ("" if math.isnan(support[item]) else f"{support[item]:.4g}") + ending)
        for child in reversed(children[item]):
            pending += child, ","
        pending[-1] = "("
    return "".join(pieces)
