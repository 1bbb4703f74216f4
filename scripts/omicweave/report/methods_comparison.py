"""The Methods paragraph's sentences on the comparison of the views."""

from collections.abc import Iterator

from omicweave.limits import MEAN_TREE_UP_TO
from omicweave.report.results import Results
from omicweave.report.wording import listed, quoted

_DISTANCES = {"tree": "path lengths (cophenetic distances) in trees", "network": "shortest paths in networks"}
_CUTS = {"auto": "into as many groups as the dynamic tree cut gave", "dynamic": "by the dynamic tree cut"}
_KERNEL_WEIGHTS = {"full": "full UMKL", "sparse": "sparse UMKL", "statis": "STATIS", "average": "equal"}
_PAIR_VALUES = {
    "table": "inner products for tables",
    "tree": "cophenetic distances for trees",
    "network": "heat kernels for networks",
    "distance": "squared distances",
    "kernel": "kernel values",
}


def comparison_sentences(results: Results) -> Iterator[str]:
    """Describe the comparison, if there was one."""
    if not results.routes:
        return
    yield from (_published if results.is_published else _robust)(results)
    if results.views["kind"].eq("network").any():
        yield (
            "A consensus network keeps, at their mean strength, the edges found in more than half of the "
            "networks that hold both ends."
        )
    groups = results.table(f"compare/{results.routes[0]}/view_groups.tsv")
    if len(groups) > 2 and "stability" in groups.dropna(axis=1):
        yield (
            f"The groups' stability is their mean Jaccard index over subsamples of the {results.entities}."
        )


def consensus_method(results: Results, route: str) -> str:
    """Say how a route made its consensus dendrograms."""
    if not results.is_published and results.view_noun == "tree" and results.compared <= MEAN_TREE_UP_TO:
        return "average linkage on the mean cophenetic distances"
    return (
        "Ward's method on the MFA coordinates"
        if route == "mfa"
        else "complete linkage on the combined kernel"
    )


def _cut(groups: int | str) -> str:
    return _CUTS.get(str(groups), f"into {groups} groups")


def _robust(results: Results) -> Iterator[str]:
    options, kinds = results.settings["compare"], set(results.views["kind"])
    values = listed(text for kind, text in _PAIR_VALUES.items() if kind in kinds)
    measure = {
        "robinson_foulds": "the share of splits in common (Robinson-Foulds)",
        "path": "the correlation of their U-centred numbers of branches between taxa",
        "adjusted_rv": f"the adjusted RV coefficient, the cosine of U-centred matrices ({values})",
    }[results.comparison["measure"]]
    if "table" in kinds and options.get("scale") is not False:
        yield "For the comparison, columns were standardised unless they were axes or shared a unit."
    yield (
        f"Each pair of views was compared on the {results.entities} that both hold, by {measure}. "
        "Permutation p-values came from a Pearson type III distribution with the moments of all "
        "permutations."
    )
    if options["groups"] == "auto":
        yield (
            "Views that agreed with no other at a false discovery rate of 0.01 were set aside, and the rest "
            "formed groups only where a gap separated them."
        )
    else:
        yield f"Ward's tree of the views was cut {_cut(options['groups'])}."
    if results.are_phylogenies:
        root = f", and rooted on {listed(map(quoted, results.outgroup))}" if results.outgroup else ""
        yield (
            "The consensus phylogeny was built by neighbour joining on mean internode distances, held to the "
            f"majority splits, refined by nearest-neighbour interchanges on quartets{root}. Its support "
            "values are gene concordance factors, and its branch lengths are medians over the trees."
        )
    elif not results.is_subtyping:
        yield f"Consensus trees were built by {consensus_method(results, results.routes[0])}."
    yield (
        f"Outliers were found by comparing the distances, or neighbours, of each {results.entity} across "
        "the views."
    )


def _published(results: Results) -> Iterator[str]:
    options, kinds = results.settings["compare"], set(results.views["kind"])
    shared = results.compared
    among = (
        f" on the {shared:,} {results.entities} that they share" if shared < len(results.membership) else ""
    )
    distances = listed(text for kind, text in _DISTANCES.items() if kind in kinds)
    origin = f", from {distances}" if distances else ""
    yield f"Views were compared{among} following Hulot et al. (2021){origin}."
    cut = _cut(options["groups"])
    if "mfa" in results.routes:
        if kinds != {"table"}:
            axes = f"at most {options['mds_axes']}" if "mds_axes" in options else "the positive"
            yield (
                "Distances were turned into coordinates by classical multidimensional scaling, keeping "
                f"{axes} axes."
            )
        kept = f", keeping {options['mfa_axes']} axes" if "mfa_axes" in options else ""
        yield (
            f"A multiple factor analysis (MFA) of {'standardised' if options.get('scale') else 'centred'} "
            f"columns placed the views{kept}, and Ward's tree of their coordinates was cut {cut}. The "
            f"consensus tree of a group is Ward's tree of the {results.entities} in that group's own MFA."
        )
    if "kernel" in results.routes:
        yield (
            f"Views were {'also ' * ('mfa' in results.routes)}grouped by complete linkage on the cosine "
            f"between their kernels, cut {cut}, and kernels were combined with "
            f"{_KERNEL_WEIGHTS[options['kernel_weights']]} weights for consensus trees by complete linkage."
        )
