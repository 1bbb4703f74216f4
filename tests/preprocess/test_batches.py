"""Removing batches and covariates: against limma, on planted batches, in a fit and in a study."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import omicweave as ow
from omicweave.cluster.agreement import adjusted_rand
from omicweave.io.archive import load_views
from omicweave.io.results import read_table
from omicweave.ledger import Ledger
from omicweave.preprocess.design import Model
from omicweave.preprocess.recipe import Recipe
from omicweave.report import answer_batches
from omicweave.report.figures.batches import batches
from omicweave.report.results import Results
from omicweave.views.sparse_table import SparseTable
from studies import analyse, prepare

FIXTURES = Path(__file__).parents[1] / "fusion" / "fixtures"


def planted(seed=0, size=160, features=30, *, shared=False):
    """Two views of three classes, on four plates (their own, unless `shared`) that are twice as strong."""
    rng, ids = np.random.default_rng(seed), pd.Index([f"s{number}" for number in range(size)], name="id")
    classes, views, plates = pd.Series(rng.integers(3, size=size), ids), {}, {}
    first = np.random.default_rng(seed + 1).integers(4, size=size)
    for name in ("mrna", "protein"):
        plate = first if shared else rng.integers(4, size=size)
        values = rng.normal(size=(3, features))[classes] + 2 * rng.normal(size=(4, features))[plate]
        views[name] = pd.DataFrame(values + rng.normal(size=values.shape), ids).add_prefix(name)
        plates[name] = pd.Series(np.array(list("ABCD"))[plate], ids, object, f"{name}_plate")
    return views, plates, classes


def agreement(clusters, classes):
    return adjusted_rand(clusters, classes[clusters.index])


@pytest.mark.parametrize("names", [["plate"], ["plate", "site", "age"]])
def test_the_correction_equals_limmas_with_gaps_and_in_any_order(reference, names):
    values, factors, expected = (
        pd.read_csv(reference / "batches" / f"{name}.tsv", sep="\t", index_col=0)
        for name in ("values", "factors", "_".join(["limma", *names]))
    )
    found = ow.remove_batches(values, factors[names].iloc[::-1])
    pd.testing.assert_frame_equal(found, expected, atol=1e-7, rtol=0)


@pytest.mark.parametrize("seed", range(3))
def test_classes_come_back_from_under_batches_twice_as_strong(seed):
    views, plates, classes = planted(seed, shared=True)
    assert agreement(ow.fuse(views, clusters=3).labels, classes) < 0.3
    assert agreement(ow.fuse(views, clusters=range(2, 6), remove=plates).labels, classes) >= 0.95


@pytest.mark.parametrize("cohort", ["tcga_prad", "tcga_coadread"])
def test_real_clusters_no_longer_follow_the_plates(shared, cohort):
    folder = shared / "cohorts" / cohort
    views = {
        name: pd.read_csv(folder / f"{name}.tsv.gz", sep="\t", index_col=0) for name in ("mirna", "rppa")
    }
    about = pd.read_csv(folder / "covariates.tsv", sep="\t", index_col=0)
    before = ow.technical_checks(ow.fuse(views, clusters=4), about["mirna_plate"])
    after = ow.technical_checks(ow.fuse(views, clusters=4, remove={v: about[f"{v}_plate"] for v in views}))
    assert before["cluster_effect"].max() > 0.6
    assert after.query("factor == 'batch'")["cluster_effect"].lt(0.1).tolist() == [True, True]


def test_features_are_chosen_within_batches_and_filled_gaps_hold_no_batch():
    rng, plate = np.random.default_rng(0), pd.Series(list("AB") * 30)
    table = pd.DataFrame(rng.normal(size=(60, 3)) * [1, 3, 0], columns=["moved", "varied", "plate_only"])
    table += np.outer(plate == "A", [20, 5, 1.5])
    table.loc[:9, "varied"] = np.nan
    assert ow.prepare(table, remove=plate, top_features=1).columns.tolist() == ["varied"]
    prepared = ow.prepare(table, remove=plate)
    assert np.allclose(prepared["varied"][:10], prepared["varied"][10:].mean())
    assert "plate_only" not in prepared


@pytest.mark.parametrize("named", [lambda _: None, "alone {}".format, lambda number: f"pair {number // 2}"])
def test_samples_of_unknown_or_tiny_batches_are_neither_centred_nor_left_behind(named):
    views, plates, _ = planted()
    table, plate = views["mrna"], plates["mrna"]
    vague = pd.Series([*map(named, range(20)), *plate[20:]], plate.index)
    # A machine that the plates are nested in must not give them a way back to the centre.
    factors = pd.DataFrame({"plate": vague, "machine": plate.isin(["A", "B"])})
    errors = ow.remove_batches(table, factors) - ow.remove_batches(table, plate)
    assert (errors - errors.mean())[:20].pow(2).mean(axis=1).max() < 0.1


def test_samples_without_a_batch_may_be_one():
    views, plates, _ = planted()
    table, plate = views["mrna"], plates["mrna"]
    assert np.allclose(ow.remove_batches(table, plate.mask(plate == "A")), ow.remove_batches(table, plate))


def test_ages_and_dates_are_covariates_and_numbered_plates_are_batches():
    rng = np.random.default_rng(0)
    days = pd.Series(pd.to_datetime(rng.integers(2000, size=400), unit="D")).astype(str)
    factors = {"age": rng.normal(60, 10, 400).round(), "day": days, "tray": rng.integers(20, size=400)}
    design = Model.of("mrna", pd.DataFrame(factors)).design
    assert [design.is_amount(name) for name in factors] == [True, True, False]


def test_calls_and_categories_are_left_alone():
    views, plates, _ = planted(size=40)
    mutations, plate = (views["protein"] > 1).astype(float), plates["mrna"]
    fusion = ow.fuse({"mrna": views["mrna"], "mutations": mutations}, clusters=2, remove=plate)
    assert set(np.unique(fusion.origin.views["mutations"])) == {0, 1}
    assert any("not removed from view 'mutations'" in note for note in fusion.notes)
    mixed = pd.concat([plates["protein"], views["mrna"]], axis=1)
    corrected = ow.remove_batches(mixed, plate)
    assert corrected.columns.equals(mixed.columns)
    assert corrected["protein_plate"].equals(plates["protein"])


def test_what_cannot_be_corrected_is_refused():
    views, plates, _ = planted(size=60)
    table, plate, numbers = views["mrna"], plates["mrna"], np.arange(60)
    crossed = pd.DataFrame({"row": numbers // 3, "column": numbers % 20}, table.index).astype(str)
    counts = pd.DataFrame(np.random.default_rng(0).poisson(np.geomspace(1, 900, 200), (60, 200)), table.index)
    for given, factors, message in [
        (table, table.index.to_series(), "confounded with everything"),
        (table, crossed, "confounded with everything"),
        (table, plate.mask(plate.notna()), "has a value"),
        (table, plate.tolist(), "no IDs"),
        (table > 0, plate, "calls"),
        (counts, plate, "prepare"),
    ]:
        with pytest.raises(ow.InputError, match=message):
            ow.remove_batches(given, factors)


@pytest.mark.parametrize(("is_sparse", "axes"), [(True, 5), (True, 0), (False, 5)])
def test_a_stored_recipe_repeats_the_correction_of_sparse_tables_and_of_axes(is_sparse, axes):
    views, plates, _ = planted(size=60)
    table, plate = views["mrna"].clip(0).rename(columns={"mrna0": "XIST"}), plates["mrna"].to_frame()
    if is_sparse:
        table = SparseTable.of(sparse.csr_array(table), table.index, table.columns)
    recipe, prepared = Recipe.fit(table, name="mrna", ledger=Ledger(), remove=plate, axes=axes)
    assert np.allclose(prepared.groupby(plates["mrna"]).mean().std(), 0, atol=1e-5)
    assert np.allclose(
        Recipe.from_arrays(recipe.to_arrays()).apply(table, batches=plate), prepared, atol=1e-5
    )


def test_a_saved_fit_corrects_new_samples_of_known_unstated_and_new_batches(tmp_path):
    views, plates, classes = planted(size=240)
    table, plate = views["mrna"], plates["mrna"]
    old = table[plate != "D"][:120]
    ow.fuse({"mrna": old}, clusters=3, remove=plate).save(tmp_path / "fit.npz")
    fit, later = ow.load_fit(tmp_path / "fit.npz"), table.drop(old.index)
    seen, unseen = later[plate[later.index] != "D"], later[plate[later.index] == "D"]
    for new, given, warning in [(seen, plate, "^$"), (seen, None, "^No 'mrna_"), (unseen, plate, "is new")]:
        with warnings.catch_warnings(action="ignore"):
            found = fit.predict({"mrna": new}, given)
        assert agreement(found["cluster"], classes) > 0.95
        assert found["warning"].str.contains(warning).mean() > 0.9
        assert found["novelty"].median() < 1


def test_a_fit_of_format_4_still_corrects_new_samples():
    new, expected = (ow.read(FIXTURES / f"{name}_4.tsv") for name in ("batches", "predictions"))
    with pytest.warns(UserWarning, match="No 'plate' is given"):
        found = ow.load_fit(FIXTURES / "fit_4.npz").predict(
            {"mrna": new.drop(columns=["plate", "age"])}, new[["plate", "age"]]
        )
    assert np.allclose(found.loc[expected.index, expected.columns], expected, atol=1e-6)


@pytest.fixture
def study(tmp_path):
    views, plates, classes = planted()
    tables = {name: view[:120] for name, view in views.items()} | {"new": views["mrna"][120:]}
    tables |= {"clinical": pd.concat(plates.values(), axis=1), "labels": classes.map("class {}".format)}
    paths = {name: str(tmp_path / f"{name}.tsv") for name in tables}
    for name, table in tables.items():
        table.to_csv(paths[name], sep="\t")
    entries = {
        "mrna": {"path": paths["mrna"]},
        "protein": {"path": paths["protein"], "remove": ["protein_plate"], "build": "tree"},
    }
    return {"views": entries, "remove": ["mrna_plate"], "predict": {"mrna": paths["new"]}, "clusters": 3} | {
        "clinical": paths["clinical"],
        "labels": paths["labels"],
        "methods": ["weave"],
        "compare": {"routes": []},
        "stability": 0,
    }


def test_a_study_removes_each_views_own_batch_and_says_so(study, tmp_path):
    results, classes = Results(folder := tmp_path / "mine", analyse(folder, study)), planted()[2]
    predictions = read_table(folder / "predictions.tsv", index="id")
    assert agreement(pd.concat([results.clusters("weave"), predictions["cluster"]]), classes) > 0.9
    assert agreement(predictions["cluster"], classes) == 1
    assert predictions["warning"].isna().all()
    tree = load_views(folder / "prepared" / "views.npz")["protein"]
    assert agreement(ow.fuse({"protein": tree}, clusters=3).labels, classes) > 0.9
    assert set(results.table("evaluation/technical.tsv")["variable"]) == {"mrna_plate", "protein_plate"}
    shares = results.table(answer_batches.SHARES)
    assert shares["share_before"].min() > 0.4
    assert shares["share_after"].max() == 0
    (finding,) = answer_batches.findings(results)
    assert "removed from 2 views" in finding.headline
    assert "“protein_plate” from “protein”" in next(answer_batches.methods_sentences(results))
    assert sum(bool(ax.lines) for ax in batches(results).draw()[0].axes) >= 4


def test_a_study_warns_when_the_classes_go_with_the_batch(study, tmp_path):
    study["views"]["protein"]["remove"] = []
    study["labels"] = study["clinical"]
    settings = prepare(folder := tmp_path / "mine", study)
    assert [path.name for path in (folder / "corrected").iterdir()] == ["mrna"]
    assert [finding.caution for finding in answer_batches.findings(Results(folder, settings))] == [
        False,
        True,
    ]


def test_a_study_lists_the_columns_when_one_is_absent(study, tmp_path):
    with pytest.raises(ow.InputError, match=r"remove names 'plate'.*'mrna_plate', 'protein_plate'"):
        prepare(tmp_path / "mine", study | {"remove": ["plate"]})
