"""What a reader must know of how the samples were measured: factors behind the clusters, and odd inputs."""

from collections.abc import Iterator

import pandas as pd

from omicweave.cluster.confounding import LARGE_EFFECT, confounded, factor_name
from omicweave.preprocess.content import nearly_empty
from omicweave.preprocess.treatment import APPLIED, LOGGED
from omicweave.report.answer_batches import removed
from omicweave.report.nouns import capitalised
from omicweave.report.results import Results
from omicweave.report.wording import Finding, clipped, count, listed, quoted, stated_p
from omicweave.views.repeats import REPEATED

CHECKS = "evaluation/technical.tsv"
CHECKS_NOTE = (
    "An effect is the share of cluster membership that a factor accounts for, beyond chance: of all "
    f"clusters, and of the one that follows it best. A factor explains a cluster from {LARGE_EFFECT}, if "
    "significant."
)
_KINDS = {
    "depth": "sequencing depth",
    "missing": "the share of missing values",
    "zeros": "the share of zeros",
    "membership": "being absent from a view",
    "plate": "the TCGA plate",
}
_MOST_FACTORS = 3


def explaining(results: Results) -> list[pd.Series]:
    """The checks of the factors that explain the lead method's clusters, the strongest first."""
    return [check for _, check in results.of_lead(CHECKS).iterrows() if check["explains"]]


def named(check: pd.Series) -> str:
    """A check's factor in the report's words."""
    return factor_name(check.map(clipped), "“”")


def checks_shown(checks: pd.DataFrame) -> pd.DataFrame:
    """The checks for the page's table."""
    shown = checks.assign(
        factor=[named(check) for _, check in checks.iterrows()],
        explains=checks["explains"].map({True: "yes", False: "no"}),
    )
    return shown.drop(columns=["method", "view", "variable"])


def with_checks(results: Results, findings: list[Finding]) -> list[Finding]:
    """Put a caution ahead of the findings, or else end the first, on the clusters, with what was checked."""
    if not results.methods or not results.has(CHECKS):
        return findings
    if checks := explaining(results):
        return [_caution(checks, removed(results)), *findings]
    sentence = "The data record no technical factor to check the clusters against; name any under batch."
    if checked := _checked(results):
        sentence = f"The clusters are not explained by {listed(checked, word='or')}."
    return [findings[0]._replace(sentences=[*findings[0].sentences, sentence]), *findings[1:]]


def _checked(results: Results) -> list[str]:
    if (checks := results.of_lead(CHECKS)).empty:
        return []
    kinds = [words for kind, words in _KINDS.items() if kind in set(checks["factor"])]
    return kinds + sorted(map(quoted, checks["variable"].dropna()))


def _caution(checks: list[pd.Series], gone: list[str]) -> Finding:
    sentences = []
    for check in checks[:_MOST_FACTORS]:
        one = f"{check['cluster_effect']:.0%} of the membership of cluster {check['cluster']}"
        whole = f"{check['effect']:.0%} of cluster membership"
        if check["effect"] >= LARGE_EFFECT:
            one = whole if check["cluster_effect"] < check["effect"] + 0.05 else f"{whole}, and {one}"
        sentences.append(f"{capitalised(named(check))} accounts for {one} ({stated_p(check)}).")
    if others := checks[_MOST_FACTORS:]:
        sentences.append(f"The clusters also follow {listed(map(named, others), 3)}.")
    sentences.append(
        "Real subtypes can differ in how they were measured, but these data cannot show which is the cause. "
        f"{_remedy(checks[0], gone)} confirm the clusters in other data, before reading them as biology."
    )
    return Finding(f"{confounded(checks[0])} cannot be told apart from {named(checks[0])}", sentences, True)


def _remedy(check: pd.Series, gone: list[str]) -> str:
    if check["variable"] in gone:
        return "Removing its average effect was not enough: remove it from every view, and"
    if check["factor"] == "batch":
        return f"Name {quoted(check['variable'])} under the setting remove, or"
    if check["factor"] == "membership":
        return f"Leave out the view {quoted(check['view'])}, or"
    return "Copy it from prepared/technical.tsv to the clinical table and name it under remove, or"


def findings(results: Results) -> Iterator[Finding]:
    """Yield a word on normalised counts, nearly empty samples and repeats, if there were any."""
    ledger = results.table("dropped.tsv")
    for action, what, headline in (
        (APPLIED, "raw counts", "Raw counts were normalised for sequencing depth"),
        (LOGGED, "TPM or other unlogged abundances", "Unlogged values were put on a log scale"),
    ):
        if len(views := ledger.loc[ledger["action"] == action, "view"]):
            sentence = (
                f"No transform was set for {listed(map(quoted, views))}, whose values look like {what}. "
                "To analyse them as they are, set transform: none."
            )
            yield Finding(headline, [sentence])
    if empty := nearly_empty(ledger):
        where = (f"{quoted(view)} ({listed(map(clipped, ids), 3)})" for view, ids in empty.items())
        headline = f"{count(len(set().union(*empty.values())), 'nearly empty sample')} counted as absent"
        yield Finding(headline, [f"Too little was measured in {listed(where, 3)}."])
    if len(repeats := ledger[ledger["action"] == REPEATED]):
        pairs = listed((f"{clipped(row.item)} is {row.reason}" for row in repeats.itertuples()), 3)
        advice = "Duplicates are kept, and count twice in tests against other data; keep one of each set."
        yield Finding(f"The data hold {count(len(repeats), 'repeated sample')}", [f"{pairs}.", advice], True)


def methods_sentences(results: Results) -> Iterator[str]:
    """Yield what the Methods paragraph says of nearly empty samples and of the checks."""
    if nearly_empty(results.table("dropped.tsv")):
        yield "Samples with almost no values or counts in a view were treated as absent from it."
    if results.methods and (checked := _checked(results)):
        yield (
            f"The clusters were checked against {listed(checked)} by the adjusted R² of each cluster's "
            f"membership on the factor's levels; a significant value of {LARGE_EFFECT} or more was taken as "
            "confounding."
        )
