"""The sizes at which work is approximated, or refused for want of memory."""

import math
import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from omicweave.errors import InputError

EXACT_UP_TO = 3000
"""Up to this many entities every axis is computed; above it, the leading ones."""
LEADING_AXES = 100
"""How many axes stand for a larger view."""
TREE_UP_TO = 25_000
"""Up to this many entities, all shape a consensus tree, whose cost grows with their square."""
TREE_SAMPLE = 5000
"""How many shape a larger one."""
MEAN_TREE_UP_TO = 10_000
"""Up to this many leaves, dendrograms are averaged pair by pair; above it they are blended as other views."""
STABILITY_DRAW = 400
"""The most entities in a subsample for the stability of groups of views."""

GIGABYTE = 1e9
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_PAGES_IN_USE = Path("/proc/self/statm")
_PAGE = os.sysconf("SC_PAGE_SIZE")


def similarity_draw(views: int) -> int:
    """How many of each view's entities its similarities rest on, so that all pairs of them fit in 1 GB."""
    return min(2000, max(math.isqrt(250_000_000 // views), 200))


def available_memory() -> float:
    """Bytes that a job may use: ``OMICWEAVE_MEMORY_GB``, or else the least cap on this process."""
    if not (stated := os.environ.get("OMICWEAVE_MEMORY_GB")):
        return min(_PAGE * os.sysconf("SC_PHYS_PAGES"), *_caps())
    with suppress(ValueError):
        if 0 < float(stated) < math.inf:
            return float(stated) * GIGABYTE
    raise InputError(f"OMICWEAVE_MEMORY_GB is {stated!r}. Set it to a number of gigabytes, such as 64.")


def free_memory() -> float:
    """Bytes that this process can still take. The libraries alone fill much of a ``ulimit -v``."""
    pages = _PAGES_IN_USE.read_text().split() if _PAGES_IN_USE.exists() else ["0", "0"]
    left = (cap - _PAGE * int(used) for cap, used in zip(_caps(), pages, strict=False))
    return max(min(available_memory(), *left), 0)


def _caps() -> tuple[float, float]:
    """The caps on address space (``ulimit -v``) and on resident memory (a container's cgroup)."""
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    container = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else "max"
    return (
        math.inf if address_space == resource.RLIM_INFINITY else address_space,
        int(container) if container.isdigit() else math.inf,
    )


def require_memory(needed: float, work: str, remedy: str, available: float | None = None) -> None:
    """Refuse `work` ("snf on 50,000 entities") if it needs more bytes than are available."""
    available = available_memory() if available is None else available
    if needed > available:
        raise InputError(
            f"{work} would need about {gigabytes(needed)} of memory, and {gigabytes(available)} is "
            f"available. {remedy}"
        )


def gigabytes(size: float) -> str:
    """A number of bytes, for a message."""
    return f"{size / GIGABYTE:,.{1 if size >= GIGABYTE else 3}f} GB"


def require_room(needed: float, file: object, remedy: str = "Keep fewer features or samples.") -> None:
    """Refuse to read a file that needs more bytes than this process can still take."""
    require_memory(needed, f"Reading {file}", f"{remedy} Or give the job more memory.", free_memory())


@contextmanager
def within_memory(file: object) -> Iterator[None]:
    """Refuse a file that turns out to need more memory than was foreseen."""
    try:
        yield
    except MemoryError:
        raise InputError(
            f"{file} does not fit in memory. Use a smaller file, or give the job more."
        ) from None
