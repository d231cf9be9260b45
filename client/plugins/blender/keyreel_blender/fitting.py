"""Turns one program's curves into the other's, on the same keys wherever that plays the same."""
from typing import Callable

import numpy as np

from . import rotations
from .keys import CUBIC, LINEAR, STEP, Keys, gap, hermite
from .rotations import Array

Motion = Callable[[Array], Array]

# The first two fix a cubic. The last tells a jump at the next key from one before it.
_PROBES = np.array([1 / 3, 2 / 3, 1 / 6, 1 / 2, 5 / 6, 0.98])
# Seconds. Blender takes keys that are a hundredth of a frame apart for one.
_SHORTEST_SPAN = 1e-3


def fit(motion: Motion, knots: Array, tolerance: float, *, for_blender: bool, jitter: float = 0) -> Keys:
    """Step, linear and cubic keys at `knots`, and between them where that is needed to stay within `tolerance`.

    Blender's linear rotations blend each part alone, and Keyreel's slerp. `motion` may be off by `jitter` seconds.
    """
    if len(knots) == 1:
        return Keys.straight(knots, motion(knots))
    while True:
        values = motion(knots)
        start, end, spans = values[:-1, None], values[1:, None], np.diff(knots)[:, None]
        inside = motion((knots[:-1, None] + spans * _PROBES).ravel()).reshape(len(spans), len(_PROBES), -1)
        t = _PROBES[:, None]
        first, second = inside[:, :1], inside[:, 1:2]
        leaving = (-11 * start + 18 * first - 9 * second + 2 * end) / 2
        arriving = (11 * end - 18 * second + 9 * first - 2 * start) / 2
        allowed = tolerance + 1e-6 * np.abs(values).max() + 4 * gap(start, first) * 3 * jitter / spans

        def holds(guess: Array) -> Array:
            return np.all(gap(inside, guess) <= allowed, axis=1)

        turns = values.shape[1] == 4 and not for_blender
        linear = holds(rotations.slerp(start, end, t) if turns else start + (end - start) * t)
        step, cubic = holds(start), holds(hermite(start, end, leaving, arriving, t))
        split = ~(linear | step | cubic) & (spans[:, 0] >= 2 * _SHORTEST_SPAN)
        if not split.any():
            break
        knots = np.sort(np.concatenate([knots, (knots[:-1] + spans[:, 0] / 2)[split]]))

    if step.all() and gap(values, values[:1]).max() <= tolerance:
        return Keys.straight(knots[:1], values[:1])
    easings = np.where(linear, LINEAR, np.where(step, STEP, np.where(cubic, CUBIC, LINEAR))).astype(object)
    # Few formats can mix cubic keys with others, and a hold fits either.
    if not for_blender and CUBIC in easings:
        easings[cubic] = CUBIC
    elif STEP in easings:
        easings[step] = STEP
    none = np.zeros_like(values[:1])
    curved = (easings == CUBIC)[:, None]
    return Keys(knots, values, np.append(easings, easings[-1]),
                np.concatenate([none, curved * arriving[:, 0] / spans]),
                np.concatenate([curved * leaving[:, 0] / spans, none]))


def distinct(times: Array, spacing: float = 1e-4) -> Array:
    """In order, without those that follow another within `spacing`."""
    ordered = np.unique(times)
    return ordered[np.concatenate([[True], np.diff(ordered) > spacing])]


def snapped(times: Array, known: Array, distance: float) -> Array:
    """Each time, or else one of the ordered times `known` that is within `distance` of it."""
    nearest = known[np.minimum(np.searchsorted(known, times - distance), len(known) - 1)]
    return np.where(np.abs(nearest - times) <= distance, nearest, times)


def thinned(times: Array, values: Array, tolerance: float) -> Keys:
    """Samples as linear keys, or as one if they never move."""
    if values.shape[1] == 4:
        values = values * rotations.same_side(values)
    count = 1 if gap(values, values[:1]).max() <= tolerance else len(times)
    return Keys.straight(times[:count], values[:count])
