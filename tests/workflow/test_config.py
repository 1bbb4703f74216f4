"""Settings are checked strictly, and faults are named."""

import re
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

import omicweave
from omicweave import InputError
from omicweave.cli.run import snakemake_command
from omicweave.workflow.config import load_studies
from omicweave.workflow.config_file import check_config_file

ROOT = Path(__file__).parents[2]
DEFAULTS = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())
VIEWS = {"views": {"mrna": {"path": "mrna.tsv"}}}


def load(**config):
    return load_studies(DEFAULTS | config, ROOT / "config")


def test_default_is_the_users_studies_or_else_those_without_downloads():
    assert load().default == ["pbmc", "sim_networks", "sim_subtypes", "sim_trees", "wisconsin"]
    assert load(studies={"mine": VIEWS}).default == ["mine"]
    assert len(load().paper) == 6


def test_a_built_in_study_is_adjusted_or_replaced():
    adjusted = load(seed=3, studies={"sim_trees": {"source": {"draws": "independent"}}}).settings["sim_trees"]
    assert (adjusted["source"]["name"], adjusted["source"]["draws"], adjusted["seed"]) == (
        "simulated_tables",
        "independent",
        3,
    )
    replaced = load(studies={"lung": VIEWS})
    assert "source" not in replaced.settings["lung"]
    assert "lung" not in replaced.paper


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"mirorr": "x"}, "the top level has no setting 'mirorr'. Did you mean 'mirror'?"),
        (
            {"studies": {"s": {"views": {"v": {"path": "p", "transfrom": "vst"}}}}},
            "studies.s.views.v has no setting",
        ),
        ({"studies": {"s": VIEWS | {"methods": ["SNF"]}}}, "Did you mean 'snf'?"),
        ({"studies": {"s": VIEWS | {"methods": "snf"}}}, "must be a list"),
        ({"studies": {"s": VIEWS | {"clusters": 1}}}, "studies.s.clusters is not allowed"),
        ({"studies": {"s": {"labels": "x"}}}, "needs 'views'"),
        ({"studies": {"s": None}}, "studies.s is empty"),
        ({"studies": {"../s": VIEWS}}, "cannot name a study"),
        ({"studies": {"s": VIEWS | {"methods": [], "survival": "x"}}}, "needs clusters"),
        ({"studies": {"sim_trees": {"source": {"feature": 3}}}}, "Did you mean 'features'?"),
    ],
)
def test_faults_are_named(config, words):
    with pytest.raises(InputError, match=re.escape(words)):
        load(**config)


def test_run_adds_only_the_defaults_that_are_missing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMICWEAVE_MEMORY_GB", "16")
    assert snakemake_command(["paper"])[5:] == ["paper", "--cores", "all", "--resources", "mem_mb=16000"]
    Path("omicweave.yaml").write_text("seed: 1")
    limits = ["-c2", "--resources", "mem_mb=4000"]
    assert snakemake_command(limits)[5:] == [*limits, "--configfile", "omicweave.yaml"]
    assert snakemake_command(["--profile", "slurm"])[6] == str(ROOT / "profiles" / "slurm")
    given = ["--configfile", "omicweave.yaml", "mine", *limits]
    assert snakemake_command(given)[5:] == ["mine", *limits, "--configfile", "omicweave.yaml"]
    with pytest.raises(InputError, match=r"no config file my\.yml"):
        snakemake_command(["--configfile", "my.yml"])


def test_run_in_another_folder_takes_the_config_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("there").mkdir()
    for config in ("omicweave.yaml", "there/omicweave.yaml"):
        Path(config).write_text("seed: 1")
    for option in (["-d", "there"], ["--directory=there"]):
        assert snakemake_command(option)[-4:] == [
            "--directory",
            "there",
            "--configfile",
            "there/omicweave.yaml",
        ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("studies:\n  s:\n\tviews: {}\n", "my.yaml, line 3: this is not valid YAML"),
        ("seed: 1\nstudies:\n  s:\n    title: Lung: a study\n", "my.yaml, line 4:"),
        ("studies:\n  s:\n    methods: [snf\n    seed: 1\n", "my.yaml, line 3 to line 4:"),
        ("# nothing yet\n", "holds no settings"),
    ],
)
def test_a_fault_in_the_yaml_is_named_by_its_line(tmp_path, text, words):
    (tmp_path / "my.yaml").write_text(text)
    with pytest.raises(InputError, match=re.escape(words)):
        snakemake_command(["--configfile", str(tmp_path / "my.yaml")])


def test_a_shared_config_may_have_other_keys_but_no_slips_of_ours():
    assert (
        load_studies({"genome": "hg38", "seed": 3}, ROOT / "config", is_shared=True).settings["pbmc"]["seed"]
        == 3
    )
    with pytest.raises(InputError, match="Did you mean 'studies'"):
        load_studies({"studys": {}}, ROOT / "config", is_shared=True)


def test_a_view_named_twice_is_refused(tmp_path):
    (tmp_path / "my.yaml").write_text("studies:\n  s:\n    views:\n      a: {path: x}\n      a: {path: y}\n")
    with pytest.raises(InputError, match="'a' twice in one block, on lines 4 and 5"):
        check_config_file(tmp_path / "my.yaml")


def test_conda_environment_and_lock_name_the_same_versions():
    locked = set((ROOT / "requirements.lock").read_text().splitlines())
    pinned = yaml.safe_load((ROOT / "envs" / "omicweave.yaml").read_text())["dependencies"][-1]["pip"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = {re.split("[<>=]", line)[0] for line in project["dependencies"] if "executor" not in line}
    assert set(pinned) <= locked
    assert {line.split("==")[0].lower() for line in pinned} == needed
    for requirement in map(Requirement, project["dependencies"]):
        version = next(
            line.split("==")[1] for line in locked if line.lower().startswith(f"{requirement.name}==")
        )
        assert version in requirement.specifier, requirement
    assert project["version"] == omicweave.__version__
