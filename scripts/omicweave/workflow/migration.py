"""Results folders of earlier releases, whose records of what was written are absent or coarser."""

from pathlib import Path

from omicweave.workflow.ownership import TIMESTAMP, files_of, record_of, split_record, write_record

# Any of these files, without a record of the output that holds it, shows a study's folder to be of 0.1.0.
_MARKS = ("prepared/views.npz", "figures/captions.tsv", f"data/{TIMESTAMP}", "receipt.json")
_OF_ALL_STUDIES = ("index.html", "reproduction.tsv", "figures")
_OF_A_STUDY = (
    *("views.tsv", "membership.tsv", "needs.tsv", "dropped.tsv", "view_groups.tsv", "compare/mfa"),
    *("compare/kernel", "fusion/weave", "fusion/snf", "fusion/nglf", "fusion/nglf_literal", "fusion/mfa"),
    *("fusion/umkl", "fusion/single_views", "evaluation", "clusters.tsv", "ari.tsv", "methods.tsv"),
    *("predictions.tsv", "report.html", "settings.json"),
    # The marks come last, so that an interrupted migration is taken up again.
    *("figures", "data", "receipt.json", "prepared"),
)


def migrate(results: Path) -> None:
    """Bring the records up to date. No result is changed."""
    _adopt_unrecorded(results)
    for folder in results.glob("*/*/"):
        refine_record(folder)


def refine_record(folder: Path) -> None:
    """Give each file its own record, in a folder that one rule wrote whole up to 0.4.0."""
    if folder.name == "evaluation":
        split_record(folder)


def _adopt_unrecorded(results: Path) -> None:
    """Record the results of 0.1.0 as inherited, so that a run may move them, and never removes them."""
    studies = {
        folder
        for folder in results.glob("*/")
        for mark in _MARKS
        if (folder / mark).exists() and not record_of(folder / Path(mark).parts[0]).exists()
    }
    outputs = [results / name for name in _OF_ALL_STUDIES if studies]
    outputs += [folder / name for folder in sorted(studies) for name in _OF_A_STUDY]
    for output in outputs:
        if not record_of(output).exists() and (files := _written(output)):
            write_record(output, {file.relative_to(output).as_posix(): None for file in files})


def _written(output: Path) -> list[Path]:
    """An output's files. Among a study's figures, the list of captions tells ours from the user's."""
    if not (captions := output / "captions.tsv").is_file():
        return files_of(output)
    figures = {line.split("\t")[0] for line in captions.read_text(encoding="utf-8").splitlines()}
    names = {captions.name, *(f"{figure}.{suffix}" for figure in figures for suffix in ("pdf", "png"))}
    return [file for file in files_of(output) if file.parent == output and file.name in names]
