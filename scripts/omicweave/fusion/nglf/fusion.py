"""Neural graph learning for data fusion (NGL-F): a competitive network per view, and one graph of samples."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicweave.fusion.coverage import all_entities, partial_notes
from omicweave.fusion.graph_clusters import choose_clusters, fusion_of_graph
from omicweave.fusion.imputation import STAND_IN_NOTE
from omicweave.fusion.nglf.graphs import Competition, graded_graph, literal_graph, sample_graph, tables_of
from omicweave.fusion.nglf.settings import Settings
from omicweave.fusion.nglf.start import AXES
from omicweave.fusion.result import Fusion, most_clusters
from omicweave.views.kinds import View, ids_of
from omicweave.views.order import positions


def nglf(views: Mapping[str, View], clusters: int | None, settings: Settings) -> Fusion:
    settings.check(list(views))
    ids = all_entities(views, clusters)
    own_ids = {name: ids_of(view) for name, view in views.items()}
    places = [positions(ids, own) for own in own_ids.values()]

    from omicweave.fusion.nglf.views import train_views  # imports torch

    def widths_for(count: int) -> dict[str, tuple[int, ...]]:
        return {name: settings.widths(name, len(own), count) for name, own in own_ids.items()}

    def graph_of(competitions: Mapping[str, Competition]) -> np.ndarray:
        if settings.is_literal:
            return literal_graph(list(competitions.values()), places)
        graph = graded_graph(list(competitions.values()), places)
        # The square rewards pairs that several views join at once, so one view can split another's groups.
        return np.square(graph, out=graph)

    # Without a number of clusters, a first training is sized for the most, and its graph chooses.
    widths, evidence = widths_for(clusters or most_clusters(len(ids))), None
    competitions = train_views(views, widths, settings)
    if clusters is None:
        clusters, evidence = choose_clusters(graph_of(competitions))
        if widths_for(clusters) != widths:
            competitions = train_views(views, widths_for(clusters), settings)
    fusion = fusion_of_graph(settings.method, graph_of(competitions), ids, clusters)
    fusion.similarity = pd.DataFrame(sample_graph(list(competitions.values()), places), ids, ids, copy=False)
    fusion.evidence, fusion.tables = evidence, tables_of(competitions, own_ids)
    treatment = "Each pair is judged by the views that hold both." if settings.is_literal else STAND_IN_NOTE
    fusion.notes += partial_notes(views, ids, treatment)
    if not settings.is_literal and any(each.features > AXES for each in competitions.values()):
        fusion.notes.append(f"The centroids compete on at most {AXES} principal axes of each view.")
    if dead := int((fusion.tables["centroids"]["samples"] == 0).sum()):
        fusion.notes.append(f"{dead} of the {len(fusion.tables['centroids'])} centroids win no sample.")
    return fusion
