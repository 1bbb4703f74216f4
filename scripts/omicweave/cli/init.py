"""A study's config, drafted from its files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from omicweave.cli.annotation_choice import Choice
from omicweave.cli.assembly import Study, assemble
from omicweave.cli.entry import Entry
from omicweave.cli.gene_sets import fitting_gene_sets
from omicweave.cli.inspection import inspect
from omicweave.cli.survey import survey
from omicweave.cli.yaml_lines import Settings, block, comment, commented_out, indented, quoted, setting
from omicweave.errors import InputError, some
from omicweave.io.guess.roles import batch_columns

HEADING = "Drafted by omicweave init. Each comment explains a guess: check it, then use omicweave run."
_MANY_VIEWS, _MOST_LISTED = 20, 40
_WHY_MATCH = {
    "patient": "some files have TCGA patients; each keeps one tumour sample",
    "sample": "the TCGA barcodes differ in form, and are cut to the sample",
}
_WHY_ANNOTATION = {
    "samples": "gives the patient of each sample",
    "event": "1 if it happened, 0 if the time is censored",
}
_PROMPTS = {
    "name": ("overall survival", "say which end point this is"),
    "unit": ("days", "or months or years, for the axes"),
}


class Draft(NamedTuple):
    """A config, and the sentences to tell its user."""

    text: str
    messages: list[str]
    runs: bool
    """False if every view waits for an answer."""


def draft_config(paths: Iterable[str | Path], name: str) -> Draft:
    """The config of one study of these files or folders, with a comment on each guess."""
    found = survey(paths)
    entries = inspect([entry for entry in found if not entry.is_gene_sets])
    study = assemble(entries)
    gmt_files = [entry for entry in found if entry.is_gene_sets]
    study = study._replace(gene_sets=fitting_gene_sets(gmt_files, study.views))
    left_out = _left_out([*entries, *gmt_files], study)
    if not study.views and not study.waiting:
        fault = "None of the files holds a view. Name at least one table, tree, network or matrix."
        raise InputError(" ".join([fault, *left_out, *_taken(study)]))
    views = [line for entry in study.views for line in _view_lines(entry)]
    for entry in study.waiting:  # with no other view it stays in, and a run asks again
        own = _view_lines(entry)
        views += comment(f"TO DO: {entry.reason}") + (commented_out(own) if study.views else own)
    lines = ["views:", *indented(views), *_annotation_lines(study), *_analysis_lines(study)]
    studies = [f"{quoted(name)}:", *indented(lines), *_split_lines(study, name)]
    above = [line for text in (HEADING, *left_out) for line in comment(text)]
    questions = [f"TO DO: {entry.reason}" for entry in study.waiting]
    questions += [f"TO DO, for {choice.role}: {choice.fault}" for choice in study.annotations if choice.fault]
    text = "\n".join([*above, "studies:", *indented(studies), ""])
    return Draft(text, [*_taken(study), *left_out, *questions], runs=bool(study.views))


def _view_lines(entry: Entry) -> list[str]:
    stated: Settings = {key: (value, "") for key, value in {"path": str(entry.path), **entry.options}.items()}
    return block(quoted(entry.name), stated | entry.settings)


def _annotation_lines(study: Study) -> list[str]:
    lines = []
    for choice in study.annotations:
        own = _file_lines(choice.role, choice, "scores the clusters; only files under views shape them")
        if choice.table is not None:
            lines += own
        elif choice.fault:
            lines += comment(f"TO DO: {choice.fault}") + commented_out(own)
    # Without a clinical file, that of the labels may hold the batches.
    holder = study.used.get("clinical") or study.used.get("labels")
    if holder and (batches := batch_columns(holder.table)):
        lines += _file_lines("clinical", holder, "for its batches") * (holder.role == "labels")
        lines.append(setting("batch", batches, "the report warns if the clusters follow one of these"))
        lines += commented_out([setting("remove", batches, "takes them out of every table before fusing")])
    if study.gene_sets:
        lines.append(setting("gene_sets", list(study.gene_sets), "tested for enrichment in each cluster"))
    return lines + (
        [setting("match", study.match, _WHY_MATCH[study.match])] if study.match != "exact" else []
    )


def _file_lines(key: str, choice: Choice, why: str) -> list[str]:
    if len(choice.setting) == 1:
        return [setting(key, choice.setting["path"], why)]
    if choice.further:
        ends = (choice.setting, *choice.further)
        prompts = [", ".join(f"{name}: {_PROMPTS[name][0]}" for name in _unstated(own)) for own in ends]
        lines = [
            f"- {quoted(own)}" + f"  # for the figures, add the like of {prompt}" * bool(prompt)
            for own, prompt in zip(ends, prompts, strict=True)
        ]
        return [f"{key}:  # {why}", *indented(lines)]
    settings = {name: (own, _WHY_ANNOTATION.get(name, "")) for name, own in choice.setting.items()}
    unstated = [setting(name, *_PROMPTS[name]) for name in _unstated(choice.setting)]
    return [*block(key, settings, why), *indented(commented_out(unstated))]


def _unstated(given: Mapping[str, object]) -> list[str]:
    """What the columns of an end point do not tell."""
    return [name for name in _PROMPTS if "time" in given and name not in given]


def _analysis_lines(study: Study) -> list[str]:
    views, kinds = sum(entry.views for entry in study.views), {entry.kind for entry in study.views}
    lines = []
    if views == 1 and not study.waiting and not study.views[0].groups:
        lines.append("compare: {routes: []}  # one view is compared with nothing; remove this if you add one")
    if views > 1 and kinds == {"tree"}:
        lines.append("# compare: {outgroup: TAXON}  # roots the consensus of phylogenies")
    needs_clusters = study.used.keys() - {"labels"} or study.gene_sets
    if views > 1 and (kinds <= {"tree", "network"} or views > _MANY_VIEWS) and not needs_clusters:
        return [*lines, "methods: []  # these views are only compared; [weave] also clusters their IDs"]
    return [*lines, *fusion_lines()]


def fusion_lines() -> list[str]:
    """The default method, and how to ask for others."""
    return [
        "methods: [weave]  # add any of snf, nglf, mfa, umkl to see them side by side",
        "# clusters: [3, 4, 5]  # 2 to 10 when absent; the best supported leads",
    ]


def _split_lines(study: Study, name: str) -> list[str]:
    """Groups of cells give views of the genes, which share no entity with the rest: a study of their own."""
    if not (cells := [entry for entry in study.views if entry.groups]):
        return []
    entry = max(cells, key=lambda own: len(own.features))
    split: Settings = {"split_by": (entry.groups[0], f"one of {some(entry.groups)}"), "build": ("tree", "")}
    lines = ["views:", *indented(_view_lines(replace(entry, settings=split))), "methods: []"]
    hint = comment("To compare groups of cells by a tree of genes each, add this study:")
    return hint + commented_out([f"{quoted(f'{name}_groups')}:", *indented(lines)])


def _taken(study: Study) -> list[str]:
    views = [
        f"View {entry.name}: {entry.size}, with IDs such as {some(entry.ids[:2])}." for entry in study.views
    ]
    annotations = [
        f"{role.capitalize()}: {choice.entry.path}, for {len(choice.table):,} samples"
        + f", with {len(choice.further) + 1} end points" * bool(choice.further)
        + "."
        for role, choice in study.used.items()
        if choice.table is not None
    ]
    return [*views, *annotations, *(f"Gene sets: {path}." for path in study.gene_sets)]


def _left_out(entries: list[Entry], study: Study) -> list[str]:
    """A sentence for each reason."""
    by_reason = defaultdict(list)
    for entry in entries:
        if entry.reason and not entry.is_open:
            reason = (
                entry.reason.replace(f"{entry.path} ", "it ", 1).removeprefix(f"{entry.path}, ").rstrip(".")
            )
            by_reason[reason].append(entry)
        elif entry.fault_of_values:
            by_reason[f"as a view only. {entry.fault_of_values.rstrip('.')}"].append(entry)
    used = [choice.entry for choice in study.used.values()]
    for role, entry, _, _, fault, _ in study.annotations:
        if entry not in used and not fault:
            by_reason[f"a study takes one {role} file"].append(entry)
    return [f"Left out {_listed(own)}: {reason}." for reason, own in by_reason.items()]


def _listed(entries: list[Entry]) -> str:
    """The entries' files, with a folder named only where it changes."""
    names, folder = [], None
    for entry in entries:
        path = entry.path.name if entry.path.parent == folder else str(entry.path)
        names.append(" ".join([path, *entry.options.values()]))
        folder = entry.path.parent
    return some(names, _MOST_LISTED, quote=False)
