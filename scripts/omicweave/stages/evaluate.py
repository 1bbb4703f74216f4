"""The stage that sets all clusterings side by side, and against labels and technical factors."""

import json
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from omicweave.cluster.agreement import adjusted_rand, agreement_scores
from omicweave.cluster.confounding import check_factors
from omicweave.evaluate.markers import view_separation
from omicweave.io.archive import load_views
from omicweave.io.factors import load_factors
from omicweave.io.results import read_table
from omicweave.stages.clusterings import Clusterings, Tables, for_each, read_fusions, read_single_views

ARI_COLUMNS = ["method", "labels", "clusters", "ari", "nmi", "purity", "entities"]


def evaluate_study(
    *, prepared: Path, members: Path, homes: Mapping[str, Path], single_views: Path, log_rank: Path | None
) -> Tables:
    """The tables of the methods' clusters, whose folders are `homes`, and those of the single views."""
    fusions = read_fusions(homes)
    everything = fusions | read_single_views(single_views)
    ids = read_table(members, index="id").index
    side_by_side = pd.DataFrame({name: labels.reindex(ids) for name, labels in everything.items()})
    views, factors = load_views(prepared / "views.npz"), load_factors(prepared / "technical.npz")
    agreement = side_by_side.corr(adjusted_rand, min_periods=2).rename_axis("method")
    scores = label_scores(everything, prepared / "labels.tsv")
    return {
        "clusters": side_by_side[list(fusions)].astype("Int64"),
        "ari": scores,
        "methods": _overview(homes, side_by_side, scores, agreement, log_rank),
        "agreement": agreement,
        "technical": for_each(fusions, lambda labels: check_factors(factors, labels)),
        "view_separation": for_each(fusions, lambda labels: view_separation(views, labels)),
    }


def label_scores(clusterings: Clusterings, labels_file: Path) -> pd.DataFrame:
    """Each clustering against each labelling, on the entities that have both."""
    labellings = read_table(labels_file, index="id", text=True) if labels_file.exists() else pd.DataFrame()
    rows = []
    for name, classes in labellings.items():
        for method, clusters in clusterings.items():
            known = classes.reindex(clusters.index).dropna()
            if len(known) > 1:
                row = {"method": method, "labels": name, "clusters": clusters.nunique()}
                rows.append(row | agreement_scores(clusters[known.index], known) | {"entities": len(known)})
    return pd.DataFrame(rows, columns=ARI_COLUMNS)


def _overview(
    homes: Mapping[str, Path],
    clusterings: pd.DataFrame,
    scores: pd.DataFrame,
    agreement: pd.DataFrame,
    log_rank: Path | None,
) -> pd.DataFrame:
    seconds = {
        name: json.loads((home / "seconds.json").read_text())["seconds"] for name, home in homes.items()
    }
    summaries = pd.concat([read_table(home / "summary.tsv", index="method") for home in homes.values()])
    first_labelling = scores[scores["labels"].isin(scores["labels"][:1])]
    tests = read_table(log_rank, index="method") if log_rank else pd.DataFrame()
    tests = tests[~tests.index.duplicated()]  # those of the first end point
    columns = {
        "clusters": clusterings.nunique(),
        "entities": clusterings.count(),
        "agreement": agreement[next(iter(homes))],
        "ari": first_labelling.set_index("method")["ari"],
        "stability": summaries.get("stability"),
        "verdict": summaries.get("verdict"),
        "survival_p_value": tests.get("p_value"),
        "seconds": pd.Series(seconds).round(2),
        "survival_p_value_is_bound": tests.get("p_value_is_bound"),
    }
    return pd.DataFrame(columns, index=clusterings.columns.rename("method"))
