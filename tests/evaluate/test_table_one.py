"""Table 1 counts what is there, by ID."""

import numpy as np
import pandas as pd

import omicweave as ow


def test_cells_equal_a_direct_count():
    rng = np.random.default_rng(0)
    clusters = pd.Series(rng.integers(1, 12, 300))
    clinical = pd.DataFrame(
        {
            "age": pd.Series(rng.normal(60, 9, 300)).mask(clusters == 2),
            "grade": rng.choice([1, 2, 3, np.nan], 300),
            "site": [f"site {min(number, 40)}" for number in rng.geometric(0.1, 300)],
            "OS_MONTHS": rng.random(300),
        }
    )
    table = ow.table_one(clinical[::-1], clusters).set_index(["variable", "level"])
    assert table.columns[[0, 2, 11]].tolist() == ["all", "cluster_2", "cluster_11"]
    assert table.index.unique("variable").tolist() == ["samples", "age", "grade", "site"]
    own = clinical[clusters == 3]
    quartiles = own["age"].quantile([0.5, 0.25, 0.75])
    assert table["cluster_3"]["age", "median (IQR)"] == "{:.3g} ({:.3g} to {:.3g})".format(*quartiles)
    assert table["cluster_2"]["age"].tolist() == [None, str(sum(clusters == 2))]
    twos = own["grade"].eq(2).sum()
    assert table["cluster_3"]["grade", "2"] == f"{twos} ({twos / own['grade'].count():.0%})"
    sites = table["all"]["site"]
    assert sites.index[11:].tolist() == [f"{clinical['site'].nunique() - 11} others"]
    assert sites.str.split().str[0].astype(int).sum() == 300
    assert table["p_value"].dropna().index.tolist() == [
        ("age", "median (IQR)"),
        ("grade", "1"),
        ("site", sites.index[0]),
    ]
