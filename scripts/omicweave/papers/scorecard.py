"""Every published value beside the one obtained."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from omicweave.papers.claims.mds_mfa import brca_networks, brca_trees, mouse_embryo, sim_networks, sim_trees
from omicweave.papers.claims.ngl_f import lung
from omicweave.report.results import Results

_STUDIES = (sim_trees, sim_networks, mouse_embryo, brca_networks, brca_trees, lung)


def scorecard(folder: Path, finished: Collection[str]) -> pd.DataFrame:
    """The rows of ``reproduction.tsv``. Only the `finished` studies are read from the folder of results."""
    rows = []
    for claims in _STUDIES:
        study = claims.__name__
        results = Results(folder / study) if study in finished else None
        for claim in claims():
            obtained = claim.obtained(results) if results else ""
            status = "not run" if not results else "match" if obtained == claim.published else "differs"
            rows.append((study, claim.item, claim.published, obtained, status))
    return pd.DataFrame(rows, columns=["study", "item", "published", "obtained", "status"])
