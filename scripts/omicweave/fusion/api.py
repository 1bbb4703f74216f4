"""The entry point of a fusion."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from omicweave.cluster.confounding import check_factors, confounding_notes
from omicweave.errors import some
from omicweave.fusion.devices import working_device
from omicweave.fusion.registry import DEFAULT_METHOD, method_named
from omicweave.fusion.result import Fusion, Origin
from omicweave.preprocess.defaults import Inputs
from omicweave.schema import check
from omicweave.views.align import all_entities, original_order
from omicweave.views.checks import cluster_counts
from omicweave.views.factors import membership_factors
from omicweave.views.kinds import View, describe

_ARGUMENTS = {
    "seed": {"type": "integer", "minimum": 0},
    "clusters": {
        "type": ["integer", "array", "null"],
        "minimum": 1,
        "minItems": 1,
        "items": {"type": "integer", "minimum": 2},
    },
}


def fuse(
    views: Mapping[str, Any],
    method: str = DEFAULT_METHOD,
    clusters: int | Iterable[int] | None = None,
    seed: int = 0,
    *,
    remove: Any = None,
    **options: Any,
) -> Fusion:
    """Cluster the entities from all views.

    Parameters
    ----------
    views
        Name -> a DataFrame (entities in rows), AnnData, NetworkX graph, `Tree`, `Network`,
        `Distances` or `Kernel`. Kinds may be mixed, and views may cover different entities.
        A MuData gives a view of each modality. Raw counts, and cells whose assay shows, are transformed as
        `prepare` would.
    method
        "weave", "snf", "nglf", "nglf_literal", "mfa" or "umkl".
    clusters
        How many to find: a number, or several. By default 2 to 10. The best supported one leads.
    remove
        Batches and covariates by ID, as for `remove_batches`, to take out of every table; or a dictionary
        of them by view. The fit makes the same correction to new samples.
    options
        The method's own. All take `scale`, which standardises the columns of tables unless it is False
        or their assay keeps their spreads.

    Returns
    -------
    A `Fusion`, whose entities have the order and the index values in which they were given.

    Examples
    --------
    >>> import omicweave as ow, pandas as pd
    >>> mrna = pd.DataFrame({"TP53": [1, 2, 3, 11, 12, 13]}, index=list("abcdef"))
    >>> protein = pd.DataFrame({"p53": [5, 6, 21, 22, 23]}, index=list("bcdef"))
    >>> ow.fuse({"mrna": mrna, "protein": protein}, clusters=2).labels.to_dict()
    {'a': 1, 'b': 1, 'c': 1, 'd': 2, 'e': 2, 'f': 2}
    """
    method_named(method).completed(options)  # a slip here should not wait for the views to be checked
    if isinstance(clusters, Iterable) and not isinstance(clusters, str):  # such as a range or an array
        clusters = list(clusters)
    inputs = Inputs.of(views, remove)
    fusion = fuse_aligned(inputs.views, method, clusters, seed, options)
    fusion.recipes, fusion.factors = inputs.recipes, inputs.factors | membership_factors(inputs.views)
    fusion.notes += inputs.notes + confounding_notes(check_factors(fusion.factors, fusion.labels))
    order = original_order(views, fusion.labels.index)
    fusion.solutions, fusion.embedding = order.restore(fusion.solutions), order.restore(fusion.embedding)
    if fusion.confidence is not None:
        fusion.confidence = order.restore(fusion.confidence)
    if fusion.similarity is not None:
        if (np.diff(order.rows) < 0).any():
            fusion.similarity = fusion.similarity.iloc[order.rows, order.rows]
        fusion.similarity.index = fusion.similarity.columns = order.labels
    return fusion


def fuse_aligned(
    views: Mapping[str, View],
    method: str,
    clusters: int | Sequence[int] | None,
    seed: int,
    options: Mapping[str, Any],
) -> Fusion:
    """Fuse views that are already checked and in order."""
    declared = method_named(method)
    options = declared.completed(options)
    check({"seed": seed, "clusters": clusters}, {"properties": _ARGUMENTS}, source="the call")
    entities = len(all_entities(views))
    counts = cluster_counts(clusters, entities)
    declared.require_feasible(describe(views), entities, counts)
    notes: list[str] = []
    if declared.can_use_gpu:
        options["device"], notes = working_device(options["device"])
    fusion = declared.run(views, clusters=counts, seed=seed, **options)
    fusion.options = options | fusion.options
    fusion.notes += notes
    fusion.origin = Origin(views, options, fusion.solutions)
    sizes = fusion.clusters
    if len(sizes) < fusion.lead:
        fusion.notes.append(f"Only {len(sizes)} of the {fusion.lead} clusters could be told apart.")
    if sizes["tiny"].any():
        tiny = some(sizes.index[sizes["tiny"]], 10, quote=False)
        fusion.notes.append(f"These clusters are tiny, and may be outliers rather than subtypes: {tiny}.")
    return fusion
