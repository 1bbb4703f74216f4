"""Fixtures for the whole suite."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from small_study import CONFIG, configure, study, write_tables

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def one_thread_for_each_worker():
    """Workers already fill the cores, and BLAS threads that wait for one are slower than none."""
    import scipy.linalg  # noqa: F401  which brings a BLAS of its own

    with threadpool_limits(1 if "PYTEST_XDIST_WORKER" in os.environ else None):
        yield


@pytest.fixture(scope="session")
def reference():
    """The folder of outputs from the R packages that the papers used."""
    return ROOT / "tests" / "reference"


@pytest.fixture(scope="session")
def shared():
    """The folder of real data sets, which belong to others and are not in the repository."""
    folder = Path(os.environ.get("OMICWEAVE_DATA", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"needs the real data sets in {folder}")
    return folder


@pytest.fixture(scope="session")
def snakemake():
    """Runs the real workflow in a folder, and returns what it printed. It must end as `succeeds` says."""

    def run(folder, *arguments, succeeds=True, cores=2, root=ROOT, env=None):
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "-s",
            root / "Snakefile",
            "--cores",
            str(cores),
            *arguments,
        ]
        done = subprocess.run(
            command,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=env and os.environ | env,
        )
        assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
        return done.stdout

    return run


@pytest.fixture(scope="session")
def small_run(snakemake, tmp_path_factory):
    """A folder in which the small study has run, as `mine`."""
    folder = tmp_path_factory.mktemp("small")
    write_tables(folder)
    configure(folder, mine=study())
    snakemake(folder, *CONFIG)
    return folder


@pytest.fixture
def work(small_run, tmp_path):
    """A copy of that folder."""
    return shutil.copytree(small_run, tmp_path / "work")
