"""Transforms and tests against stored output of DESeq2, limma and scran."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

from omicweave.errors import InputError
from omicweave.ledger import Ledger
from omicweave.preprocess.gene_variance import model_gene_variance
from omicweave.preprocess.moderated_t import group_moments, moderated_t
from omicweave.preprocess.ranking import false_discovery_rates
from omicweave.preprocess.recipe import Recipe


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def fit(table, transform, ledger=None):
    return Recipe.fit(table, name="rna", transform=transform, ledger=ledger or Ledger())


@pytest.fixture(scope="module")
def counts(reference):
    return read(reference / "statistics" / "counts.tsv").T


def test_size_factors_and_log_normalisation(counts, reference):
    factors = read(reference / "statistics" / "size_factors.tsv")["ratio"]
    assert_allclose(fit(counts, "log_normalized")[1], np.log2(counts.div(factors, axis=0) + 1), atol=1e-9)


def test_size_factors_when_every_gene_has_a_zero(counts, reference):
    values, ledger = counts.to_numpy(copy=True), Ledger()
    genes = np.arange(values.shape[1])
    values[genes % len(values), genes] = 0
    recipe, _ = fit(pd.DataFrame(values), "log_normalized", ledger)
    expected = read(reference / "statistics" / "size_factors.tsv")["poscounts"]
    assert_allclose(recipe.transform.size_factors(values), expected, rtol=1e-9)
    assert ledger.to_frame()["reason"].str.contains("positive counts").any()


def test_vst_of_few_genes_and_samples(counts, reference):
    expected = read(reference / "statistics" / "vst.tsv").T
    assert_allclose(fit(counts, "vst")[1].loc[expected.index], expected, atol=0.01)


def test_lusc_size_factors_and_vst(shared, reference):
    for assay, transform in (("mirna", "log_normalized"), ("mrna", "vst")):
        table = read(shared / "data" / "lusc_counts" / f"{assay}.tsv.gz")
        recipe, result = fit(table, transform)
        factors = read(reference / "preprocessing" / f"lusc_{assay}_size_factors.tsv")["size_factor"]
        assert_allclose(
            recipe.transform.size_factors(table.to_numpy()), factors[table.index], atol=1e-8, rtol=0
        )
    expected = read(reference / "preprocessing" / "lusc_mrna_vst_excerpt.tsv").T
    assert_allclose(result.loc[expected.index, expected.columns], expected, atol=0.001, rtol=0)


def test_moderated_t(counts, reference):
    expected = read(reference / "statistics" / "limma.tsv")
    logs = np.log2(counts[expected.index].to_numpy() + 1)
    t, _, p_values = moderated_t(group_moments(logs, np.repeat([0, 1, 2], [3, 4, 5])))
    assert_allclose(t.T, expected[["a", "b", "c"]], atol=1e-7)
    assert_allclose(p_values[0], expected["p_a"], atol=1e-8)


def test_moderated_t_of_one_feature_is_students_on_its_known_values():
    values = np.array([[1, 2, 4, np.nan, 5, 7, 8, 100]]).T
    t, _, p_values = moderated_t(group_moments(values, np.repeat([0, 1, -1], [4, 3, 1])))
    assert (t[0, 0], p_values[0, 0]) == pytest.approx(tuple(stats.ttest_ind([1, 2, 4], [5, 7, 8])))
    with pytest.raises(InputError, match="at least two groups"):
        moderated_t(group_moments(values, np.repeat([0, -1], 4)))


@pytest.mark.parametrize("holder", [np.asarray, sparse.csr_array])
def test_gene_variance(counts, reference, holder):
    expected = read(reference / "statistics" / "model_gene_var.tsv")
    logs = holder(fit(counts, "log_library")[1].to_numpy())
    _, (means,), (squares,) = group_moments(logs, np.zeros(len(counts), dtype=int))
    tests = model_gene_variance(means, squares / (len(counts) - 1), name="rna")
    assert_allclose(tests["technical"], expected["tech"], rtol=1e-5)
    assert_allclose(tests["fdr"], expected["fdr"], atol=1e-5)


def test_gene_variance_of_mouse_deng(reference):
    expected = read(reference / "preprocessing" / "mouse_deng_model_gene_var.tsv")
    tests = model_gene_variance(expected["mean"].to_numpy(), expected["total"].to_numpy(), name="deng")
    assert_allclose(tests["technical"], expected["tech"], rtol=1e-4)
    assert (tests["fdr"] < 0.1).tolist() == (expected["FDR"] < 0.1).tolist()


def test_false_discovery_rates_skip_gaps():
    rates = false_discovery_rates(np.array([0.04, np.nan, 0.01, 0.03]))
    assert_allclose(rates, [0.04, np.nan, 0.03, 0.04])
    assert np.isnan(false_discovery_rates(np.array([np.nan]))).all()
    assert not len(false_discovery_rates(np.array([])))
