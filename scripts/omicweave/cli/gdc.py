"""A subtype study's config, drafted from what GDC lists for a project."""

import pandas as pd

from omicweave.cli.init import HEADING, Draft, fusion_lines
from omicweave.cli.inspection import MOST_VARIABLE
from omicweave.cli.yaml_lines import Settings, block, comment, indented, quoted, setting
from omicweave.errors import InputError, some
from omicweave.ledger import Ledger
from omicweave.sources.gdc.cases import SURVIVAL, list_cases
from omicweave.sources.gdc.listing import ASSAYS, list_files
from omicweave.sources.gdc.patients import FILES, describe_patients
from omicweave.sources.gdc.tumours import choose_tumours
from omicweave.sources.http.client import Client, DownloadError
from omicweave.workflow import SNAKEFILE
from omicweave.workflow.config import load_studies

_COUNTS: Settings = {"entities": ("columns", ""), "assay": ("counts", "")}
_VIEWS: dict[str, Settings] = {
    "mrna": _COUNTS | MOST_VARIABLE,
    "mirna": _COUNTS | {"min_mean": (1, "leaves out those that are hardly expressed")},
    "methylation": {"entities": ("columns", ""), "assay": ("methylation", "")} | MOST_VARIABLE,
    "copy_number": {"format": ("seg", "")},
    "mutations": {"format": ("maf", "")},
}
_FEWEST_PATIENTS, _FEWEST_DEATHS, _FEWEST_DEATHS_TO_ADJUST = 10, 5, 20
_MOSTLY = 0.8


def draft_gdc_config(project: str, name: str, url: str | None = None) -> Draft:
    """The config of a project's study. GDC is asked for its lists, and no file is fetched."""
    source = {"name": "gdc", "projects": [{"id": project}], **({"url": url} if url else {})}
    chosen, cases = _ask(source)
    sizes = chosen["assay"].value_counts().reindex(list(ASSAYS), fill_value=0)
    assays = list(sizes.index[sizes >= max(sizes.max() / 2, _FEWEST_PATIENTS)])
    if not assays:
        raise InputError(
            f"GDC lists open files of {some(ASSAYS, quote=False)} for the tumours of at most {sizes.max()} "
            f"patients of {project!r}. Check the spelling against GDC's portal, as in TCGA-LUAD."
        )
    chosen = chosen[chosen["assay"].isin(assays)]
    clinical, survival = describe_patients(chosen, cases)
    survival, data = survival.dropna(), f"results/{name}/data"
    views = [
        line
        for assay in assays
        for line in block(
            assay, {"path": (f"{data}/{FILES[assay]}", "")} | _VIEWS[assay], f"{sizes[assay]:,} patients"
        )
    ]
    fetched: Settings = {key: (value, "") for key, value in source.items()}
    lines = [
        setting("title", f"Subtypes of {project}"),
        setting("noun", "patient"),
        *block("source", fetched | {"per_patient": (assays, "to leave one out, remove its view too")}),
        "views:",
        *indented(views),
        *_clinical_lines(clinical, f"{data}/clinical.tsv"),
        *_survival_lines(survival, clinical, f"{data}/survival.tsv"),
        "# gene_sets: hallmarks.gmt  # a GMT file of gene symbols, for pathways",
        *["compare: {routes: []}  # one view is compared with nothing"] * (len(assays) == 1),
        *fusion_lines(),
    ]
    notes = [
        f"Left out {assay}: only {size:,} patients have it."
        for assay, size in sizes.drop(assays).items()
        if size
    ] + _mixed_sites(clinical)
    above = [line for text in (HEADING, *notes) for line in comment(text)]
    gigabytes = pd.to_numeric(chosen["size"]).sum() / 1e9
    messages = [
        *(f"View {assay}: {sizes[assay]:,} patients." for assay in assays),
        f"Survival: {len(survival):,} patients, of whom {survival['os_status'].sum():,.0f} died.",
        *notes,
        f"The run will download {len(chosen):,} files, {gigabytes:.1f} GB in all.",
    ]
    text = "\n".join([*above, "studies:", *indented([f"{quoted(name)}:", *indented(lines)]), ""])
    return Draft(text, messages, runs=True)


def _ask(source: dict) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The files that a run would choose if it took every assay, and the project's cases."""
    study = {"source": source | {"per_patient": list(ASSAYS)}, "views": {"any": {"path": "any"}}}
    settings = load_studies({"studies": {"gdc": study}}, SNAKEFILE.parent / "config").settings["gdc"][
        "source"
    ]
    client = Client(attempts=settings["attempts"], first_wait=settings["first_wait"])
    try:
        manifest, cases = list_files(client, settings, required=False), list_cases(client, settings)
    except DownloadError as error:
        raise DownloadError(
            f"{error} Only GDC can tell which data the project has: run this on a machine that reaches it. "
            "docs/downloads.md tells how to move the study to one that does not."
        ) from error
    return choose_tumours(manifest, settings["projects"], Ledger()), cases


def _clinical_lines(clinical: pd.DataFrame, path: str) -> list[str]:
    if clinical.columns.empty:
        return []
    lines = [setting("clinical", path, ", ".join(clinical))]
    if batches := list(clinical.filter(regex="^tumour$|_plate$")):
        lines.append(setting("batch", batches, "the report warns if the clusters follow one of these"))
    if plates := list(clinical.filter(like="_plate")):
        lines += comment(f"If they follow a plate, add to that view a line such as remove: [{plates[0]}]")
    return lines


def _survival_lines(survival: pd.DataFrame, clinical: pd.DataFrame, path: str) -> list[str]:
    time, event = SURVIVAL
    if (deaths := int(survival[event].sum())) < _FEWEST_DEATHS:
        return comment(f"Survival is not tested, since GDC gives the time of {deaths} deaths.")
    stated = {"path": path, "name": "overall survival", "unit": "months", "time": time, "event": event}
    lines = block("survival", {key: (value, "") for key, value in stated.items()}, f"{deaths:,} deaths")
    # The adjusted model loses every patient who lacks a covariate.
    known = clinical.loc[survival.index].filter(["age", "stage"]).notna().mean()
    if deaths >= _FEWEST_DEATHS_TO_ADJUST and (covariates := list(known.index[known >= _MOSTLY])):
        lines.append(setting("adjust", covariates, "do the clusters tell more about survival than these?"))
    return lines


def _mixed_sites(clinical: pd.DataFrame) -> list[str]:
    if "primary_site" not in clinical:
        return []
    shares = clinical["primary_site"].value_counts(normalize=True)
    return [
        f"The tumours are of several sites ({some(shares.index, 3)}), which the clusters may merely tell "
        "apart. To study one, add its primary_site beside the project's id."
    ] * bool(shares.max() < _MOSTLY)
