"""The answer of a fusion, in plain sentences."""

from collections.abc import Iterator

import pandas as pd

from omicweave.report.results import Results
from omicweave.report.wording import (
    DISSOLVED_JACCARD,
    STABLE_JACCARD,
    Finding,
    count,
    listed,
    method_name,
    named_clusters,
    numbers,
    p_value,
    quoted,
    score,
)

_FAINT = 0.2  # of the separation in the strongest view


def findings(results: Results) -> Iterator[Finding]:
    """Yield what the lead method found, and how firm it is."""
    if results.methods:
        yield _clusters(results)


def _reproducibility(summary: pd.Series, table: pd.DataFrame) -> Iterator[str]:
    if "verdict" not in summary:
        yield "Their stability was not tested."
        return
    if summary["verdict"] == "no structure":
        yield (
            "One cloud without clusters would fit as well (p = "
            f"{p_value(summary['structure_p_value'])}), so read them as slices of it, not as subtypes."
        )
        return
    holds = summary["verdict"] != "unstable"
    yield (
        f"They {'come back' if holds else 'change'} when subsamples are clustered anew (mean adjusted "
        f"Rand index {score(summary['stability'])} over {count(summary['subsamples'], 'subsample')})"
        f"{'' if holds else ', so treat them as tentative'}."
    )
    odd = table["stability"] < STABLE_JACCARD if holds else table["stability"] >= STABLE_JACCARD
    if odd.all() and not holds:
        yield "Each keeps its core; it is the entities on the borders that move."
    elif odd.any():
        yield f"{_clusters_named(table.index[odd])} {'not ' * holds}reproducible, though."
    if holds and len(lost := table.index[table["stability"] < DISSOLVED_JACCARD]):
        yield f"{_clusters_named(lost)} mostly dissolved in the subsamples."


def _parted_groups(pairs: pd.DataFrame, clusters: pd.Index) -> list[list[int]]:
    """The sets of clusters that gaps part from all others."""
    groups = {cluster: [cluster] for cluster in clusters}
    for pair in pairs.itertuples():
        if pair.parted != "gap":
            joined = sorted({*groups[pair.first], *groups[pair.second]})
            groups |= dict.fromkeys(joined, joined)
    return [group for cluster, group in groups.items() if cluster == group[0]]


def _gaps(pairs: pd.DataFrame, groups: list[list[int]], verdict: str | None) -> Iterator[str]:
    if verdict == "untested":
        yield (
            "Whether they are real clusters or slices of one cloud could not be tested: the test for gaps is "
            "blind to clusters of very few entities, and to what only a tree shows."
        )
    if pairs.empty or verdict == "no structure":
        return
    if (pairs["parted"] == "gap").all():
        yield "A gap parts the two." if len(groups) == 2 else "A gap parts every two neighbouring clusters."
    elif len(groups) > 1:
        yield f"Gaps part only these groups: {'; '.join(map(named_clusters, groups))}."
    elif verdict != "untested":
        yield "No cluster is set apart from the rest by gaps."
    if verdict == "continuum":
        yield (
            "Without a gap, clusters are slices of a gradient: its ends can differ in ways that matter, but "
            "the borders are arbitrary, so do not read the slices as distinct subtypes."
        )


def _other_numbers(results: Results) -> Iterator[str]:
    if len(results.by_clusters) < 2:
        return
    others = results.by_clusters["verdict"].drop(results.leading_number)
    if len(stable := others.index[others == "stable"]):
        too = " too" * (results.by_clusters["verdict"][results.leading_number] == "stable")
        yield f"A split into {numbers(stable, 'or')} clusters is stable{too}."
    else:
        yield "No other number that was tried gives stable clusters."


def _drivers(results: Results) -> Iterator[str]:
    """Say so if some views carry the clusters and others hardly see them."""
    rows = results.of_lead("evaluation/view_separation.tsv")
    if rows.empty or results.summary(results.lead).get("verdict") == "no structure":
        return
    separation = rows.groupby("view", sort=False)["separation"].max()
    separation = separation.sort_values(ascending=False, kind="stable")
    if len(blind := separation.index[separation < _FAINT * separation.max()]):
        strong = separation.index[separation >= 0.75 * separation.max()]
        yield (
            f"They come mainly from {listed(map(quoted, strong), 3)}, and hardly show in "
            f"{listed(map(quoted, blind), 3)}."
        )


def _clusters(results: Results) -> Finding:
    summary = results.summary(results.lead)
    table = results.table(f"fusion/{results.lead}/clusters.tsv", "cluster")
    sizes, verdict = table["size"], summary.get("verdict")
    spread = listed(map("{:,}".format, sizes)) if len(sizes) <= 7 else f"{sizes.min():,} to {sizes.max():,}"
    number = "given"
    if len(tried := results.evidence.index):
        number = "the only one tried" if len(tried) == 1 else f"the best supported of {numbers(tried)}"
    groups = _parted_groups(results.gaps, table.index)
    sentences = [
        f"Fusion by {method_name(results.lead)} gives {count(len(table), 'cluster')} of {spread} entities; "
        f"the number was {number}.",
        *_reproducibility(summary, table),
        *_gaps(results.gaps, groups, verdict),
        *_other_numbers(results),
        *_drivers(results),
    ]
    if len(tiny := table.index[table["tiny"]]):
        sentences.append(f"{_clusters_named(tiny)} tiny, and may hold only outliers.")
    if left_out := summary.get("left_out"):
        sentences.append(f"The method leaves out {count(left_out, 'entity')} that some view lacks.")
    if verdict == "no structure":
        return Finding("The data show no cluster structure", sentences, caution=True)
    if len(tiny) == len(table) - 1:
        return Finding("The entities form one cluster, but for a few outliers", sentences, caution=True)
    if verdict == "unstable":
        return Finding(f"The {len(table):,} clusters are not stable", sentences, caution=True)
    if verdict == "continuum" and len(groups) == 1:
        return Finding("The entities form a continuum, not separate clusters", sentences, caution=True)
    if verdict == "continuum":
        headline = (
            f"The entities form {len(groups)} separate groups, which are cut into {len(table)} clusters"
        )
        return Finding(headline, sentences, caution=True)
    if verdict == "untested":
        return Finding(f"The entities are split into {len(table):,} untested clusters", sentences, True)
    if verdict and (firm := (table["stability"] >= STABLE_JACCARD).sum()) < len(table):
        headline = f"The entities form {len(table):,} clusters, {firm or 'none'} of them stable"
        return Finding(headline, sentences, not firm or bool(table["stability"].min() < DISSOLVED_JACCARD))
    verb = f"form {len(table):,} stable" if verdict else f"are split into {len(table):,}"
    return Finding(f"The entities {verb} clusters", sentences)


def _clusters_named(numbers: pd.Index) -> str:
    return f"Cluster {numbers[0]} is" if len(numbers) == 1 else f"Clusters {listed(numbers)} are"
