"""The lock between processes."""

import errno
import fcntl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from filelock import Timeout

from omicweave.io.locks import hold


def take(path, *, wait):
    with hold(path, wait=wait):
        return "taken"


def break_flock(monkeypatch, code):
    def flock(*_):
        raise OSError(code, errno.errorcode[code])

    monkeypatch.setattr(fcntl, "flock", flock)


def test_a_held_lock_is_refused_or_waited_for(tmp_path):
    path = tmp_path / "new folder" / "lock"
    with ThreadPoolExecutor(1) as pool:
        with hold(path, wait=False):
            with pytest.raises(Timeout):
                take(path, wait=False)
            waiting = pool.submit(take, path, wait=True)
            assert not wait([waiting], timeout=0.2).done
        assert waiting.result(timeout=30) == "taken"


def test_the_lock_dies_with_its_process(tmp_path):
    path = tmp_path / "lock"
    program = (
        f"import sys; sys.path = {sys.path}; from omicweave.io.locks import hold\n"
        f"with hold({str(path)!r}, wait=False): print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        with pytest.raises(Timeout):
            take(path, wait=False)
        holder.kill()
    assert take(path, wait=False) == "taken"


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_stops_nobody(tmp_path, monkeypatch, code):
    break_flock(monkeypatch, code)
    with hold(tmp_path / "lock", wait=True) as locked:
        assert not locked
        assert take(tmp_path / "lock", wait=False) == "taken"


def test_other_faults_are_not_hidden(tmp_path, monkeypatch):
    with pytest.raises(OSError, match="in the work"), hold(tmp_path / "lock", wait=True):
        raise OSError(errno.ENOLCK, "in the work")
    break_flock(monkeypatch, errno.EIO)
    with pytest.raises(OSError, match="EIO"):
        take(tmp_path / "lock", wait=True)
