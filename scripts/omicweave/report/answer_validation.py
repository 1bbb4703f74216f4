"""Which clusters reappear in other cohorts."""

from collections.abc import Iterator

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
    yield from ()
