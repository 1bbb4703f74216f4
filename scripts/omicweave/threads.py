"""Threads and processes for work that is cut into fixed pieces, so that no result depends on their number."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeAlias

from threadpoolctl import ThreadpoolController, threadpool_limits

Spread: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]
"""Like ``map``, but returns a list and may use several threads."""

_THREADED_ABOVE = 1500


def blas_for(entities: int) -> AbstractContextManager[Any]:
    """One thread of BLAS for a small study, in which NumPy's and SciPy's would mostly wait for each other."""
    return threadpool_limits(None if entities > _THREADED_ABOVE else 1)


def in_turn(work: Callable[[Any], Any], pieces: Iterable[Any]) -> list[Any]:
    """The `Spread` of one thread."""
    return [work(piece) for piece in pieces]


@contextmanager
def spreading(on_start: Callable[[], None] | None = None, most: int | None = None) -> Iterator[Spread]:
    """A `Spread` over as many threads as BLAS may use, or `most`. Each first calls `on_start`."""
    if (threads := _allowed(most)) == 1:
        yield in_turn
        return
    with ThreadPoolExecutor(threads, initializer=on_start) as pool:
        yield lambda work, pieces: list(pool.map(work, pieces))


@contextmanager
def in_background(work: Callable[[Any], Any], pieces: Iterable[Any], most: int) -> Iterator[Iterator[Any]]:
    """The results, in order, of work that goes on during the block on as many cores as BLAS may use.

    Meanwhile BLAS has one thread. Threads would queue for Python's lock, so the workers are forks where that
    is safe: they share the caller's data, load nothing, and do not run its script again.
    """
    pieces = list(pieces)
    workers = _allowed(min(most, len(pieces)) or 1)
    with threadpool_limits(1):
        if workers == 1:
            yield map(work, pieces)
            return
        pool: Executor
        if _may_fork():
            pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (work,))
            work = _do_adopted
        else:
            pool = ThreadPoolExecutor(workers)
        try:
            yield pool.map(work, pieces)
        finally:
            pool.shutdown(cancel_futures=True)


def _allowed(most: int | None) -> int:
    libraries = ThreadpoolController().select(user_api="blas").info()
    threads = min((library["num_threads"] for library in libraries), default=os.cpu_count() or 1)
    return min(threads, most or threads)


def _may_fork() -> bool:
    """Not beside a thread that may hold a lock. Those of a notebook are daemons, and are made for forks."""
    working = [thread for thread in threading.enumerate() if not thread.daemon]
    is_alone = working == [threading.current_thread()]
    return sys.platform == "linux" and is_alone and not multiprocessing.current_process().daemon


_adopted: list[Callable[[Any], Any]] = []


def _adopt(work: Callable[[Any], Any]) -> None:
    """Start a fork, which ends with its parent even if that is killed."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    _adopted.append(work)
    threading.Thread(target=follow_parent, daemon=True).start()


def _do_adopted(piece: Any) -> Any:
    return _adopted[-1](piece)
