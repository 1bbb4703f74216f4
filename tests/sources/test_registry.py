"""The registry of sources."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import yaml

from omicweave.sources.registry import SOURCES
from standins.server import SCHEMA


def test_every_source_of_the_schemas_is_registered_with_its_functions():
    schema = yaml.safe_load((Path(__file__).parents[2] / "config" / "schema.yaml").read_text())
    assert set(SOURCES) == {*SCHEMA, *schema["$defs"]["sources"]}
    for name, module in SOURCES.items():
        needed = {"download", "assemble"} if name in SCHEMA else {f"write_{name}"}
        assert needed <= set(vars(import_module(module))), name


def test_the_registry_imports_no_source():
    program = f"import sys; sys.path = {sys.path}; import omicweave.sources.registry; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert not {"numpy", "requests", *SOURCES.values()} & set(loaded.stdout.split())
