"""The one way to a source's files: the mirror first, then earlier downloads, then the network."""

import hashlib
import itertools
import logging
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

from tqdm import tqdm

from omicweave.errors import InputError
from omicweave.io.locks import hold
from omicweave.sources.checks import WrongFile
from omicweave.sources.http.client import Client, DownloadError
from omicweave.sources.http.transfer import Remote, transfer
from omicweave.sources.registry import Settings

log = logging.getLogger(__name__)

BY_HAND = "a folder, and name that folder with `--config mirror=FOLDER`"
_MOST_LISTED = 12


class Store:
    """The folder that downloads land in, which can itself serve as another machine's mirror.

    `settings` are those of a source, which all have `parallel`, `attempts` and `first_wait`.
    `receipt` tells this study from others that download into the folder at the same time.
    """

    def __init__(self, folder: Path, mirror: Path | None, settings: Settings, receipt: Path) -> None:
        self.folder = Path(folder).expanduser()
        self.client = Client(attempts=settings["attempts"], first_wait=settings["first_wait"])
        self._title, self._parallel, self._study = settings["name"], settings["parallel"], receipt.resolve()
        self._mirrored = _files_by_name(Path(mirror).expanduser()) if mirror else {}
        self._found: dict[Remote, Path] = {}
        self._rejected: dict[Remote, str] = {}

    def find(self, remote: Remote) -> Path | None:
        """A right copy in the mirror or in the store, if there is one."""
        copies = dict.fromkeys([*self._mirrored.get(remote.place[-1], []), self._path_of(remote)])
        return self._found.get(remote) or next((path for path in copies if self._accept(remote, path)), None)

    def fetch(self, remotes: Mapping[str, Remote], *, remedy: str | None = None) -> dict[str, Path]:
        """The path of each file, after downloading those that are not at hand.

        The first file that cannot be had stops the others. The error then lists the missing
        addresses, unless `remedy` gives a better way to supply the files by hand.
        """
        with ThreadPoolExecutor(self._parallel) as pool:
            found = pool.map(self.find, remotes.values())
            missing = [remote for remote, path in zip(remotes.values(), found, strict=True) if not path]
        try:
            self._download(missing)
        except DownloadError as error:
            missing = [remote for remote in missing if remote not in self._found]
            notes = [self._rejected[remote] for remote in missing if remote in self._rejected][:3]
            raise DownloadError(" ".join([str(error), *notes, remedy or _remedy(missing)])) from error
        return {key: self._found[remote] for key, remote in remotes.items()}

    def make_room(self, remote: Remote) -> Path:
        """The file's place in the store. What lies there may be the user's, and gets an unused name."""
        path = self._path_of(remote)
        if os.path.lexists(path):
            names = (f"{path}.rejected{number or ''}" for number in itertools.count())
            aside = path.rename(next(name for name in names if not os.path.lexists(name)))
            log.warning("%s is kept as %s.", path, aside.name)
        return path

    def _path_of(self, remote: Remote) -> Path:
        return self.folder.joinpath(*remote.place)

    def _accept(self, remote: Remote, path: Path) -> bool:
        """Whether `path` is a right copy, which is then the one to use."""
        if not path.is_file():
            return False
        try:
            if damage := remote.damage(path):
                raise WrongFile(f"{path} {damage}.")
            remote.check(path)
        except WrongFile as fault:
            if self._rejected.get(remote) != (note := f"A copy is not used, since {fault}"):
                log.warning(note)
            self._rejected[remote] = note
            return False
        self._found[remote] = path
        return True

    def _download(self, remotes: Sequence[Remote]) -> None:
        sizes = [remote.size or 0 for remote in remotes]
        bar = tqdm(
            desc=f"{self._title}, {len(remotes):,} to download",
            total=sum(sizes) if all(sizes) else None,
            unit="B",
            unit_scale=True,
            delay=1,
            mininterval=0.2 if sys.stderr.isatty() else 30,
            maxinterval=60,
        )
        pool = ThreadPoolExecutor(self._parallel)
        try:
            jobs = [pool.submit(self._bring, remote, bar.update) for remote in remotes]
            wait(jobs, return_when=FIRST_EXCEPTION)
            # Of several failures, that of the earliest file is told.
            for job in [job for job in jobs if job.done()]:
                job.result()
        finally:
            self.client.cancelled.set()
            pool.shutdown(cancel_futures=True)
            self.client.cancelled.clear()
            bar.close()

    def _bring(self, remote: Remote, report: Callable[[int], object]) -> None:
        """Download under a hidden name, unless another study that wants the same file gets there first."""
        target = self._path_of(remote)
        lock = target.with_name(f".lock.{target.name}")
        with hold(lock, wait=True) as locked:
            # Bytes are never continued from another address, nor from another study without a lock.
            origin = remote.url if locked else f"{remote.url} {self._study}"
            tag = hashlib.sha256(origin.encode()).hexdigest()[:8]
            partial = target.with_name(f".partial-{tag}.{target.name}")
            try:
                if not self._accept(remote, target):
                    transfer(remote, partial, self.client, report)
                    if not self._accept(remote, target):  # without locks, it may have come meanwhile
                        self._found[remote] = partial.replace(self.make_room(remote))
                partial.unlink(missing_ok=True)
            finally:
                lock.unlink(missing_ok=True)


def _files_by_name(mirror: Path) -> dict[str, list[Path]]:
    if not mirror.is_dir():
        raise InputError(
            f"The mirror {mirror} is not a folder. Check the spelling; paths start from {Path.cwd()}."
        )
    files = defaultdict(list)
    for folder, _, names in sorted(os.walk(mirror)):
        for name in names:
            files[name].append(Path(folder, name))
    return files


def _remedy(missing: Sequence[Remote]) -> str:
    listed = " , ".join(remote.url for remote in missing[:_MOST_LISTED])
    rest = f" and {len(missing) - _MOST_LISTED:,} more" if len(missing) > _MOST_LISTED else ""
    return f"Run again later, or correct the source's settings, or save {listed}{rest} in {BY_HAND}."
