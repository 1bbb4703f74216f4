"""Write a study's page, and the page that lists the studies."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.atomic import write_text
from omicweave.io.results import read_table
from omicweave.report import record
from omicweave.report.answer import Placed, placed_answer
from omicweave.report.explorer import Explorer, explorers
from omicweave.report.methods_text import methods_paragraph
from omicweave.report.packing import PAGE_BYTES, plotly
from omicweave.report.page import SECTIONS, picture, pictures, render
from omicweave.report.results import Results
from omicweave.report.tables import tables
from omicweave.report.wording import listed

_PERSONAL = {"Labels": "labels", "Survival": "survival", "Clinical": "clinical values"}


def _personal(results: Results, maps: Sequence[Explorer]) -> str:
    """What the maps give away of each entity. The labels in a mere comparison are of genes or nodes."""
    held = {group for own in maps for group, _ in own.variables}
    if not results.methods and not held & {"Survival", "Clinical"}:
        return ""
    return listed(text for group, text in _PERSONAL.items() if group in held)


def write_report(
    study_folder: Path, settings: Mapping[str, Any], page: Path, saved_settings: Path
) -> list[Placed]:
    """Write one self-contained HTML page from a study's results, and the settings. Return its findings."""
    write_text(json.dumps(settings, indent=2, ensure_ascii=False), saved_settings)
    results = Results(study_folder, settings)
    shown, maps = tables(results), explorers(results)
    figures = pictures(results.folder / "figures", taken=sum(own.size for own in maps))
    findings = placed_answer(results)
    used = {part.section for parts in (findings, figures, shown) for part in parts}
    content = {
        "title": results.title,
        "entity": results.entity,
        "overview": record.overview(results),
        "findings": findings,
        "personal": _personal(results, maps),
        "sections": {name: title for name, title in SECTIONS.items() if name in used},
        "figures": figures,
        "tables": shown,
        "library": plotly() if maps else None,
        "nothing_dropped": results.table("dropped.tsv").empty,
        "notes": record.notes(results),
        "methods": methods_paragraph(results),
        "settings": record.settings_text(results),
        "versions": record.versions(results),
    }
    html = render("study.html", explorers=maps, **content)
    if (excess := len(html.encode()) - PAGE_BYTES) > 0:
        for own in reversed(maps):
            excess -= own.shed(excess)
        html = render("study.html", explorers=maps, **content)
    write_text(html, page)
    return findings


def write_answer(findings: Sequence[Placed], path: Path) -> None:
    """Write the headlines that open the page as plain text, one to a line."""
    opening = (own.finding for own in findings if own.opens)
    lines = (" ".join(f"{'Caution: ' if own.caution else ''}{own.headline}.".split()) for own in opening)
    write_text("".join(f"{line}\n" for line in lines), path)


def _card(folder: Path) -> dict[str, Any]:
    card: dict[str, Any] = {"name": folder.name, "title": folder.name, "findings": [], "figures": []}
    try:
        results = Results(folder)
        findings = [own.finding for own in placed_answer(results) if own.opens]
        card |= {"title": results.title, "overview": record.overview(results), "findings": findings}
        return card | {"figures": pictures(folder / "figures", most=1)}
    except (InputError, FileNotFoundError):  # an earlier study that the user has thinned out
        return card | {"overview": "Some of its files have been removed"}


def write_index(
    results_folder: Path, page: Path, studies: Sequence[str], scorecard: Path | None = None
) -> None:
    """Write the page that links to each study's report, with the reproduction scorecard if there is one."""
    scores = read_table(scorecard, text=True).fillna("–") if scorecard else pd.DataFrame(columns=["study"])
    folder, name = results_folder / "figures", "figure_01_workflow"
    caption = (
        "Each box is a rule; the blue ones are the stages of the papers' methods. An arrow leads to a rule "
        "that reads the output. Arrows that a longer path implies are left out, but for the one from "
        "preprocessing to alignment: a view takes it unless it is built into a tree or a network."
    )
    drawn = (folder / f"{name}.png").exists()
    html = render(
        "index.html",
        title="Results",
        studies=[_card(results_folder / study) for study in studies],
        tally=scores["status"].value_counts().to_dict() if scorecard else {},
        scores={study: rows.to_dict("records") for study, rows in scores.groupby("study", sort=False)},
        figures=[picture(folder, name, "", "Figure 1. The workflow", caption)] if drawn else [],
    )
    write_text(html, page)
