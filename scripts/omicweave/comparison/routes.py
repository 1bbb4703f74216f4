"""The routes of a comparison and their options. The Snakefile imports this, so it stays light."""

from collections.abc import Iterable

ROUTES = {"mfa": ("groups", "mds_axes", "mfa_axes", "scale"), "kernel": ("groups", "kernel_weights")}
"""Route -> its options. Of the routes that a study runs, the first here leads."""
WEIGHTINGS = ("full", "sparse", "statis", "average")
"""The ways to combine kernels."""


def leading_first(routes: Iterable[str]) -> list[str]:
    """A study's routes, with the one whose groups are reported first."""
    return sorted(routes, key=list(ROUTES).index)
