"""The one way to a source's files: the mirror first, then earlier downloads, then the network."""

import logging
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

from tqdm import tqdm

from omicweave.errors import InputError
from omicweave.sources.http.client import Client, DownloadError
from omicweave.sources.http.remote import Remote, WrongFile
from omicweave.sources.http.transfer import Transfer
from omicweave.sources.registry import Settings

log = logging.getLogger(__name__)

BY_HAND = "a folder, and name that folder with `--config mirror=FOLDER`"
_MOST_LISTED = 12


class Store:
    """The folder that downloads land in, which can itself serve as another machine's mirror.

    `settings` are those of a source, which all have `parallel`, `attempts` and `first_wait`.
    """

    def __init__(self, folder: Path, mirror: Path | None, settings: Settings) -> None:
        self.folder = Path(folder).expanduser()
        self.client = Client(attempts=settings["attempts"], first_wait=settings["first_wait"])
        self._title, self._parallel = settings["name"], settings["parallel"]
        self._mirrored = _files_by_name(Path(mirror)) if mirror else {}
        self._found: dict[Remote, Path] = {}
        self._rejected: dict[Remote, str] = {}

    def path_of(self, remote: Remote) -> Path:
        """Where a file lies once it is downloaded."""
        return self.folder.joinpath(*remote.place)

    def find(self, remote: Remote) -> Path | None:
        """A right copy in the mirror or in the store, if there is one."""
        if remote not in self._found:
            for path in dict.fromkeys([*self._mirrored.get(remote.name, []), self.path_of(remote)]):
                if path.is_file() and self._is_right(remote, path):
                    self._found[remote] = path
                    break
        return self._found.get(remote)

    def fetch(self, remotes: Sequence[Remote], *, remedy: str | None = None) -> list[Path]:
        """The path of each file, after downloading those that are not at hand.

        The first file that cannot be had stops the others. The error then lists the missing
        addresses, unless `remedy` gives a better way to supply the files by hand.
        """
        with ThreadPoolExecutor(self._parallel) as pool:
            missing = [
                remote for remote, path in zip(remotes, pool.map(self.find, remotes), strict=True) if not path
            ]
        try:
            self._download(missing)
        except DownloadError as error:
            missing = [remote for remote in missing if remote not in self._found]
            notes = [self._rejected[remote] for remote in missing if remote in self._rejected][:3]
            raise DownloadError(" ".join([str(error), *notes, remedy or _remedy(missing)])) from error
        return [self._found[remote] for remote in remotes]

    def _is_right(self, remote: Remote, path: Path) -> bool:
        try:
            if damage := remote.damage(path):
                raise WrongFile(damage)
            if remote.check:
                remote.check(path)
        except WrongFile as fault:
            self._rejected[remote] = f"The copy {path} is not used, since {fault}."
            log.warning(self._rejected[remote])
            return False
        return True

    def _download(self, remotes: Sequence[Remote]) -> None:
        if not remotes:
            return
        sizes = [remote.size for remote in remotes if remote.size is not None]
        bar = tqdm(
            desc=f"{self._title}, {len(remotes):,} to download",
            total=sum(sizes) if len(sizes) == len(remotes) else None,
            unit="B",
            unit_scale=True,
            delay=1,
            mininterval=0.2 if sys.stderr.isatty() else 30,
            maxinterval=60,
        )
        turn = threading.Lock()

        def report(change: int) -> None:
            with turn:
                bar.update(change)

        def bring(remote: Remote) -> None:
            target = self.path_of(remote)
            if remote in self._rejected and target.exists():
                # Set aside rather than deleted, since the fault may lie in a setting.
                target.replace(target.with_name(f"{target.name}.rejected"))
            if not (Transfer(remote, target, self.client, report).run() or self._is_right(remote, target)):
                raise DownloadError(f"{remote.url} is not the expected file.")
            self._found[remote] = target

        pool = ThreadPoolExecutor(self._parallel)
        try:
            jobs = [pool.submit(bring, remote) for remote in remotes]
            wait(jobs, return_when=FIRST_EXCEPTION)
            # Of several failures, that of the earliest file is told.
            for job in [job for job in jobs if job.done()]:
                job.result()
        finally:
            self.client.cancelled.set()
            pool.shutdown(cancel_futures=True)
            self.client.cancelled.clear()
            bar.close()


def _files_by_name(mirror: Path) -> dict[str, list[Path]]:
    mirror = mirror.expanduser()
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
