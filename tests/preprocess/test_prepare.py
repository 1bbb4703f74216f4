import anndata
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from omicweave.errors import InputError
from omicweave.io.archive import load_views
from omicweave.preprocess.api import prepare
from studies import analyse

OPTIONS = {"transform": "vst", "exclude_features": ["g3"], "min_mean": 4, "top_features": 20}


@pytest.fixture
def counts():
    """Shuffled samples with numbers for IDs. One has no values, one has a gap, and a gene's name repeats."""
    random = np.random.default_rng(0)
    means = np.outer(random.lognormal(0, 0.4, 12), random.lognormal(4, 1.5, 40))
    values = random.poisson(means * random.gamma(5, 0.2, means.shape)).astype(float)
    values[4], values[5, 6] = np.nan, np.nan
    genes = [f"g{gene % 39}" for gene in range(40)]
    return pd.DataFrame(values, pd.Index(random.permutation(12), name="patient"), genes)


def test_rows_keep_the_callers_order_and_index_and_the_table_is_tidied(counts):
    before = counts.copy()
    expected = counts.dropna(how="all").set_axis([*counts.columns[:-1], "g0 (2)"], axis=1)
    assert_frame_equal(prepare(counts, transform="none"), expected.fillna(expected.mean()))
    assert_frame_equal(counts, before)


def test_an_anndata_is_prepared_as_its_table(counts):
    table = counts.iloc[:, :-1].rename(index=str)
    assert_frame_equal(prepare(anndata.AnnData(table), **OPTIONS), prepare(table, **OPTIONS))


@pytest.mark.parametrize("option", ["top_genes", "split_by", "name", "ledger"])
def test_an_unknown_option_is_named(counts, option):
    with pytest.raises(InputError, match=f"has no setting '{option}'"):
        prepare(counts, **{option: "x"})


def test_the_table_is_that_of_a_study(counts, tmp_path):
    counts.rename(index="s{}".format).to_csv(path := tmp_path / "rna.tsv", sep="\t")
    view = {"path": str(path), "entities": "rows", **OPTIONS}
    analyse(tmp_path / "own", {"views": {"rna": view}, "methods": ["mfa"], "clusters": 2, "stability": 0})
    analysed = load_views(tmp_path / "own" / "prepared" / "views.npz")["rna"]
    prepared = prepare(counts.rename(index="s{}".format), **OPTIONS)
    assert prepared.shape == (11, 20)
    assert_frame_equal(prepared.loc[analysed.index], analysed, rtol=1e-12, atol=0)
