"""What was removed from the tables, and what that changed."""

from collections.abc import Iterator

from omicweave.cluster.confounding import check_factors
from omicweave.io.factors import load_factors
from omicweave.preprocess.correction import ESTIMATED, LEFT_ALONE
from omicweave.preprocess.design import SMALLEST_BATCH
from omicweave.report.results import Results
from omicweave.report.table import Table
from omicweave.report.wording import MOST_LABELLINGS, Finding, count, listed, percent, quoted
from omicweave.views.factors import Factor

SHARES = "prepared/details/batches.tsv"


def removed(results: Results) -> list[str]:
    """The factors that were taken out of any view."""
    return list(dict.fromkeys(results.table(SHARES).get("variable", ())))


def findings(results: Results) -> Iterator[Finding]:
    """Yield what was removed and what was not, and a caution if known classes went with it."""
    shares, ledger = results.table(SHARES), results.table("dropped.tsv")
    left_alone = list(_left_alone(results))
    if shares.empty:
        if left_alone:
            yield Finding("Nothing could be removed", left_alone, True)
        return
    largest = shares.sort_values("share_before", ascending=False, kind="stable").drop_duplicates("view")
    parts = (
        f"{quoted(row.variable)} explained {percent(row.share_before)} of the variance of {quoted(row.view)}"
        for row in largest.head(3).itertuples()
    )
    sentences = [f"Before correction, {listed(parts)}.", *left_alone]
    if estimated := ledger.loc[ledger["action"] == ESTIMATED, "item"].nunique():
        sentences.append(
            f"For {count(estimated, results.entity)} with no value, or in a batch of fewer than "
            f"{SMALLEST_BATCH}, the correction is an estimate."
        )
    views = count(shares["view"].nunique(), "view")
    yield Finding(
        f"The effect of {listed(map(quoted, removed(results)), 3)} was removed from {views}", sentences
    )
    if overlaps := list(_overlaps(results)):
        advice = (
            "Real differences between these classes were removed with it, and the clusters may miss them. "
            "Compare with a run that names the column under batch instead of remove."
        )
        yield Finding("What was removed is confounded with the known classes", [*overlaps[:2], advice], True)


def _left_alone(results: Results) -> Iterator[str]:
    ledger, kinds = results.table("dropped.tsv"), results.views["kind"]
    for reason, rows in ledger[ledger["action"] == LEFT_ALONE].groupby("reason"):
        factors, views = (listed(map(quoted, rows[column].unique()), 3) for column in ("item", "view"))
        yield f"The effect of {factors} stays in {views}: {reason}."
    if results.settings.get("remove"):
        were_tables = kinds.index.isin(results.table("prepared/details/applied.tsv").get("view", ()))
        if len(others := kinds.index[(kinds != "table") & ~were_tables]):
            yield f"Only tables can be corrected, so {listed(map(quoted, others), 3)} stayed as given."


def _overlaps(results: Results) -> Iterator[str]:
    factors = load_factors(results.path("prepared/technical.npz"))
    keys = [Factor("batch", variable=name) for name in removed(results)]
    for name in results.labels.columns[:MOST_LABELLINGS]:
        checks = check_factors(
            {key: factors[key] for key in keys if key in factors}, results.labels[name].dropna()
        )
        for check in checks[checks["explains"]].itertuples():
            yield (
                f"{quoted(check.variable)} accounts for {check.cluster_effect:.0%} of the membership of "
                f"{quoted(check.cluster)} in {quoted(name)}."
            )


def tables(results: Results) -> Iterator[Table]:
    """Yield the share of each view's variance that each factor accounts for."""
    if (shares := results.table(SHARES)).empty:
        return
    shown = shares.assign(
        batches=[count(number, "batch") if number else "a linear trend" for number in shares["batches"]],
        share_before=shares["share_before"].map(percent),
        share_after=shares["share_after"].map(percent),
    )
    note = (
        "The share of a view's variance that each factor alone accounts for, beyond chance. It is about "
        "zero afterwards by construction; the technical checks say if the clusters still follow it."
    )
    headings = ["View", "Factor", "Fitted as", "Before", "After"]
    yield Table("batches", "Batches and covariates removed", note, SHARES, shown, headings=headings)


def methods_sentences(results: Results) -> Iterator[str]:
    """Yield what the Methods paragraph says."""
    if (shares := results.table(SHARES)).empty:
        return
    terms = shares["variable"].map(quoted) + shares["batches"].gt(0).map({True: "", False: " (linear)"})
    by_view = terms.groupby(shares["view"], sort=False).agg(listed)
    parts = (f"{own} from {listed(map(quoted, views.index))}" for own, views in by_view.groupby(by_view))
    yield (
        f"After any transform and before selecting features, we regressed out {', and '.join(parts)}, by "
        "least squares for each feature as in limma's removeBatchEffect, without protecting any classes."
    )
    if results.table("dropped.tsv")["action"].eq(ESTIMATED).any():
        yield (
            f"Samples with no batch, or in one of fewer than {SMALLEST_BATCH}, were corrected as the batch "
            "chosen by linear discriminant analysis; a missing covariate was taken as the mean."
        )
