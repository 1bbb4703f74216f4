"""A study's findings in the order in which they are read, and which of them open the page."""

from typing import NamedTuple

from omicweave.report import (
    answer_agreement,
    answer_batches,
    answer_clusters,
    answer_features,
    answer_outcomes,
    answer_relations,
    answer_technical,
    answer_validation,
    answer_views,
    record,
)
from omicweave.report.results import Results
from omicweave.report.wording import Finding

_TOPICS = {
    "clusters": (answer_clusters, answer_relations),
    "features": (answer_features,),
    "outcome": (answer_outcomes,),
    "validation": (answer_validation,),
    "batches": (answer_batches,),
    "views": (answer_views, answer_agreement),
    "data": (answer_technical, record),
}
_ASIDES = ("views", "data")
_SHORT_ANSWER = 1500  # letters, which fill the first screen


class Placed(NamedTuple):
    """A finding, and where the page has it."""

    finding: Finding
    section: str
    """That which it heads; empty if it stands whole in the answer."""
    opens: bool
    """Whether the answer has at least its headline."""


def answer(results: Results) -> list[tuple[str, Finding]]:
    """Return every finding with the section that it concerns."""
    found = [
        (section, finding)
        for section, topics in _TOPICS.items()
        for topic in topics
        for finding in topic.findings(results)
    ]
    checked = answer_technical.with_checks(results, [finding for _, finding in found])
    sections = ["clusters"] * (len(checked) - len(found)) + [section for section, _ in found]
    return list(zip(sections, checked, strict=True))


def placed_answer(results: Results) -> list[Placed]:
    """Keep a subtype study's answer short: only its clusters and its cautions always stand whole."""
    found = answer(results)
    if not results.is_subtyping:
        return [Placed(finding, "", True) for _, finding in found]
    letters = sum(len(text) for section, own in found if section not in _ASIDES for text in own.sentences)
    first = 1 + bool(answer_technical.explaining(results))
    placed = []
    for place, (section, finding) in enumerate(found):
        is_aside = section in _ASIDES
        whole = finding.caution or place < first or (letters <= _SHORT_ANSWER and not is_aside)
        placed.append(Placed(finding, "" if whole else section, whole or not is_aside))
    return placed
