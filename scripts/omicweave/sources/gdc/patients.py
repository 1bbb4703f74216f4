"""The files of a subtype study: each assay, clinical data and survival, all by patient."""

from collections.abc import Mapping
from csv import QUOTE_NONE
from pathlib import Path

import pandas as pd

from omicweave.io.atomic import write_text
from omicweave.io.results import write_table
from omicweave.ledger import Ledger
from omicweave.sources.checks import reading_download
from omicweave.sources.gdc.cases import SURVIVAL
from omicweave.sources.gdc.counts import gene_symbols, read_gene_counts, read_mirna_counts
from omicweave.sources.gdc.listing import ASSAYS
from omicweave.sources.gdc.methylation import read_methylation
from omicweave.sources.outputs import write_features_in_rows
from omicweave.sources.registry import Settings
from omicweave.views.ids import is_barcode, plate_of

FILES = {
    "mrna": "mrna.parquet",
    "mirna": "mirna.parquet",
    "methylation": "methylation.parquet",
    "copy_number": "copy_number.seg",
    "mutations": "mutations.maf",
}
_RECORDS = {
    "copy_number": ("Sample", ["Chromosome", "Start", "End", "Segment_Mean"]),
    "mutations": ("Tumor_Sample_Barcode", ["Hugo_Symbol", "Variant_Classification"]),
}


def describe_patients(chosen: pd.DataFrame, cases: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The clinical table, with each assay's plates, and survival, of the patients of the `chosen` files."""
    table = cases.reindex(pd.Index(chosen["case"].unique(), name="patient"))
    table["tumour"] = chosen.groupby("case")["tumour"].first()
    for assay, own in chosen[chosen["aliquot"].map(is_barcode)].groupby("assay"):
        table[f"{assay}_plate"] = (
            own.set_index("case")["aliquot"].map(plate_of).dropna().map("plate {}".format)
        )
    clinical = table.drop(columns=SURVIVAL)
    return clinical.loc[:, clinical.nunique() > 1], table[SURVIVAL]


def write_patients(
    settings: Settings,
    chosen: pd.DataFrame,
    cases: pd.DataFrame,
    files: Mapping[str, Path],
    ledger: Ledger,
    folder: Path,
) -> dict[str, int]:
    """Write the `FILES` of the assays, ``clinical.tsv`` and ``survival.tsv``; return counts of patients."""
    clinical, survival = describe_patients(chosen, cases)
    write_table(clinical, folder / "clinical.tsv")
    write_table(survival, folder / "survival.tsv")
    write_table(chosen[["case", "tumour", "assay", "sample", "aliquot", "id"]], folder / "samples.tsv")
    facts = {"patients": len(clinical), "patients_with_survival": len(survival.dropna())}
    for assay, own in chosen.groupby("assay"):
        paths, target = own.set_index("case")["id"].map(files).to_dict(), folder / FILES[assay]
        facts[f"patients_with_{assay}"] = len(paths)
        if assay == "mrna":
            genes, coding = read_gene_counts(paths, settings["genes"])
            symbols = gene_symbols(next(iter(paths.values())), coding)
            write_features_in_rows(genes.loc[coding].set_axis(symbols), target)
        elif assay == "mirna":
            write_features_in_rows(read_mirna_counts(paths, settings["mirnas"]), target)
        elif assay == "methylation":
            write_features_in_rows(read_methylation(paths, cases["sex"], ledger), target)
        else:
            _write_records(assay, paths, target)
    return facts


def _write_records(assay: str, paths: Mapping[str, Path], target: Path) -> None:
    """Stack each patient's segments or mutations."""
    id_column, columns = _RECORDS[assay]
    tables = {}
    for patient, path in paths.items():
        with reading_download(path, ASSAYS[assay].data_type):
            tables[patient] = pd.read_csv(
                path, sep="\t", comment="#", usecols=columns, dtype=str, na_filter=False, quoting=QUOTE_NONE
            )
    stacked = pd.concat(tables, names=[id_column, None]).reset_index(id_column)
    # A patient without a mutation has no row.
    head = f"#sequenced_samples: {' '.join(paths)}\n" * (assay == "mutations")
    write_text(head + stacked.to_csv(sep="\t", index=False), target)
