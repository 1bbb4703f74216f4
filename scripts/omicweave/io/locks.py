"""A lock between processes, where the file system has locks."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

# How some clusters' file systems say that they have no locks.
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def hold(path: str | Path, *, wait: bool) -> Iterator[bool]:
    """Lock the file `path`, which is made if need be. On a file system without locks, go on without one.

    If another holds the lock, wait for it, or else raise `filelock.Timeout`. Gives whether there is a lock.
    """
    # The system frees its own locks when their process dies. A soft one would be left behind.
    lock = FileLock(path, blocking=wait, fallback_to_soft=False)
    with ExitStack() as held:
        try:
            held.enter_context(lock)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
        yield lock.is_locked
