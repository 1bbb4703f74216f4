"""What a cluster asks of the workflow: sized jobs, GPUs, killed jobs, locks, and nodes that cannot write."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omicweave.io.files import checksum
from omicweave.io.locks import hold
from omicweave.workflow.ownership import write_record
from omicweave.workflow.resources import Needs, reading_needs, subsample_parts
from small_study import CONFIG, configure, contents, fault, study

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.xdist_group("small_run")

# A scheduler that runs each job at once, but kills the first fusion by weave as if its time had run out.
QSUB = """
import json, subprocess, sys
from pathlib import Path
script, jobs = Path(sys.argv[-1]), Path("jobs.jsonl")
job = json.loads(script.read_text().partition("# properties = ")[2].partition("\\n")[0])
earlier = [json.loads(line) for line in jobs.read_text().splitlines()] if jobs.exists() else []
name = job.get("wildcards", {}).get("method") or job.get("rule", "group")
if name == "weave" and not any(other["name"] == name for other in earlier):
    status = 271
else:
    status = 0 if name == "nglf" else subprocess.call(["sh", script], stdout=sys.stderr)
with jobs.open("a") as file:
    print(json.dumps({"name": name, "asked": " ".join(sys.argv[1:-1]), "status": status}), file=file)
print(len(earlier))
"""
QSTAT = """
import json, sys
from pathlib import Path
if "-x" not in sys.argv:
    sys.exit(f"qstat: {sys.argv[-1]} Job has finished, use -x or -H to obtain historical job information")
job = json.loads(Path("jobs.jsonl").read_text().splitlines()[int(sys.argv[-1])])
print(f"Job Id: {sys.argv[-1]}\\n    job_state = F\\n    Exit_status = {job['status']}")
"""


def commands(folder, **sources):
    """An environment whose PATH has these Python programs."""
    for name, source in sources.items():
        (folder / name).write_text(f"#!{sys.executable}\n{source}")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def test_a_scheduler_is_asked_for_what_each_job_needs_and_a_killed_job_is_tried_again(
    work, tmp_path, snakemake
):
    needs = work / "results" / "mine" / "needs.tsv"
    dates = needs.stat().st_atime_ns, needs.stat().st_mtime_ns
    needs.write_text("step\tmegabytes\nfusion/weave\t4000\nfusion/nglf\t400\n")
    os.utime(needs, ns=dates)
    write_record(needs, {".": checksum(needs)})  # as if a large study had written it
    configure(work, mine=study(clusters=3, methods=["weave", "nglf"], options={"nglf": {"device": "cuda"}}))
    targets = [f"results/mine/fusion/{method}/labels.tsv" for method in ("weave", "nglf")]
    quick = ("--latency-wait", "0", "--retries", "1", "--seconds-between-status-checks", "1")
    # NGL-F's job is only recorded, so the run fails, where it would hang without a status command.
    snakemake(
        work,
        *(*targets, "--profile", ROOT / "profiles" / "generic", *quick, *CONFIG),
        cores=16,
        succeeds=False,
        env=commands(tmp_path, qsub=QSUB, qstat=QSTAT),
    )
    jobs = pd.DataFrame(map(json.loads, (work / "jobs.jsonl").read_text().splitlines()))
    asked = jobs.groupby("name")["asked"].agg(list)
    assert asked["weave"] == [
        "-V -l select=1:ncpus=8:mem=6000mb -l walltime=10200",
        "-V -l select=1:ncpus=8:mem=12000mb -l walltime=20400",
    ]
    assert asked["nglf"][0] == "-V -l select=1:ncpus=1:mem=1500mb:ngpus=1 -l walltime=1560"
    assert (work / targets[0]).exists()


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("print('job_state = Q')", "running"),
        ("sys.exit('qstat: cannot connect to server')", "running"),
        ("print('job_state = C exit_status = -11')", "failed"),
        ("print('job_state = F Exit_status = 0')", "success"),
    ],
)
def test_the_status_of_a_job(tmp_path, answer, status):
    env = os.environ | commands(tmp_path, qstat=f"import sys\n{answer}")
    said = subprocess.check_output([ROOT / "profiles" / "generic" / "status.py", "7"], env=env, text=True)
    assert said == f"{status}\n"


def test_later_jobs_are_sized_by_what_earlier_ones_of_the_same_run_found(tmp_path, snakemake):
    values = np.random.default_rng(0).normal(size=(6000, 3))
    pd.DataFrame(values).add_prefix("s", axis=0).add_prefix("f").to_csv(tmp_path / "a.csv")
    configure(tmp_path, mine=study(views={"a": {"path": "a.csv", "entities": "rows", "build": "tree"}}))
    said = snakemake(tmp_path, "results/mine/trees/a/trees.nwk", *CONFIG)
    reading, building = (
        said.partition(f"rule {rule}:")[2].partition("Finished")[0] for rule in ("preprocess", "build_tree")
    )
    assert f"mem_mb={reading_needs([str(tmp_path / 'a.csv')]).memory(1)}," in reading
    assert "threads" not in reading
    # 20 bytes for each of 36 million pairs, and the table
    assert f"mem_mb={Needs(720.4).memory(1)}," in building
    assert "threads: 2" in building


def test_a_second_run_in_a_folder_is_refused_and_moves_nothing(work, snakemake):
    configure(work, mine=study(title="Another"))
    before = contents(work / "results")
    with hold(work / ".snakemake" / "omicweave.lock", wait=False):
        assert "Another run is at work" in fault(snakemake(work, *CONFIG, succeeds=False))
    assert contents(work / "results") == before


NO_LOCKS = """
import errno, fcntl
def refuse(*arguments):
    raise OSError(errno.ENOLCK, "No locks available")
fcntl.flock = fcntl.lockf = refuse
"""


def test_a_read_only_install_without_a_home_or_locks(tmp_path, snakemake):
    install, work = tmp_path / "install", tmp_path / "work"
    for part in ("rules", "scripts", "config", "profiles", "envs"):
        shutil.copytree(ROOT / part, install / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "Snakefile", install)
    # A file in a folder's place stops root too, which permissions would not.
    for package in list(install.glob("scripts/**/")):
        (package / "__pycache__").touch()
    (tmp_path / "home").touch()
    (tmp_path / "sitecustomize.py").write_text(NO_LOCKS)
    work.mkdir()
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 40)), list("abcde")).add_prefix("f")
    table.to_csv(work / "a.csv")
    configure(work, mine=study(views={"a": {"path": "a.csv", "entities": "rows", "build": "network"}}))
    env = {
        "HOME": str(tmp_path / "home"),
        "XDG_CACHE_HOME": "",
        "TMPDIR": str(tmp_path),
        "PYTHONPATH": str(tmp_path),
    }
    snakemake(work, "results/mine/networks/a/networks.tsv", *CONFIG, root=install, env=env)
    assert list(tmp_path.glob("omicweave-cache-*/numba/*/lasso*.nbi"))


def test_only_much_resampling_gets_more_threads_and_more_jobs(tmp_path):
    def parts(method, subsamples, megabytes):
        with (tmp_path / "view.tsv").open("w") as file:
            file.truncate(megabytes * 10**6)
        return subsample_parts({"stability": subsamples}, method, [str(tmp_path / "view.tsv")])

    assert [parts("weave", *size) for size in ((100, 25), (20, 900), (100, 300), (1000, 900))] == [
        0,
        0,
        6,
        16,
    ]
    assert parts("nglf", 1000, 900) == parts("single_views", 1000, 900) == 0
    assert [Needs(40, *size).threads for size in ((20, 1), (20, 30), (100, 30))] == [1, 2, 8]
    assert Needs(40, 100, 30).memory(1) == Needs(40 + 8 * 30).memory(1)
