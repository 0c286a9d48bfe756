"""Where the nodes of a network go."""

import numpy as np

from setwise.base.arrays import Floats

_ROUNDS = 60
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
