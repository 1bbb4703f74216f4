"""Every public name has an example, and every example in the library runs."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import omicweave as ow

LIBRARY = Path(ow.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(LIBRARY.parent).with_suffix("").parts)
    for path in sorted(LIBRARY.rglob("*.py"))
    if ">>> " in path.read_text()
]


@pytest.mark.parametrize("name", ow.__all__)
def test_a_public_name_has_an_example_and_is_known_to_type_checkers(name):
    public = getattr(ow, name)
    assert ">>> " in public.__doc__
    assert f"from {public.__module__} import {name} as {name}\n" in Path(ow.__file__).read_text()


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(import_module(module))
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)


@pytest.mark.parametrize(
    "name",
    [
        *("ledger.Ledger", "preprocess.recipe.Recipe", "build.groups.views_by_group"),
        *(
            "evaluate.clinical.clinical_tests",
            "evaluate.markers.rank_markers",
            "evaluate.markers.view_separation",
        ),
        *("evaluate.survival.kaplan_meier", "evaluate.survival.log_rank", "plot.dendrogram.dendrogram"),
        *("plot.sheet.save", "plot.sheet.sheet", "plot.style.house_style"),
    ],
)
def test_the_deep_imports_of_the_docs_stay_and_have_examples(name):
    module, _, member = name.rpartition(".")
    assert ">>> " in getattr(import_module(f"omicweave.{module}"), member).__doc__
