"""A lock between processes, where the file system has locks."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

# How some clusters' file systems say that they have no locks.
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def hold(path: str | Path, *, wait: bool) -> Iterator[None]:
    """Lock the file `path`, which is made if need be. On a file system without locks, go on without one.

    If another holds the lock, wait for it, or else raise `filelock.Timeout`.
    """
    with ExitStack() as held:
        try:
            # The system frees its own locks when their process dies. A soft one would be left behind.
            held.enter_context(FileLock(path, blocking=wait, fallback_to_soft=False))
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
        yield
