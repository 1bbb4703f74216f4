"""The studies of a run: the built-in ones and the user's, checked and completed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from omicweave.errors import InputError
from omicweave.fusion.registry import METHODS, method_named
from omicweave.io.annotation_files import ANNOTATION_FORMATS
from omicweave.io.formats import FORMATS
from omicweave.preprocess.transforms import TRANSFORMS
from omicweave.schema import check, with_defaults
from omicweave.views.assays import ASSAYS

Settings = dict[str, Any]

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_TAKEN = ("all", "paper", "download", "downloads", "figures", "logs", "outdated")


@dataclass(frozen=True)
class Studies:
    """Every study that can be asked for by name, and those that each target stands for."""

    settings: dict[str, Settings]
    default: list[str]
    paper: list[str]
    downloading: list[str]
    store: dict[str, str | None]
    """Where downloads are kept, and the mirror that is searched first."""


def load_studies(config: Mapping[str, Any], folder: Path, *, is_shared: bool = False) -> Studies:
    """Read the built-in studies from the config `folder`, and add the user's.

    An entry named like a built-in study changes its settings, or replaces it if it has views of its own.
    A config that `is_shared` with a larger workflow may have other keys, unless they look like slips of ours.
    """
    schema, download_schemas = _load(folder / "schema.yaml"), _load(folder / "sources.schema.yaml")
    _add_registries(schema["$defs"])
    source_schemas = schema["$defs"]["sources"] | download_schemas
    studies = {path.stem: _load(path) for path in sorted((folder / "studies").glob("*.yaml"))}
    defaults, config = _load(folder / "config.yaml"), _with_text_keys(config)
    config = defaults | {
        key: value
        for key, value in config.items()
        if not is_shared or get_close_matches(key, defaults, cutoff=0.75)
    }
    check(config, {"properties": {"studies": {"type": "object", "additionalProperties": {"type": "object"}}}})
    for name, given in config["studies"].items():
        check_study_name(name)
        studies[name] = _merged(studies[name], given) if _adjusts(given) and name in studies else given
    check({**config, "studies": studies}, schema)
    for name, study in studies.items():
        studies[name] = study = with_defaults(
            {"title": name, "seed": config["seed"]} | study, schema["$defs"]["study"]
        )
        if source := study.get("source"):
            check(source["name"], {"enum": list(source_schemas)}, f"studies.{name}.source.name")
            check(source, source_schemas[source["name"]], f"studies.{name}.source")
            study["source"] = with_defaults(source, source_schemas[source["name"]])
        if isinstance(study.get("gene_sets"), str):
            study["gene_sets"] = [study["gene_sets"]]
        _check_purpose(name, study)
    downloading = [
        name for name, study in studies.items() if study.get("source", {}).get("name") in download_schemas
    ]
    return Studies(
        studies,
        default=list(config["studies"]) or [name for name in studies if name not in downloading],
        paper=[name for name, study in studies.items() if "paper_figures" in study],
        downloading=downloading,
        store={"store": config["downloads"], "mirror": config["mirror"]},
    )


def built_as(view: Settings) -> str | None:
    """What an entry under ``views`` is built into: "tree", "network" or nothing."""
    return view.get("build", "tree" if "split_by" in view else None)


def _load(path: Path) -> Settings:
    return yaml.load(path.read_text(encoding="utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _add_registries(rules: Settings) -> None:
    """Complete the rules of the settings with the methods, transforms, assays and formats."""
    study, view = rules["study"]["properties"], rules["view"]["properties"]
    study["methods"]["items"] = {"enum": list(METHODS)}
    study["options"]["properties"] = {name: method_named(name).schema for name in METHODS}
    view["transform"]["enum"] = list(TRANSFORMS)
    view["assay"]["enum"] = list(ASSAYS)
    view["format"]["enum"] = list(FORMATS)
    rules["annotation"]["properties"]["format"]["enum"] = list(ANNOTATION_FORMATS)


def _with_text_keys(value: Any) -> Any:
    """The value in plain dictionaries with text keys: YAML reads a name such as 2024 as a number."""
    if isinstance(value, Mapping):
        return {str(key): _with_text_keys(inner) for key, inner in value.items()}
    return [_with_text_keys(inner) for inner in value] if isinstance(value, list) else value


def _adjusts(given: Settings) -> bool:
    """Whether an entry names no file of its own as a view."""
    views = given.get("views", {})
    return isinstance(views, Mapping) and not any(
        isinstance(view, Mapping) and "path" in view for view in views.values()
    )


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**base, **{key: _merged(base.get(key), value) for key, value in changes.items()}}


def check_study_name(name: str) -> None:
    """Refuse a name that could not be a folder in results/ and a target on the command line."""
    if not _NAME.fullmatch(name) or name.lower() in _TAKEN:
        raise InputError(
            f"{name!r} cannot name a study, since the name is also a folder and a target. Use letters, "
            f"digits, - and _, avoid {', '.join(_TAKEN)}, and put any other text in the study's title."
        )


def _removing(cohort: Settings) -> list[str]:
    """The settings that remove something from tables."""
    views = {f"views.{name}.": view for name, view in cohort["views"].items() if isinstance(view, Mapping)}
    return [f"{place}remove" for place, own in ({"": cohort} | views).items() if own.get("remove")]


def _check_annotations(place: str, cohort: Settings) -> None:
    naming_columns = [*filter(cohort.get, ("batch", "adjust")), *_removing(cohort)]
    if naming_columns and "clinical" not in cohort:
        raise InputError(
            f"In the config, {place}.{naming_columns[0]} names columns of the clinical table, but there is "
            "none. Add clinical: with the file that holds them."
        )
    if cohort.get("adjust") and "survival" not in cohort:
        raise InputError(
            f"In the config, {place}.adjust names covariates of survival, but there is none. "
            "Add survival: with the file of times and events."
        )


def _check_purpose(name: str, study: Settings) -> None:
    cohorts = {f"{name}.validate.{key}": cohort for key, cohort in study.get("validate", {}).items()}
    for place, cohort in ({name: study} | cohorts).items():
        _check_annotations(f"studies.{place}", cohort)
    of_clusters = ["predict", "survival", "gene_sets", "validate", *["clinical"] * (not _removing(study))]
    if not study["methods"] and (unused := [key for key in of_clusters if key in study]):
        raise InputError(
            f"In the config, studies.{name}.{unused[0]} needs clusters, but methods is empty. "
            "Name a method, such as methods: [weave]."
        )
    if not study["methods"] and not study["compare"]["routes"]:
        raise InputError(
            f"In the config, studies.{name} has neither methods nor compare routes. Name one of either."
        )
