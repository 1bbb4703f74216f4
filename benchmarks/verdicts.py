"""What the defaults say of simulated studies with and without clusters.

    python benchmarks/verdicts.py [PATTERN] [--seeds 40]

Each study is fused without being told the number of clusters. The table gives the share of each verdict.
"""

import argparse
import re
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import omicweave as ow
from omicweave.cluster.agreement import adjusted_rand
from simulated import CLUSTERS, NO_CLUSTERS

VERDICTS = ["stable", "continuum", "unstable", "no structure", "untested"]


def judged(name: str, seed: int) -> dict[str, object]:
    """One study's leading verdict, whether any number of clusters is called stable, and its ARI."""
    rng = np.random.default_rng(seed)
    views, truth = CLUSTERS[name](rng) if name in CLUSTERS else (NO_CLUSTERS[name](rng), None)
    with threadpool_limits(1):
        found = ow.stability(fusion := ow.fuse(views))
    row = {"study": name} | {verdict: found.verdict == verdict for verdict in VERDICTS}
    row |= {"any stable": found.by_clusters["verdict"].eq("stable").any(), "clusters": fusion.lead}
    if truth is not None:
        row["ari"] = adjusted_rand(pd.Series(truth, views["v0"].index)[fusion.labels.index], fusion.labels)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    names = [name for name in NO_CLUSTERS | CLUSTERS if re.search(arguments.pattern, name)]
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(judged, *zip(*product(names, seeds), strict=True)))
    table = pd.DataFrame(rows).groupby("study", sort=False).mean()
    print(table.to_csv(sep="\t", float_format="%.3f"), end="")


if __name__ == "__main__":
    main()
