"""Builds an armature for a skeleton."""
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import rotations
from .binding import metres_per_unit
from .keys import SCALE
from .rotations import Y_UP, Array
from .skeleton import COMPONENTWISE, IGNORE_PARENT, Clip, Joint

_INHERITANCE = {COMPONENTWISE: "ALIGNED", IGNORE_PARENT: "NONE"}


def _axes(joint: Joint, reach: Array, clip: Clip) -> Array:
    """A bone runs along its Y. It keeps the joint's axes where they nearly fit, or an uneven scale needs them."""
    own = rotations.to_matrix(rotations.decompose(joint.place.basis)[0])
    along = own.T @ rotations.unit(reach)
    axis = int(np.argmax(np.abs(along)))
    y = own[:, axis] * (-1 if along[axis] < 0 else 1)
    x = own[:, (axis + 2) % 3]
    scales = clip.keys(joint, SCALE).values / np.where(joint.rest[SCALE], joint.rest[SCALE], 1)
    uneven = np.ptp(scales, axis=1).max() > 1e-5
    if 0 < abs(along[axis]) < 0.98 and not uneven:
        y = rotations.unit(reach)
        x = rotations.unit(x - y * (x @ y))
    return np.stack([x, y, np.cross(x, y)], -1)


def _reaches(joints: dict[str, Joint]) -> dict[str, Array]:
    """From each joint to its bone's tail: at its children, or else on from its parent."""
    positions = np.array([joint.place.position for joint in joints.values()])
    size = float(np.ptp(positions, axis=0).max()) or 1.0
    offsets: dict[str, list[Array]] = {name: [] for name in joints}
    for joint in joints.values():
        if joint.parent and np.linalg.norm(joint.place.position - joint.parent.place.position) > size / 500:
            offsets[joint.parent.name].append(joint.place.position - joint.parent.place.position)
    reaches: dict[str, Array] = {}
    for name, joint in joints.items():
        reach = np.mean(offsets[name], axis=0) if offsets[name] else np.zeros(3)
        if np.linalg.norm(reach) < size / 500:
            reach = reaches[joint.parent.name] if joint.parent else np.array([0, size, 0])
            reach = rotations.unit(reach) * np.clip(np.linalg.norm(reach) / 2, size / 100, size / 10)
        reaches[name] = reach
    return reaches


def to_scene(scene: Any) -> Array:
    """From Keyreel's space to a scene's."""
    return rotations.affine(np.eye(3) / metres_per_unit(scene)) @ Y_UP.T


def build_armature(name: str, joints: dict[str, Joint], clip: Clip) -> tuple[Any, dict[str, str]]:
    """Gives the object, which becomes the active one, and each joint's bone."""
    context = bpy.context
    layer = context.view_layer
    if layer.objects.active and layer.objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for thing in list(layer.objects.selected):
        thing.select_set(False)
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    context.scene.collection.objects.link(armature)
    armature.show_in_front = True
    armature.select_set(True)
    layer.objects.active = armature
    space, bones = to_scene(context.scene), {}
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        made = armature.data.edit_bones
        for joint, reach in zip(joints.values(), _reaches(joints).values()):
            bone = made.new(joint.name)
            bones[joint.name] = bone.name
            bone.tail = (0, max(np.linalg.norm(space[:3, :3] @ reach), 1e-3), 0)
            matrix = rotations.affine(Y_UP.T[:3, :3] @ _axes(joint, reach, clip), space[:3, :3] @ joint.place.position)
            bone.matrix = Matrix(matrix.tolist())
            bone.inherit_scale = _INHERITANCE.get(joint.mode, "FULL")
            if joint.parent:
                bone.parent = made[bones[joint.parent.name]]
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
    return armature, bones
