"""The mouse atlas in both of its forms, from files that R wrote."""

import gzip
import io

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmread, mmwrite

from omicweave.errors import InputError
from omicweave.sources.checks import WrongFile
from omicweave.sources.mouse_atlas import matrix_market
from standins.atlas import FILES, serve_chimera, serve_small_atlas

pytestmark = pytest.mark.filterwarnings("error::UserWarning:rdata")


@pytest.fixture
def settings(server):
    return serve_small_atlas(server)


@pytest.mark.parametrize("origin", ["hub", "lab"])
def test_either_form_gives_the_cells_of_the_samples(settings, server, run, nowhere, origin):
    facts = run(settings if origin == "hub" else settings | {"hub_url": nowhere})
    meta = pd.read_csv(FILES / "meta.tab.gz", sep="\t", index_col=0)
    wanted = (meta["stage"] == "E6.5").to_numpy()
    cells = anndata.read_h5ad(run.data / "cells.h5ad")

    assert sparse.issparse(cells.X)
    np.testing.assert_array_equal(cells.X.toarray(), mmread(FILES / "raw_counts.mtx.gz").toarray().T[wanted])
    assert cells.obs["celltype"].dropna().to_dict() == meta["celltype"][wanted].dropna().to_dict()
    np.testing.assert_allclose(cells.obs["sizeFactor"], np.loadtxt(FILES / "sizefactors.tab.gz")[wanted])
    assert cells.var["symbol"]["ENSMUSG00000086503"] == "Xist"
    assert (run.data / "excluded_genes.txt").read_text().split() == list(cells.var_names[:2])
    assert (facts["origin"], facts["cells_loaded"], facts["cells"]) == (origin, "180", "171")
    assert cells.obs["stripped"].to_dict() == meta["stripped"][wanted].to_dict()
    assert any(path.startswith("/lab") for path, _ in server.asked) == (origin == "lab")


def test_a_wrong_hub_file_is_named_and_the_lab_steps_in(settings, server, run, caplog):
    server.files["/hub/counts-processed-sample5.rds"] = server.files["/hub/counts-processed-sample1.rds"]
    assert run(settings)["origin"] == "lab"
    assert "sample5.rds has 40 cells" in caplog.text

    server.asked.clear()
    assert run(settings)["origin"] == "lab"
    assert not server.asked


def test_both_ways_are_given_when_neither_works(settings, server, run, nowhere):
    server.files["/hub/rowdata.rds"] = b"<html>moved</html>"
    with pytest.raises(
        InputError, match=f"rowdata.rds is not the expected file.*{nowhere}/raw_counts.mtx.gz"
    ):
        run(settings | {"lab_url": nowhere})


def test_samples_need_their_sizes(settings, run):
    with pytest.raises(InputError, match="2 `samples` but 3 `sample_cells`"):
        run(settings | {"samples": [1, 5]})


def test_real_counts_arrive_unchanged(shared, server, run):
    settings = serve_chimera(server, shared)
    run(settings)
    cells = anndata.read_h5ad(run.data / "cells.h5ad")
    counts = pd.read_csv(shared / "data" / "mouse_chimera_e85" / "counts.tsv.gz", sep="\t", index_col=0)
    assert cells.n_obs == sum(settings["sample_cells"]) < len(counts)
    np.testing.assert_array_equal(cells.X.toarray(), counts.loc[cells.obs_names, cells.var_names])


def matrix_text(matrix):
    text = io.BytesIO()
    mmwrite(text, matrix, comment="a comment")
    return text.getvalue()


@pytest.mark.parametrize("block_bytes", [1, 37, 10_000])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_columns_are_read_from_entries_in_any_order(tmp_path, monkeypatch, block_bytes, line_end):
    monkeypatch.setattr(matrix_market, "BLOCK_BYTES", block_bytes)
    rng = np.random.default_rng(0)
    places = rng.choice(20 * 30, 100, replace=False)
    matrix = sparse.coo_matrix((rng.integers(1, 999, 100), divmod(places, 30)), shape=(20, 30))
    (tmp_path / "m.gz").write_bytes(gzip.compress(matrix_text(matrix).replace(b"\n", line_end) + line_end))
    wanted = np.array([29, 0, 7])
    columns = matrix_market.read_matrix_columns(tmp_path / "m.gz", wanted)
    np.testing.assert_array_equal(columns.toarray(), matrix.toarray()[:, wanted])


def test_entries_may_be_spaced_in_any_way(tmp_path):
    text = b"%%MatrixMarket matrix coordinate real general\n2 3 3\n 1  1 5\n\n2\t3\t1e1\n1 2 7"
    (tmp_path / "m.gz").write_bytes(gzip.compress(text))
    columns = matrix_market.read_matrix_columns(tmp_path / "m.gz", np.arange(3))
    assert columns.toarray().tolist() == [[5, 7, 0], [0, 0, 10]]


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda text: gzip.compress(text)[:-12], "ended before"),
        (
            lambda text: gzip.compress(text.removesuffix(b"2 3 1\n")),
            "5 entries, where its header announces 6",
        ),
        (lambda text: gzip.compress(text.replace(b"2 3 1\n", b"2 4 1\n")), "out of bounds"),
        (lambda text: gzip.compress(b"gene\tcell\n"), "does not start as"),
    ],
)
def test_a_damaged_matrix_is_refused(tmp_path, spoil, fault):
    (tmp_path / "m.gz").write_bytes(spoil(matrix_text(sparse.coo_matrix(np.ones((2, 3), dtype=int)))))
    with pytest.raises(WrongFile, match=fault):
        matrix_market.read_matrix_columns(tmp_path / "m.gz", np.array([0]))
