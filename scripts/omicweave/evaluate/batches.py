"""How much of a table its batches account for, before and after they are removed."""

import numpy as np
import pandas as pd

from omicweave.cluster.ensemble import draw
from omicweave.fusion.weave.view_axes import CLIP
from omicweave.geometry.eigen import positive_eigenpairs
from omicweave.preprocess.design import AMOUNT, UNSTATED, Design, basis
from omicweave.views.assays import keeps_spreads
from omicweave.views.encoding import Encoding, is_categorical

MOST_MAPPED = 1000
_BANDS = 4


def batch_shares(
    before: pd.DataFrame, after: pd.DataFrame, design: Design, factors: pd.DataFrame
) -> pd.DataFrame:
    """By factor, its ``batches`` (none for a covariate) and the share of variance that it alone explains.

    A share is an adjusted R², which is 0 by chance however many the batches.
    """
    shares: dict[str, list[float]] = {}
    for column, table in (("share_before", before), ("share_after", after)):
        points, rows = _points(table), design.matrix(factors.reindex(table.index))
        total, free = np.einsum("ij,ij->", points, points), len(points) - 1
        for variable in design.names:
            axes = basis(rows[:, design.variables == variable])
            left = (1 - ((axes.T @ points) ** 2).sum() / total) * free / (free - axes.shape[1])
            shares.setdefault(column, []).append(max(1 - left, 0.0))
    batches = pd.Series(~np.isin(design.levels, [AMOUNT, UNSTATED])).groupby(design.variables).sum()
    table = pd.DataFrame({"batches": batches[design.names], **shares})
    return table.round(4).rename_axis("variable")


def batch_map(before: pd.DataFrame, after: pd.DataFrame, factor: pd.Series) -> pd.DataFrame:
    """Some samples on the two principal axes of each table, with their batch or their band of a covariate."""
    ids = before.index.intersection(after.index)
    ids = ids[np.sort(draw(len(ids), min(len(ids), MOST_MAPPED), np.random.default_rng(0)))]
    levels = factor.reindex(ids)
    if pd.api.types.is_numeric_dtype(levels):
        bands = levels.groupby(pd.qcut(levels, _BANDS, labels=False, duplicates="drop"))
        low, high = (bands.transform(end).map("{:.4g}".format, na_action="ignore") for end in ("min", "max"))
        levels = low.str.cat(high, sep=" to ")
    columns = {"variable": factor.name, "level": levels}
    for stage, table in (("before", before), ("after", after)):
        points = _points(table.loc[ids])
        if not keeps_spreads(table):
            points = points.clip(-CLIP, CLIP)
            points -= points.mean(axis=0)
        is_wide = points.shape[1] > len(points)
        sizes, vectors = positive_eigenpairs(points @ points.T if is_wide else points.T @ points, 2)
        scores = vectors * np.sqrt(sizes) if is_wide else points @ vectors
        scores *= np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(len(sizes))])
        columns[f"{stage}_1"], columns[f"{stage}_2"] = (
            np.pad(scores, ((0, 0), (0, 2 - len(sizes)))).round(4).T
        )
    return pd.DataFrame(columns, ids).rename_axis("id")


def _points(table: pd.DataFrame) -> np.ndarray:
    """The numeric columns, scaled as a fusion scales them."""
    numbers = table.loc[:, ~is_categorical(table)]
    return Encoding.fit(numbers, scale=not keeps_spreads(table)).apply(numbers)
