"""Annotations that are also views, and so cannot confirm a result."""

from fnmatch import fnmatchcase
from pathlib import Path

from omicweave.io.files import format_of
from omicweave.report.results import Results
from omicweave.report.wording import Finding, listed, quoted

ROLES = ("labels", "clinical", "survival")


def _checksums(results: Results, pattern: str) -> set[str]:
    inputs, pattern = results.table("prepared/inputs.tsv"), str(Path(pattern).expanduser())
    own = inputs[inputs["file"] == pattern]
    if own.empty:
        own = inputs[[fnmatchcase(file, pattern) for file in inputs["file"]]]
    return set(own["sha256"])


def views_from(results: Results, role: str) -> list[str]:
    """Return the views that are the whole of the labels, clinical or survival file, or of a copy of it."""
    path = results.settings.get(role)
    # AnnData keeps its annotations apart from its values.
    if path is None or format_of(Path(path)) == "h5ad":
        return []
    own = _checksums(results, path)
    return [
        name
        for name, view in results.settings["views"].items()
        if not view.keys() & {"keep_features", "exclude_features"} and own & _checksums(results, view["path"])
    ]


def unless_circular(results: Results, role: str, finding: Finding, subject: str = "clusters") -> Finding:
    """Return the finding, under a warning in place of its headline if its annotation is also a view."""
    if not (views := views_from(results, role)):
        return finding
    reason = (
        f"The {role} file is also the view {listed(map(quoted, views))}, which shaped the {subject}, so "
        "agreement with it is circular. Remove that view for a fair test."
    )
    return Finding(
        f"The {role} file cannot confirm the {subject}", [reason, *finding.sentences], caution=True
    )
