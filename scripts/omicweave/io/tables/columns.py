"""Tables of numbers and categories, from grids."""

from collections.abc import Collection
from dataclasses import replace
from typing import NoReturn

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.io.guess.header import find_column
from omicweave.io.guess.notes import SUMMARY, entity_notes, feature_notes, named
from omicweave.io.tables.grid import Grid
from omicweave.io.tables.numbers import BOUND, MISSING_AMONG_NUMBERS, NUMBER_LIKE
from omicweave.views.assays import ASSAY
from omicweave.views.checks import MOST_CODES, distinct_features, is_name_column

_HTSEQ_ROWS = ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
UNASSIGNED_READS = (
    *(start + name for start in ("__", "X__", "") for name in _HTSEQ_ROWS),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
)
"""The rows in which HTSeq and STAR sum the reads of no gene. Sorting may have put them anywhere."""
NO_ENTITY, NO_FEATURE = (
    "it is an annotation of the features",
    "a class or a summary among measurements",
)


def oriented(grid: Grid, entities: str) -> Grid:
    """The grid with entities in rows, without what only describes its features or its entities."""
    file = grid.file
    grid = grid.transposed() if entities == "columns" else grid
    notes = feature_notes(grid) if entities == "columns" else named(grid.rows, SUMMARY)
    file.note(entities.removesuffix("s"), grid.rows[notes], NO_ENTITY)
    grid = grid.with_rows(~notes)
    notes = entity_notes(grid) | grid.columns.isin(UNASSIGNED_READS)
    notes[
        [find_column(grid.columns.tolist(), name, file, "categorical") for name in file.options.categorical]
    ] = False
    if not notes.any():
        return grid
    file.note("feature", grid.columns[notes], NO_FEATURE)
    declared = tuple(set(grid.categorical) - set(grid.columns[notes]))
    return replace(grid.with_columns(~notes), categorical=declared)


def to_table(grid: Grid, entities: str) -> pd.DataFrame:
    """The grid as a view, with entities in rows."""
    grid = oriented(grid, entities)
    table = typed_columns(grid, grid.file.options.categorical)
    texts = table.iloc[:, np.unique(grid.words["column"])].select_dtypes("category")
    if names := [feature for feature, column in texts.items() if is_name_column(column)]:
        grid.file.note("feature", names, "it holds identifiers")
        table = table.drop(columns=names)
    if grid.assay:
        table.attrs[ASSAY] = grid.assay
    return table


def refuse_repeated_ids(grid: Grid) -> None:
    """Stop if two rows have one ID."""
    if grid.rows.is_unique:
        return
    repeats = grid.rows[grid.rows.duplicated()].unique()
    if grid.is_transposed:
        where = "the header"
    else:
        where = "lines " + " and ".join(map(str, grid.lines[grid.rows == repeats[0]][:2]))
    raise InputError(
        f"{grid.file}, {where}: the ID {repeats[0]!r} is repeated (duplicates: {some(repeats)}). Remove or "
        "merge the repeats. If these are not the IDs, set id_column, or transpose the table with the setting "
        "entities; for a long table, set columns; for an edge list, set kind: network."
    )


def refuse_infinite(grid: Grid) -> None:
    """Stop at the first infinite value."""
    if (infinite := np.isinf(grid.numbers)).any():
        row, column = np.argwhere(infinite)[0]
        raise InputError(
            f"{grid.place(row, column)}: the value is infinite. The logarithm of zero is a common cause: "
            "add 1 before taking it, or write NA."
        )


def typed_columns(grid: Grid, categorical: Collection[str], *, codes: bool = False) -> pd.DataFrame:
    """Each column as numbers or as categories; a stray word among numbers is refused.

    With `codes`, a few whole numbers beside words (grades 1, 2, 3 and X) are categories.
    """
    refuse_repeated_ids(grid)
    refuse_infinite(grid)
    names = grid.columns.tolist()
    declared = {
        find_column(names, feature, grid.file, "categorical") for feature in (*categorical, *grid.categorical)
    }
    grid = _without_dashes(grid, declared)
    categories = {}
    words = dict(iter(grid.words.groupby("column"))) if len(grid.words) else {}
    for column in sorted(declared | set(words)):
        numbers, own = grid.numbers[:, column], words.get(column, grid.words[:0])
        if column not in declared:
            _refuse_strays(grid, column, own, codes)
        cells = np.full(len(numbers), None, dtype=object)
        present = ~np.isnan(numbers)
        cells[present] = [repr(number).removesuffix(".0") for number in numbers[present].tolist()]
        cells[own["row"]] = own["text"]
        categories[column] = pd.Categorical(cells)
    ids = grid.rows.rename("id")
    table = pd.DataFrame(grid.numbers, index=ids, copy=False)
    if categories:
        table = pd.concat([table.drop(columns=list(categories)), pd.DataFrame(categories, index=ids)], axis=1)
        table = table.sort_index(axis=1)
    table.columns = distinct_features(grid.file.name, names, grid.file.ledger)
    return table


def numbers_only(grid: Grid) -> np.ndarray:
    """The values of a grid in which no word but a dash or "none" may stand."""
    if len(words := grid.words[~grid.words["text"].str.casefold().isin(MISSING_AMONG_NUMBERS)]):
        refuse_word(grid, words, options=False)
    refuse_infinite(grid)
    return grid.numbers


def _without_dashes(grid: Grid, declared: Collection[int]) -> Grid:
    """Take a dash or "none" as missing where the column has no other text."""
    words = grid.words
    if len(words) == 0:
        return grid
    dashes = [text for text in words["text"].unique() if text.casefold() in MISSING_AMONG_NUMBERS]
    others = words.loc[~words["text"].isin(dashes), "column"]
    return replace(grid, words=words[words["column"].isin({*others, *declared})])


def _refuse_strays(grid: Grid, column: int, words: pd.DataFrame, codes: bool) -> None:
    numbers = grid.numbers[:, column]
    numbers = numbers[~np.isnan(numbers)]
    distinct, texts = np.unique(numbers), words["text"].unique()
    few = len(distinct) <= MOST_CODES and 2 * len(distinct) < len(numbers)
    if codes and few and not (distinct % 1).any():
        return
    number_like = [text for text in texts if NUMBER_LIKE.fullmatch(text)]
    strays = [text for text in texts if text.casefold() not in MISSING_AMONG_NUMBERS]
    bounded = len(numbers) > 0 and all(map(BOUND.fullmatch, strays))
    mostly_numbers = len(numbers) >= len(words) or len(distinct) > len(texts)
    if bounded or mostly_numbers or 2 * len(number_like) > len(texts):
        refuse_word(grid, words[words["text"].isin(strays)], options=not codes)


def refuse_word(grid: Grid, words: pd.DataFrame, *, options: bool = True) -> NoReturn:
    """Stop at the first of some words that stand where numbers belong; `options` says whether any apply."""
    row, column, text = (words[field].iloc[0] for field in ("row", "column", "text"))
    if NUMBER_LIKE.fullmatch(text):
        remedy = "Write plain numbers, with one decimal mark throughout and no units or thousands separators"
        option = "set decimal to '.' or ',', after which the other mark may group thousands"
    elif BOUND.fullmatch(text):
        remedy = "Replace each value beyond a limit with a number, such as half the limit of detection"
        option = "list the feature under categorical"
    elif np.isnan(grid.numbers[row]).all() and len(grid.columns) > 1:
        remedy = f"All of {grid.rows[row]!r} is text: remove it if it is a second header or a note"
        option = f"set entities: {'rows' if grid.is_transposed else 'columns'} to transpose the table"
    else:
        remedy = "Correct it, or write NA if it is missing"
        option = "list the word under missing_values, or the feature under categorical"
    raise InputError(
        f"{grid.place(row, column)}: {text[:60]!r} is not a number. "
        f"{remedy}{f'; or {option}' if options else ''}."
    )
