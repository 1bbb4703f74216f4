"""One job: its messages go to its log, a fault is one paragraph, and its outputs appear only when whole."""

import atexit
import gc
import logging
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

from omicweave.errors import InputError
from omicweave.io.atomic import draft_of
from omicweave.workflow.ownership import publish

_FAULT = "Error: "
_NEEDS_MEMORY = "Give it more, or keep fewer features or samples."


@contextmanager
def job(log: str, outputs: Mapping[str, str]) -> Iterator[SimpleNamespace]:
    """Give, under each output's name, the path to write it to. On success they take their places."""
    spare_the_collector()
    paths = {name: Path(path) for name, path in outputs.items()}
    # A file that is named within a folder is written with that folder.
    within = [path for path in paths.values() if path.parent in paths.values()]
    with _logged(log), ExitStack() as stack:
        drafts = {
            name: stack.enter_context(draft_of(path)) for name, path in paths.items() if path not in within
        }
        yield SimpleNamespace(**drafts)
        for name, draft in drafts.items():
            publish(draft, paths[name], last=within)


def spare_the_collector() -> None:
    """Keep it from searching what is loaded, now and at exit, which takes a fifth of a short job."""
    gc.freeze()
    atexit.register(gc.freeze)


@contextmanager
def _logged(path: str) -> Iterator[None]:
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", format="%(message)s", force=True)
    logging.captureWarnings(True)
    log = logging.getLogger("omicweave")
    log.setLevel(logging.INFO)
    start = time.perf_counter()
    try:
        yield
    except Exception as error:  # the run shows the logs' faults when it ends
        is_foreseen = isinstance(error, InputError | MemoryError)
        log.error("%s%s", _FAULT, " ".join(_explained(error, path).split("\n")), exc_info=not is_foreseen)
        sys.exit(1)
    log.info("Finished in %.1f s.", time.perf_counter() - start)


def _explained(error: Exception, log: str) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"{log}: The job ran out of memory. {_NEEDS_MEMORY}"
    if isinstance(error, OSError):
        return f"{log}: The system refused the job ({error}). Check the disk's free space and permissions."
    return (
        f"omicweave failed in a way that it should not ({type(error).__name__}: {error}). "
        f"Please report this with {log}, which has the details."
    )


def note_kill(log: str) -> None:
    """Add the fault that a killed job could not write."""
    with Path(log).open("a", encoding="utf-8") as file:
        print(
            f"{_FAULT}{log}: The job was killed, most likely for want of memory. {_NEEDS_MEMORY}", file=file
        )


@contextmanager
def ending_on_fault() -> Iterator[None]:
    """End the program with one paragraph, and no traceback, on a fault in the input."""
    try:
        yield
    except InputError as error:
        sys.exit(paragraph(str(error)))


def paragraph(fault: str) -> str:
    """A fault as it is shown in a terminal."""
    return "\n" + textwrap.fill(_FAULT + fault, 100, break_long_words=False, break_on_hyphens=False) + "\n"


def faults_since(start: float, logs: Iterable[Path]) -> list[str]:
    """The distinct faults that jobs have logged since a time."""
    recent = (path for path in sorted(logs) if path.exists() and path.stat().st_mtime >= start)
    lines = (line for path in recent for line in path.read_text(encoding="utf-8").splitlines())
    return list(dict.fromkeys(line.removeprefix(_FAULT) for line in lines if line.startswith(_FAULT)))
