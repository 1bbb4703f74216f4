"""Barbiero et al. 2020: the lung cohort. It prints no scores, only claims."""

from collections.abc import Iterator

from omicweave.papers.claims.claim import Claim, fact
from omicweave.report.results import Results

# How far below SNF's ARI a method may fall and still give "very similar" results.
_PARITY = 0.05


def _matches_snf(results: Results, method: str) -> bool:
    ari = results.table("ari.tsv", "method")["ari"]
    return ari[method] >= ari["snf"] - _PARITY


def _is_one_cluster(results: Results, method: str, label: str) -> bool:
    """Whether some cluster has a harmonic mean of purity and efficiency of 0.9 for the label."""
    clusters = results.table("clusters.tsv", "id")[method]
    inside = results.labels["label"].reindex(clusters.index) == label
    return (2 * inside.groupby(clusters).sum() / (clusters.value_counts() + inside.sum())).max() >= 0.9


def lung() -> Iterator[Claim]:
    yield Claim("Samples (GDC has added cases since)", "1248", fact, "samples")
    yield Claim("Genes (GDC has changed its gene model since)", "17682", fact, "protein_coding_genes")
    yield Claim("Labels", "6", lambda results: results.labels["label"].nunique())
    for method, name in (("nglf_literal", "Literal NGL-F"), ("nglf", "Default NGL-F")):
        yield Claim(f"{name} is on a par with SNF (ARI at most {_PARITY} lower)", "yes", _matches_snf, method)
    for method in ("snf", "nglf_literal"):
        item = f"Figure 5: {method} finds CPTAC-3's healthy samples (harmonic mean from 0.9)"
        yield Claim(item, "yes", _is_one_cluster, method, "CPTAC-3 healthy")
