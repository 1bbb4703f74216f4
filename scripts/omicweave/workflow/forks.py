"""Jobs forked from one process that has their libraries loaded. Loading them is half of a short job.

Multiprocessing's fork server would not do: it runs the caller's main script again in every child.
"""

import atexit
import gc
import json
import multiprocessing
import os
import runpy
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module

from threadpoolctl import threadpool_limits

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS")
_LONGEST_REQUEST = 1 << 16


@dataclass(frozen=True)
class ForkServer:
    """The way to the process that forks."""

    requests: socket.socket

    def run(self, script: str, modules: list[str], threads: int, variables: Mapping[str, str]) -> int:
        """Run a script in a process of its own, and return its exit status. `modules` are loaded for good."""
        request = json.dumps([script, modules, threads, dict(variables)]).encode()
        reading, writing = os.pipe()
        with os.fdopen(reading) as status:
            with os.fdopen(writing, "w"):
                socket.send_fds(self.requests, [request], [writing])
            return int(status.read() or 1)


@contextmanager
def fork_server() -> Iterator[ForkServer]:
    """Start a server, which ends when its caller leaves the block or dies."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
    with theirs:
        # Threads do not survive a fork, so it starts with none.
        server = subprocess.Popen(command, env=os.environ | _limited_to(1), pass_fds=[theirs.fileno()])
    with server, ours:
        yield ForkServer(ours)


def _limited_to(threads: int) -> dict[str, str]:
    return dict.fromkeys(_THREAD_LIMITS, str(threads))


def _serve(requests: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    while (received := socket.recv_fds(requests, _LONGEST_REQUEST, 1))[0]:
        (script, modules, threads, variables), (status,) = json.loads(received[0]), received[1]
        for module in modules:
            with suppress(Exception):  # the job will meet the same fault, and report it
                import_module(module)
        gc.freeze()
        if not os.fork():
            try:
                requests.close()
                job = multiprocessing.get_context("fork").Process(
                    target=_run, args=(script, threads, variables)
                )
                job.start()
                job.join()
                os.write(status, str(job.exitcode).encode())
            finally:
                os._exit(0)
        os.close(status)
        _reap(os.WNOHANG)
    _reap(0)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _run(script: str, threads: int, variables: Mapping[str, str]) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.enable()
    os.environ |= {**variables, **_limited_to(threads)}
    if threads > 1:
        threadpool_limits(threads)
    try:
        runpy.run_path(script, run_name="__main__")
    finally:
        atexit._run_exitfuncs()  # which a forked process skips, leaving its temporary files behind


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # taking the libraries apart would keep the user waiting
