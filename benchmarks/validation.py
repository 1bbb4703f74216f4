"""How often `validate` is right: fit on half of a data set, and validate on the rest made like an array.

    python benchmarks/validation.py [FOLDER ...] [--views mrna] [--clusters 3 4 5] [--seeds 3]

A folder holds VIEW.tsv.gz with samples in rows; without one, tables are simulated. The truth is what the fit
predicts for the unaltered half. Cohorts that lack clusters are cut from that half, and one is negated.
"""

import argparse
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import omicweave as ow
from omicweave.io.guess.counts import are_counts

Views = dict[str, pd.DataFrame]


def simulated(clusters: int, rng: np.random.Generator, samples: int = 240, features: int = 500) -> Views:
    """Unequal clusters, strong or faint, beside three gradients that all share."""
    means = rng.uniform(0.6, 1.5) * rng.normal(size=(clusters, features))
    means *= rng.random(means.shape) < 0.2
    codes = rng.choice(clusters, samples, p=rng.dirichlet(np.full(clusters, 10)))
    gradients = 0.3 * rng.normal(size=(samples, 3)) @ rng.normal(size=(3, features))
    return {"mrna": pd.DataFrame(means[codes] + gradients + rng.normal(size=gradients.shape)).rename(str)}


def like_an_array(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A gain and an offset for each feature, compression at both ends, noise, and a fifth of them absent."""
    values, features = table.to_numpy(float), table.shape[1]
    if are_counts(values):
        values = np.log2(1e6 * values / values.sum(axis=1, keepdims=True) + 0.5)
    unit = np.median(values.std(axis=0))
    values = (values - values.mean()) / unit * rng.uniform(0.5, 1.2, features) + rng.normal(0, 1.5, features)
    span = 2.5 * values.std()
    values = 8 + span * np.tanh(values / span) + rng.normal(0, 0.25, values.shape)
    return pd.DataFrame(values, table.index, table.columns).sample(frac=0.8, axis=1, random_state=rng)


def trials(views: Views, clusters: int, rng: np.random.Generator) -> Iterator[dict[str, object]]:
    """A row for each cohort that is made of the second half."""

    def of(views: Views, ids: pd.Index) -> Views:
        return {name: view[view.index.isin(ids)] for name, view in views.items()}

    ids = pd.Index(rng.permutation(next(iter(views.values())).index))
    fusion, half = ow.fuse(of(views, ids[::2]), clusters=clusters), of(views, ids[1::2])
    with warnings.catch_warnings(action="ignore"):
        truth = fusion.predict(half)["cluster"]
    arrays = {name: like_an_array(view, rng) for name, view in half.items()}
    shuffled = {name: view.set_axis(rng.permutation(view.columns), axis=1) for name, view in arrays.items()}
    noise = {name: 0 * view + rng.normal(size=view.shape) for name, view in arrays.items()}
    cohorts = [("whole", arrays, truth), ("names shuffled", shuffled, truth[:0]), ("noise", noise, truth[:0])]
    cohorts.append(("negated", {name: 30 - view for name, view in arrays.items()}, truth))
    for cluster in truth.unique():
        parts = {"one cluster only": truth[truth == cluster], "one cluster absent": truth[truth != cluster]}
        cohorts += [
            (name, of(arrays, own.index), own)
            for name, own in parts.items()
            if len(own) >= 15 and (own.nunique() > 1 or name.endswith("only"))
        ]
    for name, cohort, own in cohorts:
        found = ow.validate(fusion, cohort)
        reappears = found.clusters["verdict"] == "reappears"
        sizes = own.value_counts().reindex(reappears.index, fill_value=0)
        row = {
            "cohort": name,
            "assigned": len(found.labels) > 0,
            "direction doubted": not {"reversed", "doubtful"}.isdisjoint(found.directions.values()),
            "direction unknown": "unknown" in found.directions.values(),
            "agree": found.labels.reindex(own.index).eq(own).mean(),
            "present reappear": reappears[sizes >= 10].mean(),
            "absent reappear": reappears[sizes == 0].mean(),
        }
        if name == "whole":
            row["agree with validate"] = (
                found.labels.reindex(own.index).eq(ow.validate(fusion, half).labels).mean()
            )
        yield row


def main() -> None:
    """Print the means for each kind of cohort, and the worst agreement of a whole one."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--views", nargs="+", default=["mrna"])
    parser.add_argument("--clusters", nargs="+", type=int, default=[3, 4, 5])
    parser.add_argument("--seeds", type=int, default=3)
    given, rows = parser.parse_args(), []
    for folder in given.folders or [None]:
        views = folder and {name: ow.read(folder / f"{name}.tsv.gz") for name in given.views}
        for clusters, seed in product(given.clusters, range(given.seeds)):
            rng = np.random.default_rng([seed, clusters])
            about = {"data": folder.name if folder else "simulated", "clusters": clusters}
            rows += [about | row for row in trials(views or simulated(clusters, rng), clusters, rng)]
    table = pd.DataFrame(rows)
    kinds = table.drop(columns=["data", "clusters"]).groupby("cohort")
    print(kinds.mean().assign(cohorts=kinds.size()).round(3).to_string(), end="\n\n")
    whole = table.query("cohort == 'whole'").groupby(["data", "clusters"])
    print(whole[["agree", "agree with validate"]].agg(["mean", "min"]).round(3).to_string())


if __name__ == "__main__":
    main()
