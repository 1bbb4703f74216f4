"""Single cells of mouse embryos, from the gastrulation atlas of Pijuan-Sala et al. (2019)."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from omicweave.errors import InputError
from omicweave.io.atomic import atomic
from omicweave.ledger import Ledger
from omicweave.sources.authors import authors_file, read_y_genes
from omicweave.sources.http.client import DownloadError, address
from omicweave.sources.http.store import Store
from omicweave.sources.http.transfer import Remote
from omicweave.sources.mouse_atlas.files import hub_readers, lab_readers, read_hub, read_lab
from omicweave.sources.outputs import write_names, write_record
from omicweave.sources.receipt import Receipt
from omicweave.sources.registry import Settings

log = logging.getLogger(__name__)

XIST = "ENSMUSG00000086503"
# In order of preference: the hub's files are small, and are those that the paper's authors loaded.
_ORIGINS = {"hub": (hub_readers, read_hub), "lab": (lab_readers, read_lab)}


def download(settings: Settings, downloads: Path, mirror: Path | None, receipt: Path) -> Receipt:
    """Get the atlas in either form, taking one that is at hand before asking any server."""
    if len(settings["samples"]) != len(settings["sample_cells"]):
        raise InputError(
            f"The source names {len(settings['samples'])} `samples` but {len(settings['sample_cells'])} "
            "`sample_cells`. Give the number of cells of each sample, in the same order."
        )
    store = Store(downloads, mirror, settings, receipt)
    choices = {
        origin: {
            name: Remote(address(settings[f"{origin}_url"], name), ("mouse_atlas", name), check=read)
            for name, read in readers(settings).items()
        }
        for origin, (readers, _) in _ORIGINS.items()
    }
    at_hand = next((origin for origin in choices if all(map(store.find, choices[origin].values()))), None)
    y_genes = store.fetch({"y_genes": authors_file(settings, "y_genes")})
    failures = []
    for origin in [at_hand] if at_hand else choices:
        try:
            return Receipt(store.fetch(choices[origin]) | y_genes, origin)
        except DownloadError as error:
            log.warning("%s", error)
            failures.append(str(error))
    raise DownloadError(" The lab's text files would serve as well, but ".join(failures))


def assemble(settings: Settings, receipt: Receipt, folder: Path) -> None:
    """Write the raw counts as a sparse .h5ad, and the genes that tell the sexes apart.

    Stripped nuclei are only marked, for `exclude_samples` to drop: the published spot checks count them.
    """
    from anndata import AnnData

    _, read = _ORIGINS[receipt.notes]
    counts, genes, cells = read(settings, receipt.files)
    obs = pd.DataFrame(
        {
            "sample": pd.Categorical(_text(cells["sample"].astype(int))),
            "celltype": pd.Categorical(cells["celltype"].astype(object).map(str, na_action="ignore")),
            "sizeFactor": cells["sizeFactor"].to_numpy(),
            "stripped": cells["stripped"].to_numpy(dtype=bool),
        },
        index=_text(cells["cell"]),
    )
    var = pd.DataFrame(index=_text(genes["ENSEMBL"]))
    var["symbol"] = pd.Categorical(_text(genes["SYMBOL"]))
    with atomic(folder / "cells.h5ad") as partial:
        AnnData(counts.T.astype(np.float32), obs, var).write_h5ad(partial)
    write_names(sorted({XIST, *read_y_genes(receipt.files["y_genes"])}), folder / "excluded_genes.txt")
    types = obs["celltype"][~obs["stripped"]]
    facts = {
        "origin": receipt.notes,
        "genes": len(var),
        "cells_loaded": len(obs),
        "cells": len(types),
        "cells_without_type": int(types.isna().sum()),
    }
    write_record(facts, Ledger(), folder)


def _text(values: pd.Series) -> pd.Index:
    return pd.Index([str(value) for value in values], dtype=object)
