"""The inputs among some files and folders, before any is read."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from omicweave.cli.cbioportal import is_study, study_entries
from omicweave.cli.entry import Entry
from omicweave.errors import InputError
from omicweave.io.containers.companions import files_of, triplets
from omicweave.io.files import expand, load_text, matching
from omicweave.io.formats import FORMATS, format_name
from omicweave.io.guess.edges import is_edge_list
from omicweave.io.layouts.registry import recognise
from omicweave.io.options import InputFile
from omicweave.io.read import one_sample
from omicweave.io.tables.rows import Sheet
from omicweave.views.order import natural
from omicweave.workflow.outdated import RESULTS

_NO_DATA = re.compile(
    r"(?:readme|licen[cs]e|sources?|notes?|changes|changelog|manifest)(?:\.(?!csv|tsv)\w+)?|"
    r".*\.(?:md|html?|pdf|png|jpe?g|svg|log|ya?ml|py|r|sh|ipynb|docx?|bam|bai|qzv|cloupe|(?:fasta|fa|fastq|fq)(?:\.gz)?)",
    re.IGNORECASE,
)
_RUN_RECORDS = re.compile(
    r"gdc_(?:sample_sheet|manifest).*|metrics_summary\.csv|molecule_info\.h5|.*\.summary"
)
# Tools write one assay in several forms: a pattern of a spare one -> the name of the one to take, and why.
_SPARE = {
    "^raw_": ("filtered_", "the filtered matrix is taken"),
    r"isoforms\.results": ("genes.results", "the genes are taken"),
    r"^quant\.sf": ("quant.genes.sf", "the genes are taken"),
    r"(?<=\.merged\.)(?:gene|transcript)_.*": ("gene_counts.tsv", "the genes' counts are taken"),
}
_FEWEST_ALIKE = 4
_DEPTH = 2


def survey(paths: Iterable[str | Path]) -> list[Entry]:
    """An entry for each input. A file that is named is never left out unread."""
    paths = [Path(path).expanduser() for path in paths]
    named = [file for path in paths if not path.is_dir() for file in expand(path)]
    found = [Entry.of(file) for file in named]
    found += [entry for path in paths if path.is_dir() for entry in _in_folder(path)]
    companions = {file for entry in found for file in files_of(entry.path) if file != entry.path}
    entries: dict[Path, Entry] = {}
    for entry in found:
        if entry.path not in companions:
            entries.setdefault(entry.path, entry)
    return _with_globs(list(entries.values()))


def _in_folder(folder: Path, depth: int = 0) -> Iterator[Entry]:
    names = natural(path.name for path in folder.glob("[!.~]*"))
    inside = [folder / name for name in names]
    for name, (spare, (preferred, why)) in product(names, _SPARE.items()):
        if (other := re.sub(spare, preferred, name)) != name and other in names:
            inside.remove(folder / name)
            yield Entry(name, folder / name, reason=why)
    files, folders = [path for path in inside if path.is_file()], [path for path in inside if path.is_dir()]
    if triplets(folder):
        yield Entry.of(folder)
    for entry in study_entries(files) if is_study(files) else map(Entry.of, files):
        entry.is_nested = depth > 0
        if _NO_DATA.fullmatch(entry.path.name):
            entry.reason = "no table, tree or network, going by the name"
        elif _RUN_RECORDS.fullmatch(entry.path.name):
            entry.reason = "a record of a download or of a run"
        yield entry
    for path in folders:
        if depth < _DEPTH and path.name not in (RESULTS.name, "case_lists", "logs"):
            yield from _in_folder(path, depth + 1)


def _with_globs(entries: list[Entry]) -> list[Entry]:
    """The entries, with one in place of many files of trees, of networks or of single samples."""
    alike = defaultdict(list)
    for entry in entries:
        if not (entry.reason or entry.content or entry.is_gene_sets) and len(entries) > 1:
            alike[*_form(entry.file()), len(entry.path.parts)].append(entry)
    globs: dict[Entry, Entry] = {}
    for (form, kind, _), group in alike.items():
        of_samples = len(group) > 1 and (
            _have_same_features(group) if form == "10x" else kind == "layout" and _holds_one_sample(group[0])
        )
        if of_samples or (kind in ("tree", "network") and len(group) >= _FEWEST_ALIKE):
            for members, pattern in _patterns(group, of_samples=of_samples):
                folder = Path(os.path.commonpath([entry.path.resolve() for entry in members]))
                globs |= dict.fromkeys(members, Entry(folder.name or form, Path(pattern)))
    return list(dict.fromkeys(globs.get(entry, entry) for entry in entries))


def _form(file: InputFile) -> tuple[str, str]:
    """A file's format, and whether it holds a "tree", a "network", a known "layout" or any "table"."""
    form = format_name(file)
    if form == "text":
        with suppress(InputError):
            if not isinstance(sheet := FORMATS[form].read(file), Sheet):
                return "newick", "tree"
            if known := recognise(sheet):
                return known[0], "layout"
            return form, "network" if is_edge_list(sheet) else "table"
    return form, FORMATS[form].kinds[0]


def _holds_one_sample(entry: Entry) -> bool:
    with suppress(InputError):
        return one_sample(entry.file()) is not None
    return False


def _have_same_features(folders: list[Entry]) -> bool:
    """Then they are samples, whose equal barcodes are different cells."""
    with suppress(InputError):
        lists = {load_text(own.features) for entry in folders for own in triplets(entry.path) if own.features}
        return len(lists) == 1
    return False


def _patterns(group: list[Entry], *, of_samples: bool) -> Iterator[tuple[list[Entry], str]]:
    """A glob for all the files or, failing that, one for those of each folder and suffix."""
    together = defaultdict(list)
    for entry in group:
        together[entry.path.parent, entry.path.suffix].append(entry)
    folders = len({entry.path.parent for entry in group})
    if (of_samples or folders in (1, len(group))) and (pattern := _pattern([entry.path for entry in group])):
        yield group, pattern
        return
    for members in together.values():
        if len(members) > 1 and (pattern := _pattern([entry.path for entry in members])):
            yield members, pattern


def _pattern(paths: list[Path]) -> str | None:
    """A glob that matches these files and no others."""
    for with_start in (False, True):
        pattern = str(
            Path(
                *(_wildcard(names, with_start) for names in zip(*(path.parts for path in paths), strict=True))
            )
        )
        if {file for own in matching(pattern) for file in files_of(own)} == {
            file for own in paths for file in files_of(own)
        }:
            return pattern
    return None


def _wildcard(names: tuple[str, ...], with_start: bool) -> str:
    if len(set(names)) == 1:
        return glob.escape(names[0])
    end = re.sub("^[^._-]*", "", _common_start([name[::-1] for name in names])[::-1])
    start = _common_start([name.removesuffix(end) for name in names]) if with_start else ""
    return f"{glob.escape(start)}*{glob.escape(end)}"


def _common_start(names: list[str]) -> str:
    return os.path.commonprefix(names)  # noqa: RUF071 (these are names, and not paths)
