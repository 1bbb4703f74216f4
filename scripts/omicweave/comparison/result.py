"""What both routes of a comparison give: similarities, groups of views, their consensus, and outliers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from omicweave import limits
from omicweave.cluster.ensemble import draw
from omicweave.cluster.linkage import linkage_of_distances
from omicweave.comparison import chance
from omicweave.comparison.consensus import Consensus, TreeConsensus, mean_dendrogram, mean_matrix
from omicweave.comparison.groups import dissimilarities
from omicweave.comparison.measure import Measure
from omicweave.comparison.outliers import out_of_place
from omicweave.comparison.pair_values import has_own_units
from omicweave.comparison.phylogeny.consensus import SpeciesTree, species_tree
from omicweave.comparison.phylogeny.distances import tree_distances
from omicweave.comparison.related import strangers, too_small
from omicweave.comparison.similarity import FEWEST_SHARED, Similarity, drawn_entities
from omicweave.comparison.view_tree import cut_views, tree_around
from omicweave.errors import InputError, some
from omicweave.geometry.base import Geometry, require_spread
from omicweave.geometry.completed import completed
from omicweave.geometry.eigen import double_centre, leading_eigenpairs, positive_eigenpairs
from omicweave.geometry.points import on_axes
from omicweave.views.align import OriginalOrder, all_entities
from omicweave.views.kinds import View
from omicweave.views.matrices import Distances, Kernel
from omicweave.views.network import Network
from omicweave.views.tree import Tree

_MAP_AXES = 4


class Comparison(ABC):
    """Groups of views that tell the same story, a consensus of each, and what does not fit.

    Attributes
    ----------
    views
        The views, aligned.
    ids
        Their entities, as text and in natural order, which is how trees and networks hold them.
    order
        Gives tables by entity the order and the index values in which the entities were given.
    notes
        Sentences for the reader: approximations, and who was left out.

    Examples
    --------
    >>> import networkx as nx, omicweave as ow
    >>> noise = nx.gnm_random_graph(20, 20, seed=0)
    >>> found = ow.compare({"path": nx.path_graph(20), "ring": nx.cycle_graph(20), "noise": noise})
    >>> found.verdict, found.members(1), len(found.consensus_network(1).edges())
    ('one story', ['path', 'ring'], 19)
    """

    linkage_method: str

    def __init__(
        self,
        views: Mapping[str, View],
        *,
        recipe: str = "robust",
        groups: int | str = "auto",
        scale: bool | None = None,
        tree_distance: str = "auto",
        outgroup: Sequence[str] = (),
    ) -> None:
        self.views, self.ids = dict(views), all_entities(views)
        self.is_published = recipe == "published"
        self.notes: list[str] = []
        self.order = OriginalOrder(np.arange(len(self.ids)), self.ids)
        self._names, self._groups, self._outgroup = pd.Index(views, name="view"), groups, outgroup
        self._scale, self._tree_distance = scale, tree_distance
        self._species_trees: dict[tuple[str, ...], SpeciesTree] = {}
        self._consensuses: dict[tuple[str, ...], Consensus] = {}

    @abstractmethod
    def _blended(self, members: list[str]) -> Consensus:
        """The route's own tree of the entities."""

    @abstractmethod
    def _published_similarity(self) -> np.ndarray: ...

    @abstractmethod
    def _published_distances(self, rows: np.ndarray | None = None) -> np.ndarray:
        """The distances between the views, when all entities or only these are seen."""

    @abstractmethod
    def _inner_products(self, rows: np.ndarray) -> Iterable[np.ndarray]:
        """Each view's matrix of these entities, whose cosines are the published similarity."""

    def _standardises(self, view: View) -> bool:
        return not self.is_published and has_own_units(view) if self._scale is None else self._scale

    def _on_all_entities(self, geometries: Mapping[str, Geometry]) -> dict[str, Geometry]:
        """Some views' geometries, each extended to the entities that any of them has."""
        require_spread(geometries)
        held = self._measure.held[self._names.get_indexer(list(geometries))]
        return completed(geometries, held[:, held.any(axis=0)])

    # How alike the views are

    @cached_property
    def _measure(self) -> Measure:
        return Measure(self.views, self.ids, self._tree_distance, self._scale is not False)

    @cached_property
    def _similarity(self) -> Similarity:
        if not self.is_published:
            return self._measure.whole
        rows, values = drawn_entities(self._measure.held), self._published_similarity()
        entities = np.full(values.shape, len(rows))
        return Similarity(values, entities, chance.of_inner_products(self._inner_products(rows), entities))

    def _by_view(self, values: np.ndarray, names: pd.Index | None = None) -> pd.DataFrame:
        names = self._names if names is None else names
        return pd.DataFrame(values, names, list(names))

    @property
    def measure(self) -> str:
        """What `similarity` holds: "robinson_foulds", "path", "adjusted_rv" or, as published, "rv"."""
        return "rv" if self.is_published else self._measure.name

    @property
    def are_phylogenies(self) -> bool:
        """Whether the views are all trees, and are treated as phylogenies and not as dendrograms."""
        return not self.is_published and (self._measure.are_phylogenies or bool(self._outgroup))

    @property
    def similarity(self) -> pd.DataFrame:
        """Views x views: 1 for equal, and NaN for a pair that shares too little to be judged."""
        values = self._published_similarity() if self.is_published else self._similarity.values.copy()
        np.fill_diagonal(values, 1)
        return self._by_view(values)

    @property
    def pairs(self) -> pd.DataFrame:
        """Each pair of views: its similarity, what permutations give, and its distance or shared edges."""
        return self.some_pairs(len(self.views) ** 2)

    def some_pairs(self, most: int) -> pd.DataFrame:
        """The same for a fixed draw of at most so many pairs."""
        found, ends = self._similarity, np.array(np.triu_indices(len(self.views), 1))
        upper = tuple(ends[:, draw(ends.shape[1], most, np.random.default_rng(0))])
        columns = {
            "entities": found.entities,
            "similarity": found.values,
            "chance_mean": found.chance.mean,
            "chance_95": found.chance.exceeded_by(0.05),
            "p_value": np.maximum(found.p_values, chance.LEAST_P),
            "p_value_is_bound": found.p_values < chance.LEAST_P,
        }
        if self.measure == "adjusted_rv":
            columns["different_stories"] = self._strangers
        if found.robinson_foulds is not None:
            columns["robinson_foulds_distance"] = found.robinson_foulds
        elif self.measure == "path":
            columns["path_distance"] = self.tree_distances("path").to_numpy()
        if len(networks := pd.Index(self.networks())) > 1:
            for name, values in zip(
                ("shared_edges", "edge_overlap"), self._measure.edges.overlap(), strict=True
            ):
                columns[name] = (
                    self._by_view(values, networks).reindex(self._names).T.reindex(self._names).values
                )
        names = {"view": self._names[upper[0]], "other_view": self._names[upper[1]]}
        return pd.DataFrame(names | {name: values[upper] for name, values in columns.items()})

    def tree_distances(self, distance: str = "robinson_foulds") -> pd.DataFrame:
        """Trees x trees: the "robinson_foulds" or "path" distance, unrooted, on the taxa that both hold."""
        trees = {name: view for name, view in self.views.items() if isinstance(view, Tree)}
        return self._by_view(
            tree_distances(list(trees.values()), self.ids, distance), pd.Index(trees, name="view")
        )

    @cached_property
    def view_map(self) -> pd.DataFrame:
        """Views x axes: their principal coordinates. ``attrs["percent"]`` has each axis's share."""
        products = double_centre(-(dissimilarities(self._similarity) ** 2) / 2)
        total, size = np.trace(products), len(products)
        if size <= limits.EXACT_UP_TO:
            values, vectors = positive_eigenpairs(products, _MAP_AXES)
        else:
            values, vectors = leading_eigenpairs(products.__matmul__, size, _MAP_AXES)
        points = on_axes(vectors * np.sqrt(values), self._names)
        points.attrs["percent"] = (100 * values / (total or 1)).tolist()
        return points

    # Their groups

    def _grouping(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Each view's group, when all entities or only these are seen."""
        if self.is_published:
            distances = self._published_distances(rows)
            return cut_views(linkage_of_distances(distances, self.linkage_method), distances, self._groups)
        entities = np.ones(len(self.ids), bool) if rows is None else np.isin(np.arange(len(self.ids)), rows)
        found = (
            self._similarity if rows is None else self._measure.among(np.arange(len(self.views)), entities)
        )
        if self._groups == "auto":
            return self._measure.groups(found, entities)
        distances = dissimilarities(found)
        return cut_views(linkage_of_distances(distances), distances, self._groups)

    @cached_property
    def _labels(self) -> np.ndarray:
        return self._grouping()

    @property
    def groups(self) -> pd.Series:
        """View -> group, numbered from 1; 0 for a view that agrees with nothing."""
        return pd.Series(self._labels, index=self._names, name="group")

    @cached_property
    def verdict(self) -> str:
        """What the tests find, also if the groups were asked for.

        It is "groups", "one story", "overlapping", "unrelated" or, for too few entities, "undecided".
        """
        is_tested = self._groups == "auto" and not self.is_published
        found, everyone = self._measure.whole, np.ones(len(self.ids), bool)
        labels = self._labels if is_tested else self._measure.groups(found, everyone)
        if labels.max() == 1:
            return "overlapping" if self._strangers[np.ix_(labels > 0, labels > 0)].any() else "one story"
        return "groups" if labels.any() else "undecided" if too_small(found).all() else "unrelated"

    @cached_property
    def _strangers(self) -> np.ndarray:
        """Views x views: those that tell different stories. Lineage sorting alone estranges gene trees."""
        if self._measure.are_phylogenies:
            return np.zeros((len(self.views),) * 2, bool)
        return strangers(self._measure.whole)

    @property
    def view_tree(self) -> Tree:
        """The tree of the views, in which each group is a clade."""
        if self.is_published:
            linkage = linkage_of_distances(self._published_distances(), self.linkage_method)
        else:
            linkage = tree_around(dissimilarities(self._similarity), self._labels)
        return Tree.from_linkage(linkage, self._names)

    def members(self, group: int | None = None) -> list[str]:
        """The views of a group, or all views."""
        if group is None:
            return list(self.views)
        if not group or group not in self._labels:
            there = f"The groups are numbered from 1 to {self._labels.max()}."
            raise InputError(
                f"There is no group {group!r}. {there if self._labels.any() else 'No views agree.'}"
            )
        return list(self._names[self._labels == group])

    def stability(self, subsamples: int = 20, seed: int = 0) -> pd.Series:
        """View -> the mean Jaccard index between its group and its group in a subsample of the entities.

        A subsample holds 80% of the entities. A view near 1 stays with the same others.
        """
        pool = np.arange(len(self.ids)) if self.is_published else self._measure.drawn
        generator, size = np.random.default_rng(seed), len(pool)
        most = size if self.measure == "robinson_foulds" else limits.STABILITY_DRAW

        def together(labels: np.ndarray) -> np.ndarray:
            return (labels[:, None] == labels) & (labels > 0) | np.eye(len(labels), dtype=bool)

        own, scores = together(self._labels), []
        for _ in range(subsamples):
            rows = np.sort(generator.choice(pool, min(int(np.ceil(0.8 * size)), most), replace=False))
            try:
                again = together(self._grouping(rows))
            except InputError:  # the subsample missed all that varies in a view, and so says nothing
                continue
            scores.append((own & again).sum(axis=1) / (own | again).sum(axis=1))
        return pd.DataFrame(scores, columns=self._names, dtype=float).mean().rename("stability")

    # What a group agrees on

    def _views_of(self, group: int | None) -> dict[str, View]:
        return {name: self.views[name] for name in self.members(group)}

    def consensus(self, group: int | None = None) -> Consensus:
        """The consensus ``tree`` of a group or of all views, with the ``clusters`` of its dynamic cut."""
        views = self._views_of(group)
        if (key := tuple(views)) not in self._consensuses:
            trees, ids = [view for view in views.values() if isinstance(view, Tree)], all_entities(views)
            found: Consensus
            if self.is_published or len(trees) < len(views):
                found = self._blended(list(views))
            elif self.are_phylogenies or not all(tree.is_clocklike for tree in trees):
                found = TreeConsensus(ids, self._species_tree(group).tree)
            elif len(ids) <= limits.MEAN_TREE_UP_TO:
                found = TreeConsensus(ids, mean_dendrogram(trees, ids))
            else:
                found = self._blended(list(views))
            self._consensuses[key] = replace(found, order=self.order.among(self.ids, ids))
        return self._consensuses[key]

    def consensus_tree(self, group: int | None = None) -> Tree:
        """One tree of the entities from a group's views, or from all; a phylogeny has its ``support``."""
        return self.consensus(group).tree

    def _species_tree(self, group: int | None) -> SpeciesTree:
        views = self._views_of(group)
        if others := [name for name, view in views.items() if not isinstance(view, Tree)]:
            raise InputError(
                f"Only trees have splits, unlike {some(others)}. Ask for consensus_tree instead."
            )
        if (key := tuple(views)) not in self._species_trees:
            found = species_tree(list(views.values()), all_entities(views), self._outgroup)  # type: ignore[arg-type]
            self._species_trees[key] = found
            self.notes += found.doubts(self._outgroup, f"group {group}" if group else "all trees")
        return self._species_trees[key]

    def majority_tree(self, group: int | None = None) -> Tree:
        """The majority-rule tree of a group's trees, or of all trees."""
        return self._species_tree(group).majority_rule

    def splits(self, group: int | None = None) -> pd.DataFrame:
        """Each split of the consensus phylogeny: ``support``, decisive ``trees``, ``length`` and ``taxa``."""
        return self._species_tree(group).splits

    def consensus_matrix(self, group: int | None = None) -> Distances | Kernel:
        """The mean of a group's kernels or, if it has other views, of their distances."""
        return mean_matrix(self._views_of(group), self._measure.scale)

    def networks(self, group: int | None = None) -> dict[str, Network]:
        """The networks among the views of a group, or among all views."""
        return {name: view for name, view in self._views_of(group).items() if isinstance(view, Network)}

    def _network_names(self, group: int | None) -> list[str]:
        if not (networks := self.networks(group)):
            raise InputError("None of these views is a network. Ask for consensus_tree instead.")
        return list(networks)

    def consensus_network(self, group: int | None = None) -> Network:
        """The edges that more than half of a group's networks have, or of all, at their mean strength."""
        members = self._network_names(group)
        return self._measure.edges.consensus(members)[0]

    def consensus_edges(self, group: int | None = None) -> pd.DataFrame:
        """The same edges, with ``strength``, ``support``, and the ``networks`` that could have them."""
        members = self._network_names(group)
        return self._measure.edges.consensus(members)[1]

    def edge_rates(self, group: int | None = None) -> pd.DataFrame:
        """Network -> the ``tpr``, ``fpr`` and ``tdr`` of a consensus network against it."""
        members = self._network_names(group)
        return self._measure.edges.rates(members)

    # What does not fit

    @property
    def particular_edges(self) -> pd.DataFrame:
        """The edges that one group of networks has and the others lack."""
        self._network_names(None)
        return self._measure.edges.particular(self.groups)

    def _out_of_place(self, views: Mapping[str, View], *, lengths: bool = True) -> pd.DataFrame:
        return out_of_place(
            views, scale=self._measure.scale, are_phylogenies=self._measure.are_phylogenies, lengths=lengths
        )

    @cached_property
    def outliers(self) -> pd.DataFrame:
        """``view``, ``entity`` and ``score``: first the views that agree with nothing, whose entity is empty.

        Then the entities that are out of place in one view of a group, the clearest first.
        """
        alone = self._names[self._labels == 0]
        best = self.similarity.mask(np.eye(len(self.views), dtype=bool)).loc[alone].max(axis=1)
        tables = [pd.DataFrame({"view": alone, "entity": "", "score": 1 - best.to_numpy(float)})]
        tables += [self._out_of_place(self._views_of(group)) for group in range(1, self._labels.max() + 1)]
        if self._labels.max() == 1 and len(alone) and self._measure.are_phylogenies:
            # One taxon that has moved far enough costs a small tree all of its splits.
            tables.append(self._out_of_place(self.views, lengths=False).query("view in @alone"))
        table = pd.concat([part for part in tables if len(part)] or tables[:1])
        table = table.assign(is_pair=table["entity"] != "")
        ranked = table.sort_values(["is_pair", "score"], ascending=[True, False], kind="stable")
        return ranked.drop(columns="is_pair").reset_index(drop=True)

    @cached_property
    def group_differences(self) -> pd.DataFrame:
        """``group``, ``entity`` and ``score``: the entities that are out of place in a group's consensus."""
        stories: dict[str, View] = {}
        for group in range(1, self._labels.max() + 1) if self._labels.max() > 1 else ():
            if len(self.networks(group)) == len(self.members(group)):
                stories[str(group)] = self.consensus_network(group)
            elif self._measure.are_phylogenies:
                stories[str(group)] = self._species_tree(group).tree
            elif len(self.ids) <= limits.EXACT_UP_TO:
                stories[str(group)] = self.consensus_matrix(group)
        table = (
            self._out_of_place(stories, lengths=False)
            .rename(columns={"view": "group"})
            .astype({"group": int})
        )
        return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)

    def note_limits(self) -> None:
        """Note the pairs of views that cannot be judged, and a similarity that rests on a draw."""
        held = self._measure.held
        if self.measure != "robinson_foulds" and held.sum(axis=1).max() > (
            most := limits.similarity_draw(len(held))
        ):
            subject = "Chance levels" if self.is_published else "Similarities"
            self.notes.append(f"{subject} rest on a fixed draw of {most:,} of each view's entities.")
        counts = held.astype(np.float32)
        if few := np.count_nonzero(np.triu(counts @ counts.T < FEWEST_SHARED, 1)):
            self.notes.append(
                f"Some pairs of views ({few:,}) share fewer than {FEWEST_SHARED} entities, so they "
                "cannot be judged."
            )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.views)} views of {len(self.ids)} entities)"
