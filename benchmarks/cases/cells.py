"""Single cells with RNA and antibody tags: the fusion beside muon's, and the study from .h5mu to report."""

from harness import Case, Python, Workflow

GENES, TAGS, DONORS, PROGRAMMES = 20_000, 130, 8, 6
# Each type's lineage and share, roughly as in blood.
TYPES = {
    "CD4 naive": (0, 0.2),
    "CD4 memory": (0, 0.16),
    "CD8 naive": (0, 0.1),
    "CD8 memory": (0, 0.09),
    "Treg": (0, 0.02),
    "NK": (1, 0.09),
    "B naive": (2, 0.06),
    "B memory": (2, 0.03),
    "CD14 monocyte": (3, 0.19),
    "CD16 monocyte": (3, 0.035),
    "cDC": (3, 0.015),
    "pDC": (4, 0.005),
    "Plasmablast": (5, 0.003),
    "Progenitor": (6, 0.002),
}
_READS, _SLOTS, _CELLS_AT_ONCE = 2400, 1 << 18, 1000


def _changes(rng, count, features, share, spread):
    """Rows of fold changes, each in a share of the features."""
    return rng.lognormal(0, spread * (rng.random((count, features)) < share))


def _counts(rng, types, donors):
    """Blocks of cells with about 1,500 genes each. A read comes from its type, its donor or a programme."""
    import numpy as np
    from scipy import sparse

    lineages, base = [lineage for lineage, _ in TYPES.values()], rng.lognormal(0, 1.8, GENES)
    of_types = _changes(rng, 7, GENES, 0.1, 1.5)[lineages] * _changes(rng, len(TYPES), GENES, 0.025, 1.2)
    profiles = base * np.vstack([of_types, _changes(rng, DONORS + PROGRAMMES, GENES, 0.02, 1.5)])
    slots = np.array([rng.choice(GENES, _SLOTS, p=row / row.sum()) for row in profiles], np.int32).ravel()
    for start in range(0, len(types), _CELLS_AT_ONCE):
        own = slice(start, start + _CELLS_AT_ONCE)
        size = len(types[own])
        programmes = np.tile(len(TYPES) + DONORS + np.arange(PROGRAMMES), (size, 1))
        sources = np.column_stack([types[own], len(TYPES) + donors[own], programmes])
        shares = rng.dirichlet([32, 4] + [0.7] * PROGRAMMES, size)
        reads = rng.poisson(_READS * rng.lognormal(0, 0.4, (size, 1)) * shares)
        places = np.repeat((sources * _SLOTS).astype(np.int32).ravel(), reads.ravel())
        keys = slots[places + rng.integers(_SLOTS, size=len(places), dtype=np.int32)]
        keys += np.repeat(np.arange(size, dtype=np.int32) << 16, reads.sum(axis=1))
        keys, counts = np.unique(keys, return_counts=True)
        starts = np.searchsorted(keys, np.arange(size + 1) << 16).astype(np.int32)
        yield sparse.csr_matrix((counts.astype(np.float32), keys & 0xFFFF, starts), (size, GENES))


def write_cells(folder, size):
    """Raw counts, with barcodes out of order. The RNA is appended in blocks, as it may not fit twice."""
    import anndata
    import h5py
    import mudata
    import numpy as np
    import pandas as pd
    from scipy import sparse

    rng = np.random.default_rng(0)
    lineages, shares = map(list, zip(*TYPES.values(), strict=True))
    types, donors = rng.choice(len(TYPES), size, p=shares), rng.integers(DONORS, size=size)
    bases = np.array(list("ACGT"))[(rng.choice(4**16, size, replace=False)[:, None] >> 2 * np.arange(16)) & 3]
    ids = [f"{barcode}-{donor + 1}" for barcode, donor in zip(bases.view("U16")[:, 0], donors, strict=True)]
    levels = rng.lognormal(1.5, 1, TAGS) * _changes(rng, 7, TAGS, 0.25, 1.5)[lineages]
    levels *= _changes(rng, len(TYPES), TAGS, 0.1, 1.5)
    tags = rng.poisson(levels[types] * rng.lognormal(0, 0.4, (size, 1)) * rng.gamma(4, 0.25, (size, TAGS)))

    def modality(values, prefix):
        names = [f"{prefix}{number}" for number in range(values.shape[1])]
        return anndata.AnnData(values, pd.DataFrame(index=ids), pd.DataFrame(index=names))

    rna = modality(sparse.csr_matrix((size, GENES), dtype=np.float32), "GENE")
    cells = mudata.MuData({"rna": rna, "prot": modality(sparse.csr_matrix(tags, dtype=np.float32), "CD")})
    cells.obs["cell_type"] = pd.Categorical.from_codes(types, list(TYPES))
    cells.obs["donor"] = pd.Categorical.from_codes(donors, [f"D{donor + 1}" for donor in range(DONORS)])
    cells.write(folder / "cells.h5mu")
    with h5py.File(folder / "cells.h5mu", "r+") as file:
        blocks = _counts(rng, types, donors)
        anndata.io.write_elem(file["mod/rna"], "X", next(blocks))
        stored = anndata.io.sparse_dataset(file["mod/rna/X"], should_cache_indptr=False)
        for block in blocks:
            stored.append(block)


def _read(folder):
    import mudata

    return mudata.read(folder / "cells.h5mu")


def fuse_counts(folder):
    import omicweave as ow

    cells = _read(folder)
    return lambda: ow.fuse(cells).labels


def fuse_prepared(folder):
    import omicweave as ow

    cells = _read(folder)
    views = {
        "rna": ow.prepare(cells["rna"], assay="counts"),
        "prot": ow.prepare(cells["prot"], assay="antibody_tags"),
    }
    return lambda: ow.fuse(views).labels


def _muon_axes(cells):
    """As in muon's tutorial of CITE-seq, with 2,000 variable genes."""
    import muon
    import scanpy as sc

    rna, tags = cells["rna"].copy(), cells["prot"].copy()
    sc.pp.normalize_total(rna)
    sc.pp.log1p(rna)
    sc.pp.highly_variable_genes(rna, n_top_genes=2000, subset=True)
    tags.X = tags.X.toarray()
    muon.prot.pp.clr(tags, axis=1)
    for modality in (rna, tags):
        sc.pp.pca(modality, svd_solver="covariance_eigh")
    return muon.MuData({"rna": rna, "prot": tags})


def _muon_clusters(cells):
    import muon
    import scanpy as sc

    for modality in cells.mod.values():
        sc.pp.neighbors(modality, transformer="sklearn")  # scanpy 1.11 fails with pynndescent 0.8
    muon.pp.neighbors(cells)
    sc.tl.leiden(cells, flavor="igraph", n_iterations=2, directed=False)
    return cells.obs["leiden"]


def muon_counts(folder):
    cells = _read(folder)
    return lambda: _muon_clusters(_muon_axes(cells))


def muon_prepared(folder):
    cells = _muon_axes(_read(folder))
    return lambda: _muon_clusters(cells)


def study(folder):
    return {
        "views": {"cite": {"path": "cells.h5mu"}},
        "labels": {"path": "cells.h5mu", "variables": ["cell_type"]},
    }


CASES = [
    Case(
        "cite_seq",
        "Raw counts of 20,000 genes and 130 tags to clusters, by cells",
        (50_000, 500_000),
        write_cells,
        Python("omicweave", fuse_counts, up_to=50_000),
        [Python("muon", muon_counts, up_to=50_000, separate=True)],
        Workflow(study),
    ),
    Case(
        "cite_seq_fusion",
        "The same from normalised tags and principal components",
        (50_000,),
        write_cells,
        Python("omicweave", fuse_prepared),
        [Python("muon", muon_prepared, separate=True)],
    ),
]
