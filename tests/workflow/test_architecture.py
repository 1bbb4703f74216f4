"""Imports in the library point one way, and never to Snakemake."""

import re
from pathlib import Path

LIBRARY = Path(__file__).parents[2] / "scripts" / "omicweave"
ROOMS = [
    *("environment", "errors", "ledger", "limits", "schema", "threads"),
    *("views", "io", "cluster", "preprocess", "sources", "build", "geometry"),
    *("comparison", "fusion", "evaluate", "plot", "report", "workflow", "stages", "papers"),
    *("pl", "cli"),
]


def test_each_room_imports_only_from_below():
    upward = []
    for path in LIBRARY.rglob("*.py"):
        room, source = path.relative_to(LIBRARY).parts[0].removesuffix(".py"), path.read_text()
        assert not re.search(r"^\s*(from|import) snakemake", source, re.MULTILINE), path
        if room != "__init__":
            used = re.findall(r"^\s*from omicweave\.(\w+)", source, re.MULTILINE)
            upward += [(path.name, other) for other in used if ROOMS.index(other) > ROOMS.index(room)]
    assert upward == []
