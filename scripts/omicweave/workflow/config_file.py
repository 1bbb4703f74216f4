"""Faults in the text of a config file, which its schema cannot see."""

import json
from contextlib import suppress
from pathlib import Path

import yaml

from omicweave.errors import InputError
from omicweave.io.files import load_text


def check_config_file(path: Path) -> None:
    """Refuse a file that is not YAML or JSON, or that gives a key twice, of which YAML keeps the last."""
    text = load_text(path)
    with suppress(ValueError):
        json.loads(text)
        text = text.replace("\t", " ")  # JSON may be indented with tabs, which YAML does not allow
    try:
        waiting = [yaml.compose(text, yaml.SafeLoader)]
    except yaml.MarkedYAMLError as error:
        marks = [mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark]
        lines = " to line ".join(map(str, dict.fromkeys(marks)))
        raise InputError(
            f"{path}, line {lines}: this is not valid YAML ({error.problem}). Indent with spaces, close "
            "every bracket and quote, and put quotes around a value that holds a colon or starts with *."
        ) from None
    if not isinstance(waiting[0], yaml.MappingNode):
        raise InputError(f"{path} holds no settings. Write key: value lines, as `omicweave init` does.")
    while waiting:
        if not isinstance(node := waiting.pop(), yaml.MappingNode):
            continue
        seen: dict[str, yaml.Node] = {}
        for key, value in node.value:
            if (first := seen.setdefault(str(key.value), key)) is not key:
                raise InputError(
                    f"{path} gives {key.value!r} twice in one block, on lines "
                    f"{first.start_mark.line + 1} and {key.start_mark.line + 1}. Rename or remove one."
                )
            waiting.append(value)
