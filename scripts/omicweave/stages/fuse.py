"""The stage that fuses a study's views, by one method or one view at a time."""

import json
import shutil
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicweave.evaluate.effort import LARGEST_SUBSAMPLE, is_large, subsample_count
from omicweave.evaluate.stability import Stability, judge, stability
from omicweave.evaluate.subsamples import Subsamples
from omicweave.fusion.api import fuse_aligned
from omicweave.fusion.devices import visible_cards
from omicweave.fusion.registry import DEFAULT_METHOD, SINGLE_VIEWS, method_named
from omicweave.fusion.result import Fusion, Origin
from omicweave.io.archive import load_groups, load_views, save_groups
from omicweave.io.results import read_table, without_noise, write_table
from omicweave.preprocess.recipe import Recipe
from omicweave.views.align import all_entities
from omicweave.views.kinds import View, ids_of

MOST_SINGLE_VIEWS = 24
EMBEDDING_AXES = 10
_SIMILARITY_UP_TO = 5000


def fuse_study(settings: Mapping[str, Any], method: str, prepared: Path, out: Path) -> None:
    """Fill the folder `out` with one method's results."""
    views = load_views(prepared / "views.npz")
    if method == SINGLE_VIEWS:
        _cluster_single_views(views, settings, out)
        return
    fusion = _fuse(views, settings, method, prepared, out)
    if count := subsample_count(settings, method):
        _add_stability(stability(fusion, count, settings["seed"]), fusion.lead, out)


def cluster_part(
    settings: Mapping[str, Any], prepared: Path, whole: Path, part: int, parts: int, out: Path
) -> None:
    """Save the labels of one of so many parts (from 1) of the subsamples of the fusion in `whole`."""
    drawn = _subsamples_of(settings, prepared, whole)
    numbers = range(part - 1, len(drawn.rows), parts)
    with drawn.clustering(numbers) as clustered:
        save_groups(
            {str(number): {"labels": own} for number, own in zip(numbers, clustered, strict=True)}, out
        )


def join_parts(
    settings: Mapping[str, Any], prepared: Path, whole: Path, parts: Iterable[Path], out: Path
) -> None:
    """Fill `out` as `fuse_study` does, from what that wrote to `whole` without subsamples, and all parts."""
    drawn = _subsamples_of(settings, prepared, whole)
    saved = {int(number): own["labels"] for part in parts for number, own in load_groups(part).items()}
    clustered = [saved[number] for number in range(len(drawn.rows))]
    shutil.copytree(
        whole, out, ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    solutions = drawn.origin.solutions
    lead = solutions.columns[0]
    if (whole / "evidence.tsv").exists():
        lead = read_table(whole / "evidence.tsv", index="clusters")["chosen"].idxmax()
    _add_stability(judge(drawn, lead, solutions.index, settings["seed"], clustered), lead, out)


def _subsamples_of(settings: Mapping[str, Any], prepared: Path, whole: Path) -> Subsamples:
    method = read_table(whole / "summary.tsv")["method"].item()
    solutions = read_table(whole / "solutions.tsv", index="id").rename(columns=int)
    options = method_named(method).completed(_options(settings, method))
    origin = Origin(load_views(prepared / "views.npz"), options, solutions)
    return Subsamples.drawn(method, origin, subsample_count(settings, method), settings["seed"])


def _fuse(
    views: Mapping[str, View], settings: Mapping[str, Any], method: str, prepared: Path, out: Path
) -> Fusion:
    """Fuse the views, and write all that does not need subsamples."""
    options, notes = _on_granted_card(method, _options(settings, method))
    start = time.perf_counter()
    fusion = fuse_aligned(views, method, settings["clusters"], settings["seed"], options)
    seconds = time.perf_counter() - start
    fusion.notes += notes
    recipes = load_groups(prepared / "recipes.npz")
    left_out = all_entities(views).difference(fusion.labels.index, sort=False)
    tables = _cluster_tables(fusion, len(left_out)) | _method_tables(fusion)
    runtime = method_named(method).runtime_options
    stated = [pair for pair in fusion.options.items() if pair[1] is not None and pair[0] not in runtime]
    tables["options"] = pd.DataFrame(stated, columns=["option", "value"], dtype=object)
    if len(left_out):
        tables["left_out"] = pd.DataFrame({"id": left_out})
    for name, table in tables.items():
        write_table(table, out / f"{name}.tsv")
    _write_notes(fusion.notes, out)
    if fusion.similarity is not None and len(fusion.similarity) <= _SIMILARITY_UP_TO:
        ids, values = fusion.similarity.index.to_numpy(dtype=str), fusion.similarity.to_numpy(np.float32)
        np.savez(out / "similarity.npz", ids=ids, values=values)
    fusion.recipes = {name: Recipe.from_arrays(arrays) for name, arrays in recipes.items()}
    fusion.save(out / "fit.npz")
    (out / "seconds.json").write_text(json.dumps({"seconds": seconds}))
    return fusion


def _add_stability(found: Stability, lead: int, out: Path) -> None:
    """Add its columns to the fusion's tables, and write its own files."""
    additions: dict[str, dict[str, Any]] = {
        "labels": {
            "stability": lambda table: table["id"].map(found.entities),
            "silhouette": lambda table: table["id"].map(found.silhouettes.round(4)),
        },
        "clusters": {"stability": lambda table: table["cluster"].astype(int).map(found.clusters)},
        "summary": {
            "stability": found.ari,
            "subsamples": found.subsamples,
            "structure_p_value": found.structure_p_value,
            "verdict": found.verdict,
        },
    }
    tables = {
        name: read_table(out / f"{name}.tsv", text=True).assign(**own) for name, own in additions.items()
    }
    tables |= {
        "by_clusters": found.by_clusters,
        "gaps": found.gaps,
        "gap_positions": found.positions.round(4),
    }
    for name, table in tables.items():
        write_table(table, out / f"{name}.tsv")
    if is_large(len(found.entities)):
        note = f"Stability was measured on subsamples of about {LARGEST_SUBSAMPLE:,} entities."
        _write_notes([*read_table(out / "notes.tsv")["note"], note], out)
    matrices = {str(count): shares.to_numpy(np.float16) for count, shares in found.consensus.items()}
    np.savez(out / "consensus.npz", ids=found.consensus[lead].index.to_numpy(dtype=str), **matrices)


def _cluster_single_views(views: Mapping[str, View], settings: Mapping[str, Any], out: Path) -> None:
    names, notes = list(views), []
    if len(names) > MOST_SINGLE_VIEWS:
        names = [names[place] for place in np.linspace(0, len(names) - 1, MOST_SINGLE_VIEWS).astype(int)]
        notes.append(
            f"{len(names)} of the {len(views):,} views, evenly spaced by name, were clustered alone."
        )
    found, options = {}, _options(settings, DEFAULT_METHOD)
    asked = settings["clusters"] and np.atleast_1d(settings["clusters"])
    for name in names:
        most = min(len(ids_of(views[name])) - 1, method_named(DEFAULT_METHOD).most_clusters or np.inf)
        clusters = None if asked is None else np.minimum(asked, most).tolist()
        alone = fuse_aligned({name: views[name]}, DEFAULT_METHOD, clusters, settings["seed"], options)
        found[name] = alone.labels
    write_table(pd.concat(found, names=["view", "id"]).reset_index(), out / "labels.tsv")
    _write_notes(notes, out)


def _options(settings: Mapping[str, Any], method: str) -> dict[str, Any]:
    return settings.get("options", {}).get(method, {})


def _on_granted_card(method: str, options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """A scheduler shows a job only the card that it granted, as number 0, whichever the config names."""
    is_numbered = method_named(method).asks_for_gpu(options) and options["device"] not in ("cuda", "cuda:0")
    if is_numbered and len(visible_cards()) == 1:
        note = f"The job has one GPU, which was used in place of {options['device']}."
        return options | {"device": "cuda"}, [note]
    return options, []


def _write_notes(notes: Iterable[str], folder: Path) -> None:
    write_table(pd.DataFrame({"note": list(notes)}), folder / "notes.tsv")


def _cluster_tables(fusion: Fusion, left_out: int) -> dict[str, pd.DataFrame]:
    """The tables by entity, by cluster and of the whole."""
    labels, clusters = fusion.labels.to_frame(), fusion.clusters
    if fusion.confidence is not None:
        labels["confidence"] = fusion.confidence.round(4)
    summary = {
        "method": fusion.method,
        "clusters": len(clusters),
        "chosen": "given" if fusion.evidence is None else "from the data",
        "entities": len(labels),
        "left_out": left_out,
    }
    return {
        "solutions": fusion.solutions,
        "labels": labels,
        "clusters": clusters,
        "summary": pd.DataFrame([summary]),
    }


def _method_tables(fusion: Fusion) -> dict[str, pd.DataFrame]:
    tables = {"embedding": without_noise(fusion.embedding.iloc[:, :EMBEDDING_AXES]), **fusion.tables}
    if (evidence := fusion.evidence) is not None:
        chosen = evidence["clusters"] == fusion.lead
        tables["evidence"] = evidence.assign(criterion=method_named(fusion.method).criterion, chosen=chosen)
    if fusion.view_weights is not None:
        tables["view_weights"] = fusion.view_weights.to_frame()
    return tables
