"""What moves an armature's bones: their own curves, or something that only Blender can evaluate."""
from typing import Any

import numpy as np

from . import rotations
from .curves import Animation, Property
from .keys import CHANNELS, ROTATION, SCALE, TRANSLATION
from .rotations import Array

_OBJECT_PATHS = ("location", "rotation_", "scale", "delta_")


def property_name(bone: Any, channel: str) -> str:
    if channel != ROTATION:
        return "location" if channel == TRANSLATION else "scale"
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        bone.rotation_mode, "rotation_euler")


def _constraints(owner: Any) -> list[Any]:
    return [it for it in owner.constraints if not it.mute]


def _moves(thing: Any) -> bool:
    animation = Animation(thing)
    paths = [path for path, _ in animation.curves] + [curve.data_path for curve in animation.drivers]
    if _constraints(thing) or any(path.startswith(_OBJECT_PATHS) for path in paths):
        return True
    if animation.strips and any(_keys_object(strip.action) for strip in animation.strips):
        return True
    return bool(thing.parent) and (thing.parent_type != "OBJECT" or _moves(thing.parent))


def _keys_object(action: Any) -> bool:
    if not action:
        return False
    holders = [bag for layer in getattr(action, "layers", ()) for strip in layer.strips for bag in strip.channelbags]
    curves = [curve for holder in holders or [action] for curve in getattr(holder, "fcurves", ())]
    return any(curve.data_path.startswith(_OBJECT_PATHS) for curve in curves)


class Rig:
    """An armature object as it is now. It holds Blender's data, so it must not outlive an operator."""

    def __init__(self, armature: Any) -> None:
        self.armature = armature
        self.animation = Animation(armature)
        self.bones = {bone.name: bone for bone in armature.pose.bones}
        self.properties: dict[tuple[str, str], Property] = {}
        # Bones that a constraint or a driver moves.
        self.controlled: set[str] = set()
        # Those, and the ones that the NLA has a say in.
        self.evaluated: set[str] = set()
        for name, bone in self.bones.items():
            for constraint in _constraints(bone):
                chain = [bone, *bone.parent_recursive]
                count = 1
                if constraint.type in ("IK", "SPLINE_IK"):
                    skips_itself = constraint.type == "IK" and not constraint.use_tail
                    count = constraint.chain_count + skips_itself if constraint.chain_count else len(chain)
                self.controlled.update(link.name for link in chain[:count])
            for channel in CHANNELS:
                field = property_name(bone, channel)
                path = bone.path_from_id(field)
                keyed = self.properties[name, channel] = self.animation.of(path, getattr(bone, field))
                if self.animation.has_driver(path):
                    self.controlled.add(name)
                if not self.animation.decides(path, keyed):
                    self.evaluated.add(name)
        self.evaluated |= self.controlled
        scale = np.array(armature.matrix_world.to_scale())
        # Whether the object's own transform is part of the motion. An uneven scale cannot be taken for a unit.
        self.moves = _moves(armature) or bool(np.ptp(scale) > 1e-4 * np.abs(scale).max() or scale[0] < 0)

    def is_control_rig(self, joint_bones: set[str]) -> bool:
        return bool(self.controlled) or any(
            any(self.properties[name, channel].curves) for name, bone in self.bones.items() for channel in CHANNELS
            if name not in joint_bones and not bone.bone.use_deform)

    def values(self, name: str, channel: str, frames: Array) -> Array:
        """What a bone's curves give, with any kind of rotation as quaternions that never change sides."""
        bone = self.bones[name]
        values = self.properties[name, channel].evaluate(frames)
        if channel == TRANSLATION:
            return 0 * values if bone.bone.use_connect else values
        if channel == SCALE:
            return values
        if bone.rotation_mode == "QUATERNION":
            return values[:, [1, 2, 3, 0]]
        if bone.rotation_mode == "AXIS_ANGLE":
            return rotations.about(values[:, 1:], values[:, 0] * np.any(values[:, 1:], axis=1))
        result = np.array([0.0, 0, 0, 1])
        for axis in map("XYZ".index, bone.rotation_mode):
            result = rotations.multiply(rotations.about(np.eye(3)[axis], values[:, axis]), result)
        return result

    def scales(self, name: str) -> Array:
        """A bone's scale on and between its keys."""
        frames = np.unique(np.append(self.properties[name, SCALE].key_frames(), 0))
        return self.values(name, SCALE, np.concatenate([frames, frames[:-1] + 0.4 * np.diff(frames)]))
