"""Protein levels and subtypes of TCGA's breast cancer patients, as the MDS/MFA paper's networks used them."""

from pathlib import Path

from omicweave.io.results import write_table
from omicweave.ledger import Ledger
from omicweave.sources.authors import authors_file, read_subtypes
from omicweave.sources.checks import expect
from omicweave.sources.http.store import Store
from omicweave.sources.outputs import tally, write_record
from omicweave.sources.r_data import read_data_frame
from omicweave.sources.receipt import Receipt
from omicweave.sources.registry import Settings
from omicweave.views.ids import shortened


def download(settings: Settings, downloads: Path, mirror: Path | None, receipt: Path) -> Receipt:
    """Get the authors' protein table and their list of subtypes."""
    remotes = {key: authors_file(settings, key) for key in ("proteins", "subtypes")}
    return Receipt(Store(downloads, mirror, settings, receipt).fetch(remotes))


def assemble(settings: Settings, receipt: Receipt, folder: Path) -> None:
    """Write the proteins without gaps, for the patients who have a subtype and exactly one sample."""
    path, ledger = receipt.files["proteins"], Ledger()
    table, subtypes = read_data_frame(path).T, read_subtypes(receipt.files["subtypes"])
    expect(path, table.shape[1], settings["protein_shape"][0], "proteins", "protein_shape")
    expect(path, table.shape[0], settings["protein_shape"][1], "samples", "protein_shape")

    # As in the authors' code, gaps are judged on all samples, those dropped below included.
    gapped = table.isna().any()
    ledger.add("proteins", "feature", table.columns[gapped], "missing in some samples")
    barcodes = table.index.str.replace(".", "-", regex=False)
    patients = barcodes.map(lambda barcode: shortened(barcode, "patient")).rename("id")
    several, labelled = patients.duplicated(keep=False), patients.isin(subtypes.index)
    ledger.add("proteins", "sample", barcodes[several], "the patient has more than one sample")
    ledger.add("proteins", "sample", barcodes[~several & ~labelled], "the patient has no subtype")
    table = table.set_axis(patients).loc[~several & labelled, ~gapped].sort_index()

    labels = subtypes[table.index]
    write_table(table, folder / "proteins.tsv", exact=True)
    write_table(labels.to_frame(), folder / "labels.tsv")
    facts = {"proteins": table.shape[1], "patients": len(table)}
    write_record(facts | tally("patients", labels), ledger, folder)
