"""The guides' blocks run as written, and give the answers that their text states."""

import re
import shlex
import subprocess
from contextlib import chdir
from itertools import takewhile
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import pytest
import yaml

from omicweave.cli import main
from omicweave.cli.run import CONFIG, snakemake_command
from omicweave.io.results import read_table

DOCS = Path(__file__).parents[2] / "docs"
GUIDES = ["subtypes", "gene-trees", "networks", "single-cells", "papers", "cluster"]
pytestmark = [pytest.mark.xdist_group("guides"), pytest.mark.filterwarnings("ignore::FutureWarning:mudata")]


def blocks(guide):
    return re.findall(r"```(\w+)\n(.*?)```", (DOCS / f"{guide}.md").read_text(), re.DOTALL)


def follow(guide, names, other_runs):
    """Do as a guide says, but pause at a plain `omicweave run`, and only collect runs with arguments."""
    for kind, text in blocks(guide):
        if kind == "python":
            exec(compile(text, f"{guide}.md", "exec"), names)
        elif kind == "yaml":
            with CONFIG.open("a") as config:
                config.write(text)
        elif kind == "snakemake":
            Path("own.smk").write_text(text)
        else:
            for line in text.replace("\\\n", "").splitlines():
                program, command, *arguments = shlex.split(line, comments=True)
                assert (kind, program) == ("sh", "omicweave")
                if command == "init":
                    main([command, *arguments])
                elif arguments:
                    other_runs.append(arguments)
                else:
                    yield


def run(folder, *arguments):
    with chdir(folder):
        done = subprocess.run(snakemake_command(arguments), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-6000:]
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """All the guides in one folder. Their studies share one run, since starting it is much of the cost."""
    folder, studies, other_runs = tmp_path_factory.mktemp("guides"), {}, []
    names = {guide: {} for guide in GUIDES}
    readers = [follow(guide, names[guide], other_runs) for guide in GUIDES]
    with chdir(folder), matplotlib.rc_context():
        for reader in readers:
            next(reader, None)
            if CONFIG.exists():
                studies |= yaml.safe_load(CONFIG.read_text())["studies"]
                CONFIG.unlink()
        CONFIG.write_text(yaml.safe_dump({"studies": studies}, sort_keys=False))
        run(folder, "--cores", "2")
        for reader in readers:
            assert not list(reader), "A guide may have only one plain run."
    return SimpleNamespace(folder=folder, results=folder / "results", names=names, other_runs=other_runs)


def test_subtypes(followed):
    names = SimpleNamespace(**followed.names["subtypes"])
    assert "3 stable clusters" in (followed.results / "my_study" / "report.html").read_text()
    worse = names.cox.query("term.str.startswith('cluster') and lower > 1")
    assert list(worse["model"]) == ["clusters", "clusters", "adjusted"]
    assert 2.5 < worse["hazard_ratio"].iloc[-1] < 4
    best = names.pathways.sort_values("nes").groupby("cluster")["gene_set"].last()
    assert best.str.startswith("SIM_PLANTED").all()
    assert list(names.again["verdict"]) == ["reappears"] * 3
    assert ">Hazard ratio</text>" in (followed.folder / "figure_2.svg").read_text()
    assert not (followed.results / "sim_trees").exists()


def test_gene_trees(followed):
    home = followed.results / "mammals" / "compare" / "mfa"
    assert sorted(read_table(home / "view_groups.tsv")["group"].value_counts()) == [10, 30]
    for outliers in (read_table(home / "outliers.tsv"), followed.names["gene-trees"]["comparison"].outliers):
        assert sorted(outliers["view"] + " " + outliers["entity"]) == ["gene_40 Rat", "gene_40 Whale"]
    assert set(read_table(home / "group_differences.tsv")["entity"]) == {"Horse", "Rabbit"}


def test_networks(followed):
    home = followed.results / "tissues" / "compare" / "mfa"
    assert list(read_table(home / "view_groups.tsv")["group"]) == [1, 1, 1, 2, 2, 2]
    assert read_table(home / "outliers.tsv")[["view", "entity"]].values.tolist() == [["net_healthy_3", "G0"]]
    assert (home / "consensus" / "group_1.graphml").is_file()
    assert len(read_table(home / "particular_edges.tsv"))


def test_single_cells(followed):
    ari = read_table(followed.results / "blood" / "ari.tsv", index="method")["ari"]
    assert ari["weave"] > 0.95 > 0.8 > ari[["view:cite_rna", "view:cite_adt"]].max()
    assert followed.names["single-cells"]["cells"].obs["cluster"].value_counts(dropna=False).size == 4


def test_what_needs_the_internet_or_a_cluster_can_be_planned(followed):
    targets, options = [], []
    for words in followed.other_runs:
        targets += (own := list(takewhile(lambda word: not word.startswith("-"), words)))
        options += words[len(own) :]
    planned = run(followed.folder, *targets, *options, "--dry-run")
    assert all(f"results/{study}/report.html" in planned for study in ("pbmc", "sim_trees", "lung"))
    assert re.search(r"method=nglf\n(.*\n)?.*slurm_partition=gpu", planned)


def test_your_own_workflow_can_be_planned(followed, snakemake):
    assert "count_clusters" in snakemake(followed.folder, "--snakefile", "own.smk", "--dry-run")
