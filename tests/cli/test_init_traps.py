"""Files that look like something else, on which a draft must not be quietly wrong."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import io, sparse

import omicweave as ow
from omicweave.cli.init import draft_config
from omicweave.io.guess.counts import guess_assay

SAMPLES = [f"S{number:02}" for number in range(24)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def counts(rng):
    """Genes x samples."""
    means = rng.lognormal(5, 1.5, (200, 1)) * rng.lognormal(0, 0.5, len(SAMPLES))
    return pd.DataFrame(
        rng.poisson(means), pd.Index([f"G{gene}" for gene in range(200)], name="gene"), SAMPLES
    )


def study(folder):
    return yaml.safe_load(draft_config([folder], "s").text)["studies"]["s"]


def only_view(folder):
    (view,) = study(folder)["views"].values()
    return view


def test_columns_of_unknown_names_and_unlike_values_are_no_samples(tmp_path, rng, counts):
    betas = pd.DataFrame(rng.beta(0.5, 0.5, counts.shape), counts.index, SAMPLES)
    betas.insert(0, "Genomic_Coordinate", rng.integers(10**8, size=200))
    betas.to_csv(tmp_path / "betas.csv")
    assert only_view(tmp_path)["assay"] == "methylation"
    counts.insert(0, "Control", counts["S00"] // 20)
    counts.assign(exonic_bp=rng.integers(50, 900, 200)).to_csv(tmp_path / "counts.csv")
    assert list(ow.read(tmp_path / "counts.csv", entities="columns").index) == ["Control", *SAMPLES]


def test_logged_counts_are_not_logged_again(counts):
    logs = np.log2(counts.T * 5000 + 1)
    assert logs.max(axis=None) > 21
    np.testing.assert_array_equal(ow.prepare(logs, assay="counts"), logs)


def test_a_cytoband_does_not_make_expression_copy_number(tmp_path, counts):
    counts.insert(0, "Cytoband", "1p36")
    counts.insert(0, "Entrez_Gene_Id", range(200))
    counts.rename_axis("Hugo_Symbol").to_csv(tmp_path / "data_mrna_tpm.txt", sep="\t")
    assert only_view(tmp_path)["assay"] == "expression"


def test_gaps_mean_low_only_where_they_lie_among_low_values(rng):
    amounts = rng.lognormal(3, 2, 100) * rng.lognormal(0, 0.5, (30, 100))
    assert guess_assay(np.where(amounts < 5, np.nan, amounts)) == "intensities"
    assert guess_assay(np.where(rng.random(amounts.shape) < 0.1, np.nan, amounts)) == "expression"
    assert guess_assay(rng.poisson(0.2, (30, 100)).astype(float)) is None


def test_a_long_table_of_counts_lists_no_zeros_but_one_of_scores_has_gaps(tmp_path, counts):
    counts = counts.where(counts > 100, 0).iloc[(counts > 100).any(axis=1).to_numpy()]
    records = counts.stack().rename_axis(["gene", "sample"]).rename("value").loc[lambda values: values > 0]
    records.to_csv(tmp_path / "counts.csv")
    (records % 5 + 1).to_csv(tmp_path / "scores.csv")
    assert (ow.read(tmp_path / "counts.csv").T.loc[counts.index, SAMPLES] == counts).all(axis=None)
    assert ow.read(tmp_path / "scores.csv").isna().sum().sum() == (counts == 0).sum().sum()


def test_maxquants_sums_are_no_samples_and_silac_is_a_question(tmp_path, rng):
    names = ["Intensity", *(f"Intensity {own}" for own in ("L", "H", "E1", "L E1", "H E1"))]
    table = pd.DataFrame(rng.integers(10**5, 10**7, (5, 7)), columns=["Ratio H/L normalized", *names])
    table.insert(0, "Majority protein IDs", list("ABCDE"))
    table.set_axis(pd.Index(list("ABCDE"), name="Protein IDs")).to_csv(
        path := tmp_path / "groups.txt", sep="\t"
    )
    with pytest.raises(ow.InputError, match="SILAC"):
        ow.read(path)
    assert list(ow.read(path, columns={"value": "Intensity"}).index) == ["L E1", "H E1"]


def test_two_10x_runs_are_samples_and_not_views_of_the_same_cells(tmp_path, counts):
    for slide in "AB":
        (folder := tmp_path / slide / "filtered_feature_bc_matrix").mkdir(parents=True)
        io.mmwrite(folder / "matrix.mtx", sparse.coo_array(counts.to_numpy() + (slide == "B")))
        (folder / "barcodes.tsv").write_text("\n".join(SAMPLES))
        (folder / "features.tsv").write_text("\n".join(counts.index))
    cells = ow.read(only_view(tmp_path)["path"])
    assert (len(cells), cells.loc["B_S03", "G7"]) == (48, counts.loc["G7", "S03"] + 1)


def test_of_a_pipelines_tables_the_genes_counts_are_taken(tmp_path, counts):
    counts.insert(0, "gene_name", counts.index)
    for name in ("gene_tpm", "gene_counts", "gene_lengths", "transcript_counts"):
        counts.rename_axis("gene_id").to_csv(tmp_path / f"salmon.merged.{name}.tsv", sep="\t")
    assert only_view(tmp_path)["path"].endswith("gene_counts.tsv")


def test_files_of_one_sample_in_several_folders_are_one_view(tmp_path, counts):
    counts.loc["__alignment_not_unique"] = 9
    for place, sample in enumerate(SAMPLES[:6]):
        (folder := tmp_path / ("tumour", "normal")[place % 2]).mkdir(exist_ok=True)
        counts[sample].to_csv(folder / f"{sample}.txt", sep="\t", header=False)
    assert ow.read(only_view(tmp_path)["path"]).shape == (6, 200)


@pytest.mark.parametrize(
    ("time", "flag", "role"), [("t.os", "e.os", "survival"), ("span", "gone", "clinical")]
)
def test_outcomes_under_unusual_names_are_no_view(tmp_path, rng, counts, time, flag, role):
    counts.to_csv(tmp_path / "counts.csv")
    columns = {name: rng.uniform(1, 90, 24) for name in (time, "age", "bmi", "size")} | {flag: [0, 1] * 12}
    pd.DataFrame(columns, SAMPLES).to_csv(tmp_path / "people.csv")
    drafted = study(tmp_path)
    assert (list(drafted["views"]), role in drafted) == (["counts"], True)


def test_yes_under_survival_is_not_taken_for_a_death(tmp_path):
    (path := tmp_path / "outcome.csv").write_text("id,time,survival\na,5,yes\nb,9,no\n")
    with pytest.raises(ow.InputError, match="Name them"):
        ow.read_survival(path)
    path.write_text("id,time,survival\na,5,dead\nb,9,alive\n")
    assert ow.read_survival(path)["event"].tolist() == [1, 0]


def test_python_says_which_classes_it_leaves_out_and_keeps_a_mean_among_features(tmp_path, counts):
    table = counts.T.rename(columns={"G5": "Mean"}).assign(tissue=["gut", "skin"] * 12)
    table.to_csv(tmp_path / "table.csv")
    with pytest.warns(UserWarning, match="'tissue'"):
        assert list(ow.read(tmp_path / "table.csv")) == list(table)[:-1]


def test_an_end_point_gets_its_name_and_unit_or_a_prompt_for_them(tmp_path, counts):
    counts.to_csv(tmp_path / "counts.csv")
    survival = pd.DataFrame(
        {"OS_MONTHS": range(1, 25), "OS_STATUS": [0, 1] * 12}, pd.Index(SAMPLES, name="id")
    )
    survival.to_csv(tmp_path / "survival.csv")
    assert study(tmp_path)["survival"].items() >= {"name": "overall survival", "unit": "months"}.items()
    survival.set_axis(["time", "event"], axis=1).to_csv(tmp_path / "survival.csv")
    assert "unit" not in study(tmp_path)["survival"]
    assert "# unit: " in draft_config([tmp_path], "s").text
