"""Which figures a study gets, and in what order."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from omicweave.report.answer_technical import explaining
from omicweave.report.figures import (
    batches,
    clusters,
    consensus,
    features,
    fusions,
    outcomes,
    outliers,
    phylogenies,
    support,
    technical,
    validation,
    views,
)
from omicweave.report.figures.figure import StudyFigure
from omicweave.report.results import Results
from omicweave.report.wording import method_name


def study_figures(results: Results, extra: Iterable[StudyFigure] = ()) -> list[StudyFigure]:
    """Return the extra figures, then every general one that the results allow and they do not replace."""
    extra = list(extra)
    replaced = {name for figure in extra for name in figure.replaces}
    general = [
        *(_of_fusion(results) if results.methods else ()),
        *batches.figures(results),
        *_of_views(results),
    ]
    return extra + [figure for figure in general if figure.name not in replaced]


def _of_fusion(results: Results) -> Iterator[StudyFigure]:
    yield clusters.cluster_map(results)
    if explaining(results):
        yield technical.technical_factors(results)
    if len(results.gaps) and results.gaps["p_value"].notna().any():
        yield support.cluster_gaps(results)
    if len(results.by_clusters):
        yield support.cluster_support(results)
    if len(results.evidence) > 1:
        yield support.cluster_numbers(results)
    if len(results.by_clusters):
        yield support.consensus_matrices(results)
    if results.labels.reindex(results.clusters(results.lead).index).notna().any(axis=None):
        yield clusters.clusters_and_labels(results)
    if len(results.views) > 1 and len(results.of_lead("evaluation/view_separation.tsv")):
        yield clusters.cluster_views(results)
    for topic in (features, outcomes, validation):
        yield from topic.figures(results)
    if len(results.methods) + len(results.views) > 2 and fusions.score_columns(results):
        yield fusions.methods(results)
    if results.methods_with("similarity.npz"):
        yield fusions.similarity_matrices(results)
    for method in results.methods_with("loss.tsv"):
        title = f"Training of {method_name(method)}"
        yield replace(fusions.training(results, method), name=f"{method}_training", title=title)


def _of_views(results: Results) -> Iterator[StudyFigure]:
    if results.is_published:
        if "mfa" in results.routes:
            yield views.view_groups(results)
            yield views.view_similarity(results, "mfa")
        if "kernel" in results.routes:
            yield views.kernel_groups(results)
    elif results.routes:
        yield replace(views.view_map(results, results.routes[0]), name="view_groups")
        yield views.view_similarity(results, results.routes[0])
    if not results.membership.all(axis=None):
        yield views.membership(results)
    for route in results.routes[:1]:
        if titles := consensus.network_titles(results, route):
            yield consensus.consensus_networks(results, route, titles)
        if results.are_phylogenies:
            yield replace(phylogenies.consensus_phylogeny(results, route), name="consensus_trees")
        elif not results.is_subtyping:
            yield consensus.consensus_trees(results, route)
        if results.groups(route).any() and any(map(len, results.outliers(route))):
            yield outliers.outliers(results, route)
        if results.is_subtyping:
            return
        if consensus.has_entity_map(results):
            yield consensus.entity_map(results)
        if len(results.table(f"compare/{route}/ari_over_cuts.tsv")):
            yield consensus.ari_over_cuts(results, route)
