"""What a reader needs in order to trust or repeat a study: its data, caveats, settings and versions."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

import yaml

import omicweave
from omicweave.report.results import Results
from omicweave.report.wording import Finding, clipped, count, listed, method_name

_KINDS = {"distance": "distance matrix"}
_PACKAGES = ("snakemake", "numpy", "scipy", "pandas", "numba", "matplotlib")
_MOST_LINES = 150
_MOST_NOTES = 40


def overview(results: Results) -> str:
    """Say what the views are: ``3 tables and 1 tree of 569 entities``."""
    kinds = results.views["kind"].value_counts(sort=False)
    views = listed(count(number, _KINDS.get(kind, kind)) for kind, number in kinds.items())
    return f"{views} of {count(len(results.membership), 'entity')}"


def findings(results: Results) -> Iterator[Finding]:
    """Yield a word on the entities that some views lack, if there are any."""
    total = len(results.membership)
    if not (partial := total - results.compared):
        return
    users = [method for method in results.methods if not results.summary(method).get("left_out")]
    others = [method_name(method) for method in results.methods if method not in users]
    others += ["the comparison of the views"] * bool(results.routes)
    sentences = [f"They are used by {listed(map(method_name, users))}."] * bool(users)
    sentences += [
        f"They are left out of {listed(others)}, where only the other {total - partial:,} count."
    ] * bool(others)
    yield Finding(
        f"{partial:,} of the {total:,} entities are missing from some view", sentences, 2 * partial > total
    )


def notes(results: Results) -> list[tuple[str, str]]:
    """Return each stage's notes on approximations and on who was left out, as (stages, note)."""
    folders = {
        f"compare/{route}": f"{'MFA' if route == 'mfa' else 'Kernel'} route" for route in results.routes
    }
    folders |= {f"fusion/{method}": method_name(method) for method in results.methods}
    folders |= {"fusion/single_views": "Single views"} if results.methods else {}
    stages: dict[str, list[str]] = {}
    for folder, stage in folders.items():
        for note in results.table(f"{folder}/notes.tsv").get("note", ()):
            stages.setdefault(clipped(note, 1200), []).append(stage)
    return [(listed(where), note) for note, where in stages.items()][:_MOST_NOTES]


def settings_text(results: Results) -> str:
    """Return the settings as YAML, cut short if they are very long."""
    lines = yaml.safe_dump(
        dict(results.settings), allow_unicode=True, sort_keys=False, width=200
    ).splitlines()
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"# {len(lines) - _MOST_LINES:,} more lines: see settings.json"]
    return "\n".join(lines)


def versions(results: Results) -> dict[str, str]:
    """Return the versions of the software that the study used."""
    used = list(_PACKAGES)
    used += ["torch"] * any(method.startswith("nglf") for method in results.methods)
    used += ["anndata", "scanpy"] * any(".h5" in view["path"] for view in results.settings["views"].values())
    return {"omicweave": omicweave.__version__, "Python": platform.python_version()} | {
        package: version(package) for package in used
    }
