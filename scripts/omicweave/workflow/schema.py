"""Faults of a config file that its schema cannot see."""

from collections.abc import Iterable
from pathlib import Path

import yaml

from omicweave.errors import InputError


def refuse_repeated_keys(files: Iterable[str | Path]) -> None:
    """Refuse a config file that gives a key twice, of which YAML would silently keep the last."""
    for file in files:
        # JSON may be indented with tabs, which YAML does not allow.
        waiting = [yaml.compose(Path(file).read_bytes().replace(b"\t", b" "), yaml.SafeLoader)]
        while waiting:
            if not isinstance(node := waiting.pop(), yaml.MappingNode):
                continue
            seen: dict[str, yaml.Node] = {}
            for key, value in node.value:
                if (first := seen.setdefault(str(key.value), key)) is not key:
                    raise InputError(
                        f"{file} gives {key.value!r} twice in one block, on lines "
                        f"{first.start_mark.line + 1} and {key.start_mark.line + 1}. Rename or remove one."
                    )
                waiting.append(value)
