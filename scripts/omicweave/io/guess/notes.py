"""Which rows and columns of a table are neither entities nor features, where no layout says."""

import re

import numpy as np
import pandas as pd

from omicweave.io.guess.counts import FEWEST_FEATURES
from omicweave.io.guess.header import FEATURE_HEADER, shape_of
from omicweave.io.tables.grid import Grid
from omicweave.views.column_names import fold

CLASS_NAME = (
    "(?:sample|true|cell)?(?:labels?|class|cluster|group|(?:sub)?type)|phenotype|condition|diagnosis|outcome"
)
_TOTAL = "(?:grand|row)?(?:total|sum)s?|(?:total|n)(?:counts?|reads)|librarysize"
SUMMARY = f"{_TOTAL}|(?:row)?means?|average|median"
# Those whose values may pass for a sample's, or that stand in tables too short to tell.
_FEATURE_NOTE = (
    f"{FEATURE_HEADER.pattern}|{SUMMARY}|(?:entrez|ensembl|ncbi|hgnc|uniprot|locus)?(?:gene|tax)?id|name|strand|"
    "description|chr(?:om|omosome)?(?:name)?|(?:gene)?(?:start|end|length)|position|basemean|aveexpr|logcpm|"
    "referenceintensity|log2?f(?:c|oldchange)|(?:adj)?[pq]val(?:ue)?|padj|fdr"
)
# These may also be a sample or a gene, so they count only beside another note.
_SHORT_NOTE = "pos|gc|rt|mass|stat|sd|se|cv|min|max"
_GENOTYPE = re.compile(r"([ABCGT])[/|:]?([ABCGT])|([01])[/|]([01])")
_NO_CALL = re.compile(r"(?i)nn|nc|no ?call|[-.?]|\.[/|]\.")
_ANCESTRY = re.compile("(?i)race|ethnic|ancestry|population")  # whose codes include AA and CA
_EDGE, _MOST_FEATURES = 40, 1000


def named(names: pd.Index, pattern: str) -> np.ndarray:
    """Which names fit, near either end, where such columns stand."""
    sure, short = fits = np.zeros((2, len(names)), dtype=bool)
    for edge in (slice(_EDGE), slice(-_EDGE, None)):
        for own, known in zip(fits, (pattern, _SHORT_NOTE), strict=True):
            own[edge] = [bool(re.fullmatch(known, fold(name))) for name in names[edge]]
    return sure | (short & (np.convolve(sure, [1, 0, 1])[1:-1] > 0))


def feature_notes(grid: Grid) -> np.ndarray:
    """Which rows describe the features, if they stood as columns beside the entities in the file."""
    words = np.bincount(grid.words["row"], minlength=len(grid.rows))
    notes, is_text = named(grid.rows, _FEATURE_NOTE), words > 0
    is_text[is_text] = words[is_text] > 9 * np.isfinite(grid.numbers[is_text]).sum(axis=1)
    notes |= is_text & (2 * is_text[~notes].sum() < (~notes).sum())
    odd = notes | _unlike_the_rest(grid, notes)
    return notes | np.logical_and.accumulate(odd) | np.logical_and.accumulate(odd[::-1])[::-1]


def _unlike_the_rest(grid: Grid, notes: np.ndarray) -> np.ndarray:
    """Which rows near either end have both a name outside the entities' series and values of another kind."""
    odd, rows = np.zeros(len(notes), dtype=bool), np.flatnonzero(~notes)
    rows = np.union1d(rows[: 3 * _EDGE], rows[-3 * _EDGE :])
    shapes = grid.rows[rows].map(shape_of)
    outside = shapes.map(shapes.value_counts()) < 3
    if len(rows) < 4 or len(grid.columns) < FEWEST_FEATURES or not outside.any():
        return odd
    values = pd.DataFrame(grid.numbers[rows, :: -(-len(grid.columns) // _MOST_FEATURES)].T)
    ranks = values.rank(pct=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        follows = ranks.corrwith(ranks.median(axis=1)).fillna(0)
    # Where its values lie among all: 0 in their midst, 0.5 beyond them.
    beside = (values.stack().rank(pct=True).groupby(level=1).mean().reindex(values.columns) - 0.5).abs()
    # A depth or a loading shifts a sample's values, but leaves their order.
    differs = (follows < 0.3) & ((follows.median() > 0.7) | ((beside > 0.35) & (beside.median() < 0.15)))
    odd[rows] = differs & outside & (values.count() >= FEWEST_FEATURES)
    return odd


def entity_notes(grid: Grid) -> np.ndarray:
    """Which columns among measurements are classes or summaries. A table of mixed variables has none."""
    is_text = np.bincount(grid.words["column"], minlength=len(grid.columns)) > 0
    is_text[is_text] = np.isnan(grid.numbers[:, is_text]).all(axis=0)
    is_text[_genotypes(grid)] = False
    notes = named(grid.columns, f"{CLASS_NAME}|{_TOTAL}")
    notes[-3:] |= named(grid.columns[-3:], SUMMARY)  # elsewhere a mean is a feature, as of an image
    measured = (~notes & ~is_text).sum()
    return (notes | (is_text & (measured >= FEWEST_FEATURES))) & (measured >= 4 * (notes | is_text).sum())


def _genotypes(grid: Grid) -> list[int]:
    """The columns whose words are pairs of two alleles, such as AA, AB and BB, or 0/1 and 1/1."""

    def are_pairs(words: np.ndarray) -> bool:
        calls = [_GENOTYPE.fullmatch(word) for word in words if not _NO_CALL.fullmatch(word)]
        alleles = {allele for call in filter(None, calls) for allele in call.groups() if allele}
        return all(calls) and len(alleles) == 2

    levels = grid.words.groupby("column")["text"].unique()
    return [
        column
        for column, words in levels.items()
        if are_pairs(words) and not _ANCESTRY.search(grid.columns[column])
    ]
