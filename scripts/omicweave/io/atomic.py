"""Writing that an interruption cannot leave half done."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Give a path of the same name, in a hidden folder beside `path` that is gone afterwards."""
    for leftover in path.parent.glob(".partial.*.*"):
        _, _, writer, name = leftover.name.split(".", 3)
        if name == path.name and writer.isdigit() and not _is_another_process(int(writer)):
            shutil.rmtree(leftover, ignore_errors=True)
    folder = path.with_name(f".partial.{os.getpid()}.{path.name}")
    folder.mkdir(parents=True)
    try:
        yield folder / path.name
    finally:
        shutil.rmtree(folder)


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Give a hidden path to write a file to, which becomes `path` only on success."""
    with draft_of(Path(path)) as draft:
        yield draft
        draft.replace(path)


def write_text(text: str, path: str | Path) -> None:
    """Write a text file in UTF-8."""
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _is_another_process(pid: int) -> bool:
    """A job can outlive a killed workflow, and must keep what it is writing."""
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return pid != os.getpid()
