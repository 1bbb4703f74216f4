"""Asking GDC which files a cohort has. The answer, as a table, is the run's manifest."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.files import reading
from omicweave.io.results import read_table
from omicweave.sources.http.client import Client, DownloadError, address
from omicweave.sources.registry import Settings

log = logging.getLogger(__name__)
Hit = Mapping[str, Any]

# The data type and workflow of each assay. The miRNA workflow also gives isoforms, so both are needed.
ASSAYS = {
    "mrna": ("Gene Expression Quantification", "STAR - Counts"),
    "mirna": ("miRNA Expression Quantification", "BCGSC miRNA Profiling"),
}
# A file can belong to several samples. Their values stand in one cell, in the same order in every column.
SEPARATOR = "|"
_SAMPLE_FIELDS = ("tissue_type", "tumor_descriptor", "specimen_type", "preservation_method", "sample_type")
# The first four are those of a gdc-client manifest.
COLUMNS = [
    *("id", "filename", "md5", "size", "assay", "project", "case", "primary_site", "disease_type"),
    *("sample", "aliquot", *_SAMPLE_FIELDS, "data_release"),
]
_FIELDS = [
    *("file_id", "file_name", "file_size", "md5sum"),
    *(f"cases.{field}" for field in ("case_id", "submitter_id", "primary_site", "disease_type")),
    "cases.project.project_id",
    *(f"cases.samples.{field}" for field in ("submitter_id", *_SAMPLE_FIELDS)),
    "cases.samples.portions.analytes.aliquots.submitter_id",
]


def list_files(client: Client, settings: Settings) -> pd.DataFrame:
    """Every open mRNA and miRNA file of the projects, as text in `COLUMNS`, sorted by ID."""
    release = _data_release(client, settings["url"])
    rows = {
        hit["id"]: {**_row(hit), "assay": assay, "data_release": release}
        for project, site in queries(settings)
        for assay in ASSAYS
        for hit in _hits(client, settings, project, site, assay)
    }
    return pd.DataFrame([rows[key] for key in sorted(rows)], columns=COLUMNS)


def queries(settings: Settings) -> list[tuple[str, str]]:
    """The projects and sites to ask for. Disease types are told apart later, where drops are recorded."""
    return sorted({(project["id"], project.get("primary_site", "")) for project in settings["projects"]})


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
    return manifest[COLUMNS].drop_duplicates("id").sort_values("id", ignore_index=True)


def _data_release(client: Client, url: str) -> str:
    try:
        return str(client.json(address(url, "status")).get("data_release") or "not stated")
    except DownloadError as error:
        log.warning("GDC's data release is unknown: %s", error)
        return "not stated"


def _hits(client: Client, settings: Settings, project: str, site: str, assay: str) -> list[Hit]:
    url, (data_type, workflow) = address(settings["url"], "files"), ASSAYS[assay]
    conditions = {
        "cases.project.project_id": project,
        **({"cases.primary_site": site} if site else {}),
        "data_category": "Transcriptome Profiling",
        "data_type": data_type,
        "analysis.workflow_type": workflow,
        "access": "open",
    }
    content = [{"op": "in", "content": {"field": key, "value": [value]}} for key, value in conditions.items()]
    query = {
        "filters": {"op": "and", "content": content},
        "fields": ",".join(_FIELDS),
        "format": "JSON",
        "sort": "file_id:asc",
        "size": settings["page_size"],
    }
    hits: list[Hit] = []
    while True:
        reply = client.json(url, query | {"from": len(hits)})
        try:
            page, total = reply["data"]["hits"], int(reply["data"]["pagination"]["total"])
        except (KeyError, TypeError) as error:
            raise DownloadError(f"{url} did not answer with a list of files, as GDC's API does.") from error
        hits += page
        if not page or len(hits) >= total:
            break
    # A field that GDC has withdrawn does not fail the request; this is the only sign of it.
    if reply.get("warnings"):
        log.warning("GDC warns: %s", reply["warnings"])
    if not total:
        raise InputError(
            f"{url} lists no open file of {data_type} for the project {project!r}"
            + (f" and the primary site {site!r}" if site else "")
            + ". Check the spelling in `projects` against GDC's portal, and that the project has both assays."
        )
    if (distinct := len({hit["id"] for hit in hits})) != total:
        raise DownloadError(f"{url} announced {total:,} files of {project} but listed {distinct:,}.")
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
        "size": str(hit.get("file_size") or ""),
        **{column: SEPARATOR.join(value or "" for value in values) for column, values in lists.items()},
    }


def _below(node: Hit, key: str, *deeper: str) -> Iterator[Hit]:
    """The leaves of nested lists, any of which may be absent or null."""
    for child in node.get(key) or ():
        yield from _below(child, *deeper) if deeper else (child,)
