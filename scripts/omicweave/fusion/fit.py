"""A fusion frozen so that it can be saved, and can assign new entities."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

from omicweave.errors import InputError, some
from omicweave.fusion.weave.classifier import Classifier
from omicweave.fusion.weave.joint_space import JointSpace, Reduction, Scores
from omicweave.fusion.weave.view_axes import AnchoredAxes, Placed, TableAxes, ViewAxes
from omicweave.io.archive import Arrays, load_groups, save_groups
from omicweave.io.files import reading
from omicweave.ledger import Ledger
from omicweave.preprocess.content import Floor, nearly_empty
from omicweave.preprocess.correction import ESTIMATED
from omicweave.preprocess.design import factor_table
from omicweave.preprocess.recipe import Recipe
from omicweave.views.align import original_order
from omicweave.views.cells import named_views
from omicweave.views.checks import tidy_table
from omicweave.views.encoding import Encoding
from omicweave.views.kinds import Table, View, as_view, ids_of, kind_of
from omicweave.views.order import positions, union_of

FORMAT_VERSION = 4
SHIFTED = 0.5
"""New samples are flagged if their mean is off by this many standard deviations per feature,"""
NOVEL = 1.5
"""or if one lies this many times farther out than the edge of the fitted samples."""


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """Everything between a new sample's measurements and its cluster.

    Examples
    --------
    >>> import omicweave as ow, pandas as pd
    >>> mrna = pd.DataFrame({"TP53": [1, 2, 3, 11, 12, 13]})
    >>> fit = ow.fuse({"mrna": mrna}, clusters=2).fit
    >>> fit.predict({"mrna": pd.DataFrame({"TP53": [12, 2]})})["cluster"].tolist()
    [2, 1]
    """

    method: str
    axes: dict[str, ViewAxes]
    space: JointSpace
    classifier: Classifier
    recipes: dict[str, Recipe] = field(default_factory=dict)
    """The preprocessing of the tables that had any."""

    @classmethod
    def imitating(cls, method: str, views: Mapping[str, View], labels: pd.Series, *, scale: bool) -> "Fit":
        """Learn to reproduce the clusters of a method that has no rule for new entities."""
        reduction = Reduction.of(views, scale=scale)
        space, points = reduction.join(labels.nunique())
        classifier = Classifier.imitating(points[positions(reduction.ids, labels.index)], labels.to_numpy())
        return cls(method, reduction.axes, space, classifier)

    def predict(self, views: Mapping[str, Any], batches: Any = None) -> pd.DataFrame:
        """Assign new entities from whichever of the fitted views they have.

        Parameters
        ----------
        views
            By the fitted names. Tables need the fitted features, in any order. A tree, network or
            matrix must hold fitted entities beside the new ones.
        batches
            By ID, the factors that were removed from the fitted tables; or a dictionary of them by view.

        Returns
        -------
        For each entity its ``cluster``, the ``confidence`` in it, the number of ``views`` used, its
        ``novelty`` (1 is the edge of the fitted entities) and a ``warning``, which is mostly empty.
        """
        predictions, shifts = self.assign(views, batches)
        for shift in shifts:
            warnings.warn(shift, stacklevel=2)
        return original_order(views, predictions.index).restore(predictions)

    def assign(self, views: Mapping[str, Any], batches: Any = None) -> tuple[pd.DataFrame, list[str]]:
        """The predictions by ID in natural order, and a sentence for each view that is suspect."""
        if isinstance(parts := getattr(views, "mod", views), Mapping) and parts:  # a MuData has modalities
            views = named_views(views)
        if not isinstance(views, Mapping) or not views or set(map(str, views)) - set(self.axes):
            given = some(views) if isinstance(views, Mapping) else f"a {type(views).__name__}"
            raise InputError(
                f"The fit has the views {some(self.axes, 10)}, and was given {given or 'none'}. "
                "Pass a dictionary with one or more of those names."
            )
        ledger = Ledger()
        placed = {str(name): self._place(str(name), view, batches, ledger) for name, view in views.items()}
        ids = union_of(own for own, _ in filter(None, placed.values()))
        if not len(ids):
            raise InputError(f"Every new sample is nearly empty in {some(placed)}. Check their values.")
        by_view, rows, shifts = [], [], []
        novelty, cautions = np.zeros(len(ids)), np.full(len(ids), "", dtype=object)
        for name, empty in nearly_empty(record := ledger.to_frame()).items():
            cautions[ids.isin(empty)] += f"Nearly empty in view {name!r}. "
            shifts.append(f"Nearly empty new samples count as absent from view {name!r}: {some(empty)}.")
        for reason, estimated in record[record["action"] == ESTIMATED].groupby("reason")["item"]:
            cautions[ids.isin(estimated)] += f"{reason}. "
            shifts.append(f"{reason}: {some(estimated.unique())}.")
        for name, width, weight in zip(self.axes, self.space.widths, self.space.weights, strict=True):
            own, place = placed.get(name) or (ids[:0], Placed(np.empty((0, width)), np.empty(0), 0.0))
            by_view.append(place.scores)
            rows.append(where := positions(ids, own))
            if weight == 0:
                continue
            novelty[where] = np.maximum(novelty[where], place.novelty)
            if place.shift > SHIFTED:
                cautions[where] += f"View {name!r} is shifted. "
                shifts.append(
                    f"In view {name!r} the new samples lie {place.shift:.1f} standard deviations per feature "
                    "from the fitted ones. Unless they are a different population, correct the batch effect."
                )
        scores = Scores(by_view, rows, len(ids))
        labels, confidence = self.classifier.assign(
            self.space, self.space.projections(scores), scores.present
        )
        used = scores.present[:, self.space.weights > 0].sum(axis=1)
        cautions[novelty > NOVEL] += "Unlike any fitted sample. "
        cautions[used == 0] += "Only in views of weight 0. "
        columns = {"cluster": labels, "confidence": confidence, "views": used, "novelty": novelty}
        return pd.DataFrame(columns | {"warning": [text.strip() for text in cautions]}, ids), shifts

    def recipe(self, name: str) -> Recipe | None:
        """What turns a new table into the fitted columns; None for a view that is not a table."""
        if isinstance(axes := self.axes[name], AnchoredAxes):
            return None
        numeric, categorical = axes.encoding.numeric, np.unique(axes.encoding.variables)
        means = axes.encoding.centres[: len(numeric)]
        return self.recipes.get(name) or Recipe.unchanged(name, numeric, means, categorical, Floor())

    def _place(self, name: str, given: Any, batches: Any, ledger: Ledger) -> tuple[pd.Index, Placed] | None:
        view, recipe = as_view(name, given, keep_sparse=True), self.recipe(name)
        if isinstance(view, Table) == (recipe is None):
            fitted = "a table" if recipe else "a tree, network or matrix"
            raise InputError(
                f"View {name!r} was fitted as {fitted}, and the new samples come as a {kind_of(view)}. "
                "Give the fitted kind, or predict from the other views."
            )
        if recipe is not None:
            view, own = tidy_table(name, view, ledger), batches
            if isinstance(batches, Mapping):
                own = batches.get(name)
            if own is not None:
                own = factor_table(own, ids_of(view), of_new=True)
            view = recipe.apply(view, ledger=ledger, batches=own)
        if not len(ids_of(view)):
            if name in nearly_empty(ledger.to_frame()):
                return None
            raise InputError(f"View {name!r} has no new sample with any value. Leave it out.")
        try:
            return ids_of(view), self.axes[name].place(view)
        except InputError as error:
            raise InputError(f"View {name!r}: {error}") from None

    def save(self, path: str | Path) -> None:
        """Write one NumPy archive, which holds no pickle."""
        header = {"version": FORMAT_VERSION, "method": self.method, "views": list(self.axes)}
        groups = {"omicweave fit": header, "space": vars(self.space), "classifier": vars(self.classifier)}
        for name, axes in self.axes.items():
            groups[f"axes/{name}"] = {key: value for key, value in vars(axes).items() if key != "encoding"}
            if isinstance(axes, TableAxes):
                groups[f"encoding/{name}"] = vars(axes.encoding)
        groups |= {f"recipe/{name}": recipe.to_arrays() for name, recipe in self.recipes.items()}
        save_groups(groups, path)

    def __repr__(self) -> str:
        return f"Fit({self.method}: {len(set(self.classifier.clusters))} clusters from {some(self.axes)})"


def load_fit(path: str | Path) -> Fit:
    """Open a fit that `Fusion.save` or the workflow (``fusion/METHOD/fit.npz``) wrote.

    Examples
    --------
    >>> import omicweave as ow, pandas as pd
    >>> mrna = pd.DataFrame({"TP53": [1, 2, 3, 11, 12, 13]})
    >>> ow.fuse({"mrna": mrna}, clusters=2).save("fit.npz")
    >>> ow.load_fit("fit.npz")
    Fit(weave: 2 clusters from 'mrna')
    """
    faults = (ValueError, KeyError, TypeError, EOFError, BadZipFile)
    with reading(path, "a fit", *faults, remedy="Give a file that Fusion.save wrote."):
        ZipFile(path).close()  # NumPy would take any other file for a pickle, and advise loading it
        return _from_groups(load_groups(path), path)


def _from_groups(groups: Mapping[str, Arrays], path: str | Path) -> Fit:
    header = groups["omicweave fit"]
    if (version := int(header["version"])) > FORMAT_VERSION:
        raise InputError(
            f"{path} has fit format {version}, and this omicweave reads up to {FORMAT_VERSION}. Upgrade it."
        )
    axes: dict[str, ViewAxes] = {}
    for name in header["views"].tolist():
        own, encoding = groups[f"axes/{name}"], groups.get(f"encoding/{name}")
        axes[name] = TableAxes(Encoding(**encoding), **own) if encoding else AnchoredAxes(**own)
    recipes = {
        name: Recipe.from_arrays(groups[f"recipe/{name}"]) for name in axes if f"recipe/{name}" in groups
    }
    return Fit(
        str(header["method"]),
        axes,
        JointSpace(**groups["space"]),
        Classifier(**groups["classifier"]),
        recipes,
    )
