"""One reading of a clinical column, in the tests, Table 1 and the Cox models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import omicweave as ow
from omicweave.errors import InputError
from omicweave.evaluate.clinical import clinical_tests
from omicweave.evaluate.permutation import with_adjusted
from omicweave.evaluate.variables import as_variable, is_ordered
from omicweave.io.guess.missing_codes import missing_codes

SIZE = 120
SURVIVAL = pd.DataFrame({"time": np.random.default_rng(0).exponential(size=SIZE), "event": 1})
HALVES = pd.Series(np.arange(SIZE) % 2 + 1)


@pytest.mark.parametrize(
    ("name", "levels", "unknown"),
    [
        ("x", ["Stage 0", "Stage IB", "Stage II", "Stage IIA", "Stage IIIC1", "Stage IV"], "Stage X"),
        ("figo", ["I", "IIb", "III"], "[Discrepancy]"),
        ("x", ["Tis", "T1mi", "pT2", "T4b"], "TX"),
        ("x", ["N0 (i-)", "N1", "N3"], "NX"),
        ("x", ["G1", "G2", "G3", "High Grade"], "GX"),
        ("risk", ["low", "intermediate", "high"], "unknown"),
        ("grade", [1, 2, 3], np.nan),
    ],
)
def test_stages_and_grades_are_ordered_without_their_unknowns(name, levels, unknown):
    variable = as_variable(pd.Series([unknown, *levels[::-1] * 3], name=name))
    assert is_ordered(variable)
    assert variable.cat.categories.tolist() == list(map(str, levels))
    assert variable.isna().sum() == 1


@pytest.mark.parametrize(
    ("name", "levels"),
    [("fab", ["M0", "M1", "M5"]), ("state", ["TX", "NY"]), ("group", ["G1", "G2"]), ("x", ["I", "II"])],
)
def test_names_that_only_resemble_stages_are_not(name, levels):
    variable = as_variable(pd.Series(levels * 3, name=name))
    assert not is_ordered(variable)
    assert variable.notna().all()


@pytest.mark.parametrize(("name", "values"), [("x", range(40, 80)), ("x", [0, 1]), ("node_count", range(4))])
def test_amounts_and_flags_stay_numbers(name, values):
    assert as_variable(pd.Series([*values] * 9, name=name)).dtype == float


def test_codes_are_categories_in_the_test_the_table_and_the_model():
    clinical = pd.DataFrame({"x": np.tile([1, 2, 3, 2], SIZE // 4)})
    table = ow.table_one(clinical, HALVES)
    assert table["level"].tolist() == ["n", "1", "2", "3"]
    assert table["p_value"][1] < 0.001
    terms = ow.cox(SURVIVAL, pd.Series(np.arange(SIZE) // 60), clinical).terms
    assert terms["term"].tolist()[-2:] == ["x: 2", "x: 3"]


def test_ordered_levels_are_tested_by_rank_and_set_against_the_lowest_with_events():
    levels = ["none", "mild", "severe", "fatal"]
    codes = np.repeat(range(4), [6, 3, 61, 50])
    clinical = pd.DataFrame({"x": pd.Categorical.from_codes(codes, levels, ordered=True)})
    test = clinical_tests(clinical, HALVES).iloc[0]
    assert test["kind"] == "ordered"
    assert test["statistic"] == pytest.approx(stats.kruskal(codes[::2], codes[1::2]).statistic)
    assert ow.table_one(clinical, HALVES)["level"].tolist()[1:] == levels
    terms = ow.cox(SURVIVAL.assign(event=(codes > 0) * 1), HALVES, clinical).terms
    assert terms["reference"].iloc[-1] == "x: mild"


def test_codes_for_missing_are_refused_but_long_tails_are_not():
    age = pd.Series(np.linspace(30, 85, SIZE).round(), name="age")
    for code in (999, -9):
        with pytest.raises(InputError, match=rf"missing_values: \['{code}'\]"):
            ow.cox(SURVIVAL, HALVES, age.mask(age.index < 8, code))
    for real in ([*age, 99], [*age * 20, 999], [*age - 60, -99]):
        assert not missing_codes(pd.Series(real))


def test_an_exact_p_value_is_no_bound_beside_one():
    tests = pd.DataFrame({"p_value": [1e-23, 1e-4], "p_value_is_bound": [False, True]})
    assert with_adjusted(tests)["adjusted_p_value_is_bound"].tolist() == [False, True]
