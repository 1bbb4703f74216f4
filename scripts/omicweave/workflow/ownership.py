"""Which files omicweave wrote itself. It removes or replaces no others, and none that was edited since.

Each output, a file or a folder, has a record of its files' checksums in ``.written/`` beside it. The
record is written before the output appears, so that even a killed job leaves nothing unaccounted for.
"""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from omicweave.errors import InputError, some
from omicweave.io.atomic import write_text
from omicweave.io.files import checksum

_RECORDS = ".written"
TIMESTAMP = ".snakemake_timestamp"
"""The empty file by which the workflow dates a folder."""


class Output:
    """An output's files as they are now, set against its record.

    Attributes
    ----------
    unchanged, edited
        The files that omicweave wrote.
    inherited
        Those that it takes to be its own, but has no checksum of.
    foreign
        All others.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.record = path, record_of(path)
        checksums = _recorded(path)
        self.unchanged: list[Path] = []
        self.edited: list[Path] = []
        self.inherited: list[Path] = []
        self.foreign: list[Path] = []
        for file in files_of(path):
            name = file.relative_to(path).as_posix()
            if name not in checksums or file.is_symlink():
                self.foreign.append(file)
            elif checksums[name] is None:
                self.inherited.append(file)
            else:
                (self.unchanged if checksums[name] == checksum(file) else self.edited).append(file)

    def discard(self, spared: Collection[Path] = ()) -> None:
        """Remove the unchanged files, but for the `spared` ones, whose paths are resolved."""
        unwanted = [file for file in self.unchanged if file.resolve() not in spared]
        for file in unwanted:
            file.unlink()
        if not self.inherited:
            self._forget(unwanted)

    def move(self, files: Collection[Path], target: Path) -> None:
        """Move some of the files, and the record, to the same places in `target`."""
        write_text(self.record.read_text(encoding="utf-8"), record_of(target))
        for file in files:
            place = target / file.relative_to(self.path)
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, place)
        self._forget(files)

    def _forget(self, gone: Collection[Path]) -> None:
        """Remove the record, and the folders that held nothing but what is gone."""
        if not self.record.exists():
            return
        self.record.unlink()
        if self.path.is_dir() and not self.path.is_symlink():
            (self.path / TIMESTAMP).unlink(missing_ok=True)
        for folder in sorted({file.parent for file in (self.record, *gone)}, reverse=True):
            with suppress(OSError):
                os.removedirs(folder)


def record_of(output: Path) -> Path:
    """Where an output's record lies."""
    return output.parent / _RECORDS / f"{output.name}.json"


def _recorded(output: Path) -> dict[str, str | None]:
    try:
        return json.loads(record_of(output).read_text(encoding="utf-8"))["sha256"]
    except (OSError, ValueError):
        return {}


def is_incomplete(output: Path) -> bool:
    """Whether a file that omicweave wrote has since been deleted or moved."""
    return not all((output / name).exists() for name in _recorded(output))


def recorded_outputs(folder: Path) -> Iterator[Path]:
    """The outputs that have a record, anywhere in a folder."""
    for record in sorted(folder.rglob(f"{_RECORDS}/[!.]*.json")):
        yield record.parents[1] / record.stem


def write_record(output: Path, checksums: dict[str, str | None]) -> None:
    """Claim files, named from the output (``.`` is the output itself). No checksum means inherited."""
    write_text(json.dumps({"version": 1, "sha256": checksums}, indent=1), record_of(output))


def split_record(folder: Path) -> None:
    """Turn a folder's record, if it has one, into a record for each of its files."""
    if not record_of(folder).exists():
        return
    for name, sha256 in _recorded(folder).items():
        write_record(folder / name, {".": sha256})
    (folder / TIMESTAMP).unlink(missing_ok=True)
    record_of(folder).unlink()


def files_of(path: Path) -> list[Path]:
    """The file, or all files in the folder. A link counts as a file, and is not followed."""
    if path.is_dir() and not path.is_symlink():
        return [
            file for child in sorted(path.iterdir()) if child.name != TIMESTAMP for file in files_of(child)
        ]
    return [path] if os.path.lexists(path) else []


def publish(draft: Path, output: Path, last: Collection[Path] = ()) -> None:
    """Record a finished file or folder and put it in its place, around whatever others have put there.

    The files in `last` mark a folder as whole, so they appear after the rest.
    """
    Output(output).discard()
    places = {output / file.relative_to(draft): file for file in files_of(draft)}
    refuse_to("replace", (place for place in places if os.path.lexists(place)))
    write_record(output, {file.relative_to(draft).as_posix(): checksum(file) for file in places.values()})
    for place in sorted(places, key=lambda place: place in last):
        place.parent.mkdir(parents=True, exist_ok=True)
        places[place].rename(place)


def refuse_to(action: str, files: Iterable[Path]) -> None:
    """Stop if there are any such files, which stand in the place of results."""
    if files := sorted(set(files)):
        raise InputError(
            f"This run would {action} {some(files, 10)}, which omicweave did not write, or which changed "
            "after it did. Move or rename what you want to keep, delete the rest, and run again."
        )
