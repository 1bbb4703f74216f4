import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

from omicweave.evaluate.clinical import END_POINT, _shuffled_tables, clinical_tests

pytestmark = pytest.mark.filterwarnings("error")


def cohort(size):
    random = np.random.default_rng(0)
    clusters = pd.Series(np.arange(size) % 3 + 1)
    clinical = pd.DataFrame(
        {
            "age": (random.normal(60, 5, size) + 6 * clusters).round(),
            "variant": pd.Categorical(random.choice(["A", "B"], size), ["A", "B", "unused"]),
            "site": "Lund",
            "barcode": [f"b{number}" for number in range(size)],
        }
    )
    clinical.loc[:3, "age"] = np.nan
    return clinical, clusters


@pytest.mark.parametrize("size", [45, 600])
def test_statistics_equal_scipy(size):
    clinical, clusters = cohort(size)
    result = clinical_tests(clinical, clusters).set_index("variable")
    kruskal = stats.kruskal(*(ages for _, ages in clinical["age"].dropna().groupby(clusters)))
    counts = pd.crosstab(clinical["variant"].astype(str), clusters)
    method = stats.MonteCarloMethod(rng=0) if size == 45 else None
    pearson = stats.chi2_contingency(counts, correction=False, method=method)
    assert_allclose(result["statistic"][:2], [kruskal.statistic, pearson.statistic])
    assert result.loc["variant", "effect"] == pytest.approx(stats.contingency.association(counts.to_numpy()))
    assert result.loc["variant", "p_value"] == pytest.approx(
        pearson.pvalue, abs=0.05 if size == 45 else 1e-12
    )
    assert result["test"][:2].str.endswith("by permutation").tolist() == [size == 45] * 2
    assert result.loc["age", "samples"] == size - 4
    assert result.loc["age", "adjusted_p_value"] == 2 * result.loc["age", "p_value"] < 0.001
    assert result["test"][2:].tolist() == ["not tested"] * 2


def test_unrelated_variables_give_uniform_p_values_and_no_discovery():
    clinical = pd.DataFrame(np.random.default_rng(0).exponential(size=(30, 200)))
    result = clinical_tests(clinical, pd.Series(np.repeat([1, 2, 3], [20, 7, 3])), permutations=999)
    assert stats.kstest(result["p_value"], "uniform").pvalue > 0.01
    assert result["adjusted_p_value"].min() > 0.05


def test_order_does_not_matter():
    clinical, clusters = cohort(45)
    shuffled = clinical_tests(clinical.iloc[::-1, ::-1], clusters.sample(frac=1, random_state=0))
    assert_frame_equal(shuffled, clinical_tests(clinical, clusters))


def test_p_values_at_the_floor_are_marked_and_ranked_by_their_effect():
    clusters, noise = pd.Series(np.arange(30) % 2), np.random.default_rng(0).normal(size=30)
    clinical = pd.DataFrame({"a": 2.5 * clusters + noise, "b": 9 * clusters + noise, "c": noise})
    result = clinical_tests(clinical, clusters, permutations=999)
    assert result["variable"].tolist() == ["b", "a", "c"]
    assert result["p_value"][:2].tolist() == [0.001, 0.001]
    assert result["p_value_is_bound"].tolist() == result["adjusted_p_value_is_bound"].tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("end_points", "others"),
    [
        ("OS_MONTHS OS_STATUS DFS_MONTHS DFS_STATUS", "AGE ER_STATUS status response metastasis"),
        ("OS OS.time PFI PFI.time death_days_to last_contact_days_to", "tumor_status birth_days_to"),
        ("days_to_death diagnoses.days_to_last_follow_up vital_status", "days_to_birth cell_death_score"),
        ("time_to_recurrence recurrence Overall_Survival_(Months)", "survivin age_at_death"),
        ("time event", "day"),
        ("", "time status recurrence"),
    ],
)
def test_survival_end_points_are_not_tested_as_variables(end_points, others):
    names = [*end_points.split(), *others.split()]
    clinical = pd.DataFrame(np.random.default_rng(0).normal(size=(12, len(names))), columns=names)
    result = clinical_tests(clinical, pd.Series([1, 2] * 6), permutations=9).set_index("variable")
    assert set(result.index[result["kind"] == END_POINT]) == set(end_points.split())
    assert set(result["adjusted_p_value"].dropna().index) == set(others.split())


def test_the_columns_that_serve_as_survival_are_left_out_whatever_their_names():
    clinical, clusters = cohort(45)
    survival = pd.DataFrame({"time": clinical["age"], "event": clinical["variant"] == "A"})[:40]
    result = clinical_tests(clinical, clusters, survival=survival[::-1])
    assert result.loc[result["kind"] == END_POINT, "variable"].tolist() == ["age", "variant"]


def test_no_shared_samples():
    clinical, clusters = cohort(45)
    assert (clinical_tests(clinical, clusters.add_prefix("other"))["test"] == "not tested").all()


def test_shuffled_tables_keep_the_margins_and_follow_the_exact_law():
    sizes, totals = np.array([3, 4, 2]), np.array([2, 5, 2])
    tables = _shuffled_tables(sizes, totals, np.random.default_rng(0), 40_000)
    distinct, counts = np.unique(tables, axis=0, return_counts=True)
    exact = stats.random_table(sizes, totals).pmf(distinct)
    assert exact.sum() == pytest.approx(1)
    assert np.abs(counts / counts.sum() - exact).max() < 0.006
