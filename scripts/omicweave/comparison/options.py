"""Checks of a comparison's options, against each other and against the views."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import pandas as pd

from omicweave.comparison.routes import RECIPES, ROUTES, TREE_DISTANCES
from omicweave.errors import InputError, some


def check_options(route: str, options: Mapping[str, Any]) -> None:
    """Refuse a route, an option or a value that does not exist."""
    if route not in ROUTES:
        raise InputError(f"There is no route {route!r}. Choose from {some(ROUTES)}.")
    if unknown := sorted(set(options) - set(ROUTES[route])):
        raise InputError(f"The {route} route has no option {some(unknown)}. It has {some(ROUTES[route])}.")
    for option in ("mds_axes", "mfa_axes"):
        if (axes := options.get(option)) is not None and not (pd.api.types.is_integer(axes) and axes >= 1):
            raise InputError(
                f"{option} is {axes!r}. Give a whole number from 1, or leave it out to keep all axes."
            )
    for option, choices in (("recipe", RECIPES), ("tree_distance", TREE_DISTANCES)):
        if options.get(option, choices[0]) not in choices:
            raise InputError(f"{option} cannot be {options[option]!r}. Choose from {some(choices)}.")


def check_tree_options(options: Mapping[str, Any], views: pd.DataFrame, ids: pd.Index) -> list[str]:
    """Refuse options for trees that views (as `describe` lists them) do not suit. Gives the outgroup."""
    given = options.get("outgroup")
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    outgroup = [] if given is None else list(map(str, given if is_many else [given]))
    distance = options.get("tree_distance", "auto")
    if not outgroup and distance == "auto":
        return []
    option = "outgroup" if outgroup else "tree_distance"
    if options.get("recipe") == "published":
        raise InputError(f"With recipe: published there is no {option}. Leave out one of the two settings.")
    if len(others := views.index[views["kind"] != "tree"]):
        raise InputError(
            f"{option} applies when all views are trees, unlike {some(others)}. Leave out those views, or "
            "the setting."
        )
    if unknown := [taxon for taxon in outgroup if taxon not in ids]:
        like = get_close_matches(unknown[0], ids, 3, 0.5) or ids[:3]
        raise InputError(f"The outgroup {some(unknown)} is in no tree. Spell it as they do: {some(like)}.")
    if ids.isin(outgroup).all():
        raise InputError("The outgroup holds every taxon. Name only those that lie outside the root.")
    return outgroup
