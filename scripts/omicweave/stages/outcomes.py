"""The stages that set the clusters against survival and clinical variables."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.evaluate.clinical import clinical_tests
from omicweave.evaluate.survival import kaplan_meier, log_rank, median_times
from omicweave.io.archive import load_views
from omicweave.io.results import read_table
from omicweave.stages.clusterings import Clusterings, Tables, for_each


def analyse_survival(
    settings: Mapping[str, Any], prepared: Path, fusions: Clusterings, single_views: Clusterings
) -> Tables:
    """From the annotations in `prepared`. The single views get the log-rank test alone."""
    survival, seed = read_table(prepared / "survival.tsv", index="id"), settings["seed"]
    return {
        "survival_curves": for_each(fusions, partial(kaplan_meier, survival)),
        "survival_medians": for_each(fusions, partial(median_times, survival)),
        "log_rank": for_each(
            {**fusions, **single_views},
            lambda labels: pd.DataFrame([asdict(log_rank(survival, labels, seed=seed))]),
        ),
    }


def tabulate_clinical(settings: Mapping[str, Any], prepared: Path, fusions: Clusterings) -> Tables:
    """From the annotations in `prepared`."""
    clinical, path = load_views(prepared / "clinical.npz")["clinical"], prepared / "survival.tsv"
    survival = read_table(path, index="id") if path.exists() else None
    return {
        "clinical": for_each(
            fusions, partial(clinical_tests, clinical, survival=survival, seed=settings["seed"])
        )
    }
