"""Score fusion methods on labelled data sets.

    python benchmarks/panel.py FOLDER... [--methods weave snf] [--experiments plain noise] [--seeds 3]

Each subfolder is a data set: ``labels.tsv`` (ID and class), and a file ``VIEW.tsv.gz`` for each view.
Labels give the number of classes and the score, and nothing else.
"""

import argparse
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import omicweave as ow
from omicweave.cluster.agreement import adjusted_rand
from omicweave.views.kinds import View, ids_of, renamed, subset

NOISE_FEATURES = 500
PARTIAL_SHARE = 0.3
FOLDS = 5


@dataclass(frozen=True)
class DataSet:
    name: str
    views: dict[str, View]
    classes: pd.Series
    clusters: int | None
    """The number that the methods are given."""

    @classmethod
    def read(cls, folder: Path, *, choosing: bool = False) -> "DataSet":
        files = sorted(folder.glob("*.tsv.gz"))
        views = {path.name.split(".")[0]: ow.read(path, entities="rows") for path in files}
        table = pd.read_csv(folder / "labels.tsv", sep="\t", dtype=str, keep_default_na=False, na_values=[""])
        classes = table.set_index(table.columns[0]).iloc[:, 0].dropna()
        return cls(folder.name, views, classes, None if choosing else classes.nunique())

    def fuse(self, method: str, seed: int, views: dict[str, View] | None = None):
        """Fuse the views, or others in their place."""
        return ow.fuse(views or self.views, method, self.clusters, seed)

    def given_and_choosing(self) -> list[float]:
        """weave's ARI with the number of classes given, and with the number chosen; mostly from one run."""
        chosen = ow.fuse(self.views)
        given = chosen.solutions.get(self.clusters)
        given = self.fuse("weave", 0).labels if given is None else given
        return [adjusted_rand(own[self.classes.index], self.classes) for own in (given, chosen.labels)]

    def score(self, fusion) -> float:
        """The ARI on all samples; those that the method left out count as one more cluster."""
        return adjusted_rand(fusion.labels.reindex(self.classes.index, fill_value=0), self.classes)


def data_sets(folders: Iterable[Path]) -> list[Path]:
    return [labels.parent for folder in folders for labels in sorted(folder.glob("*/labels.tsv"))]


def plain(data: DataSet, method: str, seed: int) -> float:
    """ARI with the labels."""
    return data.score(data.fuse(method, seed))


def noise(data: DataSet, method: str, seed: int) -> float:
    """ARI with one more view, of Gaussian noise."""
    values = np.random.default_rng(seed).normal(size=(len(data.classes), NOISE_FEATURES))
    return data.score(
        data.fuse(method, seed, data.views | {"noise": pd.DataFrame(values, data.classes.index)})
    )


def shuffled(data: DataSet, method: str, seed: int) -> float:
    """ARI with one more view: a copy of another, with its samples' IDs shuffled."""
    view = data.views[_view_in_turn(data, seed)]
    copy = renamed(view, np.random.default_rng(seed).permutation(ids_of(view)))
    return data.score(data.fuse(method, seed, data.views | {"shuffled": copy}))


def partial(data: DataSet, method: str, seed: int) -> float:
    """ARI when 30% of the samples lack one view; the views take turns from seed to seed."""
    view = data.views[name := _view_in_turn(data, seed)]
    ids = ids_of(view)
    kept = ids[np.random.default_rng(seed).permutation(len(ids)) >= PARTIAL_SHARE * len(ids)]
    return data.score(data.fuse(method, seed, data.views | {name: subset(view, kept)}))


def other_seed(data: DataSet, method: str, seed: int) -> float:
    """ARI between the clusters of two seeds."""
    return adjusted_rand(data.fuse(method, seed).labels, data.fuse(method, seed + 1).labels)


def held_out(data: DataSet, method: str, seed: int) -> float:
    """The share of held-out samples (a fifth for each seed) assigned as a fusion of all clusters them."""
    from scipy.optimize import linear_sum_assignment

    whole = data.fuse(method, seed).labels
    in_fold = np.random.default_rng(seed // FOLDS).permutation(len(whole)) % FOLDS == seed % FOLDS
    kept, new = whole.index[~in_fold], whole.index[in_fold]
    fusion = ow.fuse(
        {name: _among(view, kept) for name, view in data.views.items()}, method, whole.nunique(), seed
    )
    # Clusters are matched on the training samples alone.
    counts = pd.crosstab(fusion.labels, whole[fusion.labels.index])
    rows, columns = linear_sum_assignment(counts, maximize=True)
    same = dict(zip(counts.index[rows], counts.columns[columns], strict=True))
    views = {
        name: _among(view, new) if isinstance(view, pd.DataFrame) else view
        for name, view in data.views.items()
    }
    return float((fusion.fit.assign(views)[0]["cluster"][new].map(same) == whole[new]).mean())


def stable(data: DataSet, method: str, seed: int) -> float:
    """Whether the verdict is "stable"."""
    return float(ow.stability(data.fuse(method, seed), seed=seed).verdict == "stable")


EXPERIMENTS: dict[str, Callable[[DataSet, str, int], float]] = {
    run.__name__: run for run in (plain, noise, shuffled, partial, other_seed, held_out, stable)
}


def _view_in_turn(data: DataSet, seed: int) -> str:
    return list(data.views)[seed % len(data.views)]


def _among(view: View, ids: pd.Index) -> View:
    return subset(view, ids[ids.isin(ids_of(view))])


def scores_of(folder: Path, arguments: argparse.Namespace) -> dict[str, float]:
    """Each experiment and method on one data set, as the mean over the seeds."""
    data = DataSet.read(folder, choosing=arguments.choosing)
    with threadpool_limits(1):
        return {
            f"{name} {method}": np.mean(
                [EXPERIMENTS[name](data, method, seed) for seed in range(arguments.seeds)]
            )
            for name in arguments.experiments
            for method in arguments.methods
        }


def with_summary(scores: pd.DataFrame) -> pd.DataFrame:
    """Add each column's mean, and its paired difference from the first column, with standard errors."""
    differences = scores.sub(scores.iloc[:, 0], axis=0)
    summary = {
        "mean": scores.mean(),
        "standard error": scores.sem(),
        "less the first column": differences.mean(),
        "its standard error": differences.sem(),
        "sets over 0.1 above the first column": (differences > 0.1).sum(),
    }
    return pd.concat([scores, pd.DataFrame(summary).T]).rename_axis("data set")


def main() -> None:
    described = "\n".join(f"{name:10} {run.__doc__}" for name, run in EXPERIMENTS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=described, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--choosing", action="store_true", help="do not give the number of classes")
    parser.add_argument("--methods", nargs="+", default=["weave", "snf"])
    parser.add_argument("--experiments", nargs="+", choices=EXPERIMENTS, default=["plain"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    if not (panel := data_sets(arguments.folders)):
        parser.error("no subfolder has a labels.tsv")
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(scores_of, panel, repeat(arguments)))
    table = with_summary(pd.DataFrame(rows, [folder.name for folder in panel]))
    print(table.to_csv(sep="\t", float_format="%.3f"), end="")


if __name__ == "__main__":
    main()
