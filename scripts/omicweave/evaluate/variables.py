"""What a clinical column is, for the tests, Table 1 and the Cox models alike: an amount, or levels."""

import re

import numpy as np
import pandas as pd

from omicweave.io.annotation_files import NOT_KNOWN
from omicweave.views.encoding import as_text
from omicweave.views.factors import BATCH_NAME, FEW_VALUES, is_amount
from omicweave.views.order import as_ids, natural

_UNKNOWN = re.compile(rf"(?i)\[.*\]|(?:stage|grade) x|{'|'.join(NOT_KNOWN)}|")  # TCGA writes [Discrepancy]
_UNASSESSED = re.compile(r"(?i)(?:y?[cp]?[TNM]|G)?X")  # only among stages, since TX is also Texas
_STEPS = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "low": 1, "intermediate": 2, "medium": 2, "high": 3}
_STAGE = re.compile(
    r"(?i)(?P<stage>(?P<scale>(?:stage|grade)[ _]?|y?[cp]?(?:[TN](?=[0-4])|M(?=[01]))|G(?=[1-4]))?"
    r"(?P<step>\d+|low|intermediate|medium|high|IV|I{1,3}))(?: ?(?:[A-DS]\d?|mic?|\(\w+[+-]\)|grade|risk))?"
)
_IN_PLACE = re.compile(r"(?i)y?[cp]?T(?:a|is)")
_ORDERED_NAME = re.compile(r"(?i)stag(?:e|ing)|figo|ajcc|tnm|grad(?:e|ing)|gleason|ecog|karnofsky|score")
_UNORDERED_NAME = re.compile(r"(?i)cluster|type|group|treatment|\barm\b")
_AMOUNT_NAME = re.compile(r"(?i)(?<![a-z])(?:age|count|number|num|n(?=_)|size|dose|(?:day|year)s?)(?![a-z])")


def as_variables(table: pd.DataFrame, holder: str) -> pd.DataFrame:
    """Each column `as_variable`, by ID; `holder` names the table if IDs repeat."""
    table = table.set_axis(as_ids(table.index, holder)).rename(columns=str)
    columns = {place: as_variable(column) for place, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns, table.index).set_axis(table.columns, axis=1)


def as_variable(column: pd.Series) -> pd.Series:
    """Floats for an amount or a 0/1 flag; otherwise categories of text, ``ordered`` if they are steps.

    Words for an unknown value, such as ``Stage X``, become gaps.

    Examples
    --------
    >>> as_variable(pd.Series(["Stage IV", "Stage X", "Stage IIB", "Stage III"])).cat.categories.tolist()
    ['Stage IIB', 'Stage III', 'Stage IV']
    """
    if pd.api.types.is_numeric_dtype(column):
        column = column.astype(np.float64).replace([np.inf, -np.inf], np.nan)
        if not _are_codes(column):
            return column
    texts = {value: as_text(value).strip() for value in column.dropna().unique()}
    texts = {value: text for value, text in texts.items() if not _UNKNOWN.fullmatch(text)}
    if pd.api.types.is_string_dtype(column.dtype):
        known = pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce")
        if known.notna().all():
            return as_variable(column.map(known.to_dict()).astype(np.float64))
    if is_ordered(column):
        steps = list(dict.fromkeys(texts[value] for value in column.cat.categories if value in texts))
    else:
        steps = _steps(set(texts.values()), str(column.name))
    levels = pd.CategoricalDtype(steps or natural(set(texts.values())), ordered=bool(steps))
    kept = {value: text for value, text in texts.items() if text in levels.categories}
    return column.astype(object).map(kept).astype(object).astype(levels)


def is_ordered(variable: pd.Series) -> bool:
    """Whether a column is categories with an order."""
    return isinstance(variable.dtype, pd.CategoricalDtype) and bool(variable.cat.ordered)


def main_stages(variable: pd.Series) -> pd.Series:
    """Ordered levels without their sub-stages: IIA and IIB are II. Any other variable stays as it is."""
    if not is_ordered(variable):
        return variable
    usual: dict[str, str] = {}
    stages = {}
    for level in variable.cat.categories:
        found = _STAGE.fullmatch(level)
        stage = found["stage"] if found else level
        stages[level] = usual.setdefault(stage.casefold(), stage)
    if not 1 < len(usual) < len(stages):
        return variable
    return variable.astype(object).map(stages).astype(pd.CategoricalDtype(list(usual.values()), ordered=True))


def _are_codes(numbers: pd.Series) -> bool:
    """A few recurring whole numbers lose little as categories, whereas codes as amounts are nonsense."""
    name, distinct = str(numbers.name), numbers.dropna().unique()
    if np.isin(distinct, (0, 1)).all():
        return False
    may_be = BATCH_NAME.search(name) or (len(distinct) <= FEW_VALUES and not _AMOUNT_NAME.search(name))
    return bool(may_be) and not is_amount(numbers)


def _steps(levels: set[str], name: str) -> list[str]:
    """The levels from the lowest up, if all are stages or grades of one scale; otherwise none."""
    is_named = _ORDERED_NAME.search(name)
    if not is_named and (_UNORDERED_NAME.search(name) or BATCH_NAME.search(name)):
        return []
    ranks, scales = {}, set()
    for level in levels:
        if found := _STAGE.fullmatch(level):
            step, scale = found["step"].casefold(), (found["scale"] or "").casefold().strip(" _")
            if not (scale or is_named or step in ("low", "intermediate", "medium", "high")):
                return []  # bare numerals may as well number types
            ranks[level] = _STEPS.get(step) or int(step), level[found.end("stage") :].strip().casefold()
            scales.add("g" if scale == "grade" else scale.lstrip("ycp"))
        elif _IN_PLACE.fullmatch(level):
            ranks[level] = 0, level.casefold()
        elif not _UNASSESSED.fullmatch(level):
            return []
    return sorted(natural(ranks), key=ranks.__getitem__) if len(scales - {""}) <= 1 else []
