import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from jsonschema import Draft202012Validator

import omicweave as ow
from cohorts import cohort
from omicweave.fusion.registry import METHODS, method_named
from omicweave.stages.check import step_sizes
from omicweave.views.align import membership
from omicweave.views.kinds import describe
from omicweave.workflow.config import load_studies

ROOT = Path(__file__).parents[2]
TOY = """
import pandas as pd

from omicweave.fusion.registry import Method


def run(views, *, clusters, seed, column):
    from omicweave.fusion.result import Fusion

    table = next(iter(views.values()))
    solutions = {count: pd.qcut(table.iloc[:, column], count, labels=False) + 1 for count in clusters}
    return Fusion("toy", pd.DataFrame(solutions), clusters[0], table)


TOY = Method(
    name="toy",
    title="Toy",
    description="the quantiles of one column",
    criterion="nothing",
    options={"column": {"type": "integer", "minimum": 0, "default": 0}},
    memory=lambda views, entities: 1e6 * entities,
    run=run,
)
"""


def study(**settings):
    config = {"seed": 0, "studies": {"s": {"views": {"v": {"path": "v.tsv"}}, **settings}}}
    return load_studies(config, ROOT / "config").settings["s"]


def test_a_method_is_one_module_and_one_line(tmp_path, monkeypatch):
    (tmp_path / "toy_method.py").write_text(TOY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(METHODS, "toy", "toy_method")
    views, _ = cohort()

    fusion = ow.fuse(views, "toy", 2, column=3)
    column = views["a"].iloc[:, 3]
    assert fusion.labels.eq(2).equals(column > column.median())
    assert ow.fuse(views, "toy", 2).options == {"column": 0}
    assert ow.stability(fusion, 2).ari > 0.5

    assert study(methods=["toy"], options={"toy": {"column": 3}})["options"] == {"toy": {"column": 3}}
    with pytest.raises(ow.InputError, match=r"In the config, studies\.s\.options\.toy\.column .* minimum"):
        study(options={"toy": {"column": -1}})
    with pytest.raises(ow.InputError, match=r"In the call, toy\.column .* minimum"):
        ow.fuse(views, "toy", 2, column=-1)

    assert step_sizes(describe(views), membership(views), "robust").loc["fusion/toy", "megabytes"] == 60
    monkeypatch.setenv("OMICWEAVE_MEMORY_GB", "0.01")
    with pytest.raises(ow.InputError, match=r"toy on 60 samples .* 0\.060 GB"):
        ow.fuse(views, "toy", 2)


@pytest.mark.parametrize("name", METHODS)
def test_a_declaration_agrees_with_itself(name):
    method = method_named(name)
    Draft202012Validator.check_schema(method.schema)
    defaults = method.completed({})
    assert method.completed(defaults) == defaults
    assert method.name == name
    assert set(method.runtime_options) <= set(defaults)
    assert method.can_use_gpu == ("device" in defaults)


def test_declarations_load_nothing_heavy():
    code = "from omicweave.fusion.registry import *; [*map(method_named, METHODS)]; "
    code += "import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "scripts", text=True).split()
    assert "omicweave.fusion.nglf.method" in loaded
    assert not {"scipy", "numba", "torch", "sklearn", "omicweave.fusion.result"} & set(loaded)


def test_a_config_keeps_only_the_options_that_it_gave():
    assert study(options={"nglf": {"epochs": 3}})["options"] == {"nglf": {"epochs": 3}}
    with pytest.raises(ow.InputError, match="nglf_literal has no setting 'restarts'"):
        study(options={"nglf_literal": {"restarts": 3}})


def test_numpy_values_and_tuples_are_options_like_any_other():
    views, _ = cohort()
    plain = {"layers": {"a": [6, 6]}, "epochs": 2, "learning_rate": 0.5, "scale": True}
    numpy = {"layers": {"a": (np.int32(6), 6)}, "epochs": np.int64(2), "learning_rate": np.float32(0.5)}
    fusion = ow.fuse(views, "nglf", np.int64(3), np.uint8(1), scale=np.True_, **numpy)
    assert fusion.labels.equals(ow.fuse(views, "nglf", 3, 1, **plain).labels)


@pytest.mark.parametrize("option", [{"steps": 3.0}, {"steps": True}, {"sigma": np.nan}, {"sigma": np.inf}])
def test_what_only_resembles_a_number_is_refused(option):
    with pytest.raises(ow.InputError, match=r"must be a (whole )?number"):
        ow.fuse(cohort()[0], "snf", **option)


def test_only_a_named_card_is_asked_of_the_scheduler():
    devices = ["auto", "cpu", "cuda", "cuda:1"]
    nglf = method_named("nglf")
    assert [device for device in devices if nglf.asks_for_gpu({"device": device})] == devices[2:]
    assert not nglf.asks_for_gpu({})
    assert not method_named("snf").asks_for_gpu({})


def test_a_fusion_carries_its_options_as_they_were_used():
    fusion = ow.fuse(cohort(sizes=(6, 6))[0], "snf", 2, steps=5)
    assert fusion.options == {"neighbours": 6, "sigma": 0.5, "steps": 5, "scale": True}
