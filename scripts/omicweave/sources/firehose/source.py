"""Four omics of the same breast cancer patients, from the Broad Institute's Firehose archives."""

import logging
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.results import write_table
from omicweave.ledger import Ledger
from omicweave.sources.authors import authors_file, read_subtypes
from omicweave.sources.checks import WrongFile, expect
from omicweave.sources.firehose.archive import read_samples, sample_columns
from omicweave.sources.http.client import DownloadError, address
from omicweave.sources.http.store import Store
from omicweave.sources.http.transfer import Remote
from omicweave.sources.outputs import tally, write_features_in_rows, write_record
from omicweave.sources.receipt import Receipt
from omicweave.sources.registry import Settings
from omicweave.views.ids import replicate_rank, shortened

log = logging.getLogger(__name__)

# How the wanted column's name starts, in the second header row. Proteins have one column a sample.
_QUANTITIES = {
    "protein": ("",),
    "mirna": ("read_count",),
    "mrna": ("normalized_count", "raw_count"),
    "methylation": ("Beta_value",),
}
_LEAST_MEAN_COUNT = 1


def download(settings: Settings, downloads: Path, mirror: Path | None, receipt: Path) -> Receipt:
    """Get the four archives and the authors' list of subtypes."""
    store = Store(downloads, mirror, settings, receipt)
    remotes = {omic: _archive(settings, omic, store) for omic in _QUANTITIES}
    return Receipt(store.fetch(remotes | {"subtypes": authors_file(settings, "subtypes")}))


def assemble(settings: Settings, receipt: Receipt, folder: Path) -> None:
    """Write each omic for the patients who have all four, with the features that the paper kept."""
    files, ledger = receipt.files, Ledger()
    subtypes = read_subtypes(files["subtypes"])
    barcodes = {omic: _barcodes(settings, omic, files[omic]) for omic in _QUANTITIES}
    cohort = select_cohort(barcodes, subtypes, ledger)
    labels = subtypes[cohort.index]
    facts = {"patients": len(cohort), **tally("patients", labels)}

    for omic, quantities in _QUANTITIES.items():
        table = read_samples(files[omic], quantities, list(cohort[omic]))
        expect(files[omic], len(table), settings[f"{omic}_shape"][0], "features", f"{omic}_shape")
        table = filter_features(table.set_axis(list(cohort.index), axis=1), omic, ledger)
        write_features_in_rows(table, folder / f"{omic}.parquet")
        facts[f"features_{omic}"] = len(table)
    write_table(labels.to_frame(), folder / "labels.tsv")
    write_table(cohort, folder / "barcodes.tsv")
    write_record(facts, ledger, folder)


def select_cohort(
    barcodes: Mapping[str, Collection[str]], subtypes: pd.Series, ledger: Ledger
) -> pd.DataFrame:
    """Patients x omics: the primary tumour's barcode, for patients with every omic and a subtype."""
    tumours = {}
    for omic, names in barcodes.items():
        primary = [name for name in names if shortened(name, "sample").endswith("-01")]
        tumours[omic] = {shortened(name, "patient"): name for name in sorted(primary, key=replicate_rank)}
        ledger.add(omic, "sample", set(names) - set(primary), "not a primary tumour")
        ledger.add(omic, "sample", set(primary) - set(tumours[omic].values()), "a replicate")
    cohort = pd.DataFrame(tumours).rename_axis("id").sort_index()
    subtype = subtypes.reindex(cohort.index)
    reasons = {f"no primary tumour in {omic}": cohort[omic].isna() for omic in cohort}
    reasons |= {"no subtype": subtype.isna(), "the subtype is Normal": subtype == "Normal"}
    for reason, unfit in reasons.items():
        leaving = cohort.index[unfit[cohort.index]]
        ledger.add("all", "entity", leaving, reason)
        cohort = cohort.drop(leaving)
    if cohort.empty:
        raise InputError(
            "No patient has a primary tumour in all four Firehose archives and a subtype. "
            "Check that the archives in the source's settings are those of TCGA-BRCA."
        )
    return cohort


def filter_features(table: pd.DataFrame, omic: str, ledger: Ledger) -> pd.DataFrame:
    """Keep the rows of features x patients that the paper kept."""
    reasons = {}
    if omic == "mrna":
        # The authors' copy of this table, from curatedTCGAData, has one row for each gene symbol.
        symbols = table.index.str.split("|").str[0]
        reasons["no gene symbol of its own"] = (symbols == "?") | symbols.duplicated()
        reasons[f"mean count below {_LEAST_MEAN_COUNT}"] = (table.mean(axis=1) < _LEAST_MEAN_COUNT).to_numpy()
    reasons["missing in some patients"] = table.isna().any(axis=1).to_numpy()
    reasons["the same in all patients"] = (table.min(axis=1) == table.max(axis=1)).to_numpy()
    kept = pd.Series(True, index=table.index)
    for reason, unfit in reasons.items():
        ledger.add(omic, "feature", table.index[kept & unfit], reason)
        kept &= ~unfit
    return table[kept.to_numpy()]


def _barcodes(settings: Settings, omic: str, path: Path) -> list[str]:
    barcodes = list(sample_columns(path, _QUANTITIES[omic]))
    expect(path, len(barcodes), settings[f"{omic}_shape"][1], "samples", f"{omic}_shape")
    return barcodes


def _archive(settings: Settings, omic: str, store: Store) -> Remote:
    """An archive, with the checksum published beside it if that can be had."""
    name = settings[f"{omic}_archive"]
    url = address(settings["url"], name)
    archive = Remote(url, ("firehose", name), check=partial(_barcodes, settings, omic))
    companion = Remote(f"{url}.md5", ("firehose", f"{name}.md5"), check=_read_md5)
    path = store.find(companion)
    # An archive that is at hand must not need the network for the sake of its checksum.
    if not path and not store.find(archive):
        with suppress(DownloadError):
            path = store.fetch({name: companion})[name]
    if not path:
        log.info("%s has no published checksum at hand; gzip's own will be tested.", name)
    return replace(archive, md5=_read_md5(path)) if path else archive


def _read_md5(path: Path) -> str:
    if found := re.search(rb"\b[0-9a-fA-F]{32}\b", path.read_bytes()):
        return found[0].decode()
    raise WrongFile(f"{path} holds no MD5.")
