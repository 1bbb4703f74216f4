"""Lines of YAML with comments, which a YAML library cannot write."""

import math
from textwrap import wrap

import yaml


def quoted(text: str) -> str:
    """Text as YAML that no reader takes for a number, a truth value or more than one line."""
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=math.inf).strip()


def setting(key: str, value: str, why: str = "") -> str:
    """A key and its value, with the reason as a comment."""
    return f"{key}: {value}  # {why}" if why else f"{key}: {value}"


def comment(text: str) -> list[str]:
    """Any text as wrapped lines of comment."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return [f"# {line}" for line in wrap(printable, 100, break_long_words=False, break_on_hyphens=False)]


def indented(lines: list[str]) -> list[str]:
    """The lines, one level deeper."""
    return [f"  {line}" for line in lines]
