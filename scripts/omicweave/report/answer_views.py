"""The answer of a comparison, in plain sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from omicweave.report.record import unless_circular
from omicweave.report.results import Results
from omicweave.report.wording import (
    DISSOLVED_JACCARD,
    MOST_LABELLINGS,
    SIMILARITIES,
    STABLE_JACCARD,
    Finding,
    agreement,
    clipped,
    count,
    group_number,
    listed,
    quoted,
    score,
    single_view,
    stated_p,
)

_MOST_GROUPS = 6
_MOST_MEMBERS = 12
_CLEAR_GAP = 0.05  # between the mean similarity within groups and that between them
_WEAK = 0.1  # a similarity
_DISTANT = 2 / 3
_SIGNIFICANT = 0.01
_TESTED = {
    "groups": "do find groups",
    "one story": "find one shared pattern",
    "overlapping": "find overlapping patterns, but no gap",
    "unrelated": "find no relation",
    "undecided": "have too little to go on",
}


def findings(results: Results) -> Iterator[Finding]:
    """Yield what the comparison of the views found."""
    for route in results.routes[:1]:
        yield (_published_groups if results.is_published else _tested_groups)(results, route)
        if not results.is_subtyping and len(cuts := results.best_cuts(route)):
            yield unless_circular(results, "labels", _consensus(cuts, results.groups(route)), "trees")


def _partition(groups: pd.Series) -> str:
    members = (
        f"{{{', '.join(map(clipped, names.index))}}}"
        if len(names) <= _MOST_MEMBERS
        else count(len(names), "view")
        for _, names in groups.groupby(groups)
    )
    return listed(members, _MOST_GROUPS)


def _same(groups: pd.Series, others: pd.Series) -> bool:
    return np.array_equal(groups.factorize()[0], others[groups.index].factorize()[0])


def other_scaling(results: Results) -> str:
    """Say what centred columns give, if the study scaled them and that changes the groups."""
    centred = results.table(f"compare/{results.routes[0]}/other_scaling.tsv", "view")
    if centred.empty or _same(results.groups("mfa"), centred["group"]):
        return ""
    return (
        "These groups depend on scaling the columns: centred columns give other groups, "
        f"{_partition(centred['group'])}."
    )


def _members(groups: pd.Series) -> str:
    sizes = groups[groups > 0].value_counts().sort_index()
    if len(sizes) > _MOST_GROUPS:
        return f"They hold {sizes.min():,} to {sizes.max():,} views each."
    return " ".join(
        f"Group {group} is {listed(map(clipped, groups.index[groups == group]), _MOST_MEMBERS)}."
        if size <= _MOST_MEMBERS
        else f"Group {group} has {size:,} members."
        for group, size in sizes.items()
    )


def _firmness(results: Results, stability: pd.Series) -> Iterator[str]:
    if stability.empty:
        return
    stable = stability.mean() >= STABLE_JACCARD
    yield (
        f"The groups {'hold' if stable else 'change'} in subsamples of the {results.entities} (mean Jaccard "
        f"index {score(stability.mean())})."
    )
    if stable and len(loose := stability[stability < DISSOLVED_JACCARD]):
        yield f"Least sure of their group: {listed(loose.sort_values(kind='stable').index)}."


def _tested_groups(results: Results, route: str) -> Finding:
    table, verdict = results.table(f"compare/{route}/view_groups.tsv", "view"), results.comparison["verdict"]
    groups, views = table["group"], count(len(table), results.view_noun)
    contrast, _ = _mean_similarity(results, route)
    evidence = [contrast, chance_level(results, route), *_edge_overlap(results, route)]
    if results.settings["compare"]["groups"] != "auto":
        sentences = [_members(groups), f"This cut is not tested. The tests {_TESTED[verdict]}.", *evidence]
        return Finding(
            f"The {views} were cut into {count(groups.max(), 'group')}", sentences, verdict != "groups"
        )
    if results.between_views(route).isna().all(axis=None):
        return Finding(f"The {views} cannot be compared", [contrast], caution=True)
    if verdict == "unrelated":
        advice = "No two agree more than chance allows, so a consensus of them means little."
        return Finding(f"The {views} are unrelated", [advice, *evidence], caution=True)
    if verdict == "undecided":
        advice = (
            f"On so few {results.entities}, or splits, chance alone can make two look alike. Add more of "
            "them."
        )
        return Finding(f"The {views} are too small to tell whether they agree", [advice, *evidence], True)
    subject = f"The {views}" if groups.all() else f"{(groups > 0).sum():,} of the {views}"
    if verdict == "overlapping":
        sentences = [
            _strangers(results, route),
            "No gap separates them, so their consensus blends the patterns.",
        ]
        return Finding(f"{subject} show different patterns that overlap", [*sentences, *evidence], True)
    if verdict == "one story":
        is_weak = results.between_views(route).loc[groups > 0, groups > 0].mean(axis=None) < _WEAK
        undivided = "No gap divides them into groups." if (groups > 0).sum() > 3 else ""
        headline = f"{subject} {'are only weakly related' if is_weak else 'show one shared pattern'}"
        return Finding(
            headline,
            list(filter(None, [undivided, *evidence, _least_alike(results, route)])),
            caution=bool(is_weak),
        )
    sentences = [_members(groups), *evidence, *_firmness(results, table["stability"][groups > 0].dropna())]
    sentences += filter(None, [_least_alike(results, route)])
    if len(differing := results.table(f"compare/{route}/group_differences.tsv")):
        sentences.insert(
            1, f"They differ in where they put {listed(map(clipped, differing['entity'].unique()))}."
        )
    is_unstable = bool(table["stability"][groups > 0].mean() < STABLE_JACCARD)
    return Finding(
        f"{subject} fall into {groups.max():,} {'unstable ' * is_unstable}groups", sentences, is_unstable
    )


def _strangers(results: Results, route: str) -> str:
    pairs = results.table(f"compare/{route}/pairs.tsv").query("different_stories").sort_values("similarity")
    names = listed(
        f"{quoted(pair.view)} with {quoted(pair.other_view)} ({score(pair.similarity)})"
        for pair in pairs.itertuples()
    )
    return f"Each is like some other, yet these have next to nothing in common: {names}."


def _least_alike(results: Results, route: str) -> str:
    """Name the members of groups that are far less like any other than the rest are."""
    best = results.between_views(route).max(axis=1)[results.groups(route) > 0]
    usual = best.groupby(results.groups(route)).transform("median")
    if (distant := best[best < _DISTANT * usual].sort_values(kind="stable")).empty:
        return ""
    names = listed(f"{quoted(view)} ({score(value)})" for view, value in distant.items())
    return f"Least like any other, through noise or a pattern partly their own: {names}."


def _edge_overlap(results: Results, route: str) -> Iterator[str]:
    if len(overlap := results.table(f"compare/{route}/pairs.tsv").get("edge_overlap", pd.Series()).dropna()):
        span = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (overlap.min(), overlap.max())))
        yield f"Of the edges that either of two networks has, both have {span}."


def _published_groups(results: Results, route: str) -> Finding:
    table = results.table(f"compare/{route}/view_groups.tsv", "view")
    groups, stability = table["group"], table["stability"].dropna()
    contrast, gap = _mean_similarity(results, route)
    similarity, clear = [contrast, chance_level(results, route)], gap >= _CLEAR_GAP
    if groups.nunique() == 1:
        return Finding("The views do not split into groups", similarity)
    if len(groups) == 2:
        return Finding("Two views are too few to group", similarity)
    if gap <= 0:
        cut = f"The tree of the views is always cut somewhere, here into {_partition(groups)}."
        sentences = [contrast, cut, chance_level(results, route)]
    else:
        sentences = [_members(groups), *similarity, *(_firmness(results, stability) if clear else ())]
    if len(results.routes) > 1:
        kernel = results.groups("kernel")
        other = _partition(kernel) if len(kernel) <= 2 * _MOST_MEMBERS else count(kernel.nunique(), "group")
        verdict = "finds the same groups" if _same(groups, kernel) else f"differs: {other}"
        sentences.append(f"The kernel method {verdict}.")
    sentences += filter(None, [other_scaling(results)])
    if gap <= 0:
        return Finding(f"The {len(groups):,} views form no clear groups", sentences, caution=True)
    quality = "weakly separated " if not clear else "unstable " if stability.mean() < STABLE_JACCARD else ""
    headline = f"The {len(groups):,} views fall into {groups.nunique():,} {quality}groups"
    return Finding(headline, sentences, caution=bool(quality))


def chance_level(results: Results, route: str) -> str:
    """Say what permutations give, for the median pair of views, and how many pairs are beyond that."""
    if (pairs := results.table(f"compare/{route}/pairs.tsv")).empty or pairs["p_value"].isna().all():
        return ""
    pairs = pairs.dropna(subset="p_value")
    mean, upper = pairs[["chance_mean", "chance_95"]].median()
    beyond = (pairs["p_value"] < _SIGNIFICANT).sum()
    tally = f"{beyond:,} of the {len(pairs):,} pairs have p < {_SIGNIFICANT}"
    return (
        f"Permuting the {results.entities} gives {score(mean)} on average, and above {score(upper)} one "
        f"time in twenty; {stated_p(pairs.iloc[0]) if len(pairs) == 1 else tally}."
    )


def similarity_name(results: Results, route: str) -> str:
    """Name what ``similarity.tsv`` holds."""
    measure = results.comparison.get("measure", route)
    return (
        "similarity" if measure == "adjusted_rv" and results.view_noun == "network" else SIMILARITIES[measure]
    )


def _mean_similarity(results: Results, route: str) -> tuple[str, float]:
    """Set the similarity within groups against that between them; the gap is infinite if one is absent."""
    similarity = results.similarity(route)
    groups = results.groups(route)[similarity.index].to_numpy()
    if groups.any():
        similarity, groups = similarity.loc[groups > 0, groups > 0], groups[groups > 0]
    values, together = similarity.to_numpy(), groups[:, None] == groups
    pairs, measure = ~np.eye(len(groups), dtype=bool) & np.isfinite(values), similarity_name(results, route)
    if not pairs.any():
        why = f"They share too few {results.entities}, or show no pattern among them, for a similarity."
        return why, np.inf
    if not (together & pairs).any() or not (pairs & ~together).any():
        mean = "mean " * (len(groups) > 2)
        return f"Their {mean}{measure} is {score(values[pairs].mean())}, where 1 is the same.", np.inf
    within, between = values[together & pairs].mean(), values[pairs & ~together].mean()
    sentence = f"The mean {measure} is {score(within)} within groups and {score(between)} between them"
    gap = within - between
    if 0 < gap < _CLEAR_GAP and results.is_published:
        return f"{sentence}, so the groups are tentative: the tree of the views is always cut somewhere.", gap
    return f"{sentence}, where 1 is the same.", gap


def tree_name(tree: str, groups: pd.Series) -> str:
    """Name a tree of ``ari_over_cuts.tsv`` for the reader."""
    if view := _lone_view(tree, groups):
        return f"tree of {quoted(view)}" + ("" if single_view(tree) else " (a group of one)")
    return f"consensus of {_views_in(tree)}"


def _views_in(consensus: str) -> str:
    return "all views" if consensus == "all" else f"group {group_number(consensus)}"


def _lone_view(tree: str, groups: pd.Series) -> str:
    """The view behind a tree that is no consensus: its own, or that of a group of one. Else empty."""
    if tree == "all" or single_view(tree):
        return single_view(tree)
    members = groups.index[groups == group_number(tree)]
    return members[0] if len(members) == 1 else ""


def _consensus(cuts: pd.DataFrame, groups: pd.Series) -> Finding:
    sentences, peaks = [], {}
    for labels, rows in list(cuts.groupby("labels", sort=False))[:MOST_LABELLINGS]:
        lone = rows["tree"].map(lambda tree: _lone_view(tree, groups))
        single = lone != ""
        best = rows.loc[rows.loc[~single, "ari"].idxmax()]
        peaks[quoted(labels)] = best["ari"]
        sentence = (
            f"For {quoted(labels)} the best consensus is that of {_views_in(best['tree'])}, cut into "
            f"{count(best['clusters'], 'cluster')} (adjusted Rand index {score(best['ari'])}"
        )
        if best["tree"] != "all":
            sentence += f"; all views together {score(rows.loc[rows['tree'] == 'all', 'ari'].max())}"
        if single.any():
            alone = rows.loc[single, "ari"].idxmax()
            sentence += f"; {quoted(lone[alone])} alone {score(rows.loc[alone, 'ari'])}"
        sentences.append(f"{sentence}).")
    sentences.append("The labels picked these cuts, so the scores are the best case.")
    word = agreement(next(iter(peaks.values())))
    if agreement(max(peaks.values())) == "hardly":
        sentences = [f"No cut of them has an adjusted Rand index above {score(max(peaks.values()) + 0.005)}."]
    matched = listed(name for name, peak in peaks.items() if agreement(peak) == word)
    return Finding(f"The consensus trees {word} match {matched}", sentences)
