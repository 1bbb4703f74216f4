"""A fit's clusters in cohorts from another platform, and in cohorts that do not have them."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import omicweave as ow
from cohorts import cohort, rows_of, table
from omicweave.evaluate.validation.prognosis import survival_order
from omicweave.views.feature_names import match_features

FIXTURES = Path(__file__).parents[1] / "fusion" / "fixtures"


def rescaled(view, seed=0):
    rng = np.random.default_rng(seed)
    values = view * rng.uniform(0.3, 3, view.shape[1]) + rng.normal(8, 3, view.shape[1])
    return values.sample(frac=0.8, axis=1, random_state=seed).sample(frac=1, random_state=seed)


def verdicts(found):
    return found.clusters["verdict"].tolist()


@pytest.fixture(scope="module")
def study():
    """A fusion, the other half of its cohort on another platform, and what that half should be assigned."""
    views, _ = cohort(sizes=(70, 50, 40), features=80, effect=0.7)
    fusion, half = ow.fuse(rows_of(views, slice(80)), clusters=3), rows_of(views, slice(80, None))
    return fusion, {name: rescaled(view) for name, view in half.items()}, fusion.predict(half)["cluster"]


@pytest.mark.parametrize(("method", "scale"), [("weave", True), ("weave", False), ("snf", True)])
def test_z_scores_of_the_fitted_samples_get_their_clusters_but_are_no_independent_validation(method, scale):
    views, _ = cohort()
    fusion = ow.fuse(views, method, 3, scale=scale)
    found = ow.validate(fusion, {name: (view - view.mean()) / view.std() for name, view in views.items()})
    assert found.labels.to_dict() == fusion.labels.to_dict()
    assert found.assignments["in_study"].all()
    assert "no independent validation" in found.notes[0]


def test_a_saved_fit_validates_samples_that_lack_views_in_their_given_order(study, tmp_path):
    fusion, arrays, truth = study
    fusion.save(tmp_path / "fit.npz")
    given = {"a": arrays["a"][:50], "b": arrays["b"][30:].rename(columns=str.upper)}
    found = ow.validate(ow.load_fit(tmp_path / "fit.npz"), given)
    assert found.labels.index.equals(arrays["a"].index)
    assert found.labels.to_dict() == truth.to_dict()
    assert found.assignments["views"].tolist() == [1] * 30 + [2] * 20 + [1] * 30
    assert (verdicts(found), found.notes) == (["reappears"] * 3, [])


@pytest.mark.parametrize("cluster", [1, 2, 3])
def test_a_cohort_that_lacks_a_cluster_is_not_made_to_have_it(study, cluster):
    fusion, arrays, truth = study
    kept = truth[truth != cluster]
    found = ow.validate(fusion, {"a": arrays["a"].loc[kept.index]})
    assert found.labels.to_dict() == kept.to_dict()
    assert verdicts(found) == ["not found" if own == cluster else "reappears" for own in (1, 2, 3)]


@pytest.mark.parametrize("fault", ["one cluster", "noise", "shuffled names", "other clusters"])
def test_nobody_is_assigned_in_a_cohort_without_the_differences(study, fault):
    fusion, arrays, truth = study
    rng, view = np.random.default_rng(1), arrays["a"]
    view = {
        "one cluster": view.loc[truth.index[truth == 1]],
        "noise": 0 * view + rng.normal(size=view.shape),
        "shuffled names": view.set_axis(rng.permutation(view.columns), axis=1),
        "other clusters": cohort(features=80, seed=1)[0]["a"],
    }[fault]
    found = ow.validate(fusion, {"a": view})
    assert (len(found.labels), len(found.assignments)) == (0, len(view))
    assert verdicts(found) == ["not found"] * 3


def test_a_negated_view_is_named_and_nobody_is_assigned(study):
    fusion, arrays, _ = study
    found = ow.validate(fusion, arrays | {"b": 30 - arrays["b"]})
    assert found.directions == {"a": "same", "b": "reversed"}
    assert (len(found.labels), verdicts(found)) == (0, ["uncertain"] * 3)
    assert "'b' seem to run against" in found.notes[0]


@pytest.mark.parametrize(
    ("sizes", "levels", "as_given", "negated"),
    [
        ((90, 30), 0, "same", "doubtful"),
        ((60, 60), 3, "same", "reversed"),
        ((60, 60), 0, "unknown", "unknown"),
    ],
)
def test_the_mirror_image_of_two_clusters_is_told_by_shares_or_means(sizes, levels, as_given, negated):
    view = cohort(sizes, names=("a",))[0]["a"] + np.random.default_rng(0).normal(0, levels, 40)
    fusion, new = ow.fuse({"a": view[:60]}, clusters=2), view[60:] - view[60:].mean() * (not levels)
    right, wrong = (ow.validate(fusion, {"a": own}) for own in (new, 30 - new))
    assert (right.directions["a"], wrong.directions["a"]) == (as_given, negated)
    assert verdicts(right) == ["reappears"] * 2
    assert "Ct values" in wrong.notes[0]
    if negated != "unknown":
        assert (verdicts(wrong), wrong.assignments["confidence"].count()) == (["uncertain"] * 2, 0)


def test_a_view_of_two_equal_clusters_is_judged_by_the_other_view():
    views, _ = cohort((60, 60))
    views["a"] += np.random.default_rng(0).normal(0, 3, 40)
    fusion, new = ow.fuse(rows_of(views, slice(60)), clusters=2), rows_of(views, slice(60, None))
    assert ow.validate(fusion, new).directions == {"a": "same", "b": "same"}
    assert ow.validate(fusion, new | {"b": -new["b"]}).directions == {"a": "same", "b": "reversed"}


def test_swapped_shares_are_told_but_believed_if_the_means_agree():
    views, classes = cohort((90, 70), names=("a",))
    view, places = views["a"] + np.random.default_rng(0).normal(0, 3, 40), classes.groupby(classes).cumcount()
    old = places < np.where(classes, 15, 75)
    found = ow.validate(ow.fuse({"a": view[old]}, clusters=2), {"a": view[~old]})
    assert verdicts(found) == ["reappears"] * 2
    assert "cluster 2 holds 79% here and 17% there" in found.notes[0]


def test_a_table_with_features_in_rows_is_transposed(study):
    fusion, arrays, truth = study
    found = ow.validate(fusion, {"a": arrays["a"].T})
    assert found.labels.to_dict() == truth.to_dict()
    assert "transposed" in found.notes[0]


def test_a_handful_of_samples_confirms_no_cluster(study):
    fusion, arrays, truth = study
    few = truth.groupby(truth).head(4)
    assert "reappears" not in verdicts(ow.validate(fusion, {"a": arrays["a"].loc[few.index]}))


@pytest.mark.parametrize("platform", ["counts", "tpm", "z-scores", "cells"])
def test_each_platform_gets_its_own_transform(platform):
    rng = np.random.default_rng(0)
    logs = rng.normal(2, 1.5, 120) + 0.8 * rng.normal(size=(3, 120))[np.arange(120) % 3]
    counts = table(rng.poisson(np.exp(logs + rng.normal(0, 0.5, (120, 1)))), list(map(str, range(120))))
    old, new = counts[:60], counts[60:]
    logged = np.log1p(tpm := 1e6 * new.div(new.sum(axis=1), axis=0))
    if platform == "cells":  # which are reduced to axes before they are fused
        old, new = (anndata.AnnData(sparse.csr_matrix(np.tile(own, 5).astype("f4"))) for own in (old, new))
    given = {"tpm": tpm, "z-scores": (logged - logged.mean()) / logged.std()}.get(platform, new)
    found = ow.validate(ow.fuse({"rna": old}, clusters=3), {"rna": given})
    assert found.labels.tolist() == [1, 2, 3] * 20
    assert found.clusters["correlation"].min() > 0.9


def test_a_fit_of_an_earlier_format_validates():
    fit, new = ow.load_fit(FIXTURES / "fit_1.npz"), ow.read(FIXTURES / "new_clinical.tsv")
    views = {"clinical": pd.concat([new, new.add_suffix("b", axis=0), new.add_suffix("c", axis=0)])}
    assert ow.validate(fit, views).labels.to_dict() == fit.predict(views)["cluster"].to_dict()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda view: {"c": view}, "'c' is not a view .* 'a', 'b'"),
        (lambda view: {"a": view[:9]}, "9 samples.* use predict"),
        (lambda view: {"a": view.add_prefix("probe")}, "0 of the study's 80 features.* 'probef"),
        (lambda view: {"a": ow.Kernel((view @ view.T).to_numpy(), view.index)}, "holds a kernel"),
    ],
)
def test_a_cohort_that_cannot_be_judged_is_refused(study, change, message):
    with pytest.raises(ow.InputError, match=message):
        ow.validate(study[0], change(study[1]["a"]))


def test_features_pair_across_spellings_and_never_by_a_guess():
    wanted = ["TP53|7157", "?|100", "?|200", "ENSG001.5", "HLA-A", "MIR1-1", "Ab", "AB", "X|1", "X|2"]
    given = ["tp53", "100", "?|300", "ENSG001.9", "HLA.A", "MIR11", "AB", "X"]
    assert match_features(wanted, given) == {
        "TP53|7157": "tp53",
        "?|100": "100",
        "ENSG001.5": "ENSG001.9",
        "HLA-A": "HLA.A",
        "AB": "AB",
    }


def test_a_reversed_order_of_survival_has_a_negative_slope():
    clusters = pd.Series(np.arange(150) % 3 + 1)
    survival = pd.DataFrame({"time": np.random.default_rng(0).exponential(3.0**clusters), "event": 1})
    same, reverse = (survival_order(survival, clusters, survival, own) for own in (clusters, 4 - clusters))
    assert (same["study_order"], same["cohort_order"], reverse["cohort_order"]) == ("3, 2, 1",) * 2 + (
        "1, 2, 3",
    )
    assert same["slope"] > 0 > reverse["slope"]
    assert same["concordance"] > 0.6 > 0.4 > reverse["concordance"]


def test_half_of_the_lung_counts_rescaled_like_an_array_keeps_its_clusters(shared):
    counts, rng = ow.read(shared / "data/lusc_counts/mrna.tsv.gz").iloc[:, ::4], np.random.default_rng(0)
    fusion, half = ow.fuse({"mrna": counts[::2]}, clusters=4), counts[1::2]
    logs = rescaled(np.log2(1e6 * half.div(half.sum(axis=1), axis=0) + 1))
    found = ow.validate(fusion, {"mrna": 30 * np.tanh(logs / 30) + rng.normal(0, 0.2, logs.shape)})
    assert found.labels.eq(fusion.predict({"mrna": half})["cluster"]).mean() > 0.9
    assert verdicts(found) == ["reappears"] * 4
