"""A user's study through the real workflow: awkward names, faults, reruns and kills."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.cluster import hierarchy

import omicweave as ow
from omicweave.io.results import read_table
from small_study import contents, planned

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.xdist_group("own_study")

IDS = [
    "007",
    "NA",
    "<b>bold</b>",
    "$x^2$",
    'it\'s "so"',
    "../../up",
    "Ωμέγα 细胞",
    "=1+1",
    *(f"s{n}" for n in range(32)),
]
TABLE, OTHER, TREE = "../../<i>rna</i> $1", "белок {x}", "tree's; rm -rf"
CONFIG = ("--configfile", "study.yaml")


def write_study(folder, shuffle=False):
    generator = np.random.default_rng(0)
    classes = np.arange(len(IDS)) % 2
    rna, protein, shape = (
        pd.DataFrame(4 * classes[:, None] + generator.normal(size=(40, 8)), IDS) for _ in range(3)
    )
    rna, protein = rna.add_prefix("gene"), protein.add_prefix("protein").iloc[:-5]
    outcomes = pd.DataFrame({"time": generator.exponential(1 + 5 * classes), "event": 1}, IDS)
    tables = {
        "rna": rna,
        "protein": protein,
        "survival": outcomes,
        "labels": pd.DataFrame({"kind": classes}, IDS),
    }
    for name, table in (tables | {"new": rna.iloc[8:14].add_prefix("new_", axis=0)}).items():
        table.sample(frac=1, random_state=int(shuffle)).rename_axis("id").to_csv(folder / f"{name} file.csv")
    ow.write(ow.Tree.from_linkage(hierarchy.linkage(shape, "ward"), IDS), folder / "tree.nwk")
    views = [
        (TABLE, {"path": "rna file.csv"}),
        (OTHER, {"path": "protein file.csv"}),
        (TREE, {"path": "tree.nwk"}),
    ]
    study = {
        "title": "<script>alert(1)</script>",
        "views": dict(views[::-1] if shuffle else views),
        "labels": "labels file.csv",
        "survival": "survival file.csv",
        "predict": {TABLE: "new file.csv"},
        "methods": ["weave", "mfa"],
        "stability": 5,
    }
    (folder / "study.yaml").write_text(yaml.safe_dump({"studies": {"mine": study}}, sort_keys=False))


def tables_of(folder):
    """Every table and tree, less the inputs' checksums and the one column of timings."""
    study = folder / "results" / "mine"
    files = contents(study).items()
    tables = {name: text for name, text in files if name.endswith((".tsv", ".nwk")) and "inputs" not in name}
    return tables | {"methods.tsv": read_table(study / "methods.tsv").drop(columns="seconds").to_csv()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, snakemake):
    folder = tmp_path_factory.mktemp("outer") / "inner" / "work"
    folder.mkdir(parents=True)
    write_study(folder)
    snakemake(folder, *CONFIG)
    return folder


def test_names_stay_text_and_nothing_is_written_outside_results(finished):
    study = finished / "results" / "mine"
    clusters = read_table(study / "clusters.tsv", index="id")
    assert sorted(clusters.index) == sorted(IDS)
    assert set(read_table(study / "view_groups.tsv")["view"]) == {TABLE, OTHER, TREE}
    assert read_table(study / "ari.tsv", index="method").loc["weave", "ari"] == 1
    assert clusters["mfa"].isna().sum() == 5
    predicted = read_table(study / "predictions.tsv", index="id").query("method == 'weave'")["cluster"]
    assert predicted.tolist() == clusters.loc[IDS[8:14], "weave"].tolist()
    page = (study / "report.html").read_text()
    assert "<script>alert" not in page
    assert "<i>rna</i>" not in page
    outer = finished.parents[1]
    made = {
        path.name
        for path in (*outer.iterdir(), *finished.parent.iterdir(), *finished.iterdir())
        if not path.suffix
    }
    assert made == {"inner", "work", "results", ".snakemake"}
    assert {path.name for path in (finished / "results").iterdir()} == {
        "mine",
        "logs",
        "index.html",
        ".written",
    }


def test_killed_shuffled_and_on_one_core_the_tables_are_the_same(finished, tmp_path, snakemake):
    write_study(tmp_path, shuffle=True)
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1", *CONFIG]
    for log, delay in (
        ("orient", 0.0),
        ("align", 0.0),
        ("fuse_weave", 0.3),
        ("evaluate", 0.05),
        ("figures", 1.0),
    ):
        process = subprocess.Popen(command, cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL)
        while process.poll() is None and not (tmp_path / "results" / "logs" / "mine" / f"{log}.log").exists():
            time.sleep(0.01)
        time.sleep(delay)
        assert process.poll() is None
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert not (tmp_path / "results" / "mine" / "report.html").exists()
    snakemake(tmp_path, *CONFIG, cores=1)
    assert tables_of(tmp_path) == tables_of(finished)


def test_a_change_of_the_clusters_redoes_no_preparation(finished, tmp_path, snakemake):
    (tmp_path / "change.yaml").write_text("studies: {mine: {clusters: 3}}")
    assert planned(snakemake(finished, "--dry-run", *CONFIG, tmp_path / "change.yaml")) == {
        *("fuse_views weave", "fuse_views mfa", "fuse_views single_views", "evaluate_clusters"),
        *("analyse_survival", "describe_clusters", "export_study"),
        *("predict_clusters", "draw_figures", "write_report", "write_index", "all"),
    }


def test_an_older_broken_input_is_noticed_and_leaves_no_current_results(finished, tmp_path, snakemake):
    work = shutil.copytree(finished, tmp_path / "work")
    (work / "tree.nwk").write_text("((a,b),")
    os.utime(work / "tree.nwk", (0, 0))
    snakemake(work, *CONFIG, succeeds=False)
    assert {name.split("/")[0] for name in contents(work / "results" / "mine")} == {
        "preprocessed",
        "orientation.tsv",
    }
    for name in ("clusters.tsv", "report.html", "fusion/weave/fit.npz"):
        kept, earlier = work / "results" / "outdated" / "mine" / name, finished / "results" / "mine" / name
        assert kept.read_bytes() == earlier.read_bytes()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("{clusters: 50}", "50 clusters"),
        ("{predict: {rna: tree.nwk}}", "'rna' is not a view"),
        ("{labels: lables.csv}", "No file matches lables.csv"),
        ("{views: {twice: {path: twice.csv}}}", "twice.csv"),
    ],
)
def test_a_fault_is_one_paragraph_before_any_analysis(tmp_path, snakemake, change, words):
    write_study(tmp_path)
    (tmp_path / "twice.csv").write_text("id,a,b\ns1,1,2\ns2,2,3\ns1,3,5\ns3,0,1\n")
    (tmp_path / "change.yaml").write_text(f"studies: {{mine: {change}}}")
    said = snakemake(tmp_path, *CONFIG, "change.yaml", succeeds=False)
    assert words in " ".join(said.rpartition("\nError: ")[2].split())
    assert "Traceback" not in said
    assert not (tmp_path / "results" / "mine" / "fusion").exists()
