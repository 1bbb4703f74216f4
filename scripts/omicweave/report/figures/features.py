"""Figures of what each cluster is."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from omicweave.evaluate.variables import as_variable, main_stages
from omicweave.io.archive import load_views
from omicweave.plot.annotated import Block, Track, annotated_heatmap, annotated_height, shades
from omicweave.plot.axis import NAME_PITCH, Scale
from omicweave.plot.bars import named_bars
from omicweave.plot.dots import DOT_FOOT, DOT_PITCH, dot_plot
from omicweave.plot.key import Key, keyed_sheet
from omicweave.plot.sheet import WIDTH, sheet
from omicweave.plot.style import SMALL
from omicweave.plot.text import widest
from omicweave.report.answer_features import LEVEL, MUTATIONS, PATHWAYS, calls_word
from omicweave.report.figures.clusters import cluster_key
from omicweave.report.figures.figure import Captioned, StudyFigure, label_keys, panels, study_figure
from omicweave.report.results import Results
from omicweave.report.wording import listed, method_name, quoted
from omicweave.views.assays import ASSAYS, Colours

_MOST_ROWS, _MOST_BLOCKS, _MOST_SETS = 60, 6, 40
_MOST_CLINICAL_TRACKS, _SETS_EACH_WAY = 4, 8


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield those that the results allow."""
    if len(results.table("evaluation/marker_values.tsv")):
        yield markers(results)
    if len(results.of_lead(PATHWAYS)):
        yield pathways(results)
    if len(results.table("evaluation/mutation_calls.tsv")):
        yield oncoprint(results)
    if results.table("evaluation/loadings.tsv").iloc[:, 3:].notna().any(axis=None):
        yield loadings(results)


@study_figure("features", "Features that mark the clusters")
def markers(results: Results) -> Captioned:
    """A heat map of each view's best markers, under the clusters, the labels and the clinical variables."""
    table = results.table("evaluation/marker_values.tsv")
    about, values = table.iloc[:, :3], table.iloc[:, 3:].set_axis(table["feature"])
    views = about["view"].value_counts(sort=False).nlargest(_MOST_BLOCKS).index
    # Each view's best marker of each cluster comes before any second best.
    turns = about[about["view"].isin(views)].groupby(["view", "cluster"]).cumcount()
    shown = about.loc[turns.sort_values(kind="stable").index[:_MOST_ROWS]].sort_index()
    is_low = shown.merge(results.of_lead("evaluation/markers.tsv"), how="left")["t"].to_numpy() < 0
    shown = shown.iloc[np.lexsort((is_low, shown["cluster"]))]
    assays, blocks = results.choices("assay")[results.choices("colours").index], []
    for view, own in shown.groupby("view"):
        rows, unit = values.iloc[own.index], ASSAYS[assays[view]].colours if view in assays else None
        marks = Key.found(own["cluster"], "").colours_of(own.index)
        blocks.append(Block(str(view), rows, *shades(unit, rows.to_numpy(dtype=float)), marks))
    clinical = _clinical_tracks(results, above := _label_tracks(results))
    tracks = [*above, *clinical]
    keys = [track for track in tracks if isinstance(track, Key)]
    items = values.columns.intersection(results.clusters(results.lead).index, sort=False)
    figure, (ax,) = keyed_sheet(keys, (annotated_height(tracks, blocks), [1]))
    annotated_heatmap(ax, items[np.lexsort([key.codes_of(items) for key in keys[::-1]])], tracks, blocks)
    notes = ["The clinical variables on top are those that differ most between clusters."] * bool(clinical)
    notes += ["Numbers run from light to dark green."] * (len(keys) < len(tracks))
    notes += ["Where a view has no value, it is grey, or white among mutations."] * values.isna().any(
        axis=None
    ).item()
    if own_units := listed(map(quoted, views[views.isin(assays.index)])):
        notes.append(f"The features of {own_units} are shown in their own units.")
    return figure, (
        f"Columns are {results.entities}, by cluster, and each block is a view. Its rows are features that "
        "are higher, or lower, in one cluster than in every other, and the bar on the left names that "
        f"cluster; one without such features has no rows. {' '.join(notes)} The features were picked by "
        "these very clusters, so blocks can appear even in noise: they describe, and do not confirm."
    )


def _label_tracks(results: Results) -> list[Key]:
    """The clusters and the first two labellings."""
    keys = [cluster_key(results, results.lead), *label_keys(results)[:2]]
    return [*keys[:2], *(key.unlike(keys[:2]) for key in keys[2:])]


def _clinical_tracks(results: Results, above: list[Key]) -> list[Track]:
    """The clinical variables that differ most between the clusters, unless they repeat a track."""
    if not len(tests := results.of_lead("evaluation/clinical.tsv")):
        return []
    clinical = pd.DataFrame(load_views(results.path("prepared/clinical.npz"))["clinical"])
    tests = tests[(tests["adjusted_p_value"] < LEVEL) & ~tests["variable"].isin(results.labels.columns[:2])]
    items, keys, tracks = results.clusters(results.lead).index, list(above), list[Track]()
    for name in tests.nlargest(2 * _MOST_CLINICAL_TRACKS, "effect")["variable"]:
        if pd.api.types.is_numeric_dtype(column := main_stages(as_variable(clinical[name]))):
            tracks.append(column)
            continue
        key = Key.given(column.reindex(items))
        if not any(key.names == own.names and (key.codes == own.codes_of(items)).all() for own in keys[1:]):
            keys.append(key.unlike(keys))
            tracks.append(keys[-1])
    return tracks[:_MOST_CLINICAL_TRACKS]


@study_figure("features", "Gene sets that are high or low in each cluster")
def pathways(results: Results) -> Captioned:
    """A dot plot of each cluster's strongest gene sets."""
    table, keys = results.of_lead(PATHWAYS), ["view", "gene_set"]
    passed = table[table["fdr"] < LEVEL]
    best = (passed if len(passed) else table.nsmallest(10, "p_value")).assign(is_low=table["nes"] < 0)
    best = best.sort_values("nes", key=abs, ascending=False, kind="stable")
    best["turn"] = best.groupby(["cluster", "is_low"]).cumcount()
    best = best[best["turn"] < _SETS_EACH_WAY].sort_values(["turn", "is_low"], kind="stable")
    best = best.drop_duplicates(keys).head(_MOST_SETS)
    best = best.sort_values(["view", "is_low", "cluster", "turn"])
    wide = table.merge(best[keys]).pivot(index=keys, columns="cluster", values=["nes", "fdr"])
    names = best["gene_set"].astype(str) + (" · " + best["view"] if table["view"].nunique() > 1 else "")
    wide = wide.reindex(pd.MultiIndex.from_frame(best[keys])).set_axis(names)
    wide = wide.rename_axis(columns=[None, "Cluster"])
    width = np.clip(widest(names, SMALL) + 20 * wide["nes"].shape[1] + 20, 250, WIDTH)
    figure, (ax,) = sheet((DOT_FOOT + DOT_PITCH * len(wide), [1]), width=width)
    dot_plot(ax, wide["nes"], wide["fdr"], "Enrichment (NES)", LEVEL)
    chosen = "Each cluster's strongest sets" if len(passed) else "No set is significant; these come nearest"
    return figure, (
        f"{chosen}. Red is higher than in the other {results.entities} and blue lower, by the normalised "
        f"enrichment score. A larger dot has a smaller false discovery rate (FDR), and a rim marks one below "
        f"{LEVEL}. The clusters were drawn from these same data: the tests describe, and do not confirm."
    )


@study_figure("features", "Oncoprint")
def oncoprint(results: Results) -> Captioned:
    """Who has which mutation, cluster by cluster."""
    table, tests = results.table("evaluation/mutation_calls.tsv"), results.of_lead(MUTATIONS)
    raised = tests[(tests["fdr"] < LEVEL) & (tests["share"] > tests["share_rest"])].sort_values("p_value")
    raised = raised.drop_duplicates(keys := ["view", "feature"])
    shares = (tests["mutated"] + tests["mutated_rest"]) / (tests["samples"] + tests["samples_rest"])
    about = table.iloc[:, :2].merge(raised[[*keys, "cluster"]], how="left")
    about = about.merge(tests[keys].assign(share=shares).drop_duplicates(keys), how="left")
    about = about.sort_values(["view", "cluster", "share"], ascending=[True, True, False], kind="stable")
    calls, blocks = table.iloc[:, 2:].set_axis(table["feature"]), []
    for view, own in about.groupby("view"):
        marks = Key.found(own["cluster"], "").colours_of(own.index)
        marks[own["cluster"].isna()] = 1
        rows, unit = calls.iloc[own.index], Colours(calls_word(results, view).capitalize(), "ink", 0, 1)
        notes = [f"{share:.0%}" for share in own["share"]]
        blocks.append(Block(str(view), rows, *shades(unit, rows.to_numpy()), marks, notes))
    tracks = _label_tracks(results)
    items = calls.columns.intersection(results.clusters(results.lead).index, sort=False)
    codes, absent = tracks[0].codes_of(items), -calls[items].fillna(0).to_numpy()[about.index]
    of_own_cluster = absent * (about["cluster"].to_numpy()[:, None] == codes + 1)  # these sort first
    order = np.lexsort([*absent[::-1], *of_own_cluster[::-1], codes])
    figure, (ax,) = keyed_sheet(tracks, (annotated_height(tracks, blocks, NAME_PITCH + 1), [1]))
    annotated_heatmap(ax, items[order], tracks, blocks)
    return figure, (
        f"Columns are the {results.entities} with such data, by cluster. Rows are the features that differ "
        "most between the clusters, and then the commonest. A bar on the left names the cluster in which one "
        f"is more frequent (Fisher's exact test, FDR below {LEVEL}). On the right is its overall share."
    )


@study_figure("features", "Features behind the joint axes")
def loadings(results: Results, axes: int = 3, features: int = 16) -> Captioned:
    """The features that correlate most with each of the first axes."""
    table = results.table("evaluation/loadings.tsv")
    places = np.flatnonzero(table.iloc[:, 3:].notna().any())[:axes]
    best = [table.iloc[:, 3 + place].dropna() for place in places]
    best = [own[own.abs().nlargest(features).index].sort_values(ascending=False) for own in best]
    key = Key.given(table.loc[np.unique(np.concatenate([own.index for own in best])), "view"], "View")
    height = 42 + (NAME_PITCH + 0.5) * max(map(len, best))
    titles = [f"Axis {place + 1}" for place in places]
    figure, cells = panels(titles, 3, height, [key], width=WIDTH if len(titles) > 1 else 260)
    for ax, own in zip(cells, best, strict=True):
        named = own.set_axis(table.loc[own.index, "feature"])
        named_bars(ax, named, Scale("Correlation", -1, 1), colours=key.colours_of(own.index))
    return figure, (
        f"The features that correlate most with each of the first axes on which {method_name(results.lead)} "
        f"places the {results.entities}. Which end of an axis is positive means nothing."
    )
