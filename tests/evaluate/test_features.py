"""Statistics of all features, loadings and mutations."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import omicweave as ow
from omicweave.evaluate.fisher import fisher_p_values
from omicweave.stages import features as stage
from omicweave.views.kinds import TRANSFORM
from omicweave.views.sparse_table import SparseTable

REFERENCE = Path(__file__).parents[1] / "reference" / "features"
VALUES = pd.read_csv(REFERENCE / "values.tsv", sep="\t")
CLUSTERS = VALUES.pop("cluster")


def test_statistics_equal_limmas_whatever_the_order_of_the_samples():
    expected = pd.read_csv(REFERENCE / "limma.tsv", sep="\t", index_col=["cluster", "feature"])
    found = ow.feature_statistics({"mrna": VALUES.iloc[::-1]}, CLUSTERS).set_index(["cluster", "feature"])
    np.testing.assert_allclose(found.loc[expected.index, expected.columns], expected, rtol=1e-6, atol=1e-12)
    np.testing.assert_allclose(found.loc[2, "mean_rest"].sort_index(), VALUES[CLUSTERS != 2].mean())


def test_raw_counts_are_not_compared_by_their_depth():
    random = np.random.default_rng(0)
    depths = np.where(CLUSTERS == 1, 5, 1)[:, None]
    counts = pd.DataFrame(random.poisson(depths * random.lognormal(5, 1.5, 200)))
    assert ow.feature_statistics({"mrna": counts}, CLUSTERS)["p_value"].lt(0.05).mean() < 0.15


def test_ids_that_no_table_has_are_refused():
    with pytest.raises(ow.InputError, match=r"clustering has IDs such as 's0'.* view 'mrna' such as '0'"):
        ow.feature_statistics({"mrna": VALUES}, CLUSTERS.add_prefix("s"))


def test_loadings_are_correlations_over_the_samples_that_have_values():
    axes = pd.DataFrame(np.random.default_rng(0).normal(size=(18, 2)), range(20, 2, -1), ["a", "b"])
    filled = VALUES.fillna(0).clip(0)
    sparse = SparseTable.of(filled.to_numpy(), filled.index, filled.columns)
    sparse.attrs[TRANSFORM] = "none"
    found = ow.loadings({"gaps": VALUES.assign(flat=0.1), "sparse": sparse}, axes)
    found = found.set_index(["view", "feature"])["b"]
    assert np.isnan(found["gaps", "flat"])
    for view, table in {"gaps": VALUES, "sparse": filled}.items():
        np.testing.assert_allclose(found[view][table.columns], table.corrwith(axes["b"]), atol=1e-12)


def test_fishers_test_equals_scipys():
    random = np.random.default_rng(0)
    sizes = np.column_stack([random.choice([1, 6, 6, 40], (2, 80)), [3000, 5000]])
    hits = random.binomial(sizes, random.uniform(0.1, 0.6, sizes.shape))
    expected = [
        stats.fisher_exact([hit, size - hit]).pvalue for hit, size in zip(hits.T, sizes.T, strict=True)
    ]
    np.testing.assert_allclose(fisher_p_values(hits, sizes), expected, rtol=1e-8)


def test_mutations_count_only_the_calls_that_were_made():
    calls = pd.DataFrame({"TP53": [1] * 8 + [np.nan] + [0] * 10 + [1], "rare": [1, 1] + [0] * 18})
    views = {"calls": calls.fillna(calls.mean()), "mrna": VALUES, "sites": VALUES.rank(pct=True)}
    found = ow.mutation_tests(views, CLUSTERS)
    assert set(zip(found["view"], found["feature"], strict=True)) == {("calls", "TP53")}
    first = found.iloc[0]
    assert first[["mutated", "samples", "mutated_rest", "samples_rest"]].tolist() == [8, 8, 1, 11]
    expected = stats.fisher_exact([[8, 0], [1, 10]])
    assert (first["odds_ratio"], first["p_value"]) == pytest.approx(tuple(expected))
    sparse = SparseTable.of(calls.fillna(0).to_numpy(), calls.index, calls.columns)
    assert ow.mutation_tests({"calls": sparse}, CLUSTERS)["mutated"].tolist() == [8, 0, 1]
    among_all = ow.feature_statistics(views, CLUSTERS).set_index(["view", "cluster", "feature"])["p_value"]
    assert among_all["calls", 1, "TP53"] == pytest.approx(expected.pvalue)


def test_a_huge_view_keeps_each_clusters_strongest_features(monkeypatch):
    monkeypatch.setattr(stage, "_MOST_ROWS", 30)
    table = ow.feature_statistics({"large": VALUES, "small": VALUES.iloc[:, :10]}, CLUSTERS)
    kept = stage._strongest(table, ["t"])
    assert kept.groupby(["view", "cluster"]).size().tolist() == [10] * 6
    assert set(table[table["cluster"] == 3].query("view == 'large'")["t"].abs().nlargest(10).index) < set(
        kept.index
    )
