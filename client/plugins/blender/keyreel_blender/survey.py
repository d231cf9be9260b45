"""Looks over a character for how each part of it must be read, and for what would tell that it has changed."""
import hashlib
from functools import cached_property
from typing import Any, Optional

import numpy as np

from . import faces
from .binding import Binding, Link, links_of, rest_signature
from .curves import Animation, action_of
from .keys import CHANNELS, SCALE
from .record import CURVE, Record, part_name
from .rig import Rig
from .shapes import shapes_of
from .skeleton import Clip, joints_of
from .timing import Timing, rate_of


def _lineage(bone: Any) -> set[str]:
    return {it.name for it in (bone, *bone.parent_recursive)} if bone else set()


class Survey:
    def __init__(self, armature: Any, scene: Any, binding: Binding, clip: Clip) -> None:
        self.armature, self.scene, self.clip = armature, scene, clip
        self.rig = Rig(armature)
        self.joints = joints_of(binding.skeleton)
        self.links = links_of(binding, self.joints, armature)
        shapes, action = shapes_of(armature, scene, clip.curves), action_of(armature)
        keys = {shape.block.id_data for alike in shapes.values() for shape in alike}
        self.borrowed = {key for key in keys if faces.is_anothers(action_of(key), action)}
        # A clip has its own curves for these, so only their drivers are read. A new action has no others.
        self.unread = self.borrowed if action.keyreel.record else set()
        self.shapes = {name: read for name, alike in shapes.items()
                       if (read := [it for it in alike if it.driven or it.block.id_data not in self.unread])}
        self._keys = keys - self.unread

    def faces(self) -> list[Any]:
        """The shape-key actions that are read."""
        return [action_of(key) for key in self._keys if action_of(key)]

    @cached_property
    def _scaled(self) -> set[str]:
        rig = self.rig
        return rig.evaluated | {name for name in rig.bones if rig.properties[name, SCALE].modified
                                or np.abs(rig.scales(name) - 1).max() > 1e-5}

    def is_direct(self, link: Link) -> bool:
        """Whether each channel of the joint follows from that channel's curves alone."""
        rig = self.rig
        return (link.separable and link.name not in rig.evaluated and not (rig.moves and not link.above)
                and all(self.clip.rests(joint, channel) for joint in link.skipped() for channel in CHANNELS)
                and (link.same_inheritance or not _lineage(link.bone.parent) & self._scaled)
                and (link.aligned or bool(np.ptp(rig.scales(link.name), axis=1).max() < 1e-5)))

    def signatures(self, timing: Timing) -> dict[str, str]:
        """By part. One that depends on more than curves has none, and is always evaluated."""
        rig = self.rig
        own = {key: None if key[0] in rig.evaluated else it.signature(timing.end)
               for key, it in rig.properties.items()}
        rests = {name: rest_signature([bone.bone]) + bone.rotation_mode for name, bone in rig.bones.items()}
        facts: dict[str, list[Optional[str]]] = {}
        for name, link in self.links.items():
            shared: list[Optional[str]] = [rests[link.name], rests[link.above.name] if link.above else ""]
            direct = self.is_direct(link)
            if not direct:
                mine, others = _lineage(link.bone), _lineage(link.above.bone if link.above else None)
                between = mine ^ others
                if not all(rig.bones[it].bone.use_inherit_rotation and rig.bones[it].bone.use_local_location
                           for it in between):
                    between = mine | others
                shared += [own[it, channel] for it in sorted(between) for channel in CHANNELS]
                shared += [own[it, SCALE] for it in sorted(mine & others)]
                shared += [None] if rig.moves and not link.above else []
            for channel in CHANNELS:
                facts[part_name(channel, name)] = shared + [own[link.name, channel] if direct else ""]
        for name, shapes in self.shapes.items():
            facts[part_name(CURVE, name)] = [
                fact for it in shapes for fact in (None if it.evaluated else it.keyed.signature(timing.end),
                                                   repr((it.block.mute, it.block.slider_min, it.block.slider_max)))]
        return {part: hashlib.sha256(repr((found, float(timing.start), timing.fps)).encode()).hexdigest()[:24]
                for part, found in facts.items() if None not in found}

    def extent(self, record: Optional[Record] = None) -> list[float]:
        """The frames of the first key and the last; none if there are no keys, or the action has a manual range."""
        frames = self.rig.animation.extent() + [frame for key in self._keys for frame in Animation(key).extent()]
        if record and self.unread:
            frames += record.extent
        return [min(frames), max(frames)] if frames and not action_of(self.armature).use_frame_range else []

    def timing(self, record: Optional[Record]) -> Timing:
        action, fps, extent = action_of(self.armature), rate_of(self.scene), self.extent(record)
        if action.use_frame_range:
            start, end = action.frame_start, action.frame_end
        elif record and record.extent and extent:
            (first, last), before = record.extent, record.timing
            start = before.start if extent[0] == first else extent[0]
            # A clip may hold its pose for a while after its last key.
            held = last < before.end - 0.01 and extent[1] <= before.end
            end = before.end if extent[1] == last or held else extent[1]
        else:
            start, end = extent or (self.scene.frame_start, self.scene.frame_end)
        if record and (start, fps) == (record.timing.start, record.timing.fps) and abs(end - record.timing.end) < 0.01:
            return record.timing
        return Timing(float(start), fps, max(0, (end - start) / fps))
