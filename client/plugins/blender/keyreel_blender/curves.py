"""Reads and writes F-Curves, in actions with slots (Blender 4.4 and later) and without."""
import hashlib
from typing import Any, Optional

import bpy
import numpy as np

from .keys import CUBIC, LINEAR, STEP, Keys
from .rotations import Array
from .timing import Timing

_SLOTTED = bpy.app.version >= (4, 4, 0)
# Blender's numbers for a key's interpolation.
_INTERPOLATIONS = {STEP: 0, LINEAR: 1, CUBIC: 2}


def action_of(owner: Any) -> Any:
    return owner.animation_data.action if owner.animation_data else None


def _holder(owner: Any) -> Any:
    """What has the `fcurves` and `groups` that animate `owner`, or None."""
    action = action_of(owner)
    if not action or not _SLOTTED:
        return action
    slot = owner.animation_data.action_slot
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips if slot)
    return next((bag for bag in bags if bag), None)


def start_action(owner: Any, name: str) -> Any:
    """Gives `owner` an empty action. Blender drops an unused one when it saves, so the last gets a fake user."""
    data = owner.animation_data or owner.animation_data_create()
    if data.action:
        data.action.use_fake_user = True
    action = data.action = bpy.data.actions.new(name)
    data.action_blend_type, data.action_extrapolation, data.action_influence = "REPLACE", "HOLD", 1
    if _SLOTTED:
        data.action_slot = action.slots.new("KEY" if isinstance(owner, bpy.types.Key) else "OBJECT", owner.name)
        action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(data.action_slot, ensure=True)
    return action


def _read(curve: Any, name: str, width: int = 2, kind: Any = np.float32) -> Array:
    numbers = np.empty(width * len(curve.keyframe_points), kind)
    curve.keyframe_points.foreach_get(name, numbers)
    return numbers


def write(owner: Any, path: str, keys: Keys, timing: Timing, group: str = "") -> None:
    """Replaces a property's curves in the action of `owner`, with one for each column."""
    holder = _holder(owner)
    frames = timing.frames(keys.times)
    spans = np.diff(keys.times) if len(frames) > 1 else np.ones(1) / timing.fps
    before, after = np.append(spans[0], spans) / 3, np.append(spans, spans[-1]) / 3
    modes = np.array([_INTERPOLATIONS[it] for it in keys.easings], np.int32)
    if len(frames) == 1:
        before, after, modes[0] = before[:1], after[:1], _INTERPOLATIONS[CUBIC]
    for index, values in enumerate(keys.values.T):
        old = holder.fcurves.find(path, index=index)
        if old:
            holder.fcurves.remove(old)
        curve = holder.fcurves.new(path, index=index)
        if group:
            curve.group = holder.groups.get(group) or holder.groups.new(group)
        points = curve.keyframe_points
        points.add(len(frames))
        points.foreach_set("co", np.stack([frames, values], -1).astype(np.float32).ravel())
        points.foreach_set("interpolation", modes)
        if CUBIC in keys.easings and keys.in_tangents is not None and keys.out_tangents is not None:
            # foreach_set passes over a handle's type in silence.
            for point in points:
                point.handle_left_type = point.handle_right_type = "FREE"
            for side, reach, slopes in (("left", -before, keys.in_tangents), ("right", after, keys.out_tangents)):
                handles = np.stack([frames + reach * timing.fps, values + reach * slopes[:, index]], -1)
                points.foreach_set(f"handle_{side}", handles.astype(np.float32).ravel())
        curve.update()


class Property:
    """What an action does to one property. A part without a curve keeps its present value."""

    def __init__(self, curves: list[Optional[Any]], present: list[float]) -> None:
        self.curves, self.present = curves, present
        self.keyed = all(curves)
        self.modified = any(curve and len(curve.modifiers) for curve in curves)

    def key_frames(self) -> Array:
        return np.concatenate([[]] + [_read(curve, "co")[::2] for curve in self.curves if curve])

    def evaluate(self, frames: Array) -> Array:
        columns = []
        for curve, present in zip(self.curves, self.present):
            if not curve:
                columns.append(np.full(len(frames), present))
            elif (not self.modified and len(curve.keyframe_points) and curve.extrapolation == "CONSTANT"
                  and np.all(_read(curve, "interpolation", 1, np.int32) == _INTERPOLATIONS[LINEAR])):
                points = _read(curve, "co")
                columns.append(np.interp(frames, points[::2], points[1::2]))
            else:
                columns.append(np.fromiter(map(curve.evaluate, frames.tolist()), float, len(frames)))
        return np.stack(columns, -1)

    def signature(self, end: float) -> Optional[str]:
        """Changes whenever the motion up to the frame `end` may have. None if modifiers make that unknown."""
        if self.modified or any(curve and len(curve.sampled_points) for curve in self.curves):
            return None
        digest = hashlib.sha256()
        for curve, present in zip(self.curves, self.present):
            digest.update(repr(curve.extrapolation if curve else present).encode())
            if not curve:
                continue
            stops = min(curve.keyframe_points[-1].co.x, end) if curve.extrapolation == "CONSTANT" else end
            digest.update(b"%.2f" % stops)
            modes = _read(curve, "interpolation", 1, np.int32)
            # Blender moves handles by itself, so only those that shape a span count.
            curved = np.repeat((modes == _INTERPOLATIONS[CUBIC]) | (curve.extrapolation != "CONSTANT"), 2)[:-2]
            parts = [_read(curve, "co"), modes, _read(curve, "handle_right")[:-2][curved],
                     _read(curve, "handle_left")[2:][curved]]
            if curve.extrapolation != "CONSTANT":
                parts += [_read(curve, "handle_left")[:2], _read(curve, "handle_right")[-2:]]
            if np.any(modes > _INTERPOLATIONS[CUBIC]):
                parts += [_read(curve, it, 1) for it in ("back", "amplitude", "period")]
                parts += [_read(curve, "easing", 1, np.int32)]
            for part in parts:
                digest.update(part.tobytes())
        return digest.hexdigest()[:24]


class Animation:
    """The curves, drivers and NLA strips of an object or a set of shape keys."""

    def __init__(self, owner: Any) -> None:
        data, holder = owner.animation_data, _holder(owner)
        self.curves = {(curve.data_path, curve.array_index): curve for curve in (holder.fcurves if holder else ())
                       if not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))}
        self.drivers = [curve for curve in (data.drivers if data else ()) if not curve.mute]
        self._driven = {curve.data_path for curve in self.drivers}
        tracks = list(data.nla_tracks) if data and data.use_nla else []
        solo = [track for track in tracks if track.is_solo]
        self.strips = [strip for track in solo or tracks if solo or not track.mute
                       for strip in track.strips if not strip.mute]
        self._blended = bool(data) and bool(
            solo or data.use_tweak_mode or data.action_influence != 1 or data.action_blend_type != "REPLACE"
            or (tracks and data.action_extrapolation != "HOLD"))

    def of(self, path: str, present: Any) -> Property:
        return Property([self.curves.get((path, index)) for index in range(len(present))], list(present))

    def has_driver(self, path: str) -> bool:
        return path in self._driven

    def decides(self, path: str, keyed: Property) -> bool:
        """Whether the action alone gives a property its value."""
        return not (path in self._driven or self._blended or (self.strips and not keyed.keyed))

    def extent(self) -> list[float]:
        """The first and last frame of each curve and strip."""
        return [float(frame) for curve in self.curves.values() if len(curve.keyframe_points)
                for frame in (curve.keyframe_points[0].co.x, curve.keyframe_points[-1].co.x)] + [
            frame for strip in self.strips for frame in (strip.frame_start, strip.frame_end)]
