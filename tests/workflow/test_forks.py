"""Jobs that are forked behave as processes of their own."""

import signal
import sys
from pathlib import Path

import pytest

from omicweave.workflow.forks import fork_server


@pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked on Linux alone")
def test_a_job_has_its_own_state_threads_and_end(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2] / "scripts"))

    def run(code, threads=1, modules=()):
        (script := tmp_path / "job.py").write_text(f"import os, sys\n{code}")
        return server.run(str(script), list(modules), threads, {"TMPDIR": "here"})

    with fork_server() as server:
        assert run("sys.changed = True") == 0
        assert run("sys.exit(2 + hasattr(sys, 'changed'))") == 2
        assert run("raise ValueError", modules=["no_such_module"]) == 1
        assert run("os.kill(os.getpid(), 9)") == -signal.SIGKILL
        assert run("sys.exit(len(os.environ['TMPDIR']))") == 4
        blas = "import threadpoolctl; sys.exit(threadpoolctl.threadpool_info()[0]['num_threads'])"
        assert [run(blas, threads, ["numpy"]) for threads in (2, 1)] == [2, 1]
