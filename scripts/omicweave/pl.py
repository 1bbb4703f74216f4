"""Each figure of a study's report, on axes of your own.

``ow.pl.NAME(study, ax=None)`` draws the figure ``figures/NAME.pdf`` of the study in a folder, and
``ow.pl.names(study)`` lists them. All the panels lie within ``ax``, which is returned and holds them as
``ax.child_axes``. Without ``ax`` the figure is a new one of pyplot's, as large as in the report.
"""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard

import pandas as pd
from matplotlib.axes import Axes

from omicweave.errors import InputError, some
from omicweave.fusion.result import Fusion
from omicweave.papers.figures.numbering import paper_figures
from omicweave.report.figures import clusters as cluster_figures
from omicweave.report.figures import outcomes
from omicweave.report.figures.figure import DRAWINGS, StudyFigure
from omicweave.report.figures.listing import study_figures
from omicweave.report.results import Results
from omicweave.stages.annotations import EndPoint
from omicweave.stages.fuse import EMBEDDING_AXES
from omicweave.stages.outcomes import survival_tables
from omicweave.views.encoding import as_text
from omicweave.views.kinds import by_id
from omicweave.views.order import natural

Folder = str | PathLike[str]
Columns: TypeAlias = pd.DataFrame | pd.Series


def names(study: Folder) -> list[str]:
    """List the figures of the study in a folder."""
    return [figure.name for figure in _figures(study)]


def draw(name: str, study: Folder, *, ax: Axes | None = None) -> Axes:
    """Draw the figure of this name, which need not be a name in Python."""
    figures = _figures(study)
    found = [figure for figure in figures if figure.name == name]
    found = found or [figure for figure in figures if figure.drawing == name]
    if len(found) != 1:
        problem = "has several figures of the kind" if found else "has no figure"
        choices = ", ".join(figure.name for figure in found or figures)
        raise InputError(f"The study in {study} {problem} {name!r}. Ask for one of: {choices}.")
    return found[0].draw_on(ax)


def cluster_map(study: Folder | Fusion, labels: Columns | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the samples on a plane by cluster and, beside that, by each of the first three ``labels``.

    Examples
    --------
    >>> import omicweave as ow, pandas as pd
    >>> from matplotlib.figure import Figure
    >>> mrna = pd.DataFrame({"TP53": [1, 2, 3, 11, 12, 13], "MYC": [5, 3, 4, 1, 0, 2]})
    >>> left, right = Figure((7, 3), layout="constrained").subplots(1, 2)
    >>> ow.pl.cluster_map(ow.fuse({"mrna": mrna}, clusters=2), ax=left) is left
    True
    """
    if _is_folder(study, labels):
        return draw("cluster_map", study, ax=ax)
    if not isinstance(study, Fusion):
        raise InputError("The map needs coordinates. Pass what ow.fuse returned, or a study's folder.")
    results = _InMemory(study, labels)
    points = by_id(study.embedding.iloc[:, :EMBEDDING_AXES], "The fusion")
    results.hold({f"fusion/{results.lead}/embedding.tsv": points.loc[natural(points.index)]})
    return cluster_figures.cluster_map(results).draw_on(ax)


def clusters_and_labels(
    study: Folder | Fusion | pd.Series, labels: Columns | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw the count of each label in each cluster, for a study, a fusion, or clusters by ID."""
    if _is_folder(study, labels):
        return draw("clusters_and_labels", study, ax=ax)
    if labels is None:
        raise InputError("Pass the labels too: ow.pl.clusters_and_labels(fusion, labels).")
    return cluster_figures.clusters_and_labels(_InMemory(study, labels)).draw_on(ax)


def survival(
    study: Folder | Fusion | pd.Series,
    survival: pd.DataFrame | None = None,
    *,
    unit: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the Kaplan-Meier curves of a study, a fusion, or clusters by ID.

    ``survival`` has the columns ``time``, in some ``unit``, and ``event``, as `ow.read_survival` gives them.
    """
    if _is_folder(study, survival):
        return draw("survival", study, ax=ax)
    return _of_survival("survival", study, survival, unit=unit).draw_on(ax)


def hazard_ratios(
    study: Folder | Fusion | pd.Series,
    survival: pd.DataFrame | None = None,
    adjust: Columns | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw the forest plot of the clusters' Cox model and, given covariates by ID, of the adjusted one."""
    if _is_folder(study, adjust if survival is None else survival):
        return draw("hazard_ratios", study, ax=ax)
    return _of_survival("hazard_ratios", study, survival, adjust).draw_on(ax)


def _of_survival(
    name: str, clustering: object, survival: object, adjust: Columns | None = None, unit: str = ""
) -> StudyFigure:
    if survival is None:
        raise InputError(f"Pass the times and events too: ow.pl.{name}(fusion, ow.read_survival(path)).")
    results = _InMemory(clustering)
    clusters = results.clusters(results.lead)
    end_point = EndPoint("survival", unit, by_id(survival, "The survival table", clusters.index))
    covariates = None if adjust is None else by_id(adjust, "The table of covariates", clusters.index)
    tables = survival_tables([end_point], {results.lead: clusters}, {}, covariates)
    results.hold({f"evaluation/{key}.tsv": table for key, table in tables.items()})
    for figure in outcomes.figures(results):
        if figure.name == name:
            return figure
    raise InputError(f"There are too few events or clusters to draw {name}. Check the survival table.")


def _is_folder(study: object, table: object) -> TypeGuard[Folder]:
    if (is_folder := isinstance(study, str | PathLike)) and table is not None:
        raise InputError("A study's folder brings its own annotations. Pass axes by name, as ax=...")
    return is_folder


def _figures(study: Folder) -> list[StudyFigure]:
    """The figures of the report, and the general ones that a paper's stand in for."""
    if not isinstance(study, str | PathLike):
        raise InputError(
            f"This figure is drawn from a study's folder, not from a {type(study).__name__}. From a fusion, "
            "draw cluster_map, clusters_and_labels, survival or hazard_ratios."
        )
    if not ((folder := Path(study).expanduser()) / "settings.json").is_file():
        studies = sorted(str(path.parent) for path in folder.glob("*/settings.json"))
        raise InputError(
            f"{folder} holds no finished study. Give the folder of a report.html, such as "
            f"{some(studies) or 'results/my_study'}."
        )
    results = Results(folder)
    return [*paper_figures(folder, results.settings), *study_figures(results)]


class _InMemory(Results):
    """One clustering and some tables about it, for the figures that read them as a study's results."""

    def __init__(self, clustering: Any, labels: Columns | None = None) -> None:
        is_fusion = isinstance(clustering, Fusion)
        clusters = by_id(clustering.labels if is_fusion else clustering, "The clustering")
        numbers = pd.to_numeric(clusters.iloc[:, 0].dropna().astype(object), errors="coerce")
        if clusters.shape[1] != 1 or not (len(numbers) and numbers.isin(range(1, len(clusters) + 1)).all()):
            raise InputError(
                "Clusters must be one column of numbers from 1, as in fusion.labels. Number others with "
                "clusters.astype('category').cat.codes + 1."
            )
        self.methods, self.routes = [clustering.method if is_fusion else "clusters"], []
        self.settings = {"noun": "sample"}
        self._held: dict[str, pd.DataFrame] = {}
        self.hold({f"fusion/{self.lead}/labels.tsv": numbers.astype(int).to_frame("cluster")})
        given = clusters[[]] if labels is None else by_id(labels, "The table of labels", clusters.index)
        self.labels = (
            given.astype(object).map(as_text, na_action="ignore").rename(columns=str).reindex(clusters.index)
        )

    def hold(self, tables: Mapping[str, pd.DataFrame]) -> None:
        self._held |= {name: table.reset_index() for name, table in tables.items()}

    def has(self, name: str) -> bool:
        return name in self._held

    def table(self, name: str, index: str | None = None) -> pd.DataFrame:
        if not self.has(name):
            return pd.DataFrame()
        return self._held[name].set_index(index) if index else self._held[name]


def __getattr__(name: str) -> Callable[..., Axes]:
    """Any other name is a figure of a study's folder, where only the study knows which it has."""
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def figure(study: Folder, *, ax: Axes | None = None) -> Axes:
        return draw(name, study, ax=ax)

    figure.__name__ = figure.__qualname__ = name
    figure.__doc__ = DRAWINGS[name].__doc__ if name in DRAWINGS else None
    return figure


__all__ = sorted({"draw", "names", *DRAWINGS})


def __dir__() -> list[str]:
    return list(__all__)
