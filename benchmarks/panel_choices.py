"""How much of weave's score is owed to choosing its design on the data sets that score it.

    python benchmarks/panel_choices.py FAMILIES.tsv FOLDER...

Every setting of a grid is scored. Then each family of data sets in turn gets the setting that does best on
the other families. FAMILIES.tsv has the columns ``data_set`` and ``family``.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from threadpoolctl import threadpool_limits

from panel import DataSet, data_sets

# The first value of each is weave's own. Others turn the part off, or move it well away.
GRID = {
    "omicweave.fusion.weave.features.FEATURE_WEIGHTS": [(0.25, 3), (1, 1), (0, 4)],
    "omicweave.fusion.weave.features.LEVEL_WEIGHT": [0.3, 1],
    "omicweave.fusion.weave.graphs.NEIGHBOURS": [(5, 10), (10, 20)],
    "omicweave.fusion.weave.joint_space.EVENING": [2, 1],
    "omicweave.cluster.mixture.RIDGE": [1, 1.5],
    "omicweave.cluster.ensemble.NEGLIGIBLE_ERROR": [0.001, 1000],
}
SETTINGS = list(product(*GRID.values()))


def scores_of(folder: Path) -> pd.DataFrame:
    """Settings x the ARI with the number of classes given, and with the number chosen."""
    data, rows = DataSet.read(folder), []
    for setting in SETTINGS:
        with ExitStack() as patches, threadpool_limits(1):
            for constant, value in zip(GRID, setting, strict=True):
                patches.enter_context(patch(constant, value))
            rows.append(data.given_and_choosing())
    return pd.DataFrame(rows, columns=["given", "choosing"])


def main(families_file: str, *folders: str) -> None:
    panel = data_sets(map(Path, folders))
    with ProcessPoolExecutor() as pool:
        scores = pd.concat(pool.map(scores_of, panel), keys=[folder.name for folder in panel])
    families = pd.read_csv(families_file, sep="\t", index_col="data_set")["family"][scores.index.unique(0)]
    merit = scores.mean(axis=1).unstack()  # one setting must serve both tasks
    best = {family: merit[families[merit.index] != family].mean().idxmax() for family in families.unique()}
    held_out = scores.loc[[(name, best[family]) for name, family in families.items()]].droplevel(1)
    by_setting = scores.groupby(level=1).mean()
    rows = {
        "weave": by_setting.loc[0],
        "worst setting": by_setting.min(),
        "median setting": by_setting.median(),
        "best setting": by_setting.max(),
        "chosen on the other families": held_out.mean(),
        "its standard error": held_out.sem(),
    }
    for place, constant in enumerate(GRID):
        for value in GRID[constant]:
            among = [setting[place] == value for setting in SETTINGS]
            rows[f"mean with {constant.rpartition('.')[2]} = {value}"] = by_setting[among].mean()
    print(pd.DataFrame(rows).T.to_csv(sep="\t", float_format="%.3f"), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
