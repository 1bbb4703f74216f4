"""The answer of a fusion, in plain sentences."""

from collections.abc import Iterator

import pandas as pd

from omicweave.report.results import Results
from omicweave.report.wording import (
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
    sizes_of,
)

_PARTED = {"gap": "with a gap", "no gap": "without a gap", "untested": "too small to test"}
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
            "One population without clusters would fit as well (p = "
            f"{p_value(summary['structure_p_value'])}), so read them as slices of it, not as subtypes."
        )
        return
    runs = count(summary["subsamples"], "subsample")
    mean = f"mean adjusted Rand index {score(summary['stability'])} over {runs}"
    loose = table.index[table["stability"] < STABLE_JACCARD]
    if len(loose):
        which = "They change" if len(loose) == len(table) else f"{named_clusters(loose).capitalize()} change"
        yield f"{which}{'s' * (len(loose) == 1)} when subsamples are reclustered ({mean})."
    elif summary["verdict"] == "unstable":
        yield f"Each keeps its core when subsamples are reclustered, but the borders move ({mean})."
    else:
        yield f"They are recovered when subsamples are reclustered ({mean})."
    if summary["verdict"] == "unstable":
        yield "Treat this solution as tentative."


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
            "Whether they are real clusters or slices of one population could not be tested: the test for "
            "gaps is blind to clusters of very few members, and to what only a tree shows."
        )
    if pairs.empty or verdict == "no structure" or pairs["parted"].eq("untested").all():
        return
    if (pairs["parted"] == "gap").all():
        yield f"A gap separates {'the two' if len(groups) == 2 else 'all neighbouring clusters'}."
    elif len(groups) > 1:
        yield f"Gaps separate only these groups: {'; '.join(map(named_clusters, groups))}."
    elif (pairs["parted"] == "untested").any():
        tally = (f"{number} {_PARTED[parted]}" for parted, number in pairs["parted"].value_counts().items())
        yield f"Pairs of neighbouring clusters: {listed(tally)}."
    else:
        yield "No cluster is set apart from the rest by gaps."
    if verdict == "continuum":
        yield (
            "Where no gap is found, clusters look like slices of a gradient: its ends can differ in ways "
            "that matter, but the borders are arbitrary, so do not read the slices as distinct subtypes."
        )


def _stable_numbers(results: Results) -> pd.Index:
    judged = results.by_clusters
    return judged.index[judged["verdict"] == "stable"] if len(judged) else judged.index


def _other_numbers(results: Results) -> Iterator[str]:
    if len(results.by_clusters) < 2:
        return
    stable = _stable_numbers(results)
    leads = results.leading_number in stable
    if len(others := stable.drop(results.leading_number, errors="ignore")):
        yield f"A split into {numbers(others, 'or')} clusters is stable{' too' * leads}."
    elif not results.by_clusters["verdict"].eq("untested").any():
        yield f"No {'other ' * leads}number that was tried gives stable clusters."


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
            f"The clusters come mainly from {listed(map(quoted, strong), 3)}, and hardly show in "
            f"{listed(map(quoted, blind), 3)}."
        )


def _clusters(results: Results) -> Finding:
    summary = results.summary(results.lead)
    table = results.table(f"fusion/{results.lead}/clusters.tsv", "cluster")
    sizes, verdict = table["size"], summary.get("verdict")
    spread = sizes_of(sizes)
    number = "given"
    if len(tried := results.evidence.index):
        number = "the only one tried" if len(tried) == 1 else f"chosen from {numbers(tried)}"
    groups = _parted_groups(results.gaps, table.index)
    sentences = [
        f"Fusion by {method_name(results.lead)} gives {count(len(table), 'cluster')} of {spread} "
        f"{results.entities}; the number was {number}.",
        *_reproducibility(summary, table),
        *_gaps(results.gaps, groups, verdict),
        *_drivers(results),
    ]
    if len(tiny := table.index[table["tiny"]]):
        verb = "is" if len(tiny) == 1 else "are"
        sentences.append(f"{named_clusters(tiny).capitalize()} {verb} tiny, and may hold only outliers.")
    if left_out := summary.get("left_out"):
        sentences.append(f"The method leaves out {count(left_out, results.entity)} that some view lacks.")
    sentences += _other_numbers(results)
    headline = _headline(verdict, table, len(groups), results.entities)
    if (
        verdict != "stable"
        and (verdict != "continuum" or len(groups) == 1)
        and len(stable := _stable_numbers(results))
    ):
        headline += f"; a split into {stable.max()} is stable"
    return Finding(
        headline, sentences, caution=verdict not in (None, "stable") or len(tiny) == len(table) - 1
    )


def _headline(verdict: str | None, table: pd.DataFrame, groups: int, entities: str) -> str:
    number = f"{len(table):,}"
    if verdict == "no structure":
        return "The data show no cluster structure"
    if table["tiny"].sum() == len(table) - 1:
        return f"The {entities} form one cluster, apart from a few outliers"
    if verdict is None:
        return f"The {entities} are split into {number} clusters"
    if 0 < (firm := (table["stability"] >= STABLE_JACCARD).sum()) < len(table):
        return f"Only {firm} of the {number} clusters {'is' if firm == 1 else 'are'} reproducible"
    return {
        "stable": f"The {entities} form {number} stable clusters",
        "unstable": f"The {number} clusters are not stable",
        "untested": f"The {entities} are split into {number} untested clusters",
        "continuum": f"The {entities} form {groups} separate groups, which are cut into {number} clusters"
        if groups > 1
        else f"The {number} clusters look like slices of a continuum",
    }[verdict]
