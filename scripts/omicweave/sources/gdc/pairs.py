"""From GDC's files to samples: which files count, and which mRNA file goes with which miRNA file."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from omicweave.errors import InputError
from omicweave.ledger import Ledger
from omicweave.sources.gdc.files import (
    UNSTATED,
    File,
    Projects,
    Unfit,
    check_case,
    drop,
    drop_replicates,
    parts,
)
from omicweave.sources.gdc.listing import PAIRED
from omicweave.views.ids import is_barcode, replicate_rank, shortened

# The deprecated field, used only where its successors say nothing.
_BY_SAMPLE_TYPE = {"Primary Tumor": "tumour", "Solid Tissue Normal": "healthy"}


def pair_files(manifest: pd.DataFrame, projects: Projects, ledger: Ledger) -> pd.DataFrame:
    """One row for each primary tumour or healthy tissue that has both assays.

    Returns
    -------
    DataFrame
        Indexed by sample ID, with `project`, `case`, `tissue`, and each assay's file and aliquot.
    """
    files: dict[tuple[str, str, str], dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
    faults: dict[str, list[str]] = defaultdict(list)
    for file in manifest.to_dict("records"):
        try:
            check_case(file, projects)
            tissue = _tissue(file)
        except Unfit as unfit:
            drop([file], str(unfit), ledger)
            faults[file["project"]].append(str(unfit))
        else:
            files[_sample_id(file, tissue), file["project"], tissue][file["assay"]].append(file)

    rows = []
    for (sample, project, tissue), by_assay in sorted(files.items()):
        if lacking := [assay for assay in PAIRED if assay not in by_assay]:
            reason = f"its sample has no usable {lacking[0]} file"
            drop([file for group in by_assay.values() for file in group], reason, ledger)
            faults[project].append(reason)
            continue
        pair = max(itertools.product(*(by_assay[assay] for assay in PAIRED)), key=_merit)
        row = {"id": sample, "project": project, "case": pair[0]["case"], "tissue": tissue}
        for assay, kept in zip(PAIRED, pair, strict=True):
            drop_replicates(by_assay[assay], kept, ledger)
            row |= {f"{assay}_file": kept["id"], f"{assay}_aliquot": kept["aliquot"]}
        rows.append(row)

    for project in sorted({project["id"] for project in projects} - {row["project"] for row in rows}):
        reason = max(sorted(faults[project]), key=faults[project].count, default="the listing has none")
        raise InputError(
            f"No sample of {project} has both an mRNA and a miRNA file that can be used. The commonest "
            f"reason to drop a file was: {reason}. Correct this entry of `projects`, or remove it."
        )
    samples = pd.DataFrame(rows)
    samples.loc[samples["id"].duplicated(keep=False), "id"] += "-" + samples["project"]
    return samples.set_index("id")


def _tissue(file: File) -> str:
    """Tumour or healthy; all the samples pooled in the file must agree."""
    if "FFPE" in parts(file, "preservation_method"):
        raise Unfit("the tissue was fixed in formalin (FFPE)")
    fields = (parts(file, field) for field in ("tissue_type", "tumor_descriptor", "sample_type"))
    tissues = {_tissue_of_sample(*values) for values in itertools.zip_longest(*fields, fillvalue="")}
    if len(tissues) > 1:
        raise Unfit("it pools tumour and healthy tissue")
    return tissues.pop()


def _tissue_of_sample(tissue_type: str, descriptor: str, sample_type: str) -> str:
    if tissue_type == "Normal":
        return "healthy"
    if (tissue_type, descriptor) == ("Tumor", "Primary"):
        return "tumour"
    unstated = tissue_type in UNSTATED or (tissue_type == "Tumor" and descriptor in UNSTATED)
    if unstated and sample_type in _BY_SAMPLE_TYPE:
        return _BY_SAMPLE_TYPE[sample_type]
    stated = ", ".join(filter(None, (tissue_type, descriptor, sample_type))) or "nothing stated"
    raise Unfit(f"neither a primary tumour nor healthy tissue ({stated})")


def _sample_id(file: File, tissue: str) -> str:
    """TCGA's sample barcode. Other projects' sample IDs differ between the assays, so the case stands in."""
    barcodes = {shortened(sample, "sample") for sample in parts(file, "sample")}
    if len(barcodes) == 1 and is_barcode(barcode := barcodes.pop()):
        return barcode
    return f"{file['case']}-{tissue}"


def _merit(pair: Sequence[File]) -> tuple:
    """Among replicates, files from the same piece of tissue come first; the file ID settles the last ties."""
    same_piece = set.intersection(*(set(parts(file, "sample")) for file in pair))
    return bool(same_piece), [replicate_rank(file["aliquot"]) for file in pair], [file["id"] for file in pair]
