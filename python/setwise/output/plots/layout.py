"""Where the nodes of a network go, and the names of points."""

import numpy as np

from setwise.base.arrays import Floats

_ROUNDS, _MOST_PUSHES, _SQUEEZES = 60, 200, 12
_POINT = 0.024
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


def spread(distances: Floats) -> Floats:
    """Points on a plane, centred on 0, that are about as far apart as `distances` says.

    This is Guttman's iteration for metric scaling. It starts from a spiral, so needs no seed.
    """
    steps = np.arange(len(distances))
    points = np.sqrt(steps + 0.5) * np.exp(1j * _GOLDEN_ANGLE * steps)
    for _ in range(_ROUNDS):
        offsets = points[:, None] - points
        points = (distances * offsets / np.maximum(np.abs(offsets), 1e-9)).mean(axis=1)
    return np.column_stack([points.real, points.imag])


def apart(centres: Floats, boxes: Floats) -> Floats:
    """The centres, moved until boxes of these widths and heights no longer overlap."""
    centres, needed = centres.copy(), (boxes[:, None] + boxes) / 2
    # Two boxes in one place still need a way to part.
    ties = 1e-9 * np.subtract.outer(*[np.arange(len(boxes))] * 2)[..., None]
    for _ in range(_MOST_PUSHES):
        offsets = centres[:, None] - centres + ties
        overlaps = needed - np.abs(offsets)
        collide = (overlaps.min(axis=2) > 1e-3) & ~np.eye(len(boxes), dtype=bool)
        if not collide.any():
            break
        is_shorter_way = overlaps.argmin(axis=2)[..., None] == np.arange(2)
        centres += 0.6 * (collide[..., None] * is_shorter_way * overlaps * np.sign(offsets)).sum(
            axis=1
        )
    return centres


def packed(distances: Floats, boxes: Floats) -> Floats:
    """Centres for boxes that are near where `distances` are short, and fill a wide rectangle."""
    centres = spread(distances)
    side = np.sqrt(boxes.prod(axis=1).sum())
    centres *= side * np.array([0.55, 0.35]) / np.maximum(np.abs(centres).max(axis=0), 1e-9)
    for _ in range(_SQUEEZES):
        centres = apart(centres * [0.96, 0.9], boxes)
    return centres - ((centres + boxes / 2).max(axis=0) + (centres - boxes / 2).min(axis=0)) / 2


def beside(points: Floats, boxes: Floats) -> Floats:
    """For each point in a unit square, the nearest place for its box that covers nothing else."""
    ways = np.array([(x, y) for x in (0, 1, -1) for y in (1, -1, 0, 2, -2, 3, -3, 4, -4) if x or y])
    ways = ways[np.argsort(np.abs(ways).sum(axis=1), kind="stable")]
    taken, sizes = points, np.full(points.shape, _POINT)
    for point, box in zip(points, boxes, strict=True):
        places = point + ways * (box + _POINT) / 2 * 1.05
        covered = (np.abs(places[:, None] - taken) < (box + sizes) / 2).all(axis=2).sum(axis=1)
        is_outside = (np.abs(places - 0.5) > 0.52 - box / 2).any(axis=1)
        taken, sizes = (
            np.vstack([taken, places[np.argmin(covered + is_outside)]]),
            np.vstack([sizes, box]),
        )
    return taken[len(points) :]


def jitter(count: int) -> Floats:
    """Offsets within ±0.5. Steps of the golden ratio keep neighbours apart with no random draw."""
    return (np.arange(count) * _GOLDEN_RATIO + 0.5) % 1 - 0.5
