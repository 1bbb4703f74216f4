from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from omicweave.errors import InputError
from omicweave.evaluate.survival import kaplan_meier, log_rank, median_times

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def cases(reference):
    return dict(
        list(pd.read_csv(reference / "survival" / "samples.tsv", sep="\t", index_col="id").groupby("case"))
    )


def test_the_statistic_equals_survdiff(cases, reference):
    for expected in pd.read_csv(reference / "survival" / "survdiff.tsv", sep="\t").itertuples():
        case = cases[expected.case]
        test = log_rank(case, case["cluster"][::-1], permutations=10)
        assert test.statistic == pytest.approx(expected.statistic, rel=1e-8)
        assert test.degrees_of_freedom == expected.df
        assert test.asymptotic_p_value == pytest.approx(expected.p, rel=1e-7)


def test_curves_equal_survfit(cases, reference):
    expected = pd.read_csv(reference / "survival" / "survfit_case_2.tsv", sep="\t")
    curves = kaplan_meier(cases[2], cases[2]["cluster"])
    starts = ~curves["cluster"].duplicated()
    assert curves.loc[starts, ["time", "survival"]].to_numpy().tolist() == [[0, 1]] * 3
    assert_allclose(curves[~starts], expected.fillna(0), atol=1e-10)


def test_medians_of_survival_and_follow_up_equal_survfit(cases, reference):
    expected = pd.read_csv(reference / "survival" / "medians.tsv", sep="\t", index_col="case")
    found = pd.concat(median_times(case, case["cluster"]) for case in cases.values())
    assert_allclose(found[expected.columns], expected)


def test_the_p_value_is_that_of_all_possible_labellings(cases):
    case = cases[6][:9]
    labellings = [pd.Series(np.isin(range(9), chosen), case.index) for chosen in combinations(range(9), 3)]
    statistics = np.array([log_rank(case, labels, permutations=0).statistic for labels in labellings])
    for at in np.argsort(statistics)[[-2, -20]]:
        exact = np.mean(statistics >= statistics[at] - 1e-9)
        assert log_rank(case, labellings[at]).p_value == pytest.approx(exact, rel=0.2)


def test_p_values_are_uniform_on_shuffled_times_even_with_a_tiny_cluster():
    random = np.random.default_rng(0)
    survival = pd.DataFrame({"time": random.exponential(size=60), "event": random.random(60) < 0.4})
    clusters = pd.Series(np.repeat([1, 2, 3], [40, 18, 2]))
    p_values = np.array(
        [
            log_rank(survival.set_axis(random.permutation(60)), clusters, permutations=499, seed=seed).p_value
            for seed in range(400)
        ]
    )
    assert stats.kstest(p_values, "uniform").pvalue > 0.01
    assert stats.binomtest(int((p_values <= 0.05).sum()), 400, 0.05).pvalue > 0.01


def test_a_clear_difference_gets_the_least_p_value():
    survival = pd.DataFrame({"time": range(60), "event": 1})
    test = log_rank(survival, survival["time"] // 30, permutations=999)
    assert (test.p_value, test.p_value_is_bound) == (0.001, True)
    assert not log_rank(survival, survival["time"] % 2, permutations=999).p_value_is_bound


def test_order_and_cluster_names_do_not_matter(cases):
    case = cases[3]
    shuffled = case.sample(frac=1, random_state=0)
    assert log_rank(shuffled, shuffled["cluster"].map({1: "z", 2: "y", 3: "x", 4: "w"})) == log_rank(
        case, case["cluster"]
    )


def test_nothing_to_test(cases):
    case = cases[1]
    for survival, clusters in (
        (case, case["cluster"] * 0),
        (case.assign(event=0), case["cluster"]),
        (case[:0], case["cluster"]),
    ):
        assert np.isnan(log_rank(survival, clusters).p_value)
    assert kaplan_meier(case[:0], case["cluster"]).empty


def test_invalid_survival_is_refused(cases):
    case = cases[1]
    for survival in (case.assign(event=2), case.assign(time=-1), case.assign(event="dead"), case[["time"]]):
        with pytest.raises(InputError, match="urvival"):
            log_rank(survival, case["cluster"])
