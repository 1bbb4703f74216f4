"""Technical factors in a NumPy archive."""

from pathlib import Path

import numpy as np
import pandas as pd

from omicweave.io.archive import load_groups, save_groups
from omicweave.views.factors import Factor, Factors


def save_factors(factors: Factors, path: Path) -> None:
    """Save them exactly: a plate named 0182 stays text."""
    groups = {
        str(number): {
            "factor": np.array(factor),
            "ids": values.index.to_numpy(dtype=str),
            "values": np.array(values.tolist()),
        }
        for number, (factor, values) in enumerate(factors.items())
    }
    save_groups(groups, path)


def load_factors(path: Path) -> Factors:
    """Load what `save_factors` saved. Results of earlier releases have no such file, and so no factors."""
    groups = load_groups(path).values() if path.exists() else ()
    return {Factor(*own["factor"].tolist()): pd.Series(own["values"], own["ids"]) for own in groups}
