"""Paired mRNA and miRNA counts of any cohort in NCI's Genomic Data Commons."""

import hashlib
import logging
from pathlib import Path

import pandas as pd

from omicweave.io.results import write_table
from omicweave.ledger import Ledger
from omicweave.sources.gdc.counts import read_gene_counts, read_mirna_counts
from omicweave.sources.gdc.listing import ASSAYS, list_files, queries, read_manifest
from omicweave.sources.gdc.pairs import pair_files
from omicweave.sources.http.client import DownloadError, address
from omicweave.sources.http.store import BY_HAND, Store
from omicweave.sources.http.transfer import Remote
from omicweave.sources.outputs import tally, write_features_in_rows, write_names, write_record
from omicweave.sources.receipt import Receipt
from omicweave.sources.registry import Settings

log = logging.getLogger(__name__)


def download(settings: Settings, downloads: Path, mirror: Path | None, receipt: Path) -> Receipt:
    """List the cohort's files, unless a manifest is at hand, and get those that pair up."""
    store = Store(downloads, mirror, settings, receipt)
    path = Path(settings["manifest"]).expanduser() if "manifest" in settings else _listing(settings, store)
    manifest = read_manifest(path)
    samples = pair_files(manifest, settings["projects"], Ledger())
    wanted = manifest[manifest["id"].isin(samples[[f"{assay}_file" for assay in ASSAYS]].to_numpy().ravel())]
    remotes = {
        file["id"]: Remote(
            address(settings["url"], "data", file["id"]),
            ("gdc", file["id"], file["filename"]),
            size=int(file["size"]) if file["size"] else None,
            md5=file["md5"] or None,
        )
        for file in wanted.to_dict("records")
    }
    remedy = (
        "Run again later; finished files are kept. Or, on a machine that reaches GDC, save the files that "
        f"{path} lists (`gdc-client download -m` reads it) in {BY_HAND}. "
        "To go on without a file, delete its line from that list."
    )
    return Receipt(store.fetch(remotes, remedy=remedy), manifest.to_dict("records"))


def assemble(settings: Settings, receipt: Receipt, folder: Path) -> None:
    """Write both matrices of raw counts, the protein-coding genes, the labels and the manifest."""
    manifest, ledger = pd.DataFrame(receipt.notes), Ledger()
    samples = pair_files(manifest, settings["projects"], ledger)
    paths = {assay: samples[f"{assay}_file"].map(receipt.files).to_dict() for assay in ASSAYS}
    mirnas = read_mirna_counts(paths["mirna"], settings["mirnas"])
    genes, coding = read_gene_counts(paths["mrna"], settings["genes"])
    expressed = genes.index[genes.to_numpy().any(axis=1)]
    labels = (samples["project"] + " " + samples["tissue"]).rename("label")

    write_features_in_rows(genes, folder / "mrna.parquet")
    write_features_in_rows(mirnas, folder / "mirna.parquet")
    write_names(coding, folder / "protein_coding.txt")
    write_table(labels.to_frame(), folder / "labels.tsv")
    write_table(samples, folder / "samples.tsv")
    write_table(manifest, folder / "manifest.tsv")
    facts = {
        "data_release": "; ".join(manifest["data_release"].unique()),
        "files_listed": len(manifest),
        "files_used": len(receipt.files),
        "samples": len(samples),
        "genes": len(genes),
        "protein_coding_genes": len(expressed.intersection(coding)),
        "mirnas": len(mirnas),
    }
    write_record(facts | tally("samples", labels), ledger, folder)


def _listing(settings: Settings, store: Store) -> Path:
    """The cohort's manifest. GDC is asked once, so a run that is taken up again sees the same files."""
    name = f"manifest-{hashlib.sha256(repr(queries(settings)).encode()).hexdigest()[:10]}.tsv"
    remote = Remote(address(settings["url"], "files"), ("gdc", name))
    if path := store.find(remote):
        log.info("Using the listing %s; delete it to ask GDC again.", path)
        return path
    try:
        listing = list_files(store.client, settings)
    except DownloadError as error:
        raise DownloadError(
            f"{error} Run again later, or correct the source's `url`. Or download this study on a machine "
            f"that reaches GDC, copy its {store.folder} into {BY_HAND}."
        ) from error
    write_table(listing, path := store.make_room(remote))
    return path
