"""Each stage is a node of its own, and a change reruns what depends on it and no more."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omicweave as ow
from omicweave.fusion.registry import METHODS
from omicweave.io.results import read_table
from omicweave.workflow.digest import code_digest
from small_study import CONFIG, configure, contents, fault, planned, study, write_tables

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.xdist_group("own_study")

VIEWS = {
    "counts": {"path": "counts {raw}.csv", "transform": "vst", "keep_features": "~/genes.txt"},
    "tree": {"path": "b.csv", "build": "tree"},
    "network": {"path": "c.csv", "entities": "rows", "build": "network"},
}
ENDING = {
    "align_views",
    "compare_views mfa",
    "collect_groups",
    "draw_figures",
    "write_report",
    "write_index",
    "all",
}


def staged(**changes):
    views = {name: view | changes.get(name, {}) for name, view in VIEWS.items()}
    return study(views=views, methods=[], compare={})


@pytest.fixture(scope="module")
def finished(tmp_path_factory, snakemake):
    """Counts with their samples in columns, a table made into a tree, and one made into a network."""
    folder = tmp_path_factory.mktemp("stages")
    write_tables(folder, names="abc", features=30, effect=1)
    counts = np.random.default_rng(0).poisson(50 * 2 ** ow.read(folder / "a.csv"))
    pd.DataFrame(counts, [f"s{n}" for n in range(20)]).add_prefix("g").T.to_csv(folder / "counts {raw}.csv")
    (folder / "genes.txt").write_text("g1\ng2\ng3\n")
    configure(folder, mine=staged())
    snakemake(folder, *CONFIG, env={"HOME": str(folder)})
    return folder


def test_each_stage_leaves_a_file_that_a_person_can_open(finished):
    mine = finished / "results" / "mine"
    counts = ow.read(finished / "counts {raw}.csv", entities="columns")
    expected = ow.prepare(counts, transform="vst", keep_features=["g1", "g2", "g3"])
    pd.testing.assert_frame_equal(
        ow.read(mine / "preprocessed/counts/tables/counts.tsv"), expected, rtol=1e-6
    )
    assert sorted(ow.read(mine / "trees/tree/trees.nwk").ids) == sorted(counts.index)
    assert len(ow.read(mine / "networks/network/networks.tsv").edges()) > 0
    assert read_table(mine / "orientation.tsv").to_numpy().tolist() == [
        ["counts", "columns"],
        ["tree", "rows"],
    ]


@pytest.mark.parametrize(
    ("changes", "own_jobs"),
    [
        ({"tree": {"linkage": "average"}}, {"build_tree tree"}),
        ({"counts": {"transform": "log_cpm"}}, {"preprocess counts"}),
        ({"network": {"top_features": 20}}, {"preprocess network", "graphical_lasso network"}),
        ({"tree": {"path": "a.csv"}}, {"orient_tables", "preprocess tree", "build_tree tree"}),
        (
            {"network": {"missing_values": ["?"]}, "counts": {"top_features": 2}},
            {"orient_tables", "preprocess network", "graphical_lasso network", "preprocess counts"},
        ),
    ],
)
def test_one_views_setting_reruns_its_jobs_and_no_other_views(
    finished, tmp_path, snakemake, changes, own_jobs
):
    configure(tmp_path, mine=staged(**changes))
    said = snakemake(
        finished, "--dry-run", "--configfile", tmp_path / "study.yaml", env={"HOME": str(finished)}
    )
    assert planned(said) == own_jobs | ENDING


def test_a_table_that_later_files_would_turn_is_not_used_as_it_was(tmp_path, snakemake):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 6)), list("abcdefgh"), list("uvwxyz"))
    table.to_csv(tmp_path / "table.csv")
    pd.DataFrame({"kind": list("PPPQQQ")}, table.columns.rename("id")).to_csv(tmp_path / "labels.csv")
    views = {"table": {"path": "table.csv"}}
    configure(tmp_path, mine=study(views=views))
    snakemake(tmp_path, "results/mine/preprocessed/table/values.npz", *CONFIG)
    configure(tmp_path, mine=study(views=views, labels="labels.csv"))
    assert "Set entities: columns for it" in fault(snakemake(tmp_path, *CONFIG, succeeds=False))


def test_an_edit_of_the_library_reruns_the_jobs_that_reach_it(finished, tmp_path, snakemake):
    for part in ("rules", "scripts", "config", "profiles", "envs"):
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "Snakefile", tmp_path)

    def after_editing(module):
        with (tmp_path / "scripts" / "omicweave" / module).open("a") as file:
            file.write("# edited\n")
        return planned(snakemake(finished, "--dry-run", *CONFIG, root=tmp_path, env={"HOME": str(finished)}))

    assert after_editing("fusion/nglf/loss.py") == set()
    changed = {
        name
        for name, module in METHODS.items()
        if len({code_digest(root / "scripts" / "fuse_views.py", module) for root in (ROOT, tmp_path)}) > 1
    }
    assert changed == {"nglf", "nglf_literal"}
    assert after_editing("build/lasso.py") == {"graphical_lasso network"} | ENDING


MODULE = """
from omicweave.workflow import SNAKEFILE

configfile: "study.yaml"

rule everything:
    input: "summary/sizes.txt"

onstart:
    print("my own handler")

module omicweave:
    snakefile: SNAKEFILE
    config: config

use rule * from omicweave as ow_*

rule unpack:
    input: "b.csv"
    output: "unpacked/b.csv"
    shell: "cp {input} {output}"

rule summarise:
    input: "results/mine/clusters.tsv", rules.ow_all.input
    output: "summary/sizes.txt"
    shell: "wc -l < {input[0]} > {output}"
"""


def test_a_users_snakefile_imports_ours_and_adds_rules_before_and_after(tmp_path, snakemake):
    write_tables(tmp_path)
    (tmp_path / "Snakefile").write_text(MODULE)
    mine = study(views={"b": {"path": "unpacked/b.csv"}})
    configure(tmp_path, mine=mine)
    with (tmp_path / "study.yaml").open("a") as file:
        file.write("genome: hg38\n")
    own = {"root": tmp_path, "env": {"PYTHONPATH": str(ROOT / "scripts")}}
    assert "my own handler" in snakemake(tmp_path, **own)
    assert (tmp_path / "summary" / "sizes.txt").read_text().strip() == "21"
    assert "Nothing to be done" in snakemake(tmp_path, **own)

    # The care of the user's files holds there too.
    (tmp_path / "results" / "mine" / "report.html").write_text("my own")
    before = contents(tmp_path / "results")
    configure(tmp_path, mine=mine | {"title": "Another"})
    assert "would replace 'results/mine/report.html'" in fault(snakemake(tmp_path, succeeds=False, **own))
    assert contents(tmp_path / "results") == before


def test_a_users_snakefile_includes_ours_and_reruns_a_rule_outside_results(work, snakemake):
    rule = (
        'rule copy:\n input: "results/mine/clusters.tsv"\n output: "copy.tsv"\n shell: "cp {input} {output}"'
    )
    (work / "Snakefile").write_text(f"include: {str(ROOT / 'Snakefile')!r}\n\n{rule}")
    (work / "copy.tsv").write_text("stale")
    configure(work, mine=study(clusters=3))
    snakemake(work, *CONFIG, root=work)
    assert read_table(work / "copy.tsv")["weave"].nunique() == 3
