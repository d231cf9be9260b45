"""Which bone stands for which joint, and how their axes differ."""
import hashlib
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Callable, Iterable, Iterator, Optional

import numpy as np

from . import rotations
from .keys import ROTATION, SCALE, TRANSLATION, Message
from .problem import Problem, listed
from .rig import Rig
from .rotations import Y_UP, Array
from .skeleton import COMPONENTWISE, ORIGIN, PLAIN, Joint, joints_of


def short_name(name: str) -> str:
    """What Blender keeps of a name."""
    return name.encode()[:63].decode(errors="ignore")


def metres_per_unit(scene: Any) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else float(scene.unit_settings.scale_length)


def rest_of(bone: Any) -> Array:
    return np.array(bone.matrix_local, float)


def rest_signature(bones: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for bone in sorted(bones, key=lambda it: str(it.name)):
        facts = (bone.name, bone.parent and bone.parent.name, bone.use_deform, bone.use_connect, bone.inherit_scale,
                 bone.use_inherit_rotation, bone.use_local_location)
        digest.update(repr(facts).encode() + (np.round(rest_of(bone), 4) + 0.0).tobytes())
    return digest.hexdigest()[:24]


@dataclass
class Binding:
    """It is saved as JSON, on the armature and in each action."""
    skeleton: Message
    # By joint.
    bones: dict[str, str]
    # By joint: the bone's axes in the joint's, as rows of a matrix.
    corrections: dict[str, list[list[float]]]
    # The object's matrix that would put the armature where the skeleton is.
    stance: list[list[float]]
    # The rest_signature of the armature's bones.
    rests: str
    # Whether the skeleton was made from the armature, and so follows its changes.
    own: bool
    # A version that has the character's mesh, and its store; or empty.
    character: str = ""
    store: str = ""


class Link:
    """A joint and its bone. It converts a channel between them, where the bone's parent is the joint's."""

    def __init__(self, joint: Joint, bone: Any, correction: Array, above: Optional["Link"]) -> None:
        self.joint, self.bone, self.name, self.above = joint, bone, str(bone.name), above
        self.correction = rotations.affine(correction)
        to_bone = np.linalg.inv(joint.place.basis @ correction)
        self._moving = to_bone @ joint.above.basis
        turning = to_bone @ joint.above.handed_down(joint.mode)[0]
        self._turning, sizes, shear = rotations.decompose(turning * np.sign(np.linalg.det(turning)))
        self._rest_scale = np.where(joint.rest[SCALE], joint.rest[SCALE], 1)
        shares = np.abs(rotations.unit(correction.T))
        # Whether each of the bone's axes is one of the joint's, so that an uneven scale means the same to both.
        self.aligned = bool(np.sort(shares)[:, :2].max() < 1e-3)
        self._axes = np.argmax(shares, 1) if self.aligned else np.arange(3)
        self.same_parent = bool((bone.parent and bone.parent.name) == (above and above.name)
                                and bone.use_inherit_rotation and bone.use_local_location)
        self.separable = self.same_parent and shear < 1e-4 and bool(np.ptp(sizes) < 1e-4 * sizes.max())
        self.same_inheritance = not above or (bone.inherit_scale == "FULL"
                                              and all(it.mode == PLAIN for it in (joint, *self.skipped())))
        # The joint's rest and the bone's, each relative to the link above.
        self.joint_rest = np.linalg.inv(above.joint.place.matrix if above else np.eye(4)) @ joint.place.matrix
        self.bone_rest = np.linalg.inv(rest_of(above.bone) if above else np.eye(4)) @ rest_of(bone)

    def skipped(self) -> Iterator[Joint]:
        """The joints without bones between this and the link above."""
        return takewhile(lambda joint: not (self.above and joint is self.above.joint), self.joint.ancestors())

    def tolerance(self, channel: str) -> float:
        """The joint's tolerance, in the bone's units."""
        if channel == TRANSLATION:
            return self.joint.tolerance(channel) * rotations.size_of(self._moving)
        return 2e-5

    def to_bone(self, channel: str, values: Array) -> Array:
        if channel == TRANSLATION:
            return (values - self.joint.rest[channel]) @ self._moving.T
        if channel == SCALE:
            return (values / self._rest_scale)[:, self._axes]
        change = rotations.multiply(values, rotations.conjugate(self.joint.rest[ROTATION]))
        return rotations.multiply(rotations.multiply(self._turning, change), rotations.conjugate(self._turning))

    def to_joint(self, channel: str, values: Array) -> Array:
        if channel == TRANSLATION:
            return self.joint.rest[channel] + values @ np.linalg.inv(self._moving).T
        if channel == SCALE:
            return values[:, np.argsort(self._axes)] * self._rest_scale
        change = rotations.multiply(rotations.multiply(rotations.conjugate(self._turning), values), self._turning)
        return rotations.multiply(change, self.joint.rest[ROTATION])

    def bone_matrices(self, relative: Array) -> Array:
        """From the joint's matrices to the bone's, both relative to the link above."""
        return self.bone_rest @ np.linalg.inv(self.joint_rest @ self.correction) @ relative @ self.correction

    def joint_matrices(self, relative: Array) -> Array:
        change = np.linalg.inv(self.bone_rest) @ relative
        return self.joint_rest @ self.correction @ change @ np.linalg.inv(self.correction)


def links_of(binding: Binding, joints: dict[str, Joint], armature: Any) -> dict[str, Link]:
    """By joint, with parents first."""
    links: dict[str, Link] = {}
    nearest: dict[str, Optional[Link]] = {}
    for name, joint in joints.items():
        nearest[name] = nearest[joint.parent.name] if joint.parent else None
        if name in binding.bones:
            bone = armature.data.bones[binding.bones[name]]
            nearest[name] = links[name] = Link(joint, bone, np.array(binding.corrections[name]), nearest[name])
    return links


def _match(joints: dict[str, Joint], armature: Any) -> dict[str, str]:
    """By name, or failing that by what follows a namespace such as "mixamorig:"."""
    free = {bone.name for bone in armature.data.bones}
    bones = {}
    keys: list[Callable[[str], str]] = [str, short_name, lambda name: name.rpartition(":")[2]]
    for key in keys:
        by_key: dict[str, list[str]] = {}
        for bone in free:
            by_key.setdefault(key(bone), []).append(bone)
        for name in joints:
            found = by_key.get(key(name), [])
            if name not in bones and len(found) == 1 and found[0] in free:
                bones[name] = found[0]
                free.remove(found[0])
    return bones


def bind(skeleton: Message, armature: Any, scene: Any, warnings: list[str],
         bones: Optional[dict[str, str]] = None) -> Binding:
    """Takes the armature's rest pose for the skeleton's, whatever its bones' axes, its unit and its place."""
    joints = joints_of(skeleton)
    bones = bones or _match(joints, armature)
    if not bones:
        raise Problem(f"{armature.name} has no bone named as one of the clip's joints, such as {listed(joints)}. "
                      "Load it as a new character, or retarget it first.")
    heads = np.array([armature.data.bones[bone].head_local for bone in bones.values()], float)
    places = np.array([joints[name].place.position for name in bones])
    ours, theirs = heads - heads.mean(0), places - places.mean(0)
    world = np.array(armature.matrix_world, float)
    size = rotations.size_of(world) * metres_per_unit(scene)
    if min(np.linalg.norm(ours), np.linalg.norm(theirs)) > 1e-5:
        size = float(np.linalg.norm(theirs) / np.linalg.norm(ours))
    standing = rotations.to_matrix(rotations.decompose(world[:3, :3])[0])
    # The object may have been turned to set the character up, or to place it. The joints' positions tell which.
    turns = [Y_UP[:3, :3] @ _upright(world), Y_UP[:3, :3] @ standing, Y_UP[:3, :3], np.eye(3)]
    misses = [float(np.linalg.norm(size * ours @ turn.T - theirs, axis=1).max()) for turn in turns]
    miss, turn = next(it for it in zip(misses, turns) if it[0] <= min(misses) + 1e-4)
    if miss > 1e-3 * max(1, np.abs(theirs).max()) and not skeleton.get("placeholder"):
        warnings.append(f"{armature.name} rests up to {100 * miss:.1f} cm from the skeleton, so its pose will differ.")
    space = rotations.affine(size * turn, places.mean(0) - size * turn @ heads.mean(0))
    corrections = {name: np.linalg.inv(joints[name].place.basis) @ (space @ rest_of(armature.data.bones[bone]))[:3, :3]
                   for name, bone in bones.items()}
    stance = rotations.affine(np.eye(3) * rotations.size_of(world) / size) @ Y_UP.T @ space
    return Binding(skeleton, bones, {name: it.tolist() for name, it in corrections.items()}, stance.tolist(),
                   rest_signature(armature.data.bones), False)


def _upright(world: Array) -> Array:
    """Importers leave a character with Y up, and turn its object. Any other turn only places it."""
    lying = world[2, 1] > 0.99 * np.linalg.norm(world[:3, 1])
    return Y_UP[:3, :3].T if lying else np.eye(3)


def _deform_parents(armature: Any) -> dict[str, str]:
    bones = armature.data.bones
    parents = {bone.name: next((it.name for it in bone.parent_recursive if it.use_deform), "")
               for bone in bones if bone.use_deform}

    def hangs_from(name: str, ancestor: str) -> bool:
        while name and name != ancestor:
            name = parents[name]
        return bool(name)

    # Rigify hangs a deform bone from an ORG- bone, whose DEF- twin is the parent that a game wants.
    for name in parents:
        for above in bones[name].parent_recursive:
            twin = "DEF-" + above.name[4:] if above.name.startswith("ORG-") else above.name
            if twin in parents and not hangs_from(twin, name):
                parents[name] = twin
                break
    return parents


def derive(rig: Rig, scene: Any, warnings: list[str]) -> Binding:
    """Makes a skeleton of an armature's deform bones, with their axes, in metres."""
    armature = rig.armature
    parents = _deform_parents(armature)
    if not parents:
        raise Problem(f"{armature.name} has only control bones. Turn on Deform for the bones to publish.")
    world = np.array(armature.matrix_world, float)
    stance = rotations.affine(_upright(world) * float(f"{rotations.size_of(world):.6g}"))
    space = rotations.affine(np.eye(3) * metres_per_unit(scene)) @ Y_UP @ stance
    correction = np.eye(3) * rotations.size_of(space)
    places, joints = {"": ORIGIN}, []
    pending = sorted(name for name in parents if not parents[name])
    while pending:
        name = pending.pop(0)
        pending[:0] = sorted(child for child in parents if parents[child] == name)
        bone = armature.data.bones[name]
        # A bone that is placed by a constraint does not shear with a stretched parent.
        inherits = (bone.parent and bone.parent.name == parents[name] and bone.inherit_scale == "FULL"
                    and name not in rig.controlled)
        mode = PLAIN if inherits or not parents[name] else COMPONENTWISE
        matrix = space @ rest_of(bone) @ rotations.affine(np.linalg.inv(correction))
        rest = {**places[parents[name]].solve(matrix, mode, np.ones(3))[0], SCALE: np.ones(3)}
        rest = {channel: value.astype(np.float32).astype(float) for channel, value in rest.items()}
        places[name] = places[parents[name]].attach(rest, mode)
        parts = {"translation": rest[TRANSLATION], "rotation": rest[ROTATION], "scale": rest[SCALE]}
        joints.append({"name": name, "parent": parents[name], "scaleInheritance": mode,
                       "rest": {part: dict(zip("xyzw", value.tolist())) for part, value in parts.items()}})
    bendy = [name for name in parents if armature.data.bones[name].bbone_segments > 1]
    if bendy:
        warnings.append(f"Bendy bones go as straight ones: {listed(bendy)}.")
    return Binding({"joints": joints}, {name: name for name in parents}, dict.fromkeys(parents, correction.tolist()),
                   stance.tolist(), rest_signature(armature.data.bones), True)
