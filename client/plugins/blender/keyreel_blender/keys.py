"""The keys of a track or curve, and their values at any time, as Keyreel plays them."""
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

from . import rotations
from .rotations import Array

Message = dict[str, Any]

LINEAR, STEP, CUBIC = "EASING_LINEAR", "EASING_STEP", "EASING_CUBIC"
TRANSLATION, ROTATION, SCALE = CHANNELS = ("CHANNEL_TRANSLATION", "CHANNEL_ROTATION", "CHANNEL_SCALE")
# A time within this many seconds of a key is that key.
ON_KEY = 1e-6


def _elastic_out(t: Array, period: float) -> Array:
    return 1 + np.exp2(-10 * t) * np.sin(2 * np.pi * (t - period / 4) / period)


def _bounce_out(t: Array) -> Array:
    x = t * 2.75
    return np.select([x < 1, x < 2, x < 2.5], [x ** 2, (x - 1.5) ** 2 + 0.75, (x - 2.25) ** 2 + 0.9375],
                     (x - 2.625) ** 2 + 0.984375)


def _ease(easing: str, t: Array) -> Array:
    name = easing.removeprefix("EASING_").removeprefix("ROBLOX_")
    if name in ("STEP", "CONSTANT_OUT", "CONSTANT_IN", "CONSTANT_IN_OUT"):
        return 1.0 * (t >= {"CONSTANT_IN": 0, "CONSTANT_IN_OUT": 0.5}.get(name, 1))
    if name in ("CUBIC_OUT", "CUBIC_V2_IN"):
        return t ** 3
    if name in ("CUBIC_IN", "CUBIC_V2_OUT"):
        return 1 - (1 - t) ** 3
    if name in ("CUBIC_IN_OUT", "CUBIC_V2_IN_OUT"):
        return np.where(t < 0.5, 4 * t ** 3, 1 - 4 * (1 - t) ** 3)
    if name in ("ELASTIC_IN", "ELASTIC_OUT"):
        return 1 - _elastic_out(1 - t, 0.3) if name == "ELASTIC_IN" else _elastic_out(t, 0.3)
    if name == "ELASTIC_IN_OUT":
        return (1 + np.where(t < 0.5, -1, 1) * _elastic_out(np.abs(2 * t - 1), 0.45)) / 2
    if name in ("BOUNCE_IN", "BOUNCE_OUT"):
        return 1 - _bounce_out(1 - t) if name == "BOUNCE_IN" else _bounce_out(t)
    if name == "BOUNCE_IN_OUT":
        return np.where(t < 0.5, (1 - _bounce_out(1 - 2 * t)) / 2, 1 - _bounce_out(2 - 2 * t) / 2)
    return t


def hermite(start: Array, end: Array, leaving: Array, arriving: Array, t: Array) -> Array:
    """The slopes are for the whole span, and not for a second."""
    return start + (end - start) * t * t * (3 - 2 * t) + leaving * t * (1 - t) ** 2 + arriving * t * t * (t - 1)


def gap(a: Array, b: Array) -> Array:
    """How far apart values are: in radians if they have four parts."""
    return rotations.radians_between(a, b) if a.shape[-1] == 4 else np.linalg.norm(a - b, axis=-1)


@dataclass
class Keys:
    """A row of `values` for each of `times`. Four columns are a rotation."""
    times: Array
    values: Array
    easings: Array
    in_tangents: Optional[Array] = None
    out_tangents: Optional[Array] = None

    @staticmethod
    def straight(times: Array, values: Array) -> "Keys":
        values = np.asarray(values, float).reshape(len(times), -1)
        return Keys(np.asarray(times, float), values, np.full(len(times), LINEAR, object))

    @staticmethod
    def still(value: Array) -> "Keys":
        return Keys.straight([0.0], value)

    @staticmethod
    def parse(message: Message) -> "Keys":
        keys = Keys.straight(message["times"], message["values"])
        keys.easings[:] = message.get("easings") or [LINEAR]
        if message.get("inTangents"):
            keys.in_tangents = np.reshape(message["inTangents"], keys.values.shape).astype(float)
            keys.out_tangents = np.reshape(message["outTangents"], keys.values.shape).astype(float)
        if keys.values.shape[1] == 4:
            signs = rotations.same_side(keys.values, keys.easings[:-1] != CUBIC)
            if keys.in_tangents is None or keys.out_tangents is None:
                keys.values = rotations.unit(keys.values)
            else:
                keys.in_tangents, keys.out_tangents = keys.in_tangents * signs, keys.out_tangents * signs
            keys.values = keys.values * signs
        return keys

    def message(self) -> Message:
        def numbers(rows: Array) -> Any:
            # Nine digits tell any float, and JSON would give it a double's seventeen.
            return [float(f"{it:.9g}") for it in rows.astype(np.float32).ravel().tolist()]
        easings = self.easings.tolist()
        message = {"times": self.times.tolist(), "values": numbers(self.values),
                   "easings": easings if len(set(easings)) > 1 else easings[:1]}
        if CUBIC in easings:
            message.update(inTangents=numbers(self.in_tangents), outTangents=numbers(self.out_tangents))
        return message

    def sample(self, times: Array) -> Array:
        """Rotations keep their side from key to key. Within a cubic span they are not of unit length."""
        key = np.maximum(np.searchsorted(self.times, times + ON_KEY, "right") - 1, 0)
        result = self.values[key]
        between = (key < len(self.times) - 1) & (times > self.times[key] + ON_KEY)
        easings = self.easings[key]
        for easing in set(easings[between]):
            rows = between & (easings == easing)
            at = key[rows]
            start, end = self.values[at], self.values[at + 1]
            span = (self.times[at + 1] - self.times[at])[:, None]
            t = (times[rows] - self.times[at])[:, None] / span
            if easing == CUBIC and self.in_tangents is not None and self.out_tangents is not None:
                result[rows] = hermite(start, end, span * self.out_tangents[at], span * self.in_tangents[at + 1], t)
            elif self.values.shape[1] == 4:
                result[rows] = rotations.slerp(start, end, _ease(easing, t))
            else:
                result[rows] = start + (end - start) * _ease(easing, t)
        return result

    def agrees(self, times: Array, values: Array, tolerance: float, jitter: float = 0) -> bool:
        """Whether it has those values, give or take what it moves in `jitter` seconds."""
        own = self.sample(times)
        slack = np.maximum(*(gap(own, self.sample(times + by)) for by in (jitter, -jitter))) if jitter else 0
        return bool(np.all(gap(own, values) <= tolerance + slack + 4e-7 * np.abs(own).max()))

    def plays_as(self, other: "Keys", length: float, tolerance: float) -> bool:
        knots = np.unique(np.clip(np.concatenate([[0, length], self.times, other.times]), 0, length))
        times = np.concatenate([knots] + [knots[:-1] + np.diff(knots) * part for part in (0.3, 0.7)])
        return self.agrees(times, other.sample(times), tolerance)
