"""The memory that building needs, known before it starts."""

from collections.abc import Collection

BYTES_PER_PAIR = {"tree": 20.0, "network": 80.0}
"""For each pair of leaves or nodes."""
# Beyond this many entities the pairs seldom fit, and only Ward's method without a matrix goes on.
_MOST_PAIRED = 50_000


def building_memory(shapes: Collection[tuple[int, int]]) -> dict[str, float]:
    """Kind -> bytes for building it from each of these tables (entities x values) in turn."""
    held = 24.0 * sum(entities * values for entities, values in shapes)
    pairs = max((entities**2 for entities, _ in shapes if entities <= _MOST_PAIRED), default=0)
    return {kind: held + size * pairs for kind, size in BYTES_PER_PAIR.items()}
