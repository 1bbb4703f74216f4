"""What the views agree on and what does not fit, in plain sentences."""

from collections.abc import Iterator

import pandas as pd

from omicweave.report.results import Results
from omicweave.report.wording import Finding, clipped, count, listed, quoted, score

_MOST_NAMED, _FEW_TREES = 4, 3


def findings(results: Results) -> Iterator[Finding]:
    """Yield the consensus of phylogenies or networks, and the outliers."""
    for route in results.routes[:1]:
        groups = results.groups(route)
        if results.are_phylogenies and groups.any():
            yield _phylogeny(results, route, groups)
        if not results.is_published and results.views["kind"].eq("network").all() and groups.any():
            yield _networks(results, route, groups)
        yield from _outliers(results, route, groups)


def _phylogeny(results: Results, route: str, groups: pd.Series) -> Finding:
    names = {group: f"group_{group}" for group in range(1, min(groups.max(), _MOST_NAMED) + 1)}
    splits = {
        group: results.table(f"compare/{route}/consensus/{name}_splits.tsv") for group, name in names.items()
    }
    shares = {group: f"{(own['support'] > 0.5).sum():,} of {len(own):,}" for group, own in splits.items()}
    files = f"See compare/{route}/consensus/ for the Newick files, majority-rule trees and splits."
    if groups.max() > 1:
        each = listed(f"{share} in group {group}" for group, share in shares.items())
        return Finding(
            "Each group has its own consensus phylogeny", [f"Branches with a majority: {each}.", files]
        )
    support = splits[1]["support"]
    spread = [f"The median support is {support.median():.0%}, and the lowest {support.min():.0%}."] * bool(
        len(support)
    )
    if thin := (splits[1]["trees"] < min(_FEW_TREES, (groups == 1).sum())).sum():
        spread.append(
            f"Fewer than {_FEW_TREES} trees hold the taxa to test {thin:,} of the branches, whose support "
            "says little."
        )
    headline = f"A majority of the trees support {shares[1]} branches of their consensus"
    return Finding(headline, [*spread, files], caution=support.median() <= 0.5)


def _networks(results: Results, route: str, groups: pd.Series) -> Finding:
    def edges(group: int) -> int:
        return len(results.table(f"compare/{route}/consensus/group_{group}.tsv"))

    files = f"The edges, with their strength and support, are in compare/{route}/consensus/."
    if groups.max() == 1:
        headline = (
            f"More than half of the {count((groups == 1).sum(), 'network')} share {count(edges(1), 'edge')}"
        )
        return Finding(headline, [files])
    own = results.table(f"compare/{route}/particular_edges.tsv")["group"].value_counts()
    sentences = [
        f"Group {group} has {count(edges(group), 'edge')} by majority, and {own.get(group, 0):,} that "
        "the other groups lack."
        for group in range(1, min(groups.max(), _MOST_NAMED) + 1)
    ]
    return Finding("Each group has its own consensus network", [*sentences, files])


def _outliers(results: Results, route: str, groups: pd.Series) -> Iterator[Finding]:
    (alone, pairs), view = results.outliers(route), results.view_noun
    entity, fault = results.entity, "rewired" if view == "network" else "out of place"
    headlines, sentences = [], []
    if len(unjudged := alone[alone["score"].isna()]) and groups.any():
        headlines.append(f"{count(len(unjudged), view)} cannot be judged")
        sentences.append(
            f"Too small, or without a pattern to compare: {listed(map(quoted, unjudged['view']))}."
        )
    if len(alone := alone.dropna(subset="score")) and groups.any():
        headlines.append(
            f"{count(len(alone), view)} {'agrees' if len(alone) == 1 else 'agree'} with no other"
        )
        sentences.append(
            f"Left out of the groups and their consensus: {listed(map(quoted, alone['view']))}. "
            f"The closest that {'it' if len(alone) == 1 else 'any'} comes to another is "
            f"{score(1 - alone['score'].min())}."
        )
    if len(pairs):
        entities, views = pairs["entity"].nunique(), pairs["view"].nunique()
        headlines.append(
            f"{count(entities, entity)} {'is' if entities == 1 else 'are'} {fault} in some {view}"
        )
        named = listed(
            f"{clipped(row.entity)} in {clipped(row.view)}" for row in pairs.head(_MOST_NAMED).itertuples()
        )
        cases = f"There are {len(pairs):,} such cases, in {count(views, view)}. The clearest: "
        sentences.append(f"{cases * (len(pairs) > _MOST_NAMED)}{named}.")
        listings = pairs.assign(group=groups[pairs["view"]].to_numpy()).value_counts(["group", "entity"])
        if listings.eq(groups.value_counts(), level="group").drop(0, level="group", errors="ignore").any():
            sentences.append(
                f"Where the {view}s divide evenly, either half may be the outlier, so both are listed."
            )
    if headlines:
        yield Finding(
            "; ".join(headlines), [*sentences, f"All are in compare/{route}/outliers.tsv."], caution=True
        )
    elif not results.is_published and groups.any():
        sentences = [f"Every {view} agrees with some other, and no {entity} is clearly {fault} in one."]
        if not results.are_phylogenies and view != "network":
            sentences.append("Views that agree only loosely can still hide swapped samples.")
        yield Finding("No outliers found", sentences)
