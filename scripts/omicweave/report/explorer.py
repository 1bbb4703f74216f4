"""The maps that a reader can explore: their points, and the values by which to colour them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from omicweave.cluster.confounding import factor_name
from omicweave.io.annotations import numbered
from omicweave.io.archive import load_views
from omicweave.io.factors import load_factors
from omicweave.plot.key import Key
from omicweave.plot.maps import MOST_POINTS, has_shapes
from omicweave.plot.strips import evenly
from omicweave.plot.style import DIVERGING, FAINT, SEQUENTIAL
from omicweave.report.figures.clusters import on_a_plane
from omicweave.report.figures.consensus import has_entity_map, own_clusters
from omicweave.report.figures.views import axis_pairs, group_key, view_points
from omicweave.report.nouns import capitalised, plural
from omicweave.report.packing import packed
from omicweave.report.results import Results
from omicweave.report.wording import clipped, count, method_name, score, sizes_of

Json = dict[str, Any]

_MARKERS = "evaluation/marker_values.tsv"
_MOST_OF_A_GROUP = 200
_ID_LETTERS = 2_000_000  # for all IDs together
_DIGITS = 4
_VERDICTS = {
    "stable": "They are stable",
    "unstable": "They are not stable",
    "continuum": "They are reproducible, but not all separated by gaps, like slices of a continuum",
    "untested": "Whether gaps separate them could not be tested",
    "no structure": "The data show no cluster structure",
}
# Without their palest shades, which a white page would swallow.
_RAMP = [to_hex(shade) for shade in SEQUENTIAL(np.linspace(0.3, 1, 6))]
_SIGNED_RAMP = [*map(to_hex, DIVERGING([0.0, 0.25])), "#E6DFD3", *map(to_hex, DIVERGING([0.75, 1.0]))]


@dataclass
class Explorer:
    """One map. Its `points` and each of its `variables` are packed, and the latter come with their groups."""

    noun: str
    shown: int
    total: int
    points: str
    variables: list[tuple[str, str]]
    left_out: int = 0
    """How many variables the page had no room for."""

    @property
    def nouns(self) -> str:
        """What to call the points."""
        return plural(self.noun)

    @property
    def size(self) -> int:
        """The bytes that it adds to the page."""
        return len(self.points) + sum(len(variable) for _, variable in self.variables)

    def shed(self, excess: int) -> int:
        """Leave out the last variables until so many bytes are saved, and return how many are."""
        saved = 0
        while self.variables and saved < excess:
            saved += len(self.variables.pop()[1])
            self.left_out += 1
        return saved


def explorers(results: Results) -> list[Explorer]:
    """Return the maps of the entities and of the views that the study's figures show."""
    maps = [_of_clusters(results)] if results.methods else []
    if results.routes and not results.is_subtyping:
        maps += _of_views(results, results.routes[0])
        if not results.methods and has_entity_map(results):
            maps.append(_of_mfa(results))
    return maps


def _explorer(
    noun: str, ids: pd.Index, total: int, layouts: list[Json], groups: dict[str, Iterable[pd.Series]]
) -> Explorer:
    variables, left_out = [], 0
    for group, columns in groups.items():
        known = (column for column in columns if column.count())
        own = islice(known, _MOST_OF_A_GROUP)
        variables += [(group, packed(_variable(column, ids) | {"group": group})) for column in own]
        left_out += sum(1 for _ in known)
    names = [clipped(id_, _ID_LETTERS // len(ids)) for id_ in ids]
    points = {"ids": names, "layouts": layouts, "shapes": has_shapes(len(ids)), "unknown": FAINT}
    return Explorer(noun, len(ids), total, packed(points), variables, left_out)


def _rounded(values: np.ndarray) -> list[float | None]:
    """Four significant digits, or all the whole ones."""
    values = np.where(np.isfinite(values), values, np.nan)
    with np.errstate(divide="ignore"):
        scale = 10 ** np.clip(_DIGITS - 1 - np.floor(np.log10(np.abs(values))), 0, 300)
    numbers = (np.round(values * scale) / scale).tolist()
    return [None if number != number else int(number) if number % 1 == 0 else number for number in numbers]


def _variable(column: pd.Series, ids: pd.Index, key: Key | None = None) -> Json:
    """Numbers with a ramp of colours; or places among `levels`, each of which has an entry in the key."""
    name, own = clipped(column.name), column.reindex(ids)
    if key is None and pd.api.types.is_numeric_dtype(own) and not pd.api.types.is_bool_dtype(own):
        is_signed = bool(own.min() < 0 < own.max())
        values = _rounded(own.to_numpy(dtype=float, na_value=np.nan))
        return {
            "name": name,
            "values": values,
            "ramp": _SIGNED_RAMP if is_signed else _RAMP,
            "signed": is_signed,
        }
    key = key or Key.given(column)
    places, levels = pd.factorize(own)
    entries = pd.Series(key.codes_of(ids)).groupby(places).first().loc[0:]
    return {
        "name": name,
        "values": [None if place < 0 else place for place in places.tolist()],
        "levels": [
            clipped(int(level) if isinstance(level, float) and level % 1 == 0 else level) for level in levels
        ],
        "entries": entries.tolist(),
        "key": [[clipped(entry), colour] for entry, colour in zip(key.names, key.colours, strict=True)],
    }


def _layout(
    name: str, points: pd.DataFrame, ids: pd.Index, solutions: list[Json], axes: Sequence[str] = ()
) -> Json:
    x, y = points.reindex(ids).to_numpy(dtype=float).T
    return {"name": name, "x": _rounded(x), "y": _rounded(y), "axes": list(axes), "solutions": solutions}


def _drawn(results: Results) -> pd.Index:
    """Everyone; or, of too many, those whose markers are known and an even spread of the rest."""
    everyone = results.membership.index
    is_drawn = everyone.isin(results.table(_MARKERS).columns[3:])
    rest = np.flatnonzero(~is_drawn)
    is_drawn[rest[evenly(len(rest), MOST_POINTS - is_drawn.sum())]] = True
    return everyone[is_drawn]


def _of_clusters(results: Results) -> Explorer:
    ids = _drawn(results)
    layouts = [
        _layout(
            method_name(method), _plane(results, method, ids), ids, list(_solutions(results, method, ids))
        )
        for method in results.methods
    ]
    return _explorer(results.entity, ids, len(results.membership), layouts, _known(results, ids))


def _plane(results: Results, method: str, ids: pd.Index) -> pd.DataFrame:
    """The layout of the figure. Those whom it leaves out are placed between the others."""
    embedding = results.table(f"fusion/{method}/embedding.tsv", "id")
    shown, points = on_a_plane(embedding)
    if len(shown) == len(embedding):
        return pd.DataFrame(points, shown.index)
    from scipy.interpolate import RBFInterpolator

    spread, wanted = shown.std().max() or 1.0, embedding[embedding.index.isin(ids)]
    # The least smoothing lets equal rows through.
    between = RBFInterpolator(shown / spread, points, kernel="linear", smoothing=1e-6)
    return pd.DataFrame(between(wanted / spread), wanted.index)


def _solutions(results: Results, method: str, ids: pd.Index) -> Iterator[Json]:
    """Each number of clusters, with a sentence on it. Confidence and stability are of the leading one."""
    labels = results.table(f"fusion/{method}/labels.tsv", "id")
    judged = results.table(f"fusion/{method}/by_clusters.tsv", "clusters")
    solutions = results.table(f"fusion/{method}/solutions.tsv", "id")
    leading = results.leading_number_of(method)
    for number, clusters in solutions.items():
        leads, sizes = int(number) == leading, clusters.value_counts().sort_index()
        summary = (
            f"{method_name(method)} gives {count(len(sizes), 'cluster')} of "
            f"{sizes_of(sizes)} {results.entities}. "
        )
        if int(number) in judged.index:
            row = judged.loc[int(number)]
            summary += (
                f"{_VERDICTS[row['verdict']]} (adjusted Rand index {score(row['ari'])} over subsamples)."
            )
        else:
            summary += "Their stability was not tested."
        if not (leads and method == results.lead):
            number_led = count(results.summary(results.lead)["clusters"], "cluster")
            summary += f" The rest of the report is about the {number_led} by {method_name(results.lead)}."
        variables = [_variable(clusters.rename("Cluster"), ids, Key.found(clusters, ""))]
        scores = labels.drop(columns="cluster").rename(columns=capitalised) if leads else pd.DataFrame()
        variables += [_variable(column, ids) for _, column in scores.items()]
        yield {"name": str(number), "leads": leads, "summary": summary, "variables": variables}


def _of_views(results: Results, route: str) -> list[Explorer]:
    if results.is_published:
        name = "compare/mfa/group_coordinates.tsv"
        maps = axis_pairs(results, results.table(name, "view"), [1]) if "mfa" in results.routes else []
        route = "mfa"
    else:
        maps = [view_points(results, route)]
    if not maps or len(ids := results.views.index) < 3:
        return []
    groups = results.table(f"compare/{route}/view_groups.tsv", "view")
    variables = [_variable(groups["group"].rename("Group"), ids, group_key(results, route))]
    about = [
        groups["stability"].rename("Stability in its group"),
        results.between_views(route).max(axis=1).rename("Highest similarity to another"),
        results.views["entities"].rename(capitalised(results.entities)),
        results.views["kind"].rename("Kind"),
    ]
    layout = _layout("", maps[0], ids, [{"leads": True, "variables": variables}], maps[0].columns)
    return [_explorer(results.view_noun, ids, len(ids), [layout], {"Properties": about})]


def _of_mfa(results: Results) -> Explorer:
    coordinates = results.table("compare/mfa/individual_coordinates.tsv", "id")
    ids, key = coordinates.index[evenly(len(coordinates), MOST_POINTS)], own_clusters(results, "mfa", "all")
    clusters = (key.codes[key.codes >= 0] + 1).rename("Cluster of the consensus tree")
    points, solution = axis_pairs(results, coordinates, [1])[0], {"leads": True}
    layout = _layout(
        "", points, ids, [solution | {"variables": [_variable(clusters, ids, key)]}], points.columns
    )
    return _explorer(results.entity, ids, len(coordinates), [layout], _known(results, ids))


def _known(results: Results, ids: pd.Index) -> dict[str, Iterable[pd.Series]]:
    """What else is known of the entities, the most wanted first."""
    name = "prepared/clinical.npz"
    clinical = pd.DataFrame(load_views(results.path(name))["clinical"] if results.has(name) else {})
    factors = load_factors(results.folder / "prepared/technical.npz")
    markers = results.table(_MARKERS) if results.methods else pd.DataFrame()
    marked = len(markers.columns[3:])
    among = f", for {count(marked, results.entity)}" * (marked < len(results.membership))
    return {
        "Labels": (column for _, column in results.labels.items()),
        "Survival": _survival(results),
        "Clinical": (column for _, column in clinical.reindex(ids).items()),
        "Technical": (
            values.rename(capitalised(factor_name(pd.Series({"factor": kind, "view": view}), "“”")))
            for (kind, view, _), values in factors.items()
            if kind != "batch"  # which is a clinical variable
        ),
        f"Markers{among}": _markers(results, markers),
    }


def _survival(results: Results) -> Iterator[pd.Series]:
    end_points = results.table("prepared/end_points.tsv").fillna("").astype(str)
    for number, (name, unit) in enumerate(end_points.itertuples(index=False), 1):
        table = results.table(f"prepared/{numbered('survival', number)}.tsv", "id")
        yield table["time"].rename(f"{capitalised(name)}: {unit or 'time'}")
        yield table["event"].map({0: "censored", 1: "event"}).rename(f"{capitalised(name)}: status")


def _markers(results: Results, table: pd.DataFrame) -> Iterator[pd.Series]:
    """The markers as their heat map shows them."""
    if table.empty:
        return
    own_units = results.choices("colours").index
    values = table.iloc[:, 3:].astype(float)
    for place, (view, _, feature) in enumerate(table.iloc[:, :3].itertuples(index=False)):
        unit = "" if view in own_units else ", z-score"
        yield values.iloc[place].rename(f"{clipped(feature, 40)} ({clipped(view, 24)}{unit})")
