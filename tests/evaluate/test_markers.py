import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import fisher_exact

from omicweave.build.trees import tree_from_table
from omicweave.evaluate.markers import marker_values, rank_markers, view_separation
from omicweave.views.kinds import as_view

pytestmark = pytest.mark.filterwarnings("error")

CLUSTERS = pd.Series(np.repeat([1, 2, 3], 30)).add_prefix("s")


@pytest.fixture
def views():
    """In "rna", features 0 to 2 are up in cluster 1 and feature 3 is down in cluster 3."""
    rna, noise = (
        pd.DataFrame(values, CLUSTERS.index) for values in np.random.default_rng(0).normal(size=(2, 90, 12))
    )
    rna.iloc[:30, :3] += 5
    rna.iloc[60:, 3] -= 9
    clinic = pd.DataFrame({"smoker": np.where(CLUSTERS == 2, "yes", "no"), "flat": 1.0}, CLUSTERS.index)
    given = {"rna": rna, "noise": noise[:60], "clinic": clinic, "tree": tree_from_table(rna)}
    return {name: as_view(name, view) for name, view in given.items()}


def test_planted_markers_come_first(views):
    markers = rank_markers(views, CLUSTERS[::-1], top=3).set_index(["view", "cluster", "rank"]).sort_index()
    assert set(markers.loc[("rna", 1), "feature"]) == {"0", "1", "2"}
    assert markers.loc[("rna", 3, 1), "feature"] == "3"
    assert markers.loc[("rna", 3, 1), "difference"] == pytest.approx(-9, abs=0.5)
    assert markers.loc[("clinic", 2), "feature"].tolist() == ["smoker=no", "smoker=yes"]
    assert np.isfinite(markers["t"]).all()
    assert set(markers.index.unique("view")) == {"rna", "clinic"}


def test_markers_are_those_of_limmas_pairwise_contrasts(reference):
    values = pd.read_csv(reference / "markers" / "values.tsv", sep="\t")
    expected = pd.read_csv(reference / "markers" / "limma.tsv", sep="\t", index_col=["cluster", "feature"])
    clusters = values.pop("cluster")
    markers = rank_markers({"rna": values}, clusters, top=24).set_index(["cluster", "feature"])
    assert set(markers.index) == set(expected.index)
    assert_allclose(markers.loc[expected.index, expected.columns], expected, rtol=1e-6)
    means = values.groupby(clusters).mean()
    for (cluster, feature), row in markers.iterrows():
        assert row["difference"] == pytest.approx(means[feature][cluster] - means[feature][row["against"]])


def test_an_extreme_cluster_lends_no_markers_to_the_others():
    rna = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 60)), CLUSTERS.index)
    rna.iloc[60:, :40] += 20
    rna.iloc[:30, 59] += 2
    markers = rank_markers({"rna": rna}, CLUSTERS)
    assert markers["cluster"].value_counts().to_dict() == {3: 20, 1: 1}
    assert markers["feature"][0] == "59"


def test_a_tiny_cluster_need_only_lie_on_the_right_side():
    clusters = pd.Series(np.repeat([1, 2, 3], [45, 44, 1]), CLUSTERS.index)
    rna = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), clusters.index, ["own", "outdone"])
    rna[:45] += 3
    rna.iloc[-1] = [2.5, 9]
    markers = rank_markers({"rna": rna}, clusters).query("cluster == 1")
    assert markers[["feature", "against"]].to_numpy().tolist() == [["own", 2]]


def test_a_partial_view_tells_how_many_clusters_were_compared(views):
    markers = rank_markers({"all": views["rna"], "part": views["rna"][:60]}, CLUSTERS)
    assert set(zip(markers["view"], markers["compared"], strict=True)) == {("all", 2), ("part", 1)}


def test_a_mutation_needs_fishers_test():
    clusters = pd.Series(np.repeat([1, 2, 3], [6, 12, 72]), CLUSTERS.index)
    mutated = pd.DataFrame({"rare": np.arange(90) < 2, "driver": np.arange(90) < 5}, clusters.index)
    markers = rank_markers({"mutations": mutated.astype(float)}, clusters)
    assert markers["feature"].tolist() == ["driver"]
    assert markers["p_value"][0] == pytest.approx(2 * fisher_exact([[5, 1], [0, 12]], "greater").pvalue)


def test_units_do_not_change_t(views):
    rescaled = {"rna": views["rna"] * np.logspace(-6, 5, 12)}
    assert_allclose(rank_markers(rescaled, CLUSTERS)["t"], rank_markers({"rna": views["rna"]}, CLUSTERS)["t"])


def test_marker_values_are_z_scores_of_distinct_features(views):
    views["part"] = views["rna"][:60]
    values = marker_values(views, rank_markers(views, CLUSTERS), top=3)
    assert values.index.tolist() == CLUSTERS.index.tolist()
    assert values.columns.droplevel("cluster").is_unique
    rna = views["rna"]["0"]
    assert_allclose(values[("rna", 1, "0")], (rna - rna.mean()) / rna.std(ddof=0))
    assert values["part"][60:].isna().all(axis=None)


def test_separation_tells_which_view_sees_which_cluster(views):
    table = view_separation(views, CLUSTERS).pivot(index="view", columns="cluster", values="separation")
    assert_allclose(table.loc["clinic"], [0.25, 1, 0.25], atol=0.02)
    assert table.loc["rna", 1] > 0.8
    assert table.loc["tree", [1, 3]].min() > 0.5
    assert table.loc["noise", [1, 2]].max() < 0.3
    assert np.isnan(table.loc["noise", 3])


def test_a_wide_view_of_noise_separates_nothing():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 3000)), CLUSTERS.index)
    assert view_separation({"noise": noise, "flat": noise * 0}, CLUSTERS)["separation"].max() < 0.15


def test_one_cluster_has_no_markers(views):
    markers = rank_markers(views, CLUSTERS * 0)
    assert markers.empty
    assert marker_values(views, markers).empty
    assert view_separation(views, CLUSTERS * 0)["separation"].isna().all()
