"""Kamada and Kawai's layout, by stress majorisation: quick for dense graphs too."""

import numpy as np

MOST_NODES = 1500  # callers draw a part of a larger graph; the work grows with the square
_NEIGHBOURS = 20
_ALL_PATHS = 400  # up to here every link is followed
_STEPS = 60
_TOLERANCE = 1e-3
_PLANAR_VARIATION = 0.52  # deviation over mean of the distances in a round Gaussian cloud
_GAP = 0.4  # between components, as a share of the usual path
_ELBOW_ROOM = 0.04  # between equal points, as a share of the usual distance


def _shortest_paths(strengths: np.ndarray) -> np.ndarray:
    """Return the shortest paths of a graph whose links are as long as they are weak.

    A link's length is the inverse root of its strength. Nodes with the same links, of which NGL-F's
    sample graph is full, are searched once. In a large graph paths follow only each node's
    strongest links and a spanning tree, since weak links are seldom on a shortest path.
    """
    from scipy.sparse import csgraph, csr_array

    links = strengths.astype(np.float32)
    np.fill_diagonal(links, 0)
    strongest = links.max(axis=1)
    np.fill_diagonal(links, strongest)
    seen: dict[bytes | int, int] = {}
    twin_of = [
        seen.setdefault(row.tobytes() if strongest[node] else node, node) for node, row in enumerate(links)
    ]
    distinct, twins = np.unique(twin_of, return_inverse=True)
    with np.errstate(divide="ignore"):
        lengths = links[np.ix_(distinct, distinct)].astype(float) ** -0.5
    between_twins = lengths.diagonal().copy()
    np.fill_diagonal(lengths, np.inf)
    followed = np.isfinite(lengths)
    if len(distinct) > _ALL_PATHS and followed.sum() > 2 * _NEIGHBOURS * len(distinct):
        followed &= _backbone(lengths)
    graph = csr_array(np.where(followed, lengths, 0))
    paths = csgraph.dijkstra(graph)
    np.fill_diagonal(paths, between_twins)
    paths = paths[np.ix_(twins, twins)]
    np.fill_diagonal(paths, 0)
    return paths


def _backbone(lengths: np.ndarray) -> np.ndarray:
    """Mark each node's shortest links and those of a minimum spanning tree (Prim's)."""
    count = len(lengths)
    kept = np.zeros((count, count), dtype=bool)
    np.put_along_axis(kept, np.argpartition(lengths, _NEIGHBOURS)[:, :_NEIGHBOURS], True, axis=1)
    outside, reach = np.ones(count, dtype=bool), np.full(count, np.finfo(float).max)
    nearest = np.arange(count)
    for _ in range(count):
        node = np.where(outside, reach, np.inf).argmin()
        kept[node, nearest[node]], outside[node] = True, False
        closer = lengths[node] < reach
        reach[closer], nearest[closer] = lengths[node, closer], node
    return kept | kept.T


def _classical_start(paths: np.ndarray) -> np.ndarray:
    """Place nodes by classical scaling on a few pivots, with a nudge that parts equal nodes."""
    generator = np.random.default_rng(0)
    squared = paths[:, generator.permutation(len(paths))[:100]] ** 2
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1)[:, None] + squared.mean()
    axes, weights, _ = np.linalg.svd(centred, full_matrices=False)
    start = axes[:, :2] * np.sqrt(weights[:2])
    return start / start.std() + generator.normal(scale=0.05, size=start.shape)


def _least_stress(paths: np.ndarray) -> np.ndarray:
    """Minimise the sum over pairs of ((drawn distance - path) / path) squared, by SMACOF."""
    count = len(paths)
    if count < 3:
        return np.column_stack([paths[0], np.zeros(count)])
    pull = np.divide(1, paths, out=np.zeros_like(paths), where=paths > 0)
    solver = np.linalg.inv(np.diag((pull**2).sum(axis=1)) - pull**2 + 1 / count)
    pull = pull.astype(np.float32)
    push, spare = np.empty_like(pull), np.empty_like(pull)
    points = best = _classical_start(paths)
    for step in range(_STEPS * max(1, min(500 // count, 5))):
        x, y = points.T.astype(np.float32)
        np.square(np.subtract.outer(x, x, out=push), out=push)
        push += np.square(np.subtract.outer(y, y, out=spare), out=spare)
        push += 1e-10
        np.divide(pull, np.sqrt(push, out=push), out=push)
        sums = push @ np.column_stack([x, y, np.ones_like(x)])
        previous, best = best, solver @ (sums[:, 2:] * points - sums[:, :2])
        if np.abs(best - previous).max() < _TOLERANCE * np.abs(best).max():
            break
        points = best + 0.8 * (best - previous) * (step > 1)  # momentum cuts the steps fourfold
    # The longer way of the drawing lies level, and the first node on the upper left.
    best = best @ np.linalg.svd(best, full_matrices=False)[2].T
    return best * np.where(best[0] * [1, -1] > 0, -1, 1)


def _corners(sizes: np.ndarray, width: float) -> np.ndarray:
    """Put each box, tallest first, into the first free rectangle that holds it, in a strip of this width."""
    free, corners = [(0.0, 0.0, width, np.inf)], np.empty_like(sizes)
    smallest = sizes.min()
    for item in np.argsort(-sizes[:, 1], kind="stable"):
        wide, tall = sizes[item]
        place = next(place for place, room in enumerate(free) if room[2] >= wide and room[3] >= tall)
        x, y, across, down = free[place]
        pieces = [(x + wide, y, across - wide, tall), (x, y + tall, across, down - tall)]
        free[place : place + 1] = [piece for piece in pieces if min(piece[2:]) >= smallest]
        corners[item] = x, y
    return corners


def _packed(parts: list[np.ndarray], aspect: float) -> list[np.ndarray]:
    """Set drawings side by side, in the arrangement that comes out largest."""
    sizes = np.array([np.ptp(part, axis=0) for part in parts])
    sizes += max(0.09 * sizes.max(), _GAP)
    widths = np.sqrt(aspect * sizes.prod(axis=1).sum()) * np.linspace(0.8, 1.5, 8)
    trials = (_corners(sizes, max(width, sizes[:, 0].max())) for width in widths)
    corners = min(trials, key=lambda trial: ((trial + sizes).max(axis=0) / [aspect, 1]).max())
    return [
        corner * [1, -1] + part - [part[:, 0].min(), part[:, 1].max()]
        for part, corner in zip(parts, corners, strict=True)
    ]


def kamada_kawai(strengths: np.ndarray, aspect: float = 1.0) -> np.ndarray:
    """Place the nodes of a graph so that their distances match the paths between them.

    Parameters
    ----------
    strengths : (n, n) array
        Symmetric and not negative; 0 where there is no link.
    aspect : float
        Width over height of the space in which separate components are arranged.

    Returns
    -------
    (n, 2) array
    """
    paths = _shortest_paths(strengths)
    reached = np.isfinite(paths)
    if (between := paths[reached & (paths > 0)]).size:
        paths /= np.median(between)
    component = reached.argmax(axis=1)
    members = [np.flatnonzero(component == first) for first in np.unique(component)]
    members.sort(key=len, reverse=True)
    parts = [_least_stress(paths[np.ix_(nodes, nodes)]) for nodes in members]
    points = np.empty((len(paths), 2))
    points[np.concatenate(members)] = np.vstack(_packed(parts, aspect))
    return points


def flattened(coordinates: np.ndarray) -> np.ndarray:
    """Lay points of any dimension on a plane, keeping their distances, the short ones above all.

    In many dimensions all distances are much alike, which would give an even disc. They are raised
    to the power that makes them vary as much as those of a cloud on a plane do.
    """
    centred = coordinates - coordinates.mean(axis=0)
    norms = (centred**2).sum(axis=1)
    squared = (np.add.outer(norms, norms) - 2 * centred @ centred.T) / (2 * norms.mean() or 1.0)
    distances = np.sqrt(np.maximum(squared, 0))
    power = np.clip(_PLANAR_VARIATION * distances.mean() / (distances.std() or 1.0), 1, 2)
    distances = distances**power + _ELBOW_ROOM
    np.fill_diagonal(distances, 0)
    return _least_stress(distances)
