"""What each cluster is: its features, mutations and pathways."""

from collections.abc import Iterator

from omicweave.evaluate.markers import FEWEST_TO_TEST, MARKER_FDR
from omicweave.report.results import Results
from omicweave.report.table import Table
from omicweave.report.wording import Finding


def findings(results: Results) -> Iterator[Finding]:
    """Yield the answer."""
    yield from ()


def tables(results: Results) -> Iterator[Table]:
    """Yield the page's tables."""
    yield from ()


def methods_sentences(results: Results) -> Iterator[str]:
    """Yield what the Methods paragraph says."""
    if results.views["kind"].eq("table").any():
        yield (
            "A marker had to differ in one direction from every other cluster: we took the largest p-value "
            "of its pairwise moderated t tests (and Fisher's exact tests, for a binary feature), at a false "
            f"discovery rate of {MARKER_FDR}. Against clusters of fewer than {FEWEST_TO_TEST} the direction "
            "sufficed."
        )
