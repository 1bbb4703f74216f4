"""Every evaluation matches entities as `fuse` and `compare` do, whatever their index holds."""

import numpy as np
import pandas as pd
import pytest

from omicweave import InputError
from omicweave.evaluate.clinical import clinical_tests
from omicweave.evaluate.markers import rank_markers, view_separation
from omicweave.evaluate.survival import kaplan_meier

EVALUATIONS = {
    "survival": kaplan_meier,
    "clinical": clinical_tests,
    "markers": lambda table, clusters: rank_markers({"view": table}, clusters),
    "separation": lambda table, clusters: view_separation({"view": table}, clusters),
}


def evaluated(name, index):
    table = pd.DataFrame({"time": np.arange(1.0, 21), "event": [1, 0, 1, 1] * 5}, index)
    return EVALUATIONS[name](table, pd.Series([1] * 10 + [2] * 10, index))


@pytest.mark.parametrize("name", EVALUATIONS)
@pytest.mark.parametrize(
    "index",
    [pd.MultiIndex.from_product([["b", "a"], range(10)]), pd.date_range("2020-01-01", periods=20)],
    ids=["levels", "dates"],
)
def test_any_index_counts_as_its_text(name, index):
    pd.testing.assert_frame_equal(evaluated(name, index), evaluated(name, list(map(str, index))))


@pytest.mark.parametrize("name", EVALUATIONS)
def test_a_repeated_id_is_named(name):
    with pytest.raises(InputError, match="has the ID '3' more than once"):
        evaluated(name, [*range(19), 3])
