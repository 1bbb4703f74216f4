"""How much of weave's score on a panel is owed to choosing its constants on that panel.

    python benchmarks/panel_choices.py FOLDER

Every setting of a grid is scored. Then each data set in turn gets the setting that does best on the others.
"""

import sys
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from panel import data_sets, run_panel

GRID = {
    "omicweave.fusion.weave.joint_space.VIEW_AXES": (15, 20, 30),
    "omicweave.fusion.weave.joint_space.JOINT_AXES_PER_ROOT": (1.0, 1.5, 2.0),
    "omicweave.cluster.mixture.RIDGE": (1.0, 1.5, 2.0),
    "omicweave.fusion.weave.joint_space.SHARPNESS": (1.0, 1.5, 2.0),
}
SEEDS = 5


def main(folder: str) -> None:
    panel, rows = list(data_sets(Path(folder))), {}
    for setting in product(*GRID.values()):
        with ExitStack() as patches:
            for constant, value in zip(GRID, setting, strict=True):
                patches.enter_context(patch(constant, value))
            rows[" ".join(map(str, setting))] = run_panel(panel, ["weave"], ["given"], SEEDS).iloc[0, :-1]
    scores = pd.DataFrame(rows).T.rename_axis(" ".join(name.rpartition(".")[2] for name in GRID))
    left_out = {name: scores.loc[scores.drop(columns=name).mean(axis=1).idxmax(), name] for name in scores}
    scores.loc["chosen on the other sets"] = left_out
    print(scores.assign(mean=scores.mean(axis=1)).to_csv(sep="\t", float_format="%.3f"), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
