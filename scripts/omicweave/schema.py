"""Checking settings against a JSON schema, with messages that say what to change."""

import copy
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from math import isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match

from omicweave.errors import InputError, some

_TYPE_NAMES = {
    "object": "a block of key: value lines",
    "array": "a list such as [a, b]",
    "string": "text (put it in quotes)",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "nothing",
}
# Python callers pass NumPy's scalars and tuples. Unlike in JSON, 3.0 is no count and NaN is no number.
_TYPES = {
    "object": lambda _, value: isinstance(value, Mapping),
    "array": lambda _, value: isinstance(value, list | tuple),
    "integer": lambda _, value: isinstance(value, Integral) and not isinstance(value, bool),
    "number": lambda _, value: isinstance(value, Real) and not isinstance(value, bool) and isfinite(value),
    "boolean": lambda _, value: isinstance(value, bool | np.bool_),
}
_Validator = validators.extend(
    Draft202012Validator, type_checker=Draft202012Validator.TYPE_CHECKER.redefine_many(_TYPES)
)


def check(
    settings: object, schema: Mapping[str, Any], place: str = "", *, source: str = "the config"
) -> None:
    """Refuse settings that break the schema; `place` is where they stand in their `source`."""
    if error := best_match(_Validator(schema).iter_errors(settings)):
        where = ".".join(str(step) for step in [place, *error.absolute_path] if step != "")
        raise InputError(f"In {source}, {where or 'the top level'} {_fault(error)}")


def with_defaults(settings: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with the schema's default wherever one is absent."""
    filled = dict(settings)
    for key, rule in schema.get("properties", {}).items():
        if "default" in rule:
            filled.setdefault(key, copy.deepcopy(rule["default"]))
        if isinstance(filled.get(key), Mapping):
            filled[key] = with_defaults(filled[key], rule)
    return filled


def _fault(error: ValidationError) -> str:
    rule: Any = error.validator_value
    given: Any = error.instance
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        unknown = next(key for key in given if key not in known)
        return f"has no setting {unknown!r}. {_suggestion(unknown, known)}"
    if error.validator == "enum":
        return f"cannot be {given!r}. {_suggestion(given, rule)}"
    if error.validator == "pattern" and "examples" in error.schema:
        return f"cannot be {given!r}. Use a value such as {some(error.schema['examples'])}."
    if error.validator == "required":
        return f"needs {some(key for key in rule if key not in given)}. Add it."
    if error.validator == "type":
        wanted = " or ".join(_TYPE_NAMES[name] for name in ([rule] if isinstance(rule, str) else rule))
        return f"is {'empty' if given is None else repr(given)}, and must be {wanted}."
    return f"is not allowed: {error.message}. Change it."


def _suggestion(given: object, choices: Iterable[object]) -> str:
    names = [str(choice) for choice in choices]
    close = get_close_matches(str(given).lower(), names, 1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from {', '.join(names)}."
