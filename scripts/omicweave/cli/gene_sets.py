"""Which GMT files name the genes of a study's views."""

import numpy as np
import pandas as pd

from omicweave.cli.entry import Entry
from omicweave.errors import InputError
from omicweave.evaluate.pathways import match_gene_sets
from omicweave.io.gene_sets import read_gene_sets


def fitting_gene_sets(files: list[Entry], views: list[Entry]) -> tuple[str, ...]:
    """The paths of the files that a run could test. The others get their reason."""
    # Only the names of the features matter, and the values have been let go.
    stand_ins = {
        view.name: pd.DataFrame(
            np.arange(3.0).repeat(len(view.features)).reshape(3, -1), columns=view.features
        )
        for view in views
        if len(view.features) and view.settings.get("assay", ("",))[0] != "mutations"
    }
    for file in (file for file in files if not file.reason):
        try:
            match_gene_sets(stand_ins, read_gene_sets(file.path))
        except InputError as error:
            file.reason = str(error)
    return tuple(str(file.path) for file in files if not file.reason)
