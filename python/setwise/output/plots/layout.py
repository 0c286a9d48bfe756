"""Where the nodes of a network go, and the names of points."""

import numpy as np

from setwise.base.arrays import Floats, Mask

_ROUNDS, _MOST_PUSHES = 60, 200
#: The width of a marker, in points.
_POINT = 6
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


def shelved(boxes: Floats, width: float) -> Floats:
    """The top left corners of boxes in centred rows, in order, with y running down."""
    rows: list[list[int]] = [[]]
    for place, box in enumerate(boxes):
        if rows[-1] and boxes[rows[-1], 0].sum() + box[0] > width:
            rows.append([])
        rows[-1].append(place)
    corners, top = np.zeros(boxes.shape), 0.0
    for row in rows:
        gap = (width - boxes[row, 0].sum()) / len(row)
        corners[row, 0] = np.cumsum(boxes[row, 0] + gap) - boxes[row, 0] - gap / 2
        corners[row, 1], top = top, top + boxes[row, 1].max()
    return corners


def hops(held: Mask) -> Floats:
    """The steps between any two of some sets and then their genes, and at most 5."""
    sets, count = len(held), sum(held.shape)
    steps = np.full((count, count), 5.0)
    steps[:sets, sets:][held], steps[sets:, :sets][held.T] = 1, 1
    np.fill_diagonal(steps, 0)
    for via in range(count):
        steps = np.minimum(steps, steps[:, [via]] + steps[via])
    return steps


def beside(points: Floats, boxes: Floats, extent: Floats, taken: list[Floats]) -> Floats:
    """For each point, the nearest centre for its box that is clear of the others, or NaN.

    `taken` are the corners of boxes that are there already. Points are covered only at need.
    """
    ways = np.array([(x, y) for x in (0, 1, -1) for y in (1, -1, 0, 2, -2, 3, -3, 4, -4) if x or y])
    ways = ways[np.argsort(np.abs(ways).sum(axis=1), kind="stable")]
    others, centres = np.reshape(taken, (-1, 2, 2)), np.full(points.shape, np.nan)
    for row, (point, box) in enumerate(zip(points, boxes, strict=True)):
        places = np.clip(point + ways * (box + _POINT) / 2, box / 2, extent - box / 2)
        low, high = places - box / 2, places + box / 2
        is_clear = (
            ((low[:, None] >= others[:, 1]) | (high[:, None] <= others[:, 0]))
            .any(axis=2)
            .all(axis=1)
        )
        covered = (
            (np.abs(places[:, None] - points) < (box + _POINT) / 2 - 0.5).all(axis=2).sum(axis=1)
        )
        if is_clear.any():
            best = np.argmin(np.where(is_clear, covered, np.inf))
            centres[row], others = places[best], np.r_[others, [[low[best], high[best]]]]
    return centres


def jitter(count: int) -> Floats:
    """Offsets within ±0.5. Steps of the golden ratio keep neighbours apart with no random draw."""
    return (np.arange(count) * _GOLDEN_RATIO + 0.5) % 1 - 0.5
