"""Telling a downloaded file from one that is not what its publisher describes."""

from contextlib import AbstractContextManager
from pathlib import Path

from omicweave.errors import InputError
from omicweave.io.files import reading


class WrongFile(InputError):
    """A file that is not the one wanted. The remedy depends on where it lies, so the caller adds that."""


def reading_download(path: Path, layout: str) -> AbstractContextManager[None]:
    """`reading`, for any fault: the readers of gzip, tar, R and CSV have no narrower one in common."""
    return reading(path, layout, Exception, remedy="", raises=WrongFile)


def expect(path: Path, found: int, expected: int, things: str, setting: str) -> None:
    """Raise `WrongFile` unless a file has the published number of `things`."""
    if found != expected:
        raise WrongFile(f"{path} has {found:,} {things}, where the setting `{setting}` expects {expected:,}.")
