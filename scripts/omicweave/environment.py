"""Settings that other libraries read from the environment, for machines on which their defaults fail."""

import os
import resource
import stat
import tempfile
from contextlib import suppress
from pathlib import Path


def adapt_to_machine() -> None:
    """Make them, before those libraries load."""
    _ensure_cache_folder()
    # Arrow's own allocator reserves a gigabyte of what `ulimit -v` allows.
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def _ensure_cache_folder() -> None:
    """Numba crashes without one. Where the home folder cannot be written to, take a private temporary one."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    nearest = next(path for path in (usual, *usual.absolute().parents) if os.path.lexists(path))
    private = f"omicweave-cache-{os.getuid()}"
    # A job inherits the private folder's name from another machine, and must make it again on its own.
    if usual.name != private and os.access(nearest, os.W_OK) and nearest.is_dir():
        return
    folder = Path(tempfile.gettempdir(), private)
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    # Caches hold code, so a folder that another user could have filled is not used.
    status = folder.lstat()
    is_ours = status.st_uid == os.getuid() and status.st_mode == stat.S_IFDIR | 0o700
    os.environ["XDG_CACHE_HOME"] = str(folder) if is_ours else tempfile.mkdtemp(prefix=private)
