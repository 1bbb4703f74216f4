"""The one order of IDs and names, which keeps results independent of the order of the input."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from omicweave.errors import InputError, some

# The workflow sorts file names before any job runs, and should not wait for pandas to load.
if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

_DIGITS = re.compile(r"[0-9]+")


def natural(names: Iterable[str]) -> list[str]:
    """Sort names with their numbers by value: ``s2`` comes before ``s10``."""
    return sorted(names, key=lambda name: (_DIGITS.sub(lambda run: run[0].zfill(20), name), name))


def as_ids(labels: Iterable[object], holder: str) -> pd.Index:
    """Labels as an index of distinct texts; `holder` ("The tree") starts the message if some repeat."""
    import pandas as pd

    # Views that share one index also share its hash table, and are known to be equal at a glance.
    if isinstance(labels, pd.Index) and (labels.name, labels.dtype, labels.inferred_type) == (
        "id",
        object,
        "string",
    ):
        ids = labels
    else:
        ids = pd.Index([str(label) for label in labels], dtype=object, name="id")
    if not ids.is_unique:
        raise InputError(
            f"{holder} has the ID {some(ids[ids.duplicated()].unique())} more than once. "
            "Give each sample its own ID, or remove the repeats."
        )
    return ids


def positions(ids: pd.Index, wanted: Iterable[str]) -> np.ndarray:
    """Where each wanted ID stands among `ids`."""
    import pandas as pd

    names = wanted if isinstance(wanted, pd.Index) else pd.Index(wanted)
    found = ids.get_indexer(names)
    if (found < 0).any():
        raise InputError(f"There is no ID {some(names[found < 0])}. Ask only for IDs that are present.")
    return found


def union_of(id_lists: Iterable[Iterable[str]]) -> pd.Index:
    """The IDs that are in any of the lists, in natural order."""
    import pandas as pd

    distinct = {id(ids): ids for ids in id_lists}.values()  # aligned views mostly share one index
    lists = (ids.tolist() if isinstance(ids, pd.Index) else ids for ids in distinct)
    return pd.Index(natural(set().union(*lists)), dtype=object, name="id")
