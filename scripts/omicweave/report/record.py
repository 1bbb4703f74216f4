"""What a reader needs in order to trust or repeat a study: its data, caveats, settings and versions."""

import platform
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

import omicweave
from omicweave.fusion.registry import SINGLE_VIEWS, method_named
from omicweave.io.annotation_files import BESIDE_VALUES
from omicweave.io.annotations import annotation_settings
from omicweave.io.files import format_of
from omicweave.preprocess.defaults import input_notes
from omicweave.report.results import Results
from omicweave.report.wording import Finding, clipped, count, listed, method_name, quoted

_KINDS = {"distance": "distance matrix"}
_ROUTE_TITLES = {"mfa": "MFA comparison", "kernel": "Kernel comparison"}
_PACKAGES = ("snakemake", "numpy", "scipy", "pandas", "numba", "matplotlib")
_MOST_LINES = 150
_MOST_NOTES = 40


def overview(results: Results) -> str:
    """Say what the views are: ``3 tables and 1 tree of 569 patients``."""
    kinds = results.views["kind"].value_counts(sort=False)
    views = listed(count(number, _KINDS.get(kind, kind)) for kind, number in kinds.items())
    return f"{views} of {count(len(results.membership), results.entity)}"


def findings(results: Results) -> Iterator[Finding]:
    """Yield a word on the entities that some views lack, if there are any."""
    total = len(results.membership)
    if not (partial := total - results.in_every_view):
        return
    users = [method for method in results.methods if not results.summary(method).get("left_out")]
    others = [method_name(method) for method in results.methods if method not in users]
    users = list(map(method_name, users))
    (others if results.is_published else users).extend(["the comparison of the views"] * bool(results.routes))
    sentences = [f"They are used by {listed(users)}."] if users else []
    if results.routes and not results.is_published:
        sentences.append(f"Each pair of views is judged on the {results.entities} that both hold.")
    if others:
        shared = results.in_every_view
        sentences.append(f"They are left out of {listed(others)}, where only the other {shared:,} count.")
    headline = f"{partial:,} of the {total:,} {results.entities} are missing from some view"
    yield Finding(headline, sentences, caution=2 * partial > total and bool(others or results.methods))


def _checksums(results: Results, pattern: str) -> set[str]:
    inputs, pattern = results.table("prepared/inputs.tsv"), str(Path(pattern).expanduser())
    own = inputs[inputs["file"] == pattern]
    if own.empty:
        own = inputs[[fnmatchcase(file, pattern) for file in inputs["file"]]]
    return set(own["sha256"])


def views_from(results: Results, role: str) -> list[str]:
    """Return the views that are the whole of the labels, clinical or survival file, or of a copy of it."""
    files = annotation_settings(results.settings, role)
    return list(dict.fromkeys(view for options in files for view in _views_of(results, options)))


def _views_of(results: Results, options: Mapping[str, Any]) -> list[str]:
    if format_of(Path(path := options["path"])) in ("h5ad", "h5mu"):
        return []  # AnnData keeps its annotations apart from its values
    own, formats, dropped = _checksums(results, path), results.choices("format"), results.table("dropped.tsv")

    def is_apart(name: str, view: dict[str, Any]) -> bool:
        """Whether the view has lost the file's annotations, or may have."""
        lost = set(dropped["item"][dropped["view"] == name])
        return (
            bool(view.keys() & {"keep_features", "exclude_features"})
            or view.get("format", formats.get(name)) in BESIDE_VALUES
            or lost.issuperset(options.get("variables", [None]))
        )

    views = results.settings["views"].items()
    return [
        name for name, view in views if own & _checksums(results, view["path"]) and not is_apart(name, view)
    ]


def unless_circular(results: Results, role: str, finding: Finding, subject: str = "clusters") -> Finding:
    """Return the finding, under a warning in place of its headline if its annotation is also a view."""
    if not (views := views_from(results, role)):
        return finding
    reason = (
        f"The {role} file is also the view {listed(map(quoted, views))}, which shaped the {subject}, so "
        "agreement with it is circular. Remove that view for a fair test."
    )
    return Finding(f"The {role} file cannot confirm the {subject}", [reason, *finding.sentences], True)


def notes(results: Results) -> list[tuple[str, str]]:
    """Return each stage's notes on approximations and on who was left out, as (stages, note)."""
    folders = {f"compare/{route}": _ROUTE_TITLES[route] for route in results.routes}
    folders |= {f"fusion/{method}": method_name(method) for method in results.methods}
    folders |= {f"fusion/{SINGLE_VIEWS}": "Single views"} if results.methods else {}
    stages = {note: ["Inputs"] for note in input_notes(results.table("dropped.tsv"), "set transform: none")}
    for folder, stage in folders.items():
        for note in results.table(f"{folder}/notes.tsv")["note"]:
            stages.setdefault(clipped(note, 1200), []).append(stage)
    return [(listed(where), results.worded(note)) for note, where in stages.items()][:_MOST_NOTES]


def settings_text(results: Results) -> str:
    """Return the settings as YAML, cut short if they are very long."""
    text = yaml.safe_dump(dict(results.settings), allow_unicode=True, sort_keys=False, width=200)
    lines = text.splitlines()
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"# {len(lines) - _MOST_LINES:,} more lines: see settings.json"]
    return "\n".join(lines)


def versions(results: Results) -> dict[str, str]:
    """Return the versions of the software that the study used."""
    used = [*_PACKAGES, *(name for method in results.methods for name in method_named(method).packages)]
    used += ["anndata", "scanpy"] * any(".h5" in view["path"] for view in results.settings["views"].values())
    own = {"omicweave": omicweave.__version__, "Python": platform.python_version()}
    return own | {package: version(package) for package in used}
