"""One file's way from a server into the store."""

import fcntl
import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import urllib3

from omicweave.sources.http.client import Client, DownloadError, PassingFault, cause_of
from omicweave.sources.http.remote import Remote, WrongFile

_CHUNK_BYTES = 2**16


class Transfer:
    """Fills a hidden file, from where an earlier attempt or run left off, and renames it once it is right.

    `report` is told of every change in the number of bytes held.
    """

    def __init__(self, remote: Remote, target: Path, client: Client, report: Callable[[int], object]) -> None:
        self._remote, self._target, self._client, self._report = remote, target, client, report
        # Bytes from one address are never continued from another.
        origin = hashlib.sha256(remote.url.encode()).hexdigest()[:8]
        self._partial = target.with_name(f".partial-{origin}.{target.name}")
        self._furthest = 0

    def run(self) -> bool:
        """Bring the file to the target, or raise `DownloadError`. False if another run got there first."""
        self._target.parent.mkdir(parents=True, exist_ok=True)
        while not self._target.exists():
            with self._partial.open("ab") as sink:
                # Two studies may want the same file. Some cluster file systems have no locks.
                with suppress(OSError):
                    fcntl.flock(sink, fcntl.LOCK_EX)
                try:
                    if self._is_ours(sink) and not self._target.exists():
                        self._fill(sink)
                        return True
                finally:
                    if self._is_ours(sink) and not _length(sink):
                        self._partial.unlink()
        return False

    def _is_ours(self, sink: BinaryIO) -> bool:
        """Whether the open file still bears the hidden name; whoever held the lock may have moved it."""
        return self._partial.exists() and os.path.samestat(self._partial.stat(), os.fstat(sink.fileno()))

    def _fill(self, sink: BinaryIO) -> None:
        remote = self._remote
        self._furthest = _length(sink)
        self._report(self._furthest)
        self._client.persist(remote.url, lambda: self._attempt(sink))
        try:
            if remote.check:
                remote.check(self._partial)
        except WrongFile as fault:
            self._empty(sink)
            raise DownloadError(f"{remote.url} is not the expected file: {fault}.") from fault
        os.fsync(sink)
        self._partial.replace(self._target)

    def _attempt(self, sink: BinaryIO) -> None:
        if self._remote.size is None or _length(sink) < self._remote.size:
            self._receive(sink)
        if damage := self._remote.damage(self._partial):
            self._empty(sink)
            raise PassingFault(damage)

    def _receive(self, sink: BinaryIO) -> None:
        start, size = _length(sink), self._remote.size
        with self._client.open(self._remote.url, start=start) as response:
            span = response.headers.get("Content-Range", "").removeprefix("bytes").strip()
            if response.status_code == 416 and span == f"*/{start}":
                return
            if response.status_code not in (206, 416):
                self._empty(sink)
            elif not span.startswith(f"{start}-"):
                self._empty(sink)
                raise PassingFault("the server cannot continue from where the last attempt stopped")
            try:
                for chunk in response.raw.stream(_CHUNK_BYTES, decode_content=False):
                    self._report(sink.write(chunk))
                    if self._client.cancelled.is_set():
                        raise DownloadError(f"The download of {self._remote.url} was stopped.")
                    if size is not None and _length(sink) > size:
                        return
            except urllib3.exceptions.HTTPError as error:
                raise self._broken_off(sink, cause_of(error)) from error
        total = span.rpartition("/")[2]
        if _length(sink) < (size or (int(total) if total.isdecimal() else 0)):
            raise self._broken_off(sink, f"it ended after {_length(sink):,} bytes")

    def _broken_off(self, sink: BinaryIO, reason: str) -> PassingFault:
        advanced = _length(sink) > self._furthest
        self._furthest = max(self._furthest, _length(sink))
        return PassingFault(reason, advanced=advanced)

    def _empty(self, sink: BinaryIO) -> None:
        self._report(-_length(sink))
        sink.truncate(0)


def _length(sink: BinaryIO) -> int:
    sink.flush()
    return os.fstat(sink.fileno()).st_size
