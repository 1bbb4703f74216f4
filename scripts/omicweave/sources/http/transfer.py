"""A file on a server, and its way to the disk."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import requests
import urllib3

from omicweave.errors import InputError
from omicweave.sources.checks import WrongFile
from omicweave.sources.http.client import Busy, Client, DownloadError, PassingFault, Progress, cause_of

_PLAIN_NAME = re.compile(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,229}")
_CHUNK_BYTES = 2**16


@dataclass(frozen=True)
class Remote:
    """A file on a server."""

    url: str
    place: tuple[str, ...]  # its folders and its name within the store
    size: int | None = None
    md5: str | None = None
    check: Callable[[Path], object] = lambda path: None  # raises `WrongFile` for a copy of another layout

    def __post_init__(self) -> None:
        for part in self.place:
            if not _PLAIN_NAME.fullmatch(part):
                raise InputError(
                    f"{self.url} goes by the name {part!r}, which is not a plain file name, so it is not "
                    "downloaded. Check the source's address, and its manifest if you gave one."
                )

    def damage(self, path: Path) -> str | None:
        """How a copy differs from the stated size or checksum; None if it does not."""
        if self.size is not None and (size := path.stat().st_size) != self.size:
            return f"has {size:,} bytes instead of {self.size:,}"
        if self.md5 is not None:
            with path.open("rb") as stream:
                md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
            if md5 != self.md5.lower():
                return f"has the MD5 {md5} instead of {self.md5}"
        return None


def transfer(remote: Remote, partial: Path, client: Client, report: Callable[[int], object]) -> None:
    """Fill `partial`, from where an earlier attempt or run left off, or raise `DownloadError`.

    `report` is told of every change in the number of bytes held.
    """

    furthest = partial.stat().st_size if partial.exists() else 0

    def empty() -> None:
        report(-sink.tell())
        sink.truncate(sink.seek(0))

    def receive() -> None:
        # The plain request tells the size, which a closed range needs, and serves if the range is refused.
        with client.open(remote.url) as whole:
            size = remote.size or whole.raw.length_remaining or 0
            if not (rest := _open_rest(client, remote.url, sink.tell(), size)):
                empty()
            else:
                whole.close()
            with rest or whole as reply:
                for chunk in reply.raw.stream(_CHUNK_BYTES, decode_content=False):
                    report(sink.write(chunk))
                    if client.cancelled.is_set():
                        raise DownloadError(f"The download of {remote.url} was stopped.")
                    if 0 < size < sink.tell():
                        break
        if sink.tell() < size:
            raise urllib3.exceptions.ProtocolError(f"it ended after {sink.tell():,} bytes")

    def attempt() -> None:
        nonlocal furthest
        try:
            if remote.size is None or sink.tell() < remote.size:
                receive()
        except urllib3.exceptions.HTTPError as error:
            fault = Progress if sink.tell() > furthest else PassingFault
            furthest = max(furthest, sink.tell())
            raise fault(cause_of(error)) from error
        sink.flush()
        if damage := remote.damage(partial):
            empty()
            raise PassingFault(f"it {damage}")

    try:
        with partial.open("ab") as sink:
            report(furthest)
            client.persist(remote.url, attempt)
            os.fsync(sink)
        remote.check(partial)
    except WrongFile as fault:
        partial.unlink()
        raise DownloadError(f"{remote.url} is not the expected file: {fault}") from fault
    except DownloadError:
        if not partial.stat().st_size:
            partial.unlink()
        raise


def _open_rest(client: Client, url: str, start: int, size: int) -> requests.Response | None:
    """The bytes from `start` on, as a closed range like those of GDC's own client. None if not to be had."""
    if not 0 < start < size:
        return None
    try:
        reply = client.open(url, span=f"{start}-{size - 1}")
    except Busy:
        raise
    except (DownloadError, PassingFault):  # The server has just offered the whole file, so this is a refusal.
        return None
    if reply.status_code == 206 and re.match(rf"(bytes)?\s*{start}-", reply.headers.get("Content-Range", "")):
        return reply
    reply.close()
    return None
