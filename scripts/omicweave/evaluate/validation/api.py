"""The entry point of a validation."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from omicweave.errors import InputError, some
from omicweave.evaluate.validation.direction import (
    DOUBTFUL,
    REVERSED,
    SAME,
    direction_notes,
    directions,
    level_agreement,
    negated,
)
from omicweave.evaluate.validation.mix import Mix, Mixes
from omicweave.evaluate.validation.tables import checked_recipe, is_transposed, shared_table
from omicweave.evaluate.validation.transfer import Model, Transfer
from omicweave.fusion.fit import Fit
from omicweave.fusion.result import Fusion
from omicweave.fusion.weave.joint_space import Scores
from omicweave.fusion.weave.view_axes import TableAxes
from omicweave.ledger import Ledger
from omicweave.preprocess.defaults import input_notes
from omicweave.views.align import align, all_entities, original_order
from omicweave.views.cells import named_views
from omicweave.views.ids import loose, loose_keys, shortened

LEVEL = 0.05
FEWEST_MEMBERS = 5
ALIKE = 0.5
"""The least correlation between a cluster's markers in the cohort and in the study."""
MARKERS = 100
"""For each cluster, in each half of the features."""
# One cluster's own substructure can pass for a faint copy of several, so a fainter copy needs more proof
# before anyone is assigned. From each strength (gain times the markers' mean correlation) -> the level.
_LEVELS = {0.55: 0.25, 0.45: LEVEL, -np.inf: 1e-4}
# A share differs greatly from the study's by Cohen's h, if chance does not explain that.
_GREAT_SHIFT, _SHIFT_Z = 0.5, 3.0

REAPPEARS, UNCERTAIN, NOT_FOUND = "reappears", "uncertain", "not found"


@dataclass(frozen=True, repr=False, eq=False)
class Validation:
    """A fit's clusters in another cohort. See `validate`.

    Examples
    --------
    >>> import omicweave as ow, numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> mrna = pd.DataFrame(rng.normal(size=(3, 80)).repeat(20, axis=0) + rng.normal(size=(60, 80)))
    >>> ow.validate(ow.fuse({"mrna": mrna[::2]}, clusters=3), {"mrna": mrna[1::2]})
    Validation(30 entities: 3 of 3 clusters reappear)
    """

    assignments: pd.DataFrame
    """For each entity its ``cluster``, the ``confidence`` in it, the number of ``views`` used, and whether
    it is also ``in_study``. No cluster is given if the cohort shows none of the study's differences, or
    shows them reversed; and no confidence if it may."""
    clusters: pd.DataFrame
    """For each cluster its ``size`` and ``share`` in the cohort, the ``p_value`` against a cohort without it,
    the ``correlation`` of its markers with the study's, their ``marker_p_value``, the ``verdict``, and the
    ``study_share``, which for a saved fit is an estimate."""
    views: list[str]
    """Those that were used."""
    directions: dict[str, str]
    """Whether the values of each run as the study's do: ``same``, ``reversed``, ``doubtful``, ``unknown``."""
    notes: list[str]

    @property
    def labels(self) -> pd.Series:
        """Entity -> cluster, for those that were assigned."""
        return self.assignments["cluster"].dropna().astype(int)

    def __repr__(self) -> str:
        found = f"{(self.clusters['verdict'] == REAPPEARS).sum()} of {len(self.clusters)} clusters reappear"
        if {REVERSED, DOUBTFUL} & {*self.directions.values()}:
            found = "no verdict, as the values may be reversed; see notes"
        return f"Validation({len(self.assignments):,} entities: {found})"


def validate(fusion: Fusion | Fit, views: Mapping[str, Any]) -> Validation:
    """Assign another cohort to the clusters, and test which of them reappear.

    Parameters
    ----------
    fusion
        What `fuse` or `load_fit` returned.
    views
        Any of the fitted tables, by name. They may come from another platform: each is transformed and
        standardised on its own, and its features are found by name, in the columns or else in the rows.
        Values must rise as the study's do, so negate Ct values. To state an assay or a transform, pass the
        table through `prepare`.

    Examples
    --------
    >>> import omicweave as ow, numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> mrna = pd.DataFrame(rng.normal(size=(3, 80)).repeat(30, axis=0) + rng.normal(size=(90, 80)))
    >>> fusion = ow.fuse({"mrna": mrna[::2]}, clusters=3)
    >>> array = 7 + mrna.iloc[1:60:2, :60] / 3  # another scale, fewer genes, and nobody of cluster 3
    >>> ow.validate(fusion, {"mrna": array}).clusters["verdict"].to_dict()
    {1: 'reappears', 2: 'reappears', 3: 'not found'}
    """
    if not isinstance(fusion, Fusion | Fit):
        raise InputError(f"validate needs what fuse or load_fit returned, not a {type(fusion).__name__}.")
    fit, study = (fusion.fit, fusion.labels) if isinstance(fusion, Fusion) else (fusion, pd.Series())
    ledger, recipes = Ledger(), {name: fit.recipe(name) for name in fit.axes}
    views = named_views(views, ledger)
    turned = {name: view.T for name, view in views.items() if is_transposed(view, recipes.get(name))}
    views |= turned
    tables = {
        name: shared_table(view, checked_recipe(name, view, recipes), {}, ledger)
        for name, view in align(views, ledger=ledger).items()
    }
    found = validate_tables(fit, tables, study)
    notes = [f"View {name!r} has the study's features in its rows, so it was transposed." for name in turned]
    opt_out = 'pass it through omicweave.prepare(table, transform="none")'
    return replace(
        found,
        assignments=original_order(views, found.assignments.index).restore(found.assignments),
        notes=found.notes + notes + input_notes(ledger.to_frame(), opt_out),
    )


def validate_tables(fit: Fit, tables: Mapping[str, pd.DataFrame], study: pd.Series) -> Validation:
    """The same for aligned tables that have been through `shared_table`, and the study's labels, if known."""
    model = Model.of(fit)
    views = {
        name: Transfer.of(tables[name], axes, recipe, model.means[:, model.columns[name]], model.shares)
        for name, axes in fit.axes.items()
        if name in tables
        and name in model.columns
        and isinstance(axes, TableAxes)
        and (recipe := fit.recipe(name))
    }
    if not views:
        raise InputError(
            f"The clusters do not depend on {some(tables)}, whose weight is 0. "
            f"Give any of {some(model.columns, 10)}."
        )
    if len(model.clusters) < 2 or sum(view.values.shape[1] for view in views.values()) < 2:
        raise InputError("A validation needs at least two clusters and two features. Use predict instead.")
    assigned, clusters, ways = _judged_both_ways(fit, model, views, {name: tables[name] for name in views})
    clusters["study_share"] = study.value_counts(normalize=True) if len(study) else model.shares
    everyone, known = all_entities(tables), loose_keys(map(str, study.index))
    assignments = (
        assigned.astype({"cluster": "Int64"})
        .reindex(everyone)
        .assign(
            views=sum(everyone.isin(view.ids).astype(int) for view in views.values()),
            in_study=[loose(shortened(id_, "patient")) in known for id_ in everyone],
        )
    )
    notes = []
    if unused := [name for name in tables if name not in views]:
        notes.append(f"The clusters do not depend on {some(unused)}, which was not used.")
    if repeated := assignments["in_study"].sum():
        notes.append(f"{repeated:,} of the IDs are also in the study, so this is no independent validation.")
    notes += [*direction_notes(ways, some), *share_notes(clusters)]
    if assigned.empty and REVERSED not in ways.values():
        notes.append(
            "The samples do not differ as the clusters do, so none was assigned. They may be too few, all of "
            "one cluster, or of another kind. If they come from the study's platform, use predict."
        )
    return Validation(assignments, clusters, list(views), ways, notes)


def share_notes(clusters: pd.DataFrame) -> Iterator[str]:
    """Name the clusters that are far more or less common than in the study, if any are."""
    shifts = 2 * np.abs(np.arcsin(np.sqrt(clusters["share"])) - np.arcsin(np.sqrt(clusters["study_share"])))
    is_shifted = (shifts >= _GREAT_SHIFT) & (shifts * np.sqrt(clusters["size"].sum()) >= _SHIFT_Z)
    if shares := [
        f"cluster {row.Index} holds {row.share:.0%} here and {row.study_share:.0%} there"
        for row in clusters[is_shifted].itertuples()
    ]:
        yield (
            f"The mix differs greatly from the study's: {'; '.join(shares)}. Check that the way the cohort "
            "was chosen explains that."
        )


def _judged_both_ways(
    fit: Fit, model: Model, views: Mapping[str, Transfer], tables: Mapping[str, pd.DataFrame]
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, str]]:
    """`_judged`, less what cannot be trusted if a view runs against the study's; and each one's direction."""
    ids = all_entities(tables)
    levels = {name: level_agreement(tables[name], own) for name in views if (own := fit.recipe(name))}
    ways, (assigned, clusters) = directions(model, views, levels), _judged(fit, model, views, ids)
    against = [name for name in ways if ways[name] in (REVERSED, DOUBTFUL)]
    if assigned.empty and (not against or _judged(fit, model, negated(views, against), ids)[0].empty):
        return assigned, clusters, dict.fromkeys(views, SAME)  # the cohort lacks the clusters either way
    if assigned.empty or REVERSED in ways.values():
        ways |= dict.fromkeys(against, REVERSED)
        blank = dict.fromkeys(clusters, np.nan) | {"size": 0, "share": 0.0, "verdict": UNCERTAIN}
        return assigned[:0], clusters.assign(**blank), ways
    if against:
        return assigned.assign(confidence=np.nan), clusters.assign(verdict=UNCERTAIN), ways
    return assigned, clusters, ways


def _judged(
    fit: Fit, model: Model, views: Mapping[str, Transfer], ids: pd.Index
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The samples' clusters, unless they might all be of one, and the table of the clusters."""
    mixes = Mixes(model, views, ids)
    best, *_ = found = mixes.search()
    like_study = mixes.fit(model.shares, fixed=True)
    mix = best if best.p_value(like_study) < LEVEL else like_study
    codes, markers = _assign(fit, model, views, ids, mix), _marker_tests(fit, model, views, ids, mix)
    columns = {"cluster": model.clusters[codes], "confidence": mix.memberships[codes, np.arange(len(ids))]}
    assigned = pd.DataFrame(columns, ids)

    has_markers = (markers["correlation"] >= ALIKE) & (markers["marker_p_value"] < LEVEL)
    strength = best.gain * (markers["correlation"].fillna(0) @ mix.shares)
    alone = next(rival for rival in found if np.count_nonzero(rival.shares) == 1)
    level = next(level for least, level in _LEVELS.items() if strength >= least)
    if best.p_value(alone) >= level or not has_markers.any():
        assigned = assigned[:0]

    sizes = assigned["cluster"].value_counts().reindex(markers.index, fill_value=0)
    without = (next(rival for rival in found if not rival.shares[code]) for code in range(len(sizes)))
    p_values = np.array([best.p_value(rival) for rival in without])
    is_there = sizes >= FEWEST_MEMBERS
    verdicts = np.select(
        [is_there & (p_values < LEVEL) & has_markers, is_there], [REAPPEARS, UNCERTAIN], NOT_FOUND
    )
    clusters = pd.DataFrame({"size": sizes, "share": sizes / len(ids), "p_value": p_values})
    return assigned, clusters.join(markers).assign(verdict=verdicts)


def _assign(fit: Fit, model: Model, views: Mapping[str, Transfer], ids: pd.Index, mix: Mix) -> np.ndarray:
    """Places in `model.clusters`, by the fit's rule, once the samples are as the study would see them."""
    by_view, rows = [], []
    for name, width in zip(fit.axes, fit.space.widths, strict=True):
        if view := views.get(name):
            restored = view.scores @ np.linalg.pinv(view.distortion(mix.shares), 1e-3)
            by_view.append(restored + mix.shares @ model.means[:, model.columns[name]])
        else:
            by_view.append(np.empty((0, width)))
        rows.append(ids.get_indexer(view.ids if view else ids[:0]))
    scores = Scores(by_view, rows, len(ids))
    labels, _ = fit.classifier.assign(fit.space, fit.space.projections(scores), scores.present)
    return np.searchsorted(model.clusters, labels)


def _marker_tests(
    fit: Fit, model: Model, views: Mapping[str, Transfer], ids: pd.Index, mix: Mix
) -> pd.DataFrame:
    """Assign by half of the features, look for the members' markers in the other half, and swap.

    In the features that assigned them, even samples of pure noise would resemble their cluster.
    """
    rng = np.random.default_rng(0)
    halves = {
        name: (rng.permutation(views[name].values.shape[1]) + odd) % 2 for odd, name in enumerate(views)
    }
    results = np.empty((2, len(model.clusters), 2))
    for half, result in enumerate(results):
        used, held = (
            {
                name: view.of_features(own)
                for name, view in views.items()
                if (own := halves[name] == side).any()
            }
            for side in (half, 1 - half)
        )
        codes = _assign(fit, model, used, ids, mix)
        result[:] = [_shown(held.values(), ids, codes, code) for code in range(len(result))]
    correlations, statistics = results.mean(axis=0).T  # a mean of two t is cautious, however they correlate
    columns = {"correlation": correlations, "marker_p_value": stdtr(len(ids) - 2, -statistics)}
    return pd.DataFrame(columns, pd.Index(model.clusters, name="cluster"))


def _shown(views: Iterable[Transfer], ids: pd.Index, codes: np.ndarray, code: int) -> tuple[float, float]:
    """How a cluster's members differ from the rest in its markers: the correlation with the study, and t."""
    expected, observed, scores = [], [], np.zeros(len(ids))
    for view in views:
        own = codes[rows := ids.get_indexer(view.ids)]
        if 0 < (members := own == code).sum() < len(own):
            contrast = np.where(members, 1 / members.sum(), -1 / (~members).sum())
            profile = np.bincount(own, contrast, len(view.profiles)) @ view.profiles
            markers = np.argsort(-np.abs(profile))[:MARKERS]
            expected.append(profile[markers])
            observed.append(contrast @ view.values[:, markers])
            scores[rows] += view.values[:, markers] @ profile[markers]
    if not scores.any():
        return np.nan, np.nan
    study, cohort = np.concatenate(expected), np.concatenate(observed)
    link = np.corrcoef(scores, codes == code)[0, 1]
    return (
        study @ cohort / np.sqrt((study @ study) * (cohort @ cohort)),
        link * np.sqrt((len(ids) - 2) / max(1 - link**2, 1e-12)),
    )
