"""A fingerprint of the library code that a job reaches, so that editing it reruns the right jobs."""

import hashlib
import re
from functools import cache
from pathlib import Path

_IMPORT = re.compile(r"^\s*from (omicweave[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def code_digest(script: Path, *chosen: str) -> str:
    """A hash of the modules that a script imports, directly or not, from the library beside it.

    `chosen` are the modules that the job loads by name from a registry: its method, or its source.
    """
    root, reached = script.parent, set()
    waiting = [script, *_files_of(chosen, root)]
    while waiting:
        if (path := waiting.pop()) not in reached:
            reached.add(path)
            waiting.extend(_used_by(path, root))
    contents = (str(path.relative_to(root)).encode() + path.read_bytes() for path in sorted(reached))
    return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


@cache
def _used_by(path: Path, root: Path) -> list[Path]:
    if path.suffix != ".py":
        return []
    # A name that is imported from a package may be a module itself.
    modules = tuple(
        module
        for package, names in _IMPORT.findall(path.read_text(encoding="utf-8"))
        for module in (package, *(f"{package}.{name}" for name in re.findall(r"\w+", names)))
        if module != "omicweave"  # which names all that is public, and loads none of it
    )
    return [*_files_of(modules, root), *path.parent.glob("templates/*")]


def _files_of(modules: tuple[str, ...], root: Path) -> list[Path]:
    files = (
        root / f"{module.replace('.', '/')}{end}" for module in modules for end in (".py", "/__init__.py")
    )
    return [file for file in files if file.is_file()]
