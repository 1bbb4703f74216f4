"""One row of a manifest, and whether it belongs to the cohort."""

from collections.abc import Iterable, Mapping, Sequence

from omicweave.ledger import Ledger
from omicweave.sources.gdc.listing import SEPARATOR

File = Mapping[str, str]
Projects = Sequence[Mapping[str, str]]

UNSTATED = ("", "Unknown", "Not Reported")


class Unfit(Exception):
    """Why a file is not part of the cohort."""


def check_case(file: File, projects: Projects) -> None:
    """Raise `Unfit` unless the file is of one case, which an entry of `projects` asks for."""
    if not file["case"] or SEPARATOR in file["case"]:
        raise Unfit("it does not belong to exactly one case")
    entries = [project for project in projects if project["id"] == file["project"]]
    if not entries:
        raise Unfit(f"its project is {file['project']!r}")
    for field in ("primary_site", "disease_type"):
        entries = [entry for entry in entries if entry.get(field, file[field]).lower() == file[field].lower()]
        if not entries:
            raise Unfit(f"its {field.replace('_', ' ')} is {file[field]!r}")


def parts(file: File, column: str) -> list[str]:
    """The value of each of the file's samples or aliquots."""
    return file[column].split(SEPARATOR)


def drop(files: Iterable[File], reason: str, ledger: Ledger) -> None:
    """Record why files are not used."""
    for file in files:
        ledger.add(file["assay"], "file", [f"{file['sample'] or file['case']} {file['id']}".strip()], reason)


def drop_replicates(files: Iterable[File], kept: File, ledger: Ledger) -> None:
    """Record that one of a sample's files stands for the others."""
    others = (file for file in files if file is not kept)
    drop(others, f"a replicate of {kept['aliquot'] or kept['id']}", ledger)
