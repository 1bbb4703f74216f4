"""Threads for work that is cut into fixed pieces, so that no result depends on their number."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeAlias

from threadpoolctl import ThreadpoolController

Spread: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]
"""Like ``map``, but returns a list and may use several threads."""


def in_turn(work: Callable[[Any], Any], pieces: Iterable[Any]) -> list[Any]:
    """The `Spread` of one thread."""
    return [work(piece) for piece in pieces]


@contextmanager
def spreading(on_start: Callable[[], None] | None = None, most: int | None = None) -> Iterator[Spread]:
    """A `Spread` over as many threads as BLAS may use, or `most`. Each first calls `on_start`."""
    libraries = ThreadpoolController().select(user_api="blas").info()
    threads = min((library["num_threads"] for library in libraries), default=os.cpu_count() or 1)
    if (threads := min(threads, most or threads)) == 1:
        yield in_turn
        return
    with ThreadPoolExecutor(threads, initializer=on_start) as pool:
        yield lambda work, pieces: list(pool.map(work, pieces))
