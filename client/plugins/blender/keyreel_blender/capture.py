"""Reads a character's present action as a clip, in which whatever has not changed is exactly as it was fetched."""
import dataclasses
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

from . import markers, rotations
from .binding import Binding, Link, bind, derive, rest_signature
from .curves import Property, action_of
from .evaluation import Played, play
from .fitting import Motion, distinct, fit, snapped, thinned
from .keys import CHANNELS, ROTATION, SCALE, Keys, Message
from .payload import compact
from .problem import Problem, listed
from .record import CURVE, Record, binding_of, part_name, record_of, with_parts
from .rig import Rig
from .rotations import Array
from .skeleton import ORIGIN, Clip, Place, joints_of
from .survey import Survey
from .timing import Timing

CURVE_TOLERANCE = 1e-5
# Loading and reading may each be off by a tolerance, so this many of them is still no change.
_ROUND_TRIP = 2.5
# Less shear than this moves a point 10 cm from its joint by under 0.1 mm.
VISIBLE_SHEAR = 1e-3


@dataclass
class Capture:
    """It holds none of Blender's data, so another thread may use it."""
    # The action as it is now. Its clip is the base's, with the new length and events.
    record: Record
    # By part: what replaces the base's.
    changes: dict[str, Optional[Message]]
    warnings: list[str]
    # The names of the shape-key actions that were read.
    faces: list[str]

    def content(self) -> Message:
        return compact({"skeleton": self.record.binding.skeleton, "clip": with_parts(self.record.clip, self.changes)})


def _same_skeleton(a: Message, b: Message) -> bool:
    ours, theirs = joints_of(a), joints_of(b)
    return ours.keys() == theirs.keys() and all(
        (it.parent and it.parent.name) == (other.parent and other.parent.name)
        and np.allclose(it.place.matrix, other.place.matrix, atol=2e-5)
        for it, other in ((it, theirs[name]) for name, it in ours.items()))


def _present_binding(binding: Optional[Binding], armature: Any, scene: Any, warnings: list[str]) -> Binding:
    """The same one, unless the armature's bones have been edited since."""
    rests = rest_signature(armature.data.bones)
    if binding and binding.rests == rests:
        return binding
    if binding and not binding.own:
        again = bind(binding.skeleton, armature, scene, warnings)
        lost = binding.bones.keys() - again.bones.keys()
        if lost:
            warnings.append(f"These joints have lost their bones, and keep their old motion: {listed(lost)}.")
        return dataclasses.replace(again, character=binding.character, store=binding.store)
    derived = derive(Rig(armature), scene, warnings)
    return dataclasses.replace(binding, rests=rests) if binding and _same_skeleton(
        binding.skeleton, derived.skeleton) else derived


def _without_motion(clip: Message, joints: set[str]) -> Message:
    """What can be kept of a clip whose skeleton has been replaced."""
    settings = dict(clip.get("settings", {}))
    if settings.get("rootJoint") not in joints:
        settings.pop("rootJoint", None)
    return {**clip, "settings": settings, "keyframes": [],
            "tracks": [it for it in clip.get("tracks", []) if it.get("layer") and it["joint"] in joints],
            "attributes": [it for it in clip.get("attributes", []) if it["joint"] in joints]}


class _Reader:
    def __init__(self, survey: Survey, binding: Binding, timing: Timing, rate: float, stale: set[str]) -> None:
        self.survey, self.binding, self.timing, self.stale = survey, binding, timing, stale
        self.clip = survey.clip
        self.grid = timing.grid(rate, survey.scene.keyreel.substeps)
        self.changes: dict[str, Optional[Message]] = {}
        self.sheared: list[str] = []
        self._fitted: dict[tuple[str, str], Keys] = {}

    def read(self) -> None:
        survey, solved = self.survey, set()
        for name, link in survey.links.items():
            channels = [channel for channel in CHANNELS if part_name(channel, name) in self.stale]
            if channels and not survey.is_direct(link):
                solved.add(name)
                continue
            for channel in channels:
                self._fit_track(link, channel)
        curves = {name: shapes for name, shapes in survey.shapes.items() if part_name(CURVE, name) in self.stale}
        driven = [shape for shapes in curves.values() for shape in shapes if shape.evaluated]
        keyed = [survey.rig.properties[survey.links[name].name, channel] for name in solved for channel in CHANNELS]
        times = distinct(np.concatenate([self.grid] + [self._knots(it, self.grid) for it in keyed]), 1e-5)
        if solved or driven:
            played = play(survey.armature, survey.scene, driven, self.timing.frames(times))
            self._solve(solved, played, times)
            weights = {id(shape): column[:, None] for shape, column in zip(driven, played.shapes.T)}
        for name, shapes in curves.items():
            old = self.clip.curves.get(name)
            for shape in shapes:
                before = Keys.parse(old["keys"]) if old else Keys.still([shape.default])
                if shape.evaluated:
                    keys: Optional[Keys] = self._baked(times, weights[id(shape)], before, CURVE_TOLERANCE, bool(old))
                else:
                    keys = self._fit(shape.values, shape.keyed, before, CURVE_TOLERANCE)
                if keys:
                    self.changes[part_name(CURVE, name)] = {"kind": "CURVE_KIND_MORPH", **(old or {}), "name": name,
                                                            "keys": keys.message()}

    def _knots(self, keyed: Property, known: Array) -> Array:
        """The times of a property's keys, as exact as the clip has them."""
        timing = self.timing
        times = np.clip(timing.seconds(keyed.key_frames()), 0, timing.length)
        for exact in (self.grid, known):
            times = snapped(times, exact, 2 * timing.jitter + 1e-6)
        inner = times[(times > 1e-4) & (times < timing.length - 1e-4)]
        return distinct(np.concatenate([[0, timing.length], inner, self.grid if keyed.modified else []]))

    def _fit(self, by_frame: Motion, keyed: Property, before: Keys, tolerance: float) -> Optional[Keys]:
        """None if the curves play as `before` does."""
        timing = self.timing
        knots = self._knots(keyed, before.times)
        # Blender is asked for the very frame of a key, as a hair earlier a stepped curve has not jumped yet.
        frames = np.unique(np.append(keyed.key_frames(), timing.start))

        def motion(times: Array) -> Array:
            return by_frame(snapped(timing.frames(times), frames, 3 * timing.jitter * timing.fps + 1e-4))

        keys = fit(motion, knots, tolerance, for_blender=False, jitter=timing.jitter)
        return None if keys.plays_as(before, timing.length, _ROUND_TRIP * tolerance) else keys

    def _baked(self, times: Array, values: Array, before: Keys, tolerance: float, loaded: bool) -> Optional[Keys]:
        if before.agrees(times, values, tolerance * (_ROUND_TRIP if loaded else 1), self.timing.jitter):
            return None
        return thinned(times, values, tolerance)

    def _fit_track(self, link: Link, channel: str) -> None:
        rig, joint = self.survey.rig, link.joint
        keys = self._fit(lambda frames: link.to_joint(channel, rig.values(link.name, channel, frames)),
                         rig.properties[link.name, channel], self.clip.keys(joint, channel), joint.tolerance(channel))
        if keys:
            self._fitted[joint.name, channel] = keys
            self._change(joint.name, channel, keys)

    def _change(self, joint: str, channel: str, keys: Keys) -> None:
        self.changes[part_name(channel, joint)] = {"joint": joint, "channel": channel, "keys": keys.message()}

    def _solve(self, solved: set[str], played: Played, times: Array) -> None:
        """Each joint is placed from where its parent is published, so that no error is handed down."""
        survey = self.survey
        places: dict[str, Place] = {}
        wanted: dict[str, Array] = {}
        top = np.linalg.inv(self.binding.stance) @ played.world if survey.rig.moves else np.eye(4)
        for name, joint in survey.joints.items() if solved else ():
            above = places[joint.parent.name] if joint.parent else ORIGIN
            local = {channel: self._fitted.get((name, channel), self.clip.keys(joint, channel)).sample(times)
                     for channel in CHANNELS}
            if name in solved:
                link = survey.links[name]
                parent = rotations.inverse(played.bones[link.above.name].astype(float)) if link.above else top
                wanted[name] = link.joint_matrices(parent @ played.bones[link.name])
                if link.above:
                    wanted[name] = wanted[link.above.joint.name] @ wanted[name]
                before, (local, shear) = local, above.solve(wanted[name], joint.mode, np.where(local[SCALE] < 0, -1, 1))
                # What is scaled to nothing has no rotation to read.
                vanished = np.abs(local[SCALE]).max(-1, keepdims=True) < 1e-9
                local[ROTATION] = np.where(vanished, before[ROTATION], local[ROTATION])
                if shear > VISIBLE_SHEAR:
                    self.sheared.append(name)
                for channel in CHANNELS:
                    keys = self._baked(times, local[channel], self.clip.keys(joint, channel), joint.tolerance(channel),
                                       (name, channel) in self.clip.tracks)
                    if keys:
                        self._change(name, channel, keys)
            places[name] = above.attach(local, joint.mode)
            wanted.setdefault(name, places[name].matrix)


def capture(armature: Any, scene: Any) -> Capture:
    action = action_of(armature)
    if not action:
        raise Problem(f"{armature.name} has no action. Key a pose first.")
    if armature.mode == "EDIT" or armature.data.pose_position == "REST":
        raise Problem(f"{armature.name} is in Edit Mode or Rest Position, where it does not play. Leave that first.")
    warnings: list[str] = []
    old = record_of(action)
    binding = _present_binding(old.binding if old else binding_of(armature), armature, scene, warnings)
    clip, unseen, signatures = (old.clip, old.unseen, old.signatures) if old else ({}, {}, {})
    if old and binding.skeleton is not old.binding.skeleton:
        clip, unseen, signatures = _without_motion(clip, set(binding.bones)), {}, {}
    survey = Survey(armature, scene, binding, Clip(with_parts(clip, unseen)))
    timing = survey.timing(old)
    now = survey.signatures(timing)
    parts = [part_name(channel, name) for name in survey.links for channel in CHANNELS]
    parts += [part_name(CURVE, name) for name in survey.shapes]
    reader = _Reader(survey, binding, timing, survey.clip.rate if old else timing.fps,
                     {part for part in parts if part not in now or now[part] != signatures.get(part)})
    reader.read()

    ignored = sorted(markers.timeline_of(scene).intersection(old.ignored if old else []))
    present = markers.markers_of(action, scene, timing, ignored)
    clip = {**clip, "events": markers.events_for(present, timing, clip.get("events", []), old.markers if old else [],
                                                 old.timing if old else timing)}
    if not old:
        clip.update(name=action.name, nameIsProvenance=True, frameRate=timing.frame_rate(),
                    firstFrame=round(timing.start), length=timing.length)
    elif timing != old.timing:
        moved = round(old.timing.seconds(timing.start) * survey.clip.rate)
        clip.update(length=timing.length, firstFrame=int(clip.get("firstFrame", 0)) + moved)
        if timing.fps != old.timing.fps:
            warnings.append(f"The scene went from {old.timing.fps:g} to {timing.fps:g} fps, and the clip's speed too.")
        unshown = {it["name"] for it in clip.get("layers", [])}
        unshown |= {joint for joint, _ in survey.clip.tracks} - survey.links.keys()
        unshown |= survey.clip.curves.keys() - survey.shapes.keys()
        if unshown and (timing.start, timing.fps) != (old.timing.start, old.timing.fps):
            warnings.append(f"What Blender does not show keeps its old times: {listed(unshown)}.")
    if reader.sheared:
        warnings.append(f"Uneven scale shears these joints, and the shear is left out: {listed(reader.sheared)}.")
    if reader.changes and clip.get("settings", {}).get("interpolation") == "INTERPOLATION_STEP":
        warnings.append("The clip's interpolation is set to step, so each joint holds its key until the next.")
    extra = {bone.name for bone in armature.data.bones if bone.use_deform} - set(binding.bones.values())
    if extra:
        warnings.append(f"These bones are not in the clip's skeleton, and are left out: {listed(extra)}.")
    if survey.borrowed:
        outcome = ("so this clip keeps the curves that it had. Give them its own action again, or a copy of that one."
                   if survey.unread else "which becomes part of this clip too.")
        warnings.append(f"Shape keys play another clip's action, {listed(action_of(it).name for it in survey.borrowed)}"
                        f", {outcome}")
    record = Record(binding, timing, clip, now, unseen, present, survey.extent(old), old.name if old else "", ignored)
    return Capture(record, reader.changes, warnings, [face.name for face in survey.faces()])
