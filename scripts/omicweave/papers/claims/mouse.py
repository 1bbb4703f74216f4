"""Hulot et al. 2021 and the authors' notebook: the mouse embryos."""

from collections.abc import Iterator

import numpy as np

from omicweave.cluster.dynamic_cut import automatic_cut_height
from omicweave.io.read import read
from omicweave.io.tables.containers import read_cells
from omicweave.papers.claims.claim import Claim, Results, each, partition
from omicweave.views.tree import Tree

_TYPES = (
    *("Epiblast", "ExE ectoderm", "ExE endoderm", "Nascent mesoderm"),
    *("Parietal endoderm", "Primitive Streak", "Visceral endoderm"),
)
# Each cell type's RV with the later ones, and then with the whole analysis.
_RV = (
    "0.41 0.31 0.74 0.33 0.85 0.38 0.79",
    "0.35 0.42 0.44 0.42 0.35 0.67",
    "0.30 0.37 0.32 0.62 0.64",
    "0.38 0.78 0.41 0.80",
    "0.39 0.36 0.65",
    "0.38 0.82",
    "0.69",
)
_EMBRYONIC = ["Epiblast", "Primitive Streak", "Nascent mesoderm"]
_ECTODERM = ["ExE ectoderm", "Parietal endoderm"]
_ENDODERM = ["ExE endoderm", "Visceral endoderm"]
_VARIANCES = "prepared/details/gene_variances"


def _step(results: Results, step: str, column: str) -> float:
    return results.cell("prepared/details/steps", "step", step, column)


def _of_type(results: Results, cell_type: str, column: str) -> float:
    return results.cell("prepared/details/groups", "group", cell_type, column)


def _variable_genes(results: Results, fdr: float) -> int:
    return int((results.table(_VARIANCES)["fdr"] < fdr).sum())


def _top_gene(results: Results) -> str:
    return results.table(_VARIANCES, "feature")["p_value"].idxmin()


def _cut_height(results: Results, route: str) -> float:
    tree = read(results.folder / "compare" / route / "view_tree.nwk")
    assert isinstance(tree, Tree)
    return automatic_cut_height(tree.linkage)


def _first_size_factor(results: Results, cell: int) -> float:
    return read_cells(results.folder / "data" / "cells.h5ad").obs["sizeFactor"].iloc[cell]


def _first_counts(results: Results, gene: str) -> str:
    counts = read_cells(results.folder / "data" / "cells.h5ad")[:3, gene].X.toarray()
    return ", ".join(f"{count:g}" for count in np.ravel(counts))


def _preprocessing() -> Iterator[Claim]:
    for fact, value in each(("genes", "cells_loaded", "cells", "cells_without_type"), "29452 3697 3520 36"):
        yield Claim(fact.replace("_", " ").capitalize(), value, Results.fact, (fact,))
    for cell, value in each(range(3), "0.5671389 1.1785199 0.6055708"):
        yield Claim(f"Size factor of cell {cell + 1}", value, _first_size_factor, (cell,))
    yield Claim(
        "Counts of ENSMUSG00000033845 in cells 1-3", "3, 10, 5", _first_counts, ("ENSMUSG00000033845",)
    )
    yield Claim("Genes after the filters", "15086", _step, ("features_kept", "features"))
    for fdr, value in each((1e-6, 0.001, 0.01, 0.05, 0.1), "90 143 209 269 318"):
        yield Claim(f"Variable genes at FDR < {fdr:g}", value, _variable_genes, (fdr,))
    yield Claim("The most variable gene", top := "ENSMUSG00000095180", _top_gene)
    for column, value in each(("mean", "total", "technical"), "1.267954 4.21863 0.752409"):
        what = column if column == "mean" else f"{column} variance"
        yield Claim(f"{top}: {what}", value, Results.cell, (_VARIANCES, "feature", top, column))


def mouse_embryo() -> Iterator[Claim]:
    yield from _preprocessing()
    for cell_type, value in each(
        (*_TYPES, "Rostral neurectoderm", "Surface ectoderm"), "2276 633 126 4 10 381 52 1 1"
    ):
        yield Claim(f"Table 3: cells, {cell_type}", value, _of_type, (cell_type, "samples"))
    for cell_type, value in each(_TYPES, "36 52 37 188 130 75 55"):
        yield Claim(f"All-zero genes, {cell_type}", value, _of_type, (cell_type, "zero_features"))
    for cell_type, value in each(_TYPES, "301 289 292 217 253 285 297"):
        place = ("compare/mfa/view_summary", "view", cell_type, "axes")
        yield Claim(
            f"Positive MDS axes, {cell_type} (R also counts rounding error)", value, Results.cell, place
        )
    for cell_type, value in each(_TYPES, "0.140 0.146 0.196 0.097 0.142 0.093 0.185"):
        yield Claim(f"Full-UMKL weight, {cell_type}", value, Results.weight, (cell_type,))
    for number, (first, row) in enumerate(zip(_TYPES, _RV, strict=True)):
        for second, value in each((*_TYPES[number + 1 :], "MFA"), row):
            yield Claim(
                f"RV, {first} and {second}",
                value,
                Results.cell,
                ("compare/mfa/similarity", "view", first, second),
            )
    for axis, value in each(range(1, 6), "65.48 10.52 7.14 4.60 3.11"):
        yield Claim(
            f"Percent of inertia, axis {axis}",
            value,
            Results.cell,
            ("compare/mfa/eigenvalues", "axis", axis, "percent"),
        )
    for route, value in each(("mfa", "kernel"), "0.446 1.17"):
        yield Claim(f"Automatic cut height, {route} route", value, _cut_height, (route,))
    yield Claim("Figure 9: groups", partition(_EMBRYONIC, _ECTODERM, _ENDODERM), Results.groups, ("mfa",))
    yield Claim(
        "Additional file 2: groups", partition(_EMBRYONIC + _ECTODERM, _ENDODERM), Results.groups, ("kernel",)
    )
