"""Gene sets: their files, their scores against fgsea's and gseapy's, and their p-values."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omicweave as ow

REFERENCE = Path(__file__).parents[1] / "reference" / "features"
VALUES = pd.read_csv(REFERENCE / "values.tsv", sep="\t")
CLUSTERS = VALUES.pop("cluster")
SETS = ow.read_gene_sets(REFERENCE / "sets.gmt")
KEYS = ["cluster", "gene_set"]


def enriched(values=VALUES, sets=SETS):
    return ow.enrich({"mrna": values}, CLUSTERS, sets).set_index(KEYS).sort_index()


def test_scores_equal_those_of_fgsea_and_gseapy():
    found = enriched()
    fgsea, gseapy = (
        pd.read_csv(REFERENCE / f"{name}.tsv", sep="\t", index_col=KEYS) for name in ("fgsea", "gseapy")
    )
    np.testing.assert_allclose(found["es"], fgsea["es"], atol=1e-7)
    np.testing.assert_allclose(found["es"], gseapy["es"], atol=1e-7)
    assert found["leading_edge"].tolist() == fgsea["leading_edge"].tolist()
    np.testing.assert_allclose(found["nes"], gseapy["nes"], rtol=0.03)
    counted = gseapy["p_value"].between(0.005, 0.1)
    assert (found["gene_p_value"] / gseapy["p_value"])[counted].between(0.5, 2).all()


def test_a_sets_result_depends_on_no_order_and_on_no_other_set():
    values = VALUES.assign(G100=VALUES["G001"], G101=VALUES["G001"])  # ties
    some = {name: SETS[name][::-1] for name in ("set07", "set01")}
    found = enriched(values.iloc[::-1, ::-1], some).drop(columns="fdr")
    pd.testing.assert_frame_equal(found, enriched(values).loc[found.index, found.columns])


@pytest.mark.parametrize(
    ("feature", "gene"),
    [("g{}|7{}", "G{}"), ("G{}|7{}", "7{}"), ("G{} (7{})", "g{}"), ("ENSG{}.1{}", "ENSG{}.9")],
)
def test_genes_are_found_under_the_names_that_portals_give_them(feature, gene):
    values = VALUES.rename(columns=lambda name: feature.format(name[1:], name[1:]))
    sets = {name: [gene.format(own[1:]) for own in genes] + ["absent"] for name, genes in SETS.items()}
    np.testing.assert_allclose(enriched(values, sets)[["es", "size"]], enriched()[["es", "size"]])


def test_several_probes_of_a_gene_count_once():
    probes = VALUES.join((VALUES.iloc[:, :12] * 0.9).add_prefix("probe|"))
    assert enriched(probes).loc[1, "set01"]["size"] == 12


def test_only_views_of_genes_are_tested_and_none_is_an_error():
    others = {"mirna": VALUES.add_prefix("mir-"), "mutations": (VALUES > 0).astype(int)}
    assert set(ow.enrich(others | {"mrna": VALUES}, CLUSTERS, SETS)["view"]) == {"mrna"}
    with pytest.raises(ow.InputError, match=r"genes such as 'G001'.*'mirna' has features such as 'mir-G001'"):
        ow.enrich(others, CLUSTERS, SETS)


def correlated():
    random = np.random.default_rng(0)
    values = pd.DataFrame(random.normal(size=(90, 40)).repeat(10, axis=1) + random.normal(size=(90, 400)))
    clusters = pd.Series(np.arange(90) % 3)
    values += 2 * (clusters.to_numpy()[:, None] == np.arange(400) // 30)
    return values.add_prefix("g"), clusters


@pytest.mark.parametrize("data", ["simulated", "brca348"])
def test_chance_is_significant_no_more_often_than_it_should_be(data, request):
    if data == "simulated":
        values, clusters = correlated()
    else:
        folder = request.getfixturevalue("shared") / "data" / data
        values = pd.read_csv(folder / "mrna.tsv.gz", sep="\t", index_col=0)
        clusters = pd.read_csv(folder / "labels.tsv", sep="\t", index_col=0)["label"]
    random, genes = np.random.default_rng(1), values.columns.to_numpy()
    sets = {number: random.choice(genes, random.integers(5, 80), replace=False) for number in range(1500)}
    found = ow.enrich({"mrna": values}, clusters, sets)
    assert 0.035 < (found["gene_p_value"] < 0.05).mean() < 0.06
    assert (found["p_value"] < 0.002).mean() < 0.003
    assert (found["fdr"] < 0.05).sum() <= 1  # each cluster has a chance of 5% of one

    # Co-regulated genes in clusters that mean nothing, where random gene sets are the wrong yardstick.
    modules = {
        gene: genes[np.argsort(-row)[:10]] for gene, row in zip(genes, np.corrcoef(values.T), strict=True)
    }
    shuffles = [pd.Series(random.integers(6, size=len(values)), values.index) for _ in range(4)]
    found = pd.concat(ow.enrich({"mrna": values}, own, modules) for own in shuffles)
    assert (found["gene_p_value"] < 0.05).mean() > 0.2
    assert (found["p_value"] < 0.05).mean() < 0.065
    assert (ow.enrich({"mrna": values}, clusters, modules)["fdr"] < 0.05).mean() > 0.04


def test_files_are_read_as_people_save_them(tmp_path):
    text = '\ufeff# mine\r\nb\t\tTP53\t MYC \tTP53\t\t\r\n\t\t\r\n"a, c"\tna\tCA9,1.0\r\nempty\tna\r\n'
    (tmp_path / "1.gmt.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "2.gmt").write_text("b\turl\tMYC\tTP53\rb\turl\tEGFR")
    expected = {"a, c": ["CA9"], "b": ["EGFR"], "b (2)": ["MYC", "TP53"]}
    assert ow.read_gene_sets(tmp_path / "*.gmt*") == expected
    assert ow.read_gene_sets([tmp_path / "2.gmt", tmp_path / "1.gmt.gz"]) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\t\tTP53\nb,na,MYC\n", "line 2 has no tab"),
        ("\tna\tMYC\n", "line 1 has no name"),
        ("term\tgene\na\tTP53\n", "holds no gene set"),
    ],
)
def test_another_layout_is_refused(tmp_path, text, message):
    (tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(ow.InputError, match=f"sets.gmt,? {message}"):
        ow.read_gene_sets(tmp_path / "sets.gmt")
