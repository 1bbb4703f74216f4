"""Formats that are spread over several files. The workflow asks before any job runs, so imports are light."""

import glob
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_NAME = re.compile(r"(.*)(matrix|barcodes|features|genes|peaks)(.*)\.(mtx|tsv|bed)(?:\.gz)?", re.IGNORECASE)
_ROLES = {
    "matrix.mtx": "matrix",
    "barcodes.tsv": "barcodes",
    **dict.fromkeys(("features.tsv", "genes.tsv", "peaks.bed"), "features"),
}
_UUID = re.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Triplet(NamedTuple):
    """The files of one matrix from Cell Ranger; a missing one is None."""

    matrix: Path
    barcodes: Path | None = None
    features: Path | None = None


def sample_and_role(file: Path) -> tuple[str, str | None]:
    """What GEO puts around the name of a file of a `Triplet`, and which of them it is."""
    if found := _NAME.fullmatch(file.name):
        sample = found[1].rstrip("._-") + found[3]
        return sample.strip("._-"), _ROLES.get(f"{found[2]}.{found[4]}".lower())
    sample, is_matrix = re.subn(r"(?i)\.mtx(?:\.gz)?$", "", file.name)
    return sample, "matrix" if is_matrix else None


def triplets(path: Path) -> list[Triplet]:
    """The one of a ``matrix.mtx``, or those of a folder or a glob of folders; if any are complete, those."""
    if "*" in str(path) and not path.exists():
        folders = sorted(glob.glob(f"{path}/", recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)
        return [triplet for folder in folders for triplet in triplets(Path(folder))]
    if not (path.is_dir() or (sample_and_role(path)[1] == "matrix" and path.is_file())):
        return []
    samples: dict[str, dict[str, Path]] = {}
    for file in sorted((path if path.is_dir() else path.parent).glob("[!.]*")):
        sample, role = sample_and_role(file)
        if role and file.is_file():
            samples.setdefault(sample, {})[role] = file
    if path.is_file():
        return [Triplet(**samples.get(sample_and_role(path)[0], {}) | {"matrix": path})]
    found = [Triplet(**files) for files in samples.values() if "matrix" in files]
    return list(filter(all, found)) or found


def files_of(path: Path) -> list[Path]:
    """The files that are read when this path is named."""
    if found := triplets(path):
        return [file for triplet in found for file in triplet if file]
    if path.suffix == ".bed":
        return [path, *(file for suffix in (".bim", ".fam") if (file := path.with_suffix(suffix)).is_file())]
    # Listing the folder for each of thousands of trees would be slow, so a study must show by a name.
    is_in_study = path.name.startswith("data_") or (path.parent / "meta_study.txt").is_file()
    meta = cbioportal_meta_file(path) if is_in_study else None
    return [path, *filter(None, (meta, sequenced_cases(path), gdc_sample_sheet(path)))]


def cbioportal_meta(meta: Path) -> dict[str, str]:
    """The fields of one of a study's meta files."""
    with suppress(OSError), meta.open(errors="replace") as text:
        return dict(re.findall(r"(?m)^(\w+):[ \t]*(.*?)\s*$", text.read(2**16)))
    return {}


def cbioportal_meta_file(path: Path) -> Path | None:
    """The file of a cBioPortal study that says what this one holds."""
    metas, name = sorted(path.parent.glob("*meta*.txt")), path.name.removesuffix(".gz")
    return next((meta for meta in metas if cbioportal_meta(meta).get("data_filename") == name), None)


def other_parts(paths: Iterable[Path]) -> set[Path]:
    """PLINK's .bim and 10x's barcodes, which are read with the file that they belong to."""
    leading = (path for path in paths if path.name.endswith((".bed", ".mtx", ".mtx.gz")))
    return {file for path in leading for file in files_of(path) if file != path}


def sequenced_cases(path: Path) -> Path | None:
    """The list of a cBioPortal study that names all samples of its file of mutations."""
    cases = path.parent / "case_lists" / "cases_sequenced.txt"
    return cases if re.search("(?i)mutation|maf", path.name) and cases.is_file() else None


def gdc_sample_sheet(path: Path) -> Path | None:
    """The newest sheet in or beside a download from the GDC, which has a folder for each file."""
    folders = path.absolute().parents[1:3] if _UUID.fullmatch(path.parent.name) else []
    sheets = (max(folder.glob("gdc_sample_sheet*.tsv"), default=None) for folder in folders)
    return next(filter(None, sheets), None)


def starts_with(path: Path, *signatures: bytes) -> bool:
    """Whether a path is a file that starts in one of these ways."""
    with suppress(OSError), path.open("rb") as stream:
        return stream.read(max(map(len, signatures))).startswith(signatures)
    return False
