"""Asking GDC which files a cohort has. The answer, as a table, is the run's manifest."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.files import reading
from omicweave.io.results import read_table
from omicweave.sources.gdc.api import Hit, queries, search
from omicweave.sources.http.client import Client, DownloadError, address
from omicweave.sources.registry import Settings

log = logging.getLogger(__name__)


class Assay(NamedTuple):
    """What GDC calls an assay's files. Some workflows give several types, so all three are needed."""

    data_category: str
    data_type: str
    workflow: str


ASSAYS = {
    "mrna": Assay("Transcriptome Profiling", "Gene Expression Quantification", "STAR - Counts"),
    "mirna": Assay("Transcriptome Profiling", "miRNA Expression Quantification", "BCGSC miRNA Profiling"),
    "methylation": Assay("DNA Methylation", "Methylation Beta Value", "SeSAMe Methylation Beta Estimation"),
    "copy_number": Assay("Copy Number Variation", "Masked Copy Number Segment", "DNAcopy"),
    "mutations": Assay(
        "Simple Nucleotide Variation",
        "Masked Somatic Mutation",
        "Aliquot Ensemble Somatic Variant Merging and Masking",
    ),
}
PAIRED = ("mrna", "mirna")
# A file can belong to several samples. Their values stand in one cell, in the same order in every column.
SEPARATOR = "|"
_SAMPLE_FIELDS = ("tissue_type", "tumor_descriptor", "specimen_type", "preservation_method", "sample_type")
# The first four are those of a gdc-client manifest.
COLUMNS = [
    *("id", "filename", "md5", "size", "assay", "project", "case", "primary_site", "disease_type"),
    *("sample", "aliquot", *_SAMPLE_FIELDS, "data_release"),
]
_FIELDS = [
    *("file_id", "file_name", "file_size", "md5sum", "platform"),
    *(f"cases.{field}" for field in ("case_id", "submitter_id", "primary_site", "disease_type")),
    "cases.project.project_id",
    *(f"cases.samples.{field}" for field in ("submitter_id", *_SAMPLE_FIELDS)),
    "cases.samples.portions.analytes.aliquots.submitter_id",
]


def list_files(client: Client, settings: Settings, *, required: bool = True) -> pd.DataFrame:
    """Every open file of the cohort's assays, as text in `COLUMNS`, sorted by ID.

    Methylation adds the column ``platform``. If assays are `required`, each project must have each.
    """
    release, assays = _data_release(client, settings["url"]), settings.get("per_patient", PAIRED)
    rows = {
        hit["id"]: {**_row(hit), "assay": assay, "data_release": release}
        for project, site in queries(settings)
        for assay in assays
        for hit in _hits(client, settings, project, site, ASSAYS[assay], required)
    }
    columns = COLUMNS + ["platform"] * ("methylation" in assays)
    return pd.DataFrame([rows[key] for key in sorted(rows)], columns=columns)


def read_manifest(path: Path) -> pd.DataFrame:
    """Read back what `list_files` gave."""
    remedy = "Replace it with an earlier run's manifest.tsv, or remove it."
    with reading(path, "a manifest", ValueError, remedy=remedy):
        manifest = read_table(path, text=True).fillna("")
    if lacking := [column for column in COLUMNS if column not in manifest]:
        raise InputError(f"{path} is not a manifest: it lacks the columns {', '.join(lacking)}. {remedy}")
    odd = ~manifest["size"].str.fullmatch("[0-9]*") | ~manifest["assay"].isin(ASSAYS)
    if odd.any():
        raise InputError(f"{path}, line {odd.argmax() + 2}: there is no valid size or assay. {remedy}")
    return manifest.filter([*COLUMNS, "platform"]).drop_duplicates("id").sort_values("id", ignore_index=True)


def _data_release(client: Client, url: str) -> str:
    try:
        return str(client.json(address(url, "status")).get("data_release") or "not stated")
    except DownloadError as error:
        log.warning("GDC's data release is unknown: %s", error)
        return "not stated"


def _hits(
    client: Client, settings: Settings, project: str, site: str, assay: Assay, required: bool
) -> list[Hit]:
    conditions = {
        "cases.primary_site": site,
        "data_category": assay.data_category,
        "data_type": assay.data_type,
        "analysis.workflow_type": assay.workflow,
        "access": "open",
    }
    hits = search(client, settings, "file", project, conditions, fields=",".join(_FIELDS))
    if required and not hits:
        raise InputError(
            f"{address(settings['url'], 'files')} lists no open file of {assay.data_type} for the project "
            f"{project!r}"
            + (f" and the primary site {site!r}" if site else "")
            + ". Check the spelling in `projects` against GDC's portal, and that the project has each assay."
        )
    return hits


def _row(hit: Hit) -> dict[str, str]:
    cases, samples = list(_below(hit, "cases")), list(_below(hit, "cases", "samples"))
    aliquots = _below(hit, "cases", "samples", "portions", "analytes", "aliquots")
    samples.sort(key=lambda sample: sample.get("submitter_id") or "")
    lists = {
        "project": [(case.get("project") or {}).get("project_id") for case in cases],
        "case": [case.get("submitter_id") or case.get("case_id") for case in cases],
        "primary_site": [case.get("primary_site") for case in cases],
        "disease_type": [case.get("disease_type") for case in cases],
        "sample": [sample.get("submitter_id") for sample in samples],
        "aliquot": sorted({aliquot.get("submitter_id") or "" for aliquot in aliquots}),
        **{field: [sample.get(field) for sample in samples] for field in _SAMPLE_FIELDS},
    }
    return {
        "id": hit["id"],
        "filename": hit.get("file_name") or hit["id"],
        "md5": hit.get("md5sum") or "",
        "platform": hit.get("platform") or "",
        "size": str(hit.get("file_size") or ""),
        **{column: SEPARATOR.join(value or "" for value in values) for column, values in lists.items()},
    }


def _below(node: Hit, key: str, *deeper: str) -> Iterator[Hit]:
    """The leaves of nested lists, any of which may be absent or null."""
    for child in node.get(key) or ():
        yield from _below(child, *deeper) if deeper else (child,)
