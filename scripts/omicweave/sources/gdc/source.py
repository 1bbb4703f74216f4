"""Paired mRNA and miRNA counts of any cohort in NCI's Genomic Data Commons."""

import hashlib
import logging
from pathlib import Path

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.results import write_table
from omicweave.ledger import Ledger
from omicweave.sources.gdc.counts import read_gene_counts, read_mirna_counts
from omicweave.sources.gdc.listing import ASSAYS, list_files, queries, read_manifest
from omicweave.sources.gdc.pairs import pair_files
from omicweave.sources.http.client import DownloadError
from omicweave.sources.http.receipt import Receipt
from omicweave.sources.http.remote import Remote, WrongFile, address
from omicweave.sources.http.store import BY_HAND, Store
from omicweave.sources.outputs import tally, write_features_in_rows, write_names, write_record
from omicweave.sources.registry import Settings

log = logging.getLogger(__name__)


def download(settings: Settings, store: Path, mirror: Path | None) -> Receipt:
    """List the cohort's files, unless a manifest is at hand, and get those that pair up."""
    shelf = Store(store, mirror, settings)
    path = Path(settings["manifest"]) if "manifest" in settings else _listing(settings, shelf)
    try:
        manifest = read_manifest(path)
    except WrongFile as fault:
        raise InputError(
            f"{path} is not a manifest: {fault}. Replace it with an earlier run's, or remove it."
        ) from fault

    samples = pair_files(manifest, settings["projects"], Ledger())
    wanted = manifest[manifest["id"].isin(samples[[f"{assay}_file" for assay in ASSAYS]].to_numpy().ravel())]
    remotes = [
        Remote(
            address(settings["url"], "data", file["id"]),
            ("gdc", file["id"], file["filename"]),
            size=int(file["size"]) if file["size"] else None,
            md5=file["md5"] or None,
        )
        for file in wanted.to_dict("records")
    ]
    remedy = (
        "Run again later; finished files are kept. Or, on a machine that reaches GDC, save the files that "
        f"{path} lists (`gdc-client download -m` reads it) in {BY_HAND}. "
        "To go on without a file, delete its line from that list."
    )
    paths = shelf.fetch(remotes, remedy=remedy)
    return Receipt(dict(zip(wanted["id"], paths, strict=True)), manifest.to_dict("records"))


def assemble(settings: Settings, receipt: Path, folder: Path) -> None:
    """Write both matrices of raw counts, the protein-coding genes, the labels and the manifest."""
    downloaded, ledger = Receipt.read(receipt), Ledger()
    manifest = pd.DataFrame(downloaded.notes)
    samples = pair_files(manifest, settings["projects"], ledger)
    paths = {assay: samples[f"{assay}_file"].map(downloaded.files.__getitem__).to_dict() for assay in ASSAYS}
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
        "files_used": len(downloaded.files),
        "samples": len(samples),
        "genes": len(genes),
        "protein_coding_genes": len(expressed.intersection(coding)),
        "mirnas": len(mirnas),
    }
    write_record(facts | tally("samples", labels), ledger, folder)


def _listing(settings: Settings, shelf: Store) -> Path:
    """The cohort's manifest. GDC is asked once, so a run that is taken up again sees the same files."""
    name = f"manifest-{hashlib.sha256(repr(queries(settings)).encode()).hexdigest()[:10]}.tsv"
    remote = Remote(address(settings["url"], "files"), ("gdc", name))
    if path := shelf.find(remote):
        log.info("Using the listing %s; delete it to ask GDC again.", path)
        return path
    try:
        write_table(list_files(shelf.client, settings), shelf.path_of(remote))
    except DownloadError as error:
        raise DownloadError(
            f"{error} Run again later, or correct the source's `url`. Or download this study on a machine "
            f"that reaches GDC, copy its {shelf.folder} into {BY_HAND}."
        ) from error
    return shelf.path_of(remote)
