"""From GDC's files to patients: one tumour of each, and one file of it for each assay that it has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest

import pandas as pd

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
from omicweave.sources.gdc.listing import SEPARATOR
from omicweave.views.ids import replicate_rank

# Tumour descriptors from the most wanted, and how the deprecated sample type starts for each.
_DESCRIPTORS = {"Primary": "Primary", "Metastatic": "Metastatic", "Recurrence": "Recurrent"}
_KINDS = [f"{kind}{fixed}" for kind in (*_DESCRIPTORS, "Other") for fixed in ("", ", FFPE")]
_MODEL = re.compile("^[23]D |Cell Line|Xenograft|Cancer Model")


def choose_tumours(manifest: pd.DataFrame, projects: Projects, ledger: Ledger) -> pd.DataFrame:
    """The rows of the manifest to use, with the kind of `tumour`; a patient is a `case`."""
    by_patient: dict[str, list[File]] = defaultdict(list)
    for file in manifest.to_dict("records"):
        try:
            check_case(file, projects)
            of_tumour = _of_tumour(file)
        except Unfit as unfit:
            drop([file], str(unfit), ledger)
        else:
            by_patient[file["case"]].append(of_tumour)
    platform = _main_platform([file for files in by_patient.values() for file in files])
    chosen = [file for _, files in sorted(by_patient.items()) for file in _best(files, platform, ledger)]
    return pd.DataFrame(chosen, columns=[*manifest, "tumour"])


def _of_tumour(file: File) -> File:
    """The file with its kind of tumour, and without the healthy sample that mutations are called against."""
    fields = (
        "sample",
        "tissue_type",
        "tumor_descriptor",
        "sample_type",
        "specimen_type",
        "preservation_method",
    )
    samples = list(zip_longest(*(parts(file, field) for field in fields), fillvalue=""))
    kinds = {name: kind for name, *described in samples if (kind := _kind(*described))}
    if not kinds:
        raise Unfit("it is of no tumour")
    if len(set(kinds.values())) > 1 or (len(kinds) < len(samples) and file["assay"] != "mutations"):
        raise Unfit("it pools different kinds of tissue")
    aliquots = [aliquot for aliquot in parts(file, "aliquot") if aliquot.startswith(tuple(kinds))]
    aliquot = SEPARATOR.join(aliquots) or file["aliquot"]
    return {**file, "sample": SEPARATOR.join(kinds), "aliquot": aliquot, "tumour": next(iter(kinds.values()))}


def _kind(
    tissue_type: str, descriptor: str, sample_type: str, specimen: str, preservation: str
) -> str | None:
    if any(map(_MODEL.search, (descriptor, sample_type, specimen))):
        raise Unfit("it is of a cultured or grafted model")
    if descriptor in UNSTATED:
        descriptor = next((own for own, start in _DESCRIPTORS.items() if sample_type.startswith(start)), "")
    if tissue_type != "Tumor" and not (tissue_type in UNSTATED and descriptor in _DESCRIPTORS):
        return None
    return (descriptor if descriptor in _DESCRIPTORS else "Other") + ", FFPE" * (preservation == "FFPE")


def _main_platform(files: list[File]) -> str:
    """The methylation array of the most patients. A mixture would cluster them by their array."""
    pairs = {(file.get("platform", ""), file["case"]) for file in files if file["assay"] == "methylation"}
    patients = Counter(platform for platform, _ in sorted(pairs))
    return max(patients, key=patients.__getitem__, default="")


def _best(files: list[File], platform: str, ledger: Ledger) -> Iterator[File]:
    """Of one patient's files, those of the most wanted tumour, and at best of one piece of it."""
    tumour = min((file["tumour"] for file in files), key=_KINDS.index)
    by_assay: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if file["tumour"] != tumour:
            drop([file], f"another tumour of the patient is used ({tumour})", ledger)
        elif file["assay"] == "methylation" and file.get("platform", "") != platform:
            drop([file], f"most patients were measured on another array ({platform})", ledger)
        else:
            by_assay[file["assay"]].append(file)
    assays = Counter(piece for own in by_assay.values() for piece in {file["sample"] for file in own})
    for own in by_assay.values():
        kept = max(
            own, key=lambda file: (assays[file["sample"]], replicate_rank(file["aliquot"]), file["id"])
        )
        drop_replicates(own, kept, ledger)
        yield kept
