"""Users' files: finding them, telling their format by suffix, and loading their bytes."""

import glob
import gzip
import hashlib
import io
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from omicweave.errors import InputError
from omicweave.io.containers.companions import other_parts, triplets
from omicweave.limits import free_memory, within_memory
from omicweave.views.order import natural

MAX_TEXT_BYTES = 4 * 2**30
_CHUNK_BYTES = 2**22

ANNOTATIONS = ("labels", "clinical", "survival")
"""The files of a study that score its results, and never shape them."""

# The keys are those of `formats.FORMATS`, whose readers are too slow to import for a look at a suffix.
SUFFIXES = {
    "newick": ".nwk .newick .tre .tree .trees .treefile .nw .nh .nex .nexus .nxs",
    "excel": ".xlsx .xlsm .xls .ods",
    "parquet": ".parquet .pq",
    "graphml": ".graphml",
    "gml": ".gml",
    "sif": ".sif",
    "h5ad": ".h5ad",
    "h5mu": ".h5mu",
}


def matching(pattern: str | Path) -> list[Path]:
    """The files and 10x folders, if any, that a path or glob names, in natural order.

    A file that exists is taken as it is, even if its name holds ``*`` or ``[``.
    """
    if _is_input(path := Path(pattern).expanduser()):
        return [path]
    matches = glob.glob(str(path), recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
    found = [Path(match) for match in natural(matches) if _is_input(Path(match))]
    parts = other_parts(found)
    return [own for own in found if own not in parts]


def _is_input(path: Path) -> bool:
    return path.is_file() or bool(triplets(path))


def expand(pattern: str | Path) -> list[Path]:
    """The same, but there must be one."""
    if found := matching(pattern):
        return found
    if (path := Path(pattern).expanduser()).is_dir():
        raise InputError(
            f"{pattern} is a folder. Name a file, or several with a pattern such as {path / '*.nwk'}."
        )
    raise InputError(f"No file matches {pattern}. Check the spelling; paths start from {Path.cwd()}.")


def checksum(file: Path) -> str:
    """A file's SHA-256."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def without_gz(path: Path) -> Path:
    """The path without a final ``.gz``."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def open_unpacked(path: Path) -> io.BufferedIOBase:
    """A stream of a file's bytes, unpacked if its name ends in ``.gz``."""
    return path.open("rb") if without_gz(path) == path else gzip.open(path)


def format_of(path: Path) -> str:
    """The format that a file's suffix stands for; any other suffix means delimited text."""
    suffix = without_gz(path).suffix.lower()
    return next((name for name, suffixes in SUFFIXES.items() if suffix in suffixes.split()), "text")


@contextmanager
def reading(
    path: str | Path,
    what: str,
    *faults: type[Exception],
    remedy: str = "Check that it is complete and that its suffix fits its format.",
    raises: type[Exception] = InputError,
) -> Iterator[None]:
    """Report a library's failure to read a file, an OSError or one of `faults`, as bad input.

    Parameters
    ----------
    what
        What the file should have been: "a workbook".
    raises
        The error to raise. Like InputError, it passes unchanged if the block raises it.
    """
    expected: tuple[type[Exception], ...] = (OSError, *faults)
    try:
        with within_memory(path):
            yield
    except (InputError, raises):
        raise
    except expected as error:
        reason = " ".join(str(error).split()).rstrip(".")[:200] or type(error).__name__
        raise raises(f"{path} cannot be read as {what} ({reason}). {remedy}".rstrip()) from error


def read_names(path: str | Path) -> list[str]:
    """The names that a file, or each file of a glob, lists one to a line."""
    lines = (line for file in expand(path) for line in load_text(file).splitlines())
    return list(filter(None, map(str.strip, lines)))


def load_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if its name ends in ``.gz``."""
    most = min(MAX_TEXT_BYTES, free_memory() / 2)  # what is read from a text takes about as much again
    with reading(path, "a file", EOFError, zlib.error):
        _refuse_large(path, path.stat().st_size, most)
        if without_gz(path) == path:
            return path.read_bytes()
        with gzip.open(path) as stream, io.BytesIO() as content:
            while content.write(stream.read(_CHUNK_BYTES)):
                _refuse_large(path, content.tell(), most)
            return content.getvalue()


def _refuse_large(path: Path, size: int, most: float) -> None:
    if size > most:
        limit = "the limit for a text file" if most == MAX_TEXT_BYTES else "half of the memory that is free"
        raise InputError(
            f"{path} holds more than {most / 2**30:.2g} GiB, {limit}. Keep fewer features, or save the table "
            "as Parquet or .h5ad."
        )


def load_text(path: Path) -> str:
    """The text of a file, which may be gzipped."""
    return decode(load_bytes(path), path)


def decode(data: bytes, path: Path) -> str:
    """The text of UTF-8 bytes, without a byte-order mark."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        if b"\0" in data[:4096] and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise InputError(
                f"{path} is a binary file, and its suffix names no format that is read. Give it the suffix "
                "of its format, such as .xlsx or .gz, or export it as a table of text."
            ) from error
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8 (in Excel: CSV UTF-8)."
        ) from error
