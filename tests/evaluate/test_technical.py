import re

import numpy as np
import pandas as pd
import pytest
import yaml

import omicweave as ow
from omicweave.cli.init import draft_config
from omicweave.cluster.confounding import check_factors, confounding_notes
from omicweave.io.results import read_table
from omicweave.stages.figures import draw_figures
from omicweave.stages.report import write_report
from omicweave.views.factors import Factor
from studies import analyse, prepare

PLATE, DEPTH = Factor("plate", "rna"), Factor("depth", "rna")


def test_the_effect_is_the_adjusted_r_squared_of_a_regression():
    random = np.random.default_rng(0)
    plates = random.integers(0, 6, 80)
    inside = plates + random.normal(size=80) > 3
    _, (residual,), *_ = np.linalg.lstsq(np.eye(6)[plates], inside.astype(float))
    checks = check_factors({PLATE: pd.Series(plates).astype(str)}, pd.Series(inside + 1))
    assert checks["effect"][0] == pytest.approx(1 - residual / (80 - 6) / inside.var(ddof=1))


@pytest.mark.parametrize("entities", [20, 200])
def test_chance_explains_nothing_however_many_the_levels(entities):
    random, alarms = np.random.default_rng(0), 0
    for _ in range(50):
        factors = {DEPTH: pd.Series(random.lognormal(9, 1, entities))}
        for levels in (2, 8, entities // 2):
            factors[Factor("plate", str(levels))] = pd.Series(random.integers(0, levels, entities)).astype(
                str
            )
        clusters = pd.Series(random.permutation(np.r_[[1, 1, 1], 2 + np.arange(entities - 3) % 3]))
        alarms += check_factors(factors, clusters)["explains"].any()
    assert alarms <= 1


def test_a_slight_but_certain_link_explains_nothing():
    random = np.random.default_rng(0)
    depth = pd.Series(random.lognormal(9, 1, 5000))
    check = check_factors({DEPTH: depth}, 1 + (np.log(depth) + random.normal(0, 2, 5000) > 9)).iloc[0]
    assert check["p_value"] < 1e-20
    assert not check["explains"]


def test_libraries_of_nearly_one_size_explain_nothing():
    clusters = pd.Series(1 + np.arange(100) % 2)
    assert check_factors({DEPTH: 1e6 + 1e4 * clusters}, clusters).empty


def test_one_small_cluster_at_the_end_of_an_amount_is_named():
    depth = pd.Series(np.random.default_rng(0).permutation(200))
    clusters = pd.Series(1 + np.arange(200) % 3).mask(depth < 8, 4)
    (note,) = confounding_notes(check_factors({DEPTH: depth}, clusters))
    assert note.startswith("Cluster 4 cannot be told apart from sequencing depth in 'rna'")


def two_classes():
    classes = np.arange(60) % 2
    return classes, pd.DataFrame(np.random.default_rng(0).normal(3 * classes[:, None], size=(60, 30)))


def test_a_fusion_notes_what_it_can_see_and_takes_batches_by_id():
    classes, table = two_classes()
    assert not any("told apart" in note for note in ow.fuse({"a": table}, clusters=2).notes)
    gapped = table.mask((classes == 1)[:, None] & (np.random.default_rng(1).random(table.shape) < 0.2))
    fusion = ow.fuse({"a": table, "b": gapped, "c": table[classes == 0]}, clusters=2)
    for factor in ("missing values in 'b'", "who is in the view 'c'"):
        assert any(factor in note for note in fusion.notes)
    fusion = ow.fuse({"a": table, "b": ow.prepare(gapped)}, clusters=2)
    checks = ow.technical_checks(fusion, pd.Series(classes).sample(frac=1, random_state=0), {"b": gapped})
    assert checks[["factor", "explains"]].to_numpy().tolist() == [["batch", True], ["missing", True]]
    with pytest.raises(ow.InputError, match="no IDs"):
        ow.technical_checks(fusion, classes)


@pytest.fixture
def study(tmp_path):
    """Two classes that lie on different plates and differ in depth, as init drafts them."""
    classes, table = two_classes()
    patients = [f"TCGA-AA-{number:04}" for number in range(60)]
    random = np.random.default_rng(0)
    logs = (
        random.normal(4, 1, (2, 40))[classes]
        + 2 * classes[:, None]
        + random.normal(0, 0.2, table.shape[:1])[:, None]
    )
    barcodes = [f"{id_}-01A-11R-0{182 + place % 4}-07" for place, id_ in enumerate(patients)]
    pd.DataFrame(random.poisson(np.exp(logs)), barcodes).add_prefix("g").to_csv(tmp_path / "rna.csv")
    columns = {"SeqBatch": np.arange(60) // 20, "platelets": 200 + np.arange(60) % 7, "lane": 1}
    pd.DataFrame(columns, patients).to_csv(tmp_path / "clinical.csv")
    (drafted,) = yaml.safe_load(draft_config([tmp_path], "own").text)["studies"].values()
    return drafted | {"clusters": 2, "stability": 0}


def first_finding(folder, study):
    settings = analyse(folder, study)
    draw_figures(folder, folder / "figures", settings)
    write_report(folder, settings, folder / "report.html", folder / "settings.json")
    return re.search('<div class="finding.*?</div>', (folder / "report.html").read_text(), re.DOTALL)[0]


def test_the_report_opens_with_the_factor_that_explains_the_clusters(study, tmp_path):
    assert (study["batch"], study["match"]) == (["SeqBatch"], "patient")
    finding = first_finding(folder := tmp_path / "own", study)
    assert "<h2>The clusters cannot be told apart from" in finding
    assert "The TCGA plate in “rna” accounts for 100%" in finding
    checks = read_table(folder / "evaluation" / "technical.tsv", index="factor")
    assert checks["explains"].to_dict() == {"depth": True, "plate": True, "batch": False}
    assert read_table(folder / "prepared" / "technical.tsv", text=True)["plate:rna"][1] == "0183"
    assert (folder / "figures" / "technical_factors.png").exists()


def test_otherwise_it_says_what_was_checked(study, tmp_path):
    table = two_classes()[1].rename(index="TCGA-AA-{:04}".format).add_prefix("g")
    table.to_csv(tmp_path / "rna.csv")
    study["views"]["rna"]["transform"] = "none"
    assert "The clusters are not explained by “SeqBatch”." in first_finding(tmp_path / "own", study)


def test_sex_is_checked_unasked(study, tmp_path):
    clinical = pd.read_csv(study["clinical"]).assign(Gender=np.array(["female", "male"])[two_classes()[0]])
    clinical.to_csv(study["clinical"], index=False)
    prepare(folder := tmp_path / "own", study)
    assert set(read_table(folder / "prepared" / "technical.tsv")["batch:Gender"]) == {"female", "male"}


def test_a_batch_column_must_exist(study, tmp_path):
    with pytest.raises(ow.InputError, match=r"batch names 'plate', but .*clinical.csv has no .*'SeqBatch'"):
        prepare(tmp_path / "own", study | {"batch": ["plate"]})
    del study["clinical"]
    with pytest.raises(ow.InputError, match="batch names columns of the clinical table, but there is none"):
        prepare(tmp_path / "own", study)


def test_zeros_show_the_depth_that_counts_per_million_hide_and_two_depths_are_not_sliced():
    rng = np.random.default_rng(0)
    depths = np.where(np.arange(120) % 2, 0.1, 1) * np.exp(rng.normal(0, 0.2, 120))
    counts = pd.DataFrame(rng.poisson(np.outer(depths, np.exp(rng.normal(1, 1.5, 500)))))
    assert ow.fuse({"rna": counts}).lead == 2
    fusion = ow.fuse({"rna": np.log2(1 + 1e6 * counts.div(counts.sum(axis=1), axis=0) + 0.0)}, clusters=2)
    assert ow.technical_checks(fusion).query("explains")["factor"].tolist() == ["zeros"]


def test_dates_as_text_are_an_amount():
    table = pd.DataFrame(np.random.default_rng(0).normal([[0]] * 30 + [[4]] * 30, size=(60, 5)))
    dates = pd.Series(pd.date_range("2024-01-01", periods=60).strftime("%Y-%m-%d"), name="run")
    assert ow.technical_checks(ow.fuse({"a": table}, clusters=2), dates)["explains"].tolist() == [True]


def test_zeros_that_mark_types_of_cell_are_no_technical_factor():
    rng, types = np.random.default_rng(0), np.arange(80) % 2
    expressed = rng.random((2, 200)) < np.array([[0.8], [0.5]])
    fusion = ow.fuse({"rna": pd.DataFrame(rng.gamma(5, size=(80, 200)) * expressed[types])}, clusters=2)
    assert ow.technical_checks(fusion).empty
