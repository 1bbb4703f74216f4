"""Cox models and pairwise tests equal R's, and give no number that the data do not determine."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omicweave as ow

REFERENCE = Path(__file__).parents[1] / "reference" / "survival"
CASES = ["untied", "tied", "crossing", "gaps", "no_events"]
RATIO = ["hazard_ratio", "lower", "upper", "p_value"]


def stored(name, case):
    return pd.read_csv(REFERENCE / f"{name}.tsv", sep="\t").query("case == @case").drop(columns="case")


def cohort(case="tied"):
    return stored("cox_samples", case).set_index("id")


def adjusted(samples, **covariates):
    fit = ow.cox(samples, samples["cluster"], pd.DataFrame(covariates, samples.index))
    return fit.terms.query("model == 'adjusted'").set_index("term"), fit.models.iloc[1]


@pytest.mark.parametrize("case", CASES)
def test_models_equal_coxph_and_cox_zph(case):
    samples = cohort(case)
    shuffled = samples.sample(frac=1, random_state=0)
    fit = ow.cox(samples, shuffled["cluster"], samples[["age", "stage"]][::-1])
    ours = fit.terms.set_index(["model", fit.terms["term"].str.replace(":? ", "", regex=True)])
    theirs = stored("cox_terms", case).set_index(["model", "term"])
    theirs = theirs.mask(np.isinf(theirs["upper"]))  # R stops on its way to minus infinity
    np.testing.assert_allclose(ours.loc[theirs.index, RATIO], theirs, rtol=1e-6)
    assert ours["note"].dropna().tolist() == ["no events"] * 2 * (case == "no_events")
    models = stored("cox_models", case).set_index("model").dropna(axis=1)
    np.testing.assert_allclose(fit.models[models.columns], models, rtol=1e-6)
    np.testing.assert_allclose(
        fit.terms.query("term == 'all clusters'")["p_value"], models["p_value"], rtol=1e-6
    )


@pytest.mark.parametrize("case", ["tied", "no_events"])
def test_pairs_equal_survdiff(case):
    samples, theirs = cohort(case), stored("pairs", case)
    ours = ow.pairwise_log_rank(samples, samples["cluster"])
    columns = theirs.columns if case == "tied" else theirs.columns.drop("adjusted_p_value")
    np.testing.assert_allclose(ours[columns], theirs[columns], rtol=1e-6)
    assert ours["p_value"].eq(ours["asymptotic_p_value"]).all() == (case == "tied")


def test_lost_samples_are_counted_and_tested_without_the_covariates():
    samples = cohort("gaps")
    _, model = adjusted(samples, age=samples["age"], stage=samples["stage"].fillna("[Not Available]"))
    whole = samples.dropna()
    assert model["left_out"] == 20
    assert model["unadjusted_p_value"] == pytest.approx(ow.cox(whole, whole["cluster"]).models["p_value"][0])


def test_the_reference_has_events():
    samples = cohort("no_events")
    terms = ow.cox(samples, 4 - samples["cluster"]).terms
    assert set(terms["reference"].dropna()) == {"cluster 2"}
    other = ow.cox(samples, 4 - samples["cluster"], reference=3).terms
    assert other["hazard_ratio"].max() == pytest.approx(1 / terms["hazard_ratio"].max())
    with pytest.raises(ow.InputError, match="no cluster with events"):
        ow.cox(samples, samples["cluster"], reference=3)


def test_clusters_that_never_overlap_have_a_test_but_no_ratio():
    fit = ow.cox(pd.DataFrame({"time": range(60), "event": 1}), pd.Series(np.arange(60) // 20))
    assert fit.terms["note"].tolist()[1:] == ["infinite"] * 2
    assert fit.terms[RATIO][1:].isna().all(axis=None)
    limit = 2 * (np.log(np.arange(1, 61)).sum() - 3 * np.log(np.arange(1, 21)).sum())
    assert fit.models["statistic"][0] == pytest.approx(limit)


def test_collinear_terms_have_no_ratio_and_leave_the_others_right():
    samples = cohort()
    once, _ = adjusted(samples, age=samples["age"])
    twice, _ = adjusted(samples, age=samples["age"], days=samples["age"] * 365.25)
    np.testing.assert_allclose(twice[RATIO][:4], once[RATIO][:4], rtol=1e-6)
    assert twice["note"].tolist()[4:] == ["collinear"] * 2
    terms, model = adjusted(samples, site=np.where(samples["cluster"] < 3, "Lund", "Oslo"))
    assert terms["hazard_ratio"].dropna().index.tolist() == ["cluster 2"]
    assert model["degrees_of_freedom"] == 2
    assert np.isnan(adjusted(samples, kind=samples["cluster"].map("type {}".format))[1]["p_value"])


def test_thin_sub_stages_are_merged_and_rare_levels_pooled():
    samples = cohort()
    stage = "Stage " + samples["stage"]
    ample, thin = stage + np.resize(["A", "B"], len(stage)), stage + (["C1"] + ["A"] * (len(stage) - 1))
    assert adjusted(samples, stage=ample)[1]["terms"] == 3 + 5
    terms, model = adjusted(samples, stage=thin)
    pd.testing.assert_frame_equal(terms, adjusted(samples, stage=stage)[0])
    assert model["note"] == "stage: sub-stages merged into their stages"
    terms, _ = adjusted(samples, well=["1A", "1B", "1B", *np.resize(["2A", "2B"], len(stage) - 3)])
    assert terms.loc["well: 2 rare levels", "samples"] == 3


def test_too_few_events_fit_nothing():
    samples = cohort()[:12]
    terms, model = adjusted(samples, age=samples["age"], stage=samples["stage"])
    assert model["note"] == "too few events"
    assert terms[RATIO].isna().all(axis=None)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("PFS_MONTHS", np.arange(240), "the time or the event"),
        ("site", "Lund", "fewer than two known values"),
        ("age", [*range(239), ">89"], "'>89' among its numbers"),
        ("doctor", [f"d{number % 80}" for number in range(240)], "80 categories"),
    ],
)
def test_what_cannot_be_a_covariate_is_refused(name, values, message):
    with pytest.raises(ow.InputError, match=message):
        adjusted(cohort(), **{name: values})
