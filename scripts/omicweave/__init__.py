"""Compare and fuse tables, trees and networks that describe the same entities."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from omicweave.environment import adapt_to_machine

if TYPE_CHECKING:
    from omicweave import pl as pl
    from omicweave.comparison.api import compare as compare
    from omicweave.comparison.consensus import Consensus as Consensus
    from omicweave.comparison.kernels import KernelComparison as KernelComparison
    from omicweave.comparison.mfa import MfaComparison as MfaComparison
    from omicweave.comparison.result import Comparison as Comparison
    from omicweave.errors import InputError as InputError
    from omicweave.evaluate.cox import Cox as Cox
    from omicweave.evaluate.cox import cox as cox
    from omicweave.evaluate.features import feature_statistics as feature_statistics
    from omicweave.evaluate.features import loadings as loadings
    from omicweave.evaluate.mutations import mutation_tests as mutation_tests
    from omicweave.evaluate.pathways import enrich as enrich
    from omicweave.evaluate.stability import Stability as Stability
    from omicweave.evaluate.stability import stability as stability
    from omicweave.evaluate.survival import pairwise_log_rank as pairwise_log_rank
    from omicweave.evaluate.table_one import table_one as table_one
    from omicweave.evaluate.technical import technical_checks as technical_checks
    from omicweave.evaluate.validation.api import Validation as Validation
    from omicweave.evaluate.validation.api import validate as validate
    from omicweave.fusion.api import fuse as fuse
    from omicweave.fusion.fit import Fit as Fit
    from omicweave.fusion.fit import load_fit as load_fit
    from omicweave.fusion.result import Fusion as Fusion
    from omicweave.io.annotations import read_survival as read_survival
    from omicweave.io.gene_sets import read_gene_sets as read_gene_sets
    from omicweave.io.read import read as read
    from omicweave.io.read import read_views as read_views
    from omicweave.io.write import write as write
    from omicweave.preprocess.api import prepare as prepare
    from omicweave.preprocess.api import remove_batches as remove_batches
    from omicweave.sources.simulated_cohort import simulate_cohort as simulate_cohort
    from omicweave.stages.export import to_mudata as to_mudata
    from omicweave.views.matrices import Distances as Distances
    from omicweave.views.matrices import Kernel as Kernel
    from omicweave.views.network import Network as Network
    from omicweave.views.tree import Tree as Tree

__version__ = "0.5.0"

# Each name is imported on first use, so that a small job pays only for what it calls.
_NAMES = {
    "comparison.api": ["compare"],
    "comparison.consensus": ["Consensus"],
    "comparison.kernels": ["KernelComparison"],
    "comparison.mfa": ["MfaComparison"],
    "comparison.result": ["Comparison"],
    "errors": ["InputError"],
    "evaluate.features": ["feature_statistics", "loadings"],
    "evaluate.mutations": ["mutation_tests"],
    "evaluate.pathways": ["enrich"],
    "evaluate.cox": ["Cox", "cox"],
    "evaluate.stability": ["Stability", "stability"],
    "evaluate.survival": ["pairwise_log_rank"],
    "evaluate.table_one": ["table_one"],
    "evaluate.technical": ["technical_checks"],
    "evaluate.validation.api": ["Validation", "validate"],
    "fusion.api": ["fuse"],
    "fusion.fit": ["Fit", "load_fit"],
    "fusion.result": ["Fusion"],
    "io.annotations": ["read_survival"],
    "io.gene_sets": ["read_gene_sets"],
    "io.read": ["read", "read_views"],
    "io.write": ["write"],
    "preprocess.api": ["prepare", "remove_batches"],
    "sources.simulated_cohort": ["simulate_cohort"],
    "stages.export": ["to_mudata"],
    "views.matrices": ["Distances", "Kernel"],
    "views.network": ["Network"],
    "views.tree": ["Tree"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)

adapt_to_machine()


def __getattr__(name: str) -> Any:
    if name == "pl":
        return import_module("omicweave.pl")
    if name not in _HOMES:
        raise AttributeError(f"module 'omicweave' has no attribute {name!r}")
    return getattr(import_module(f"omicweave.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "pl"]
