"""A file to download: its address, its name, and how to tell that a copy is right."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from omicweave.errors import InputError

_PLAIN_NAME = re.compile(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,229}")


class WrongFile(InputError):
    """A whole file that is not the one wanted. The message says how, and leaves the name to the caller."""


@dataclass(frozen=True)
class Remote:
    """A file on a server.

    Attributes
    ----------
    place
        Its folders and its name within the store.
    size, md5
        What the publisher states, if anything.
    check
        Reads a copy and raises `WrongFile` if it has not the published layout.
    """

    url: str
    place: tuple[str, ...]
    size: int | None = None
    md5: str | None = None
    check: Callable[[Path], object] | None = None

    def __post_init__(self) -> None:
        for part in self.place:
            if not _PLAIN_NAME.fullmatch(part):
                raise InputError(
                    f"{self.url} goes by the name {part!r}, which is not a plain file name, so it is not "
                    "downloaded. Check the source's address, and its manifest if you gave one."
                )

    @property
    def name(self) -> str:
        return self.place[-1]

    def damage(self, path: Path) -> str | None:
        """How a copy differs from the stated size or checksum; None if it does not."""
        if self.size is not None and (size := path.stat().st_size) != self.size:
            return f"it has {size:,} bytes instead of {self.size:,}"
        if self.md5 is not None:
            with path.open("rb") as stream:
                md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
            if md5 != self.md5.lower():
                return f"its MD5 is {md5} instead of {self.md5}"
        return None


def address(base: str, *parts: str) -> str:
    """Join a base address, with or without its last slash, and what follows it."""
    return "/".join([base.rstrip("/"), *parts])


def expect(found: int, expected: int, things: str, setting: str) -> None:
    """Raise `WrongFile` unless a file has the published number of `things`."""
    if found != expected:
        raise WrongFile(f"it has {found:,} {things}, where the setting `{setting}` expects {expected:,}")


@contextmanager
def parsing(layout: str) -> Iterator[None]:
    """Turn a parser's failure into `WrongFile`; `layout` says what the file should have been."""
    try:
        yield
    except (WrongFile, MemoryError):
        raise
    except Exception as error:  # gzip, tar, R and CSV readers have no narrower base in common
        reason = " ".join(str(error).split()).rstrip(".")[:120] or type(error).__name__
        raise WrongFile(f"it cannot be read as {layout} ({reason})") from error
