"""study.h5mu holds the study by ID, whatever its names, and opens in mudata and in omicweave."""

import mudata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import linkage

import omicweave as ow
from omicweave.io.archive import load_views
from omicweave.io.h5mu import as_mudata, write_mudata
from omicweave.io.results import read_table
from omicweave.io.trees.newick import parse_newick
from omicweave.stages.export import export_study
from omicweave.views.sparse_table import SparseTable
from studies import analyse

IDS = pd.Index([f"p{number}" for number in range(24)], name="id")
CLASSES = np.arange(24) % 2


def table(seed, ids=IDS):
    values = np.random.default_rng(seed).normal(size=(24, 4)) + 5 * CLASSES[:, None]
    return pd.DataFrame(values, IDS, ["a/b", "_index", "$c$", "d"]).loc[ids]


def opened(path):
    with mudata.set_options(pull_on_update=False):
        return mudata.read(path)


def reopened(whole, tmp_path):
    write_mudata(whole, tmp_path / "study.h5mu")
    return opened(tmp_path / "study.h5mu")


def test_a_study_comes_back_by_id(tmp_path):
    clinical = pd.DataFrame({"age/years": 40.0 + np.arange(24), "weave": list("xyz") * 8}, IDS)[::-1]
    files = {
        "rna/seq": table(0),
        "rna_seq": table(1, IDS[:5:-1]).assign(site=["left", "right", None] * 6),
        "clinical": clinical,
        "labels": clinical[["weave"]],
        "survival": pd.DataFrame({"time": 1.0 + np.arange(24), "event": CLASSES}, IDS)[3:],
    }
    paths = {name: str(tmp_path / f"{place}.tsv") for place, name in enumerate(files)}
    for name, own in files.items():
        own.to_csv(paths[name], sep="\t")
    views = {name: {"path": paths.pop(name), "entities": "rows"} for name in ("rna/seq", "rna_seq")}
    folder, settings = tmp_path / "study", {"clusters": [2, 3], "stability": 0, "compare": {"routes": []}}
    analyse(folder, {"views": views, "methods": ["weave", "snf"], **settings, **paths})
    homes = {method: folder / "fusion" / method for method in ("weave", "snf")}
    for name in ("study.h5mu", "again.h5mu"):
        export_study(folder / "prepared", homes, tmp_path / name)
    assert (tmp_path / "study.h5mu").read_bytes() == (tmp_path / "again.h5mu").read_bytes()

    whole, analysed = opened(tmp_path / "study.h5mu"), load_views(folder / "prepared" / "views.npz")
    assert whole.uns["views"]["view"].to_dict() == {"rna_seq (2)": "rna/seq", "rna_seq": "rna_seq"}
    partial = whole["rna_seq"]
    assert set(partial.obs_names) == set(IDS[6:])
    np.testing.assert_array_equal(partial.to_df()["a/b"], analysed["rna_seq"]["a/b"][partial.obs_names])
    sites = partial.to_df().loc[["p23", "p22", "p21"], ["site=left", "site=right"]]
    np.testing.assert_array_equal(sites, [[1, 0], [0, 1], [np.nan, np.nan]])
    for data in (whole, partial):
        obs = data.obs
        assert obs.loc["p7", ["age_years", "weave (2)", "survival_time"]].tolist() == [47, "y", 8]
        assert "weave (3)" not in obs  # the labels and the clinical table have the same column
        for method, home in homes.items():
            solutions, points = (
                read_table(home / f"{name}.tsv", index="id").loc[obs.index]
                for name in ("solutions", "embedding")
            )
            assert obs[f"{method}_3"].astype(int).tolist() == solutions["3"].tolist()
            np.testing.assert_array_equal(data.obsm[f"X_{method}"], points)
        assert (obs["weave"].dtype, obs["weave_confidence"].min() > 0.5) == ("category", True)
    back = ow.read_views("study", tmp_path / "study.h5mu")
    assert sorted(view.shape for view in back.values()) == [(18, 6), (24, 4)]


def test_genes_stand_in_for_axes_and_stay_sparse(tmp_path):
    counts = sparse.random_array((24, 30), density=0.2, rng=0, format="csr")
    genes, axes = SparseTable.of(counts, IDS, range(30)), table(0, IDS[:2:-1])
    clusters = pd.DataFrame({"weave": CLASSES.astype(str)}, IDS)
    rna = reopened(as_mudata({"rna": axes}, [clusters], {"weave": axes}, {"rna": genes}), tmp_path)["rna"]
    np.testing.assert_array_equal(rna.X.toarray(), counts.toarray()[:2:-1])
    np.testing.assert_array_equal(rna.obsm["X_pca"], axes)


@pytest.mark.parametrize("tables", [{}, {"rna": table(0, IDS[4:])}])
def test_trees_networks_and_distances_are_kept_with_or_without_a_table(tables, tmp_path):
    points, backwards = table(1)["d"], IDS[:1:-1]
    apart = pd.DataFrame(np.abs(np.subtract.outer(*[points.to_numpy()] * 2)), IDS, IDS)
    views = {
        "a/tree": ow.Tree.from_linkage(linkage(table(2)), IDS),
        "near": ow.Network(apart.loc[backwards, backwards].to_numpy(), backwards),
        "far": ow.Distances(apart.loc[backwards, backwards]),
    }
    fusion = ow.fuse(views | tables, clusters=2)
    whole = reopened(ow.to_mudata(fusion), tmp_path)
    assert list(whole.mod) == [*tables, "embedding"]
    assert whole["embedding"].obs["weave"].astype(int).to_dict() == fusion.labels.to_dict()
    assert set(parse_newick(whole.uns["trees"]["a_tree"])[0].labels) == set(IDS)
    first, second, absent = whole.obs_names.get_indexer(["p3", "p20", "p0"])
    for name in ("near", "far"):
        assert whole.obsp[name][first, second] == pytest.approx(apart.loc["p3", "p20"])
    assert np.isnan(whole.obsp["far"][absent]).all()


def test_many_tables_share_one_modality():
    views = {f"v{number}": table(number, IDS[number % 2 :]) for number in range(25)}
    whole = as_mudata(views, [pd.DataFrame({"weave": "1"}, IDS)], {"weave": views["v0"]}, {})
    assert list(whole.mod) == ["tables"]
    np.testing.assert_array_equal(whole["tables"].to_df()["v7:d"][IDS], views["v7"]["d"].reindex(IDS))


def test_annotations_with_other_ids_are_refused():
    fusion = ow.fuse({"rna": table(0)}, "snf", clusters=2)
    with pytest.raises(ow.InputError, match="Make the same IDs its index"):
        ow.to_mudata(fusion, pd.Series(range(24), name="age"))
