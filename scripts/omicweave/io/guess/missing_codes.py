"""Numbers that stand for a missing value, such as an age of 999."""

import pandas as pd

from omicweave.errors import InputError

_CODES = (-9999, -999, -99, -9, 99, 999, 9999, 99999)
_FEWEST_OTHERS = 10


def missing_codes(column: pd.Series) -> list[int]:
    """The customary codes that lie far outside a column's other numbers."""
    numbers = pd.to_numeric(column.astype(object), errors="coerce").dropna()
    is_code = numbers.isin(_CODES)
    if not is_code.any() or len(others := numbers[~is_code]) < _FEWEST_OTHERS:
        return []
    low, high = others.min(), others.max()
    # A long tail may reach a high code, but an amount that is never negative has no tail below zero.
    below = (high - low) * (2 if low < 0 else 1 / 4)
    return sorted({int(code) for code in numbers[is_code] if not low - below <= code <= 3 * high - 2 * low})


def refuse_missing_codes(column: pd.Series, subject: str, role: str) -> None:
    """Refuse a column that has any; `subject` starts the message, and `role` is its file's setting."""
    if codes := missing_codes(column):
        raise InputError(
            f"{subject} has {' and '.join(map(str, codes))} far outside its other values, as a code for "
            f"missing would be. Write NA there, or add missing_values: {list(map(str, codes))} under {role}. "
            f"If the value is real, write it as {codes[0]}.01."
        )
