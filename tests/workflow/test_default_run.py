"""The installed package runs the default studies, and the first paper's numbers come out."""

import os
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from omicweave.io.results import read_table

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.xdist_group("default_run")


def install(source, folder):
    """The command of a new environment that holds this source, and borrows its dependencies from ours."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    # A folder named in a .pth file is searched, but its own .pth files, which lead to the checkout, are not.
    next(folder.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    pip = [folder / "bin" / "python", "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--ignore-installed", source], check=True, env=without_checkout())
    return folder / "bin" / "omicweave"


def without_checkout():
    return {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def run(command, folder, *arguments):
    done = subprocess.run(
        [command, *arguments], cwd=folder, env=without_checkout(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-6000:]
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    return install(next(folder.glob("*.whl")), folder / "environment")


@pytest.fixture(scope="module")
def default_run(from_wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    return folder, run(from_wheel, folder, "run", "--cores", "2")


def test_published_simulations_are_reproduced(default_run):
    scores = read_table(default_run[0] / "results" / "reproduction.tsv", text=True)
    simulated = scores["study"].str.startswith("sim_")
    assert simulated.sum() == 40
    assert set(scores.loc[simulated, "status"]) == {"match"}
    assert set(scores.loc[~simulated, "status"]) == {"not run"}


def test_the_run_says_what_it_made_and_what_paper_would_add(default_run, from_wheel):
    folder, said = default_run
    assert str(ROOT / "Snakefile") not in said
    assert "results/wisconsin/report.html" in said
    assert "`paper` would add" in said
    for number in range(2, 9):
        made = {path.suffix for path in folder.glob(f"results/sim_*/figures/figure_{number:02}*")}
        assert made == {".pdf", ".png", ".svg"}
    assert "Nothing to be done" in run(from_wheel, folder, "run")


def test_real_examples_make_sense(default_run):
    results = default_run[0] / "results"
    ari = read_table(results / "wisconsin" / "ari.tsv", index="method")["ari"]
    assert ari[["weave", "snf", "nglf"]].min() > 0.5
    assert {"view:mean", "view:error", "view:worst"} < set(ari.index)
    groups = read_table(results / "pbmc" / "view_groups.tsv", index="view")["group"]
    assert groups["CD14+ Monocyte"] == groups["Dendritic"] != groups["CD8+ Cytotoxic T"]


def test_the_simulated_example_shows_every_section_and_says_that_it_is_simulated(default_run):
    page = (default_run[0] / "results" / "sim_subtypes" / "report.html").read_text()
    assert "simulated" in re.search("<title>(.*?)</title>", page)[1]
    sections = {"explore", "clusters", "features", "outcome", "validation", "batches", "support", "views"}
    assert sections <= set(re.findall('id="section-(.*?)"', page))
    figures = {path.stem for path in default_run[0].glob("results/sim_subtypes/figures/*.svg")}
    assert {
        "batches",
        "survival_2",
        "hazard_ratios",
        "markers",
        "oncoprint",
        "pathways",
        "loadings",
    } <= figures


def test_the_simulated_example_finds_what_was_planted(default_run):
    def table(name, index=None):
        return read_table(default_run[0] / "results" / "sim_subtypes" / f"{name}.tsv", index=index)

    assert table("ari", "method").loc["weave", "ari"] > 0.95
    planted = table("data/labels", "patient")["planted_subtype"]
    cluster = table("clusters", "id")["weave"].groupby(planted).agg(lambda own: own.mode()[0])
    cox = table("evaluation/cox").query("lower > 1").groupby(["end_point", "model"])["term"].agg(set)
    for end_point in ("overall survival", "progression-free survival"):
        assert cox[end_point, "clusters"] == {f"cluster {cluster['B']}", f"cluster {cluster['C']}"}
        assert cox[end_point, "adjusted"] == {f"cluster {cluster['C']}", "age", "stage: II", "stage: III"}
    best = table("evaluation/pathways").sort_values("nes").groupby("cluster")["gene_set"].last()
    assert [best[cluster[subtype]] for subtype in "ABC"] == [f"SIM_PLANTED_{subtype}" for subtype in "ABC"]
    drivers = table("evaluation/mutations").query("fdr < 0.001 and odds_ratio > 1")
    assert sorted(drivers["feature"]) == [f"SIMG00{number}" for number in range(1, 7)]
    assert list(table("validation/second_cohort/reappearance")["verdict"]) == ["reappears"] * 3


def test_no_report_says_entities(default_run):
    for path in default_run[0].glob("results/*/report.html"):
        prose = re.sub(r"(?s)<(script|pre)\b.*?</\1>", "", path.read_text())
        assert not re.findall(r"(?i).{0,40}\bentit(?:y|ies)\b(?!:)", prose), path


def test_snakemakes_own_report(default_run, from_wheel):
    run(from_wheel, default_run[0], "run", "--report", "report.zip")
    names = zipfile.ZipFile(default_run[0] / "report.zip").namelist()
    assert any("figure_02" in name for name in names)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_a_git_install_holds_the_workflow(tmp_path):
    command = install(f"git+{ROOT.as_uri()}", tmp_path / "environment")
    assert "wisconsin" in run(command, tmp_path, "run", "--dry-run")
