"""Whether a cohort's values run the study's way. Ct values and inverted ratios do not.

Standardised, the mirror image of two clusters is the same two with their names swapped, and passes every
test of reappearance. Only the features' means, the shape of three or more clusters, or the shares can tell.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from omicweave.evaluate.feature_tables import is_binary
from omicweave.evaluate.validation.mix import Mix, Mixes
from omicweave.evaluate.validation.transfer import Model, Transfer
from omicweave.preprocess.recipe import Recipe

SAME, REVERSED, DOUBTFUL, UNKNOWN = "same", "reversed", "doubtful", "unknown"
# Of the features' means with the study's: one that settles the direction, and the z that breaks a tie.
_CLEAR_CORRELATION, _CLEAR_Z = 0.3, 3.0
_SHAPE_LEVEL = 0.01
# Shares speak for one direction if the other's lie this many times further from the study's, and this much.
_NEARER, _CHANCE = 2.0, 6.0
_EXAMPLES = "as Ct values and inverted ratios do"


def level_agreement(table: pd.DataFrame, recipe: Recipe) -> tuple[float, float]:
    """The rank correlation of the features' means with the study's, and its z; 0 if they tell nothing."""
    study = pd.Series(recipe.means, recipe.inputs[recipe.kept])
    numbers = table[table.columns.intersection(study.index)]
    if numbers.empty or is_binary(numbers):  # these have no other direction
        return 1.0, np.inf
    means = numbers.mean()
    # Two parts of one centred table have small means of opposite sign.
    if not means.std() > numbers.std().median() or study[means.index].nunique() < 2:
        return 0.0, 0.0
    correlation = means.rank().corr(study[means.index].rank())
    return correlation, correlation * np.sqrt(len(means) - 1)


def negated(views: Mapping[str, Transfer], names: Iterable[str]) -> dict[str, Transfer]:
    """The views, with those of these names multiplied by -1."""
    return {**views, **{name: replace(views[name], values=-views[name].values) for name in names}}


def directions(
    model: Model, views: Mapping[str, Transfer], levels: Mapping[str, tuple[float, float]]
) -> dict[str, str]:
    """For each view: by its `level_agreement`, else the clusters' shape, the other views, or the shares."""
    found = {
        name: SAME if correlation > 0 else REVERSED
        for name, (correlation, z) in levels.items()
        if abs(correlation) >= _CLEAR_CORRELATION and abs(z) >= _CLEAR_Z
    }
    if len(found) == len(views):
        return found
    # Each on its own: two views that cancel each other would crowd the samples, which passes for a good fit.
    best = {
        name: [
            Mixes(model, {name: own[name]}, view.ids).search()[0] for own in (views, negated(views, [name]))
        ]
        for name, view in views.items()
    }
    for name, (given, mirror) in best.items():
        if min(given.p_value(mirror), mirror.p_value(given)) < _SHAPE_LEVEL:
            found.setdefault(name, SAME if given.p_value(mirror) < _SHAPE_LEVEL else REVERSED)
    settled = [_memberships(best[name][way == REVERSED], views[name]) for name, way in found.items()]
    for name in [name for name in views if name not in found]:
        given, mirror = (_memberships(mix, views[name]) for mix in best[name])
        gains = pd.concat(((given - mirror) * own).dropna().sum(axis=1) for own in settled or [given[:0]])
        if len(gains):  # a view that agrees with the others neither way matters little
            found[name] = REVERSED if gains.sum() < -_CLEAR_Z * np.sqrt((gains**2).sum()) else SAME
        else:
            found[name] = _by_shares(best[name], model.shares, levels[name][1])
    # One view without evidence follows the others.
    return {name: SAME if way == UNKNOWN and SAME in found.values() else way for name, way in found.items()}


def _memberships(mix: Mix, view: Transfer) -> pd.DataFrame:
    return pd.DataFrame(mix.memberships.T - mix.memberships.mean(axis=1), view.ids)


def _by_shares(mixes: list[Mix], study: np.ndarray, z: float) -> str:
    """From the mixes as given and negated, and the z of the features' means. A cohort may have any shares."""
    # Half of Freeman and Tukey's chi-square, since the study's shares are a sample too.
    given, mirror = (
        2 * len(mix.log_likelihoods) * ((np.sqrt(mix.shares) - np.sqrt(study)) ** 2).sum() for mix in mixes
    )
    is_given, is_mirror = (far > _NEARER * near + _CHANCE for near, far in ((given, mirror), (mirror, given)))
    if z <= -_CLEAR_Z:
        return REVERSED if is_mirror else DOUBTFUL
    return SAME if is_given or z >= _CLEAR_Z else DOUBTFUL if is_mirror else UNKNOWN


def direction_notes(found: Mapping[str, str], named: Callable[[list[str]], str]) -> Iterator[str]:
    """What to tell of the views whose direction is not plainly the study's, which `named` lists."""
    texts = {
        REVERSED: "The values of {} seem to run against the study's, " + _EXAMPLES + ", which would swap the "
        "clusters. So nobody was assigned. Multiply them by -1, and validate again.",
        DOUBTFUL: "The cohort is more like the study with the values of {} negated. If they run against the "
        "study's, " + _EXAMPLES + ", the clusters are swapped: multiply them by -1, and validate again. If "
        "not, the assignments stand.",
        UNKNOWN: "Nothing shows whether the values of {} run the study's way, so that was assumed. Ct values "
        "or inverted ratios would swap the clusters.",
    }
    for direction, text in texts.items():
        if names := [name for name in found if found[name] == direction]:
            yield text.format(named(names))
