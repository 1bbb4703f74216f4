"""The stage that joins a study's views and annotations by ID. No analysis starts before it passes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.errors import InputError
from omicweave.io.annotations import annotation_paths, read_annotations
from omicweave.io.archive import Arrays, load_groups, load_views, save_groups, save_views
from omicweave.io.factors import load_factors, save_factors
from omicweave.io.results import read_table, write_table
from omicweave.io.write import write_networks, write_trees
from omicweave.ledger import Ledger
from omicweave.preprocess.recipe import Recipe
from omicweave.stages.annotations import write_annotations
from omicweave.stages.check import check_analyses, step_sizes
from omicweave.stages.cohorts import check_cohorts
from omicweave.stages.features import check_gene_sets
from omicweave.stages.new_samples import check_new_samples
from omicweave.stages.orient import check_sides
from omicweave.stages.preprocess import checksums
from omicweave.views.align import align, membership
from omicweave.views.factors import Factors, membership_factors
from omicweave.views.kinds import View, describe
from omicweave.views.network import Network
from omicweave.views.repeats import note_repeats
from omicweave.views.tree import Tree


def align_study(
    settings: Mapping[str, Any],
    *,
    preprocessed: Sequence[Path],
    built: Sequence[Path],
    orientation: Path | None,
    source: Path | None,
    prepared: Path,
    views: Path,
    members: Path,
    needs: Path,
    dropped: Path,
) -> None:
    """Write the views as they are analysed, and the tables that describe them.

    Parameters
    ----------
    preprocessed, built
        The folders that the earlier stages wrote for each entry; the corrected one, where there is one.
    orientation, source
        The table of `orient_study` and the folder of the study's source, where it has them.
    prepared, views, members, needs, dropped
        The outputs.
    """
    study, built_by_name = _Entries(), {folder.name: folder for folder in built}
    for folder in preprocessed:
        entry = settings["entries"][folder.name]
        study.add(entry, folder, built_by_name.get(folder.name), is_split=entry in settings["split"])
        if entry not in settings["split"]:
            check_sides(folder / "orientation.tsv", orientation)
    annotations = read_annotations(settings, study.ledger)
    aligned = align(study.views, match=settings["match"], ledger=study.ledger)
    note_repeats(aligned, study.ledger)
    sizes, who = describe(aligned), membership(aligned)
    check_analyses(settings, sizes, who)
    recipes = {name: Recipe.from_arrays(own) for name, own in study.recipes.items()}
    if "predict" in settings:
        check_new_samples(settings, aligned, recipes)
    if "validate" in settings:
        check_cohorts(settings, {name: recipes.get(name) for name in aligned})

    factors = study.factors | membership_factors(aligned)
    factors |= write_annotations(annotations, settings, who.index, prepared)
    save_views(aligned, prepared / "views.npz")
    _write_factors(factors, who.index, prepared)
    save_groups(study.recipes, prepared / "recipes.npz")
    save_groups(study.features, prepared / "features.npz")
    if "gene_sets" in settings:
        check_gene_sets(settings, prepared)
    _write_built({name: view for name, view in aligned.items() if name in study.built}, prepared)
    for name, tables in study.details.items():
        write_table(pd.concat(tables), prepared / "details" / name)
    inputs = pd.concat([*study.inputs, checksums(annotation_paths(settings)).astype(str)])
    write_table(inputs.drop_duplicates().sort_values("file"), prepared / "inputs.tsv")
    write_table(sizes, views)
    write_table(who, members)
    write_table(step_sizes(sizes, who, settings["compare"]["recipe"]), needs)
    of_source = [read_table(path, text=True) for path in source.glob("dropped.tsv")] if source else []
    write_table(pd.concat([*of_source, study.ledger.to_frame()]), dropped)


@dataclass
class _Entries:
    """What the earlier stages made of all entries under ``views``."""

    views: dict[str, View] = field(default_factory=dict)
    entry_of: dict[str, str] = field(default_factory=dict)
    built: set[str] = field(default_factory=set)
    of_groups: set[str] = field(default_factory=set)
    recipes: dict[str, Arrays] = field(default_factory=dict)
    features: dict[str, Arrays] = field(default_factory=dict)
    factors: Factors = field(default_factory=dict)
    details: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    inputs: list[pd.DataFrame] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)

    def add(self, entry: str, preprocessed: Path, built: Path | None, *, is_split: bool) -> None:
        views = load_views((built or preprocessed) / "values.npz")
        if is_split and self.of_groups & views.keys():
            # A second file split into the same groups needs its entry's name to tell its views apart.
            views = {f"{entry}_{group}": view for group, view in views.items()}
        for name in views:
            if self.entry_of.setdefault(name, entry) != entry:
                raise InputError(
                    f"The entries {self.entry_of[name]!r} and {entry!r} under views both give a view named "
                    f"{name!r}. Rename one of them."
                )
        self.views |= views
        self.factors |= load_factors(preprocessed / "technical.npz")
        self.of_groups.update(views if is_split else ())
        if built:
            self.built.update(views)
        else:
            self.recipes |= load_groups(preprocessed / "recipes.npz")
            self.features |= load_groups(preprocessed / "features.npz")
        folders = [preprocessed, built] if built else [preprocessed]
        # The later stage's table of a name completes the earlier one's.
        for name, path in {
            path.name: path for folder in folders for path in folder.glob("details/*.tsv")
        }.items():
            self.details[name].append(read_table(path, text=True))
        for path in (path for folder in folders for path in folder.glob("dropped.tsv")):
            self.ledger.extend(read_table(path, text=True))
        self.inputs.append(read_table(preprocessed / "inputs.tsv", text=True))


def _write_factors(factors: Factors, ids: pd.Index, prepared: Path) -> None:
    save_factors(factors, prepared / "technical.npz")
    columns = {f"{kind}:{view or variable}": own for (kind, view, variable), own in sorted(factors.items())}
    write_table(pd.DataFrame(columns, ids), prepared / "technical.tsv")


def _write_built(built: Mapping[str, View], prepared: Path) -> None:
    if trees := {name: view for name, view in built.items() if isinstance(view, Tree)}:
        write_trees(trees, prepared / "trees.nwk")
    if networks := {name: view for name, view in built.items() if isinstance(view, Network)}:
        write_networks(networks, prepared / "networks.tsv")
