"""The gene sets that are high or low in each cluster."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from omicweave.errors import InputError, some
from omicweave.evaluate.feature_tables import (
    Grouped,
    grouped,
    is_binary,
    measured_tables,
    pooled,
    rows_of,
    stacked,
)
from omicweave.evaluate.features import against_rest
from omicweave.evaluate.running_sum import RandomSets, enrichment_scores
from omicweave.io.gene_sets import read_gene_sets
from omicweave.preprocess.blocks import blocks
from omicweave.preprocess.moderated_t import group_moments
from omicweave.preprocess.ranking import false_discovery_rates
from omicweave.views.feature_names import without_version
from omicweave.views.kinds import Table, View

COLUMNS = [
    *("cluster", "view", "gene_set", "nes", "fdr", "es", "p_value", "gene_p_value", "sample_p_value"),
    *("size", "leading_edge"),
]
MIN_SIZE, MAX_SIZE = 5, 500
FEWEST_MEMBERS = 3
"""A smaller cluster has no pathways, only the quirks of its samples."""

GeneSets = Mapping[str, Collection[str]]
_PARTS = re.compile(r"\||\s+\(|\)$")  # TP53|7157 and TP53 (7157)


class Matched(NamedTuple):
    """The gene sets in one view."""

    table: Table
    columns: np.ndarray
    """Those to rank."""
    names: pd.Index
    """Of the sets to test,"""
    members: sparse.csr_array
    """and those x the `columns`."""
    untested: pd.DataFrame
    """Each other ``gene_set``, its ``genes``, its ``size`` in the view, and the ``reason``."""


def enrich(
    views: Mapping[str, View],
    clusters: pd.Series,
    gene_sets: GeneSets | str | Path | Iterable[str | Path],
    *,
    min_size: int = MIN_SIZE,
    max_size: int = MAX_SIZE,
    seed: int = 0,
) -> pd.DataFrame:
    """Gene set enrichment of each cluster against the rest, in every table whose features the sets name.

    Genes are ranked by moderated t and scored as in GSEA. A set must pass two tests, and ``p_value`` is
    the larger. ``gene_p_value`` sets its score against random sets of the table's own genes, as fgsea does.
    That takes genes for independent, and so passes co-regulated sets even in random clusters. Hence
    ``sample_p_value``: a t test, over the samples, of the set's mean z-score less that of all genes.

    Parameters
    ----------
    gene_sets
        Name -> genes, or GMT files. Case and Ensembl versions are ignored, and either part of a feature
        such as ``TP53|7157`` may match. Of several features of one gene, the most variable is used.
    min_size, max_size
        The genes that a set must have in a table. It may hold no more than half of them. Other sets are not
        tested, and have no rows.

    Returns
    -------
    `COLUMNS`, the strongest sets of each cluster and view first. ``fdr`` is within those.

    Examples
    --------
    >>> import omicweave as ow
    >>> mrna = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 100))).add_prefix("g")
    >>> mrna.iloc[:10, :8] += 2
    >>> sets = {"raised": mrna.columns[:8], "other": mrna.columns[50:58]}
    >>> found = ow.enrich({"mrna": mrna}, pd.Series([1] * 10 + [2] * 10), sets)
    >>> found.query("fdr < 0.05 and nes > 0")[["cluster", "gene_set"]].values.tolist()
    [[1, 'raised']]
    """
    sets = gene_sets if isinstance(gene_sets, Mapping) else read_gene_sets(gene_sets)
    matched = match_gene_sets(views, sets, min_size, max_size)
    parts: list[pd.DataFrame] = []
    for own in grouped({name: table for name, (table, *_) in matched.items()}, clusters):
        parts += _enriched(own, matched[own.view], seed)
    table = stacked(parts, COLUMNS)
    return table.sort_values("cluster", kind="stable", ignore_index=True)


def match_gene_sets(
    views: Mapping[str, View], sets: GeneSets, min_size: int = MIN_SIZE, max_size: int = MAX_SIZE
) -> dict[str, Matched]:
    """For each view of genes. It is an error if there is none."""
    names = pd.Index(sorted(sets, key=str), dtype=object)
    if texts := [name for name in names if isinstance(sets[name], str)]:
        raise InputError(f"The gene set {some(texts, 1)} is one text. Give each set as a list of genes.")
    codes, given = pd.factorize(np.array([*chain.from_iterable(sets[name] for name in names)], dtype=object))
    keys, genes = pd.factorize(np.array([_key(str(gene)) for gene in given], dtype=object))
    rows = np.repeat(np.arange(len(names)), [len(sets[name]) for name in names])[codes >= 0]
    listed = sparse.csr_array((np.ones(len(rows)), (rows, keys[codes[codes >= 0]])), (len(names), len(genes)))
    matched, misfits = {}, []
    for view, table in measured_tables(views, categories=False).items():
        if is_binary(table):
            misfits.append(f"{view!r} holds only 0 and 1, which are not ranked")
            continue
        columns, features = _features_of(pd.Index(genes), table)
        members = (listed @ features).astype(bool).astype(np.float32)
        sizes, most = np.diff(members.indptr), min(max_size, len(columns) // 2)
        if (fits := (sizes >= max(min_size, 1)) & (sizes <= most)).any():
            reasons = np.where(
                sizes > most, f"over {most:,} measured genes", f"under {min_size} measured genes"
            )
            about = {"gene_set": names, "genes": np.diff(listed.indptr), "size": sizes, "reason": reasons}
            matched[view] = Matched(table, columns, names[fits], members[fits], pd.DataFrame(about)[~fits])
        else:
            found = f"{np.count_nonzero(members.sum(axis=0)):,} of its {len(columns):,} in a set"
            misfits.append(f"{view!r} has features such as {some(table.columns[:3])} ({found})")
    if not matched:
        raise InputError(
            f"No gene set has {min_size} to {max_size} genes in a view, and at most half of its features. "
            f"The sets name genes such as {some(given[:3])}; "
            f"{some(misfits, quote=False) or 'no view is a table'}. Use sets of the same species and kind of "
            "name (symbols, Entrez or Ensembl IDs) as a table, or rename its features."
        )
    return matched


def untested_gene_sets(views: Mapping[str, View], sets: GeneSets) -> pd.DataFrame:
    """The sets that `enrich` leaves out of each ``view`` of genes, lest they be taken for not enriched."""
    parts = {view: own.untested for view, own in match_gene_sets(views, sets).items()}
    return pd.concat(parts, names=["view", None]).reset_index("view").reset_index(drop=True)


def _key(gene: str) -> str:
    return without_version(gene).upper()


def _features_of(genes: pd.Index, table: Table) -> tuple[np.ndarray, sparse.csr_array]:
    """The columns that are ranked, in order of name, and genes x those."""
    features = table.columns.to_numpy(dtype=str)
    aliases = [
        (column, _key(alias))
        for column, feature in enumerate(features.tolist())
        for alias in {feature, *_PARTS.split(feature)}
    ]
    pairs = pd.DataFrame(aliases, columns=["column", "alias"])
    named = pairs.assign(gene=genes.get_indexer(pairs["alias"])).query("gene >= 0").drop_duplicates()
    chosen = named
    if named["gene"].duplicated().any():  # several probes of one gene would count as several genes
        spreads = group_moments(table.values, np.zeros(len(table), dtype=int))[2][0].astype(np.float32)
        order = np.lexsort((features[named["column"]], -spreads[named["column"]]))
        chosen = named.iloc[order].drop_duplicates("gene")
    columns = np.argsort(features, kind="stable")
    columns = columns[~np.isin(columns, np.setdiff1d(named["column"], chosen["column"]))]
    places = chosen["gene"], pd.Index(columns).get_indexer(chosen["column"])
    return columns, sparse.csr_array((np.ones(len(chosen)), places), (len(genes), len(columns)))


def _enriched(own: Grouped, matched: Matched, seed: int) -> Iterator[pd.DataFrame]:
    from scipy.special import stdtr

    _, columns, names, members, _ = matched
    sizes, features = np.diff(members.indptr), own.table.columns.to_numpy()[columns]
    chance, by_samples = RandomSets(len(columns), sizes, seed), _sample_t(own, columns, members)
    samples = np.bincount(own.codes[own.codes >= 0])
    for code, tests in enumerate(against_rest(own)):
        if min(samples[code], samples.sum() - samples[code]) < FEWEST_MEMBERS:
            continue
        t = np.nan_to_num(tests["t"].to_numpy()[columns]).round(9)  # ties go by name, not by rounding
        order = np.argsort(-t, kind="stable")
        ranked = sparse.csr_array((members.data, np.argsort(order)[members.indices], members.indptr))
        es, edges = enrichment_scores(t[order], ranked)
        nes, gene_p = chance.judge(t[order], es)
        sample_p = np.minimum(2 * stdtr(samples.sum() - 2, -np.sign(es) * by_samples[code]), 1)
        p_values, genes = np.maximum(gene_p, sample_p), features[order]
        table = pd.DataFrame(
            {"cluster": own.clusters[code], "view": own.view, "gene_set": names, "nes": nes, "es": es}
            | {"fdr": false_discovery_rates(p_values), "p_value": p_values, "gene_p_value": gene_p}
            | {"sample_p_value": sample_p, "size": sizes}
            | {"leading_edge": [";".join(genes[edge].tolist()) for edge in edges]}
        )
        yield table.iloc[np.lexsort((-np.abs(nes), p_values))]


def _sample_t(own: Grouped, columns: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """Clusters x sets: Student's t, against the rest, of the set's mean z-score less that of all genes."""
    counts, centres, squares = pooled(own.moments)[:, columns]
    spreads = np.sqrt(squares / counts.clip(1))
    factors = np.divide(1, spreads, out=np.zeros_like(spreads), where=own.varies[columns])
    rows = np.flatnonzero(own.codes >= 0)
    inside = own.codes[rows, None] == np.arange(len(own.clusters))
    sums, total = np.zeros((members.shape[0], inside.shape[1])), np.zeros((members.shape[0], 1))
    for part in blocks(len(rows), max(members.shape)):
        z = np.nan_to_num((rows_of(own.table, rows[part])[:, columns] - centres) * factors, copy=False)
        z -= z.mean(axis=1, keepdims=True)
        scores = members @ np.ascontiguousarray(z.T)
        sums += scores @ inside[part]
        total[:, 0] += np.einsum("ij,ij->i", scores, scores)
    sizes = inside.sum(axis=0)
    between = sums * np.sqrt(1 / sizes + 1 / (len(rows) - sizes))
    return (between / np.sqrt((total - between**2).clip(1e-12) / (len(rows) - 2))).T
