"""Each assay's treatment: against R's packages, and by what it does for the clusters."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import omicweave as ow
from omicweave.cluster.agreement import adjusted_rand
from omicweave.io.guess.counts import guess_assay
from omicweave.io.results import read_table
from omicweave.ledger import Ledger
from omicweave.plot.style import RAMPS
from omicweave.preprocess.recipe import Recipe
from omicweave.preprocess.transforms import TRANSFORMS
from omicweave.preprocess.treatment import TRAITS
from omicweave.report.figures.features import markers
from omicweave.report.methods_text import methods_paragraph
from omicweave.report.results import Results
from omicweave.views.assays import ASSAY, ASSAYS, own_colours
from studies import analyse

CLASSES = pd.Series(np.arange(90) % 3).add_prefix("s")


def simulated(assay, seed=0):
    """Raw values of three classes, each with features of its own."""
    random = np.random.default_rng(seed)
    own = np.arange(300) % 30 == CLASSES.to_numpy()[:, None]
    amounts = np.exp(random.normal(2, 1.5, 300) + random.normal(0, 0.3, own.shape) + 2 * own)
    depths = random.lognormal(0, 0.5, (90, 1))
    levels = np.where(random.random(300) < 0.5, 4, -4) * (1 - own) + random.normal(0, 0.5, own.shape)
    values = {
        "counts": random.poisson(amounts * depths),
        "expression": amounts,
        "methylation": 1 / (1 + np.exp(levels)),
        "mutations": random.random(own.shape) < np.where(own, 0.7, 0.015),
        "copy_number": 2 * own - (random.random(own.shape) < 0.05),
        "genotypes": random.binomial(2, np.where(own, 0.95, 0.05)),
        "intensities": np.where(amounts * depths > 2, 1e5 * amounts * depths, 0),
        "composition": (reads := random.poisson(amounts * depths)) / reads.sum(axis=1, keepdims=True),
        "antibody_tags": random.poisson(amounts * depths),
        "atac": random.poisson(np.where(own, 3, 0.15) * depths),
    }[assay]
    return pd.DataFrame(values, CLASSES.index, dtype=float).add_prefix("f")


def transform_of(table, assay):
    return ow.prepare(table, assay=assay).attrs["omicweave_transform"]


@pytest.fixture
def stored(reference):
    return lambda name: pd.read_csv(reference / "assays" / f"{name}.tsv", sep="\t", index_col=0)


def test_declarations_name_only_what_exists():
    for assay in ASSAYS.values():
        assert {assay.transform, *assay.unless.values()} <= TRANSFORMS.keys()
        assert assay.unless.keys() <= TRAITS.keys()
        assert not assay.colours or assay.colours.ramp in RAMPS


def test_antibody_tags_agree_with_seurat_and_peaks_with_signac(stored):
    assert_allclose(ow.prepare(stored("counts"), assay="antibody_tags"), stored("clr_tags"), rtol=1e-8)
    assert_allclose(ow.prepare(stored("counts"), assay="atac", axes=0), stored("tf_idf"), rtol=1e-8)


def test_compositions_agree_with_vegan_in_any_unit(stored):
    reads = stored("rarefied").assign(never_seen=0)
    for table in (reads, 100 * reads.div(reads.sum(axis=1), axis=0), reads.mul(range(1, 13), axis=0)):
        assert_allclose(ow.prepare(table, assay="composition"), stored("clr"), atol=1e-7)


def test_intensities_agree_with_qmtools_and_gaps_take_half_of_the_least(stored):
    normalised = stored("quotients").dropna(axis=1, thresh=3)  # one feature is seen too seldom
    assert normalised.isna().any(axis=None)
    expected = np.log2(normalised.fillna(normalised.min() / 2))
    # R takes the mean of the two middle quotients, and we their geometric mean.
    for table in (stored("counts"), stored("counts").replace(0, np.nan)):
        assert_allclose(ow.prepare(table, assay="intensities"), expected, atol=0.01)


def test_logged_intensities_keep_their_scale_and_ratios_have_no_low_gaps():
    logs = pd.DataFrame({"a": [20, 22, 0, 24], "b": [25, np.nan, 26, 27]})
    assert ow.prepare(logs, assay="intensities").to_dict("list") == {
        "a": [20, 22, 19, 24],
        "b": [25, 24, 26, 27],
    }
    ratios = pd.DataFrame({"a": [-1, 0, 2, 1], "b": [-1, np.nan, 1, 3]})
    assert ow.prepare(ratios, assay="intensities").to_dict("list") == {"a": [-1, 0, 2, 1], "b": [-1, 1, 1, 3]}


def test_values_are_logged_only_once():
    tpm, counts = simulated("expression"), simulated("counts")
    assert_allclose(ow.prepare(tpm, assay="expression"), np.log2(tpm + 1))
    assert transform_of(tpm * 10 - 20, "expression") == "log2_floored"
    for done in (np.log2(tpm + 1), (tpm - tpm.mean()) / tpm.std()):
        assert transform_of(done, "expression") == transform_of(done, "antibody_tags") == "none"
    assert transform_of(np.log1p(counts), "counts") == "none"
    for assay in ASSAYS:
        once = ow.prepare(simulated(assay), assay=assay)
        assert_frame_equal(ow.prepare(once, assay=assay), once)
    with pytest.raises(ow.InputError, match="needs counts"):
        ow.prepare(counts - 5, assay="counts")


def test_copies_are_centred_on_two_and_calls_stay():
    copies = pd.DataFrame({"a": [0, 1, 2, 4], "b": [2, 2, 2, 8]})
    assert ow.prepare(copies, assay="copy_number").to_dict("list") == {"a": [-2, -1, 0, 1], "b": [0, 0, 0, 2]}
    assert transform_of(simulated("copy_number"), "copy_number") == "none"


def test_a_stated_assay_beats_the_files_and_a_stated_transform_beats_both():
    table = simulated("counts")
    table.attrs[ASSAY] = "composition"
    assert "Taken as compositions" in ow.prepare(table).attrs["omicweave_notes"][0]
    assert transform_of(table, None) == "clr"
    assert transform_of(table, "counts") == "log_normalized"
    assert_allclose(ow.prepare(table, assay="counts", transform="log2"), np.log2(table + 1))
    table.attrs[ASSAY] = "intensities"
    assert_allclose(ow.prepare(table, transform="none"), table)
    with pytest.raises(ow.InputError, match="Did you mean 'mutations'"):
        ow.prepare(table, assay="mutation")


@pytest.mark.parametrize("assay", sorted(set(ASSAYS) - {"antibody_tags", "atac"}))
def test_the_assay_is_guessed_from_values_but_only_unlogged_amounts_are_acted_on(assay):
    table = simulated(assay)
    assert guess_assay(table.to_numpy()) == assay
    assert (transform_of(table, None) != "none") == (assay in ("counts", "expression", "intensities"))


def test_values_that_could_be_anything_are_not_guessed():
    logs = np.log2(simulated("counts").to_numpy() + 1)
    for values in (logs, logs - 5, logs / logs.max(), simulated("mutations").to_numpy()[:, :5]):
        assert guess_assay(values) is None


@pytest.mark.parametrize("assay", ASSAYS)
def test_a_saved_fit_treats_new_samples_as_it_did_the_old(assay, tmp_path):
    table = simulated(assay)
    table.attrs[ASSAY] = assay
    fusion = ow.fuse({"view": table[:75]}, clusters=3)
    fusion.save(tmp_path / "fit.npz")
    fit = ow.load_fit(tmp_path / "fit.npz")
    assert_allclose(
        fit.recipes["view"].apply(table.iloc[:3, ::-1]), fusion.origin.views["view"][:3], atol=1e-9
    )
    labels = pd.concat([fusion.labels, fit.predict({"view": table[75:]})["cluster"]])
    assert adjusted_rand(labels, CLASSES) > 0.9


def test_new_samples_lack_the_mutations_that_their_file_does_not_list():
    table = simulated("mutations")
    recipe, prepared = Recipe.fit(table, name="maf", ledger=Ledger(), assay="mutations")
    assert_frame_equal(recipe.apply(table[:2].loc[:, table[:2].any()]), prepared[:2])


def test_an_absent_protein_takes_the_mean_and_an_undetected_one_is_low():
    table = simulated("intensities")
    recipe, prepared = Recipe.fit(table, name="lfq", ledger=Ledger(), assay="intensities")
    first, second = table.columns[table.all()][:2]
    new = recipe.apply(table[:1].drop(columns=first).assign(**{second: 0.0})).iloc[0]
    assert new[first] == pytest.approx(prepared[first].mean())
    assert new[second] == pytest.approx(prepared[second].min() - 1)


@pytest.mark.parametrize("method", ["snf", "mfa"])
def test_rare_mutations_do_not_drown_the_recurrent_ones(method):
    passengers = np.random.default_rng(1).random((90, 3000)) < 0.003 * np.linspace(0.2, 2, 90)[:, None]
    table = simulated("mutations").join(pd.DataFrame(passengers, CLASSES.index, dtype=float).add_prefix("p"))
    generic, treated = (
        adjusted_rand(ow.fuse({"maf": own}, method, 3).labels, CLASSES)
        for own in (table, ow.prepare(table, assay="mutations"))
    )
    assert generic < 0.6 < 0.9 < treated


def test_no_axis_of_peaks_follows_depth():
    peaks = simulated("atac")
    depths = np.log(peaks.sum(axis=1))
    assert ow.prepare(peaks, transform="tf_idf", axes=50).corrwith(depths).abs().max() > 0.75
    assert ow.prepare(peaks, assay="atac").corrwith(depths).abs().max() < 0.5


def test_beta_values_keep_their_colours_once_a_batch_is_removed():
    rng, plate = np.random.default_rng(0), pd.Series(np.arange(60) % 2)
    betas = pd.DataFrame(rng.beta(0.4, 0.4, (60, 50))).mul(1 - 0.2 * plate, axis=0)
    corrected = ow.prepare(betas, assay="methylation", remove=plate)
    assert corrected.max(axis=None) > 1
    assert own_colours(corrected).label == "Beta value"
    for other in (betas - betas.mean(), np.log2(betas / (1.001 - betas))):
        assert own_colours(ow.prepare(other, assay="methylation")) is None


def test_a_study_records_its_assays_and_draws_each_in_its_own_colours(tmp_path):
    entries = {}
    for assay in ("counts", "mutations", "methylation", "copy_number", "intensities"):
        simulated(assay).to_csv(tmp_path / f"{assay}.tsv", sep="\t")
        entries[assay] = {"path": str(tmp_path / f"{assay}.tsv"), "entities": "rows", "assay": assay}
    del entries["counts"]["assay"]
    settings = analyse(
        tmp_path / "own", {"views": entries, "methods": ["snf"], "clusters": 3, "stability": 0}
    )
    choices = read_table(tmp_path / "own/prepared/details/choices.tsv").set_index(["view", "setting"])
    assert choices.loc["counts", "assay"].tolist() == ["counts", "values"]
    assert choices.loc["intensities", "assay"].tolist() == ["intensities", "config"]
    assert choices.loc["intensities", "missing"].tolist() == ["low", "assay"]
    results = Results(tmp_path / "own", settings)
    assert set(results.table("evaluation/marker_values.tsv", "view").loc["mutations", "s0"]) == {0, 1}
    text = methods_paragraph(results)
    assert "as DNA methylation" in text
    assert "half the feature's minimum" in text
    figure, caption = markers(results).draw()
    assert {"Beta value", "Mutated", "Loss or gain"} <= {label.get_text() for label in figure.axes[0].texts}
    assert "in their own units" in caption
