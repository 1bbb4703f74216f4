"""Searching GDC's API, page by page."""

import logging
from collections.abc import Mapping
from typing import Any

from omicweave.sources.http.client import Client, DownloadError, address
from omicweave.sources.registry import Settings

log = logging.getLogger(__name__)
Hit = Mapping[str, Any]


def search(
    client: Client, settings: Settings, what: str, project: str, conditions: Mapping[str, str], **asked: str
) -> list[Hit]:
    """Every "file" or "case" of a project whose fields meet the `conditions`; empty ones are not set."""
    url = address(settings["url"], f"{what}s")
    conditions = {"cases.project.project_id": project, **conditions}
    content = [
        {"op": "in", "content": {"field": field, "value": [value]}}
        for field, value in conditions.items()
        if value
    ]
    query = asked | {
        "filters": {"op": "and", "content": content},
        "format": "JSON",
        "sort": f"{what}_id:asc",
        "size": settings["page_size"],
    }
    hits: list[Hit] = []
    while True:
        reply = client.json(url, query | {"from": len(hits)})
        try:
            page, total = reply["data"]["hits"], int(reply["data"]["pagination"]["total"])
        except (KeyError, TypeError) as error:
            raise DownloadError(f"{url} did not answer with a list of {what}s, as GDC's API does.") from error
        hits += page
        if not page or len(hits) >= total:
            break
    # A field that GDC has withdrawn does not fail the request; this is the only sign of it.
    if reply.get("warnings"):
        log.warning("GDC warns: %s", reply["warnings"])
    if (distinct := len({hit["id"] for hit in hits})) != total:
        raise DownloadError(f"{url} announced {total:,} {what}s of {project} but listed {distinct:,}.")
    return hits


def queries(settings: Settings) -> list[tuple[str, str]]:
    """The projects and sites to ask for. Disease types are told apart later, where drops are recorded."""
    return sorted({(project["id"], project.get("primary_site", "")) for project in settings["projects"]})
