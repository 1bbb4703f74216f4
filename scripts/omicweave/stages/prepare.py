"""The first stage: read and check a study's files, preprocess tables, and build trees and networks."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.annotations import read_clinical, read_labels, read_survival
from omicweave.io.archive import save_groups, save_views
from omicweave.io.atomic import atomic_folder
from omicweave.io.read import read_together
from omicweave.io.results import read_table, write_table
from omicweave.io.write import write_networks, write_trees
from omicweave.ledger import Ledger
from omicweave.stages.check import check_analyses, step_sizes
from omicweave.stages.making import ViewMaker
from omicweave.stages.new_samples import check_new_samples
from omicweave.views.align import align, align_annotation, membership
from omicweave.views.kinds import View, describe
from omicweave.views.network import Network
from omicweave.views.order import natural
from omicweave.views.tree import Tree
from omicweave.workflow.studies import input_files, input_patterns

_ANNOTATION_READERS = {"labels": read_labels, "clinical": read_clinical, "survival": read_survival}


def prepare_study(settings: Mapping[str, Any], folder: Path) -> None:
    """Write ``prepared/``, ``views.tsv``, ``membership.tsv``, ``needs.tsv`` and ``dropped.tsv``."""
    ledger, match = Ledger(), settings["match"]
    maker = ViewMaker(ledger)
    annotations = {
        key: read(settings[key], ledger=ledger)
        for key, read in _ANNOTATION_READERS.items()
        if key in settings
    }
    views = _make_views(settings, maker, [name for table in annotations.values() for name in table.index])
    sizes, members = describe(views), membership(views)
    check_analyses(settings, sizes, members)
    if "predict" in settings:
        check_new_samples(settings, views, maker.recipes)
    with atomic_folder(folder / "prepared") as prepared:
        for key, table in annotations.items():
            aligned = align_annotation(table, members.index, name=key, match=match, ledger=ledger)
            if key == "clinical":  # text would lose which numbers are categories
                save_views({key: aligned.dropna(how="all")}, prepared / "clinical.npz")
            else:
                write_table(aligned.dropna(how="all"), prepared / f"{key}.tsv", exact=True)
        save_views(views, prepared / "views.npz")
        save_groups(
            {name: recipe.to_arrays() for name, recipe in maker.recipes.items()}, prepared / "recipes.npz"
        )
        _write_built({name: view for name, view in views.items() if name in maker.built}, prepared)
        for name, tables in maker.details.items():
            write_table(pd.concat(tables), prepared / "details" / f"{name}.tsv")
        write_table(_checksums(input_files(input_patterns(dict(settings)))), prepared / "inputs.tsv")
    write_table(sizes, folder / "views.tsv")
    write_table(step_sizes(sizes, members), folder / "needs.tsv")
    write_table(members, folder / "membership.tsv")
    of_source = folder / "data" / "dropped.tsv"
    earlier = [read_table(of_source, text=True)] if "source" in settings and of_source.exists() else []
    write_table(pd.concat([*earlier, ledger.to_frame()]), folder / "dropped.tsv")


def _make_views(settings: Mapping[str, Any], maker: ViewMaker, known_ids: list[str]) -> dict[str, View]:
    """Every file is read and aligned before anything slow is done with it."""
    specs, ledger = dict(sorted(settings["views"].items())), maker.ledger
    whole = {entry: spec for entry, spec in specs.items() if "split_by" not in spec}
    read = read_together(whole, ledger=ledger, known_ids=known_ids) if whole else {}
    entry_of = _entries_by_view(read)
    given = {name: view for views in read.values() for name, view in views.items()}
    del read  # each copy of a large table is let go as soon as the next is made
    given = align(given, match=settings["match"], ledger=ledger) if given else {}
    made = {entry: maker.by_group(entry, spec) for entry, spec in specs.items() if entry not in whole}
    for name in list(given):
        made.setdefault(entry_of[name], {})[name] = maker.from_view(
            name, given.pop(name), specs[entry_of[name]]
        )
    views = {name: made[entry][name] for name, entry in _entries_by_view(made).items()}
    return views if len(whole) == len(specs) else align(views, ledger=ledger)


def _entries_by_view(views: Mapping[str, Mapping[str, View]]) -> dict[str, str]:
    """View -> the config entry that gave it."""
    entry_of: dict[str, str] = {}
    for entry, names in views.items():
        for name in names:
            if entry_of.setdefault(name, entry) != entry:
                raise InputError(
                    f"The entries {entry_of[name]!r} and {entry!r} under views both give a view named "
                    f"{name!r}. Rename one of them."
                )
    return {name: entry_of[name] for name in natural(entry_of)}


def _write_built(built: Mapping[str, View], prepared: Path) -> None:
    if trees := {name: view for name, view in built.items() if isinstance(view, Tree)}:
        write_trees(trees, prepared / "trees.nwk")
    if networks := {name: view for name, view in built.items() if isinstance(view, Network)}:
        write_networks(networks, prepared / "networks.tsv")


def _checksums(files: list[str]) -> pd.DataFrame:
    rows = []
    for path in map(Path, files):
        with path.open("rb") as file:
            rows.append((str(path), path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest()))
    return pd.DataFrame(rows, columns=["file", "bytes", "sha256"])
