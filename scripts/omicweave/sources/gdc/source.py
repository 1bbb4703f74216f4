"""Any cohort of NCI's Genomic Data Commons: paired counts of its tissues, or its patients' tumours."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.results import read_table, write_table
from omicweave.ledger import Ledger
from omicweave.sources.gdc.api import queries
from omicweave.sources.gdc.cases import list_cases
from omicweave.sources.gdc.counts import read_gene_counts, read_mirna_counts
from omicweave.sources.gdc.listing import PAIRED, list_files, read_manifest
from omicweave.sources.gdc.pairs import pair_files
from omicweave.sources.gdc.patients import write_patients
from omicweave.sources.gdc.tumours import choose_tumours
from omicweave.sources.http.client import Client, DownloadError, address
from omicweave.sources.http.store import BY_HAND, Store
from omicweave.sources.http.transfer import Remote
from omicweave.sources.outputs import tally, write_features_in_rows, write_names, write_record
from omicweave.sources.receipt import Receipt
from omicweave.sources.registry import Settings

log = logging.getLogger(__name__)


def download(settings: Settings, downloads: Path, mirror: Path | None, receipt: Path) -> Receipt:
    """List the cohort's files, unless a manifest is at hand, and get those that are used."""
    store = Store(downloads, mirror, settings, receipt)
    if "manifest" in settings:
        path = Path(settings["manifest"]).expanduser()
    else:
        path = _listing("manifest", list_files, settings, store, sorted(settings.get("per_patient", ())))
    manifest, lists = read_manifest(path), {}
    if "per_patient" in settings:
        wanted = _tumours(manifest, settings, Ledger())
        lists["cases"] = _listing("cases", list_cases, settings, store, [])
    else:
        samples = pair_files(manifest, settings["projects"], Ledger())
        wanted = manifest[manifest["id"].isin(samples.filter(like="_file").to_numpy().ravel())]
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
    return Receipt(store.fetch(remotes, remedy=remedy) | lists, manifest.to_dict("records"))


def assemble(settings: Settings, receipt: Receipt, folder: Path) -> None:
    """Write the study's input files, the manifest, and the record of what was used."""
    manifest, ledger = pd.DataFrame(receipt.notes), Ledger()
    write_table(manifest, folder / "manifest.tsv")
    facts = {
        "data_release": "; ".join(manifest["data_release"].unique()),
        "files_listed": len(manifest),
        "files_used": len(receipt.files.keys() - {"cases"}),
    }
    if "per_patient" in settings:
        cases = read_table(receipt.files["cases"], index="patient", text=True)
        found = write_patients(
            settings, _tumours(manifest, settings, ledger), cases, receipt.files, ledger, folder
        )
    else:
        found = _write_pairs(settings, manifest, receipt, ledger, folder)
    write_record(facts | found, ledger, folder)


def _tumours(manifest: pd.DataFrame, settings: Settings, ledger: Ledger) -> pd.DataFrame:
    chosen = choose_tumours(
        manifest[manifest["assay"].isin(settings["per_patient"])], settings["projects"], ledger
    )
    if lacking := [assay for assay in settings["per_patient"] if assay not in set(chosen["assay"])]:
        reasons = ledger.to_frame().query("view == @lacking[0]")["reason"].mode()
        raise InputError(
            f"No tumour of the cohort has a {lacking[0]} file that can be used. The commonest reason to drop "
            f"one was: {next(iter(reasons), 'the listing has none')}. Correct `projects`, or remove "
            f"{lacking[0]} from `per_patient` and from the views."
        )
    return chosen


def _write_pairs(
    settings: Settings, manifest: pd.DataFrame, receipt: Receipt, ledger: Ledger, folder: Path
) -> dict[str, int]:
    """Write both matrices of raw counts, the protein-coding genes and the labels; return their sizes."""
    samples = pair_files(manifest, settings["projects"], ledger)
    paths = {assay: samples[f"{assay}_file"].map(receipt.files).to_dict() for assay in PAIRED}
    mirnas = read_mirna_counts(paths["mirna"], settings["mirnas"])
    genes, coding = read_gene_counts(paths["mrna"], settings["genes"])
    expressed = genes.index[genes.to_numpy().any(axis=1)]
    labels = (samples["project"] + " " + samples["tissue"]).rename("label")

    write_features_in_rows(genes, folder / "mrna.parquet")
    write_features_in_rows(mirnas, folder / "mirna.parquet")
    write_names(coding, folder / "protein_coding.txt")
    write_table(labels.to_frame(), folder / "labels.tsv")
    write_table(samples, folder / "samples.tsv")
    return {
        "samples": len(samples),
        "genes": len(genes),
        "protein_coding_genes": len(expressed.intersection(coding)),
        "mirnas": len(mirnas),
    } | tally("samples", labels)


def _listing(
    kind: str,
    ask: Callable[[Client, Settings], pd.DataFrame],
    settings: Settings,
    store: Store,
    assays: list[str],
) -> Path:
    """The cohort's manifest or cases. GDC is asked once, so a run that is taken up again sees the same."""
    name = f"{kind}-{hashlib.sha256(repr([*queries(settings), *assays]).encode()).hexdigest()[:10]}.tsv"
    remote = Remote(settings["url"], ("gdc", name))
    if path := store.find(remote):
        log.info("Using the listing %s; delete it to ask GDC again.", path)
        return path
    try:
        listing = ask(store.client, settings)
    except DownloadError as error:
        raise DownloadError(
            f"{error} Run again later, or correct the source's `url`. Or download this study on a machine "
            f"that reaches GDC, copy its {store.folder} into {BY_HAND}."
        ) from error
    write_table(listing, path := store.make_room(remote))
    return path
