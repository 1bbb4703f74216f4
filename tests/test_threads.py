import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from omicweave import threads

UNGUARDED = """
import os, sys, time
from omicweave import threads
threads._allowed = lambda most: most
print("started", flush=True)
with threads.in_background(lambda piece: (piece, os.getpid()), range(5), 2) as results:
    pieces, workers = zip(*results)
print(pieces, os.getpid() in workers, flush=True)
with threads.in_background(time.sleep, [60, 60], 2):
    os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")
def test_forks_keep_the_order_run_no_script_twice_and_end_with_their_parent(tmp_path):
    (script := tmp_path / "unguarded.py").write_text(UNGUARDED)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    # A fork that lived on would hold the pipe open.
    said = subprocess.check_output([sys.executable, script], env=env, text=True, timeout=30)
    assert said == "started\n(0, 1, 2, 3, 4) False\n"


def test_a_call_from_a_thread_does_not_fork(monkeypatch):
    def workers():
        with threads.in_background(lambda _: os.getpid(), range(3), 2) as results:
            return set(results)

    monkeypatch.setattr(threads, "_allowed", lambda most: most)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(workers).result() == {os.getpid()}
