"""The stages that set the clusters against survival and clinical variables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.evaluate.clinical import clinical_tests
from omicweave.evaluate.cox import cox
from omicweave.evaluate.survival import kaplan_meier, log_rank, median_times, pairwise_log_rank
from omicweave.evaluate.table_one import TESTS, laid_out, summaries
from omicweave.io.archive import load_views
from omicweave.io.results import read_table
from omicweave.stages.annotations import FURTHER_SAMPLES, EndPoint, covariate_columns, load_end_points
from omicweave.stages.clusterings import Clusterings, Tables, for_each


def analyse_survival(
    settings: Mapping[str, Any],
    prepared: Path,
    fusions: Clusterings,
    single_views: Clusterings,
    references: Mapping[str, object] | None = None,
) -> Tables:
    """From the annotations in `prepared`. The single views get the log-rank test alone.

    `references` gives, by the name of an end point, the cluster that the others are set against.
    """
    names = settings.get("adjust")
    covariates = covariate_columns(_clinical(prepared), names) if names else None
    return survival_tables(
        load_end_points(prepared), fusions, single_views, covariates, settings["seed"], references
    )


def survival_tables(
    end_points: Sequence[EndPoint],
    fusions: Clusterings,
    single_views: Clusterings,
    covariates: pd.DataFrame | None = None,
    seed: int = 0,
    references: Mapping[str, object] | None = None,
) -> Tables:
    """The same from tables in memory."""
    parts = []
    for name, unit, survival in end_points:
        tables = _of_end_point(
            survival, covariates, fusions, single_views, seed, (references or {}).get(name)
        )
        tables["log_rank"] = tables["log_rank"].assign(unit=unit)
        parts.append({key: table.assign(end_point=name) for key, table in tables.items()})
    return {
        key: pd.concat([part[key] for part in parts if len(part[key])] or [parts[0][key]]) for key in parts[0]
    }


def _of_end_point(
    survival: pd.DataFrame,
    covariates: pd.DataFrame | None,
    fusions: Clusterings,
    single_views: Clusterings,
    seed: int,
    reference: object,
) -> Tables:
    models = {
        method: cox(survival, labels, covariates, reference=reference) for method, labels in fusions.items()
    }
    return {
        "survival_curves": for_each(fusions, partial(kaplan_meier, survival)),
        "survival_medians": for_each(fusions, partial(median_times, survival)),
        "survival_pairs": for_each(fusions, partial(pairwise_log_rank, survival, seed=seed)),
        "log_rank": for_each(
            {**fusions, **single_views},
            lambda labels: pd.DataFrame([asdict(log_rank(survival, labels, seed=seed))]),
        ),
        "cox": for_each(models, lambda own: own.terms),
        "cox_models": for_each(models, lambda own: own.models),
    }


def tabulate_clinical(settings: Mapping[str, Any], prepared: Path, fusions: Clusterings) -> Tables:
    """From the annotations in `prepared`."""
    clinical, survival = _clinical(prepared), [own.table for own in load_end_points(prepared)]
    path, parts = prepared / FURTHER_SAMPLES, {}
    further = read_table(path)["id"] if path.exists() else []
    for method, labels in fusions.items():
        tests = clinical_tests(clinical, labels, survival=survival, seed=settings["seed"])
        values = summaries(clinical, labels.drop(further, errors="ignore"), tests)
        parts[method] = {"clinical": tests, "table_1": laid_out(values, tests), "table_1_values": values}
    tables = {name: for_each(parts, itemgetter(name)) for name in ("clinical", "table_1", "table_1_values")}
    # A later method may have more clusters than the first.
    return tables | {"table_1": tables["table_1"][sorted(tables["table_1"], key=TESTS.__contains__)]}


def _clinical(prepared: Path) -> pd.DataFrame:
    return load_views(prepared / "clinical.npz")["clinical"]
