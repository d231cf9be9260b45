"""Writes a clip's motion into a character's actions."""
from typing import Any, Optional

import numpy as np
from mathutils import Matrix, Quaternion

from . import curves, rotations
from .binding import Link, rest_of
from .capture import CURVE_TOLERANCE, VISIBLE_SHEAR
from .fitting import Motion, distinct, fit, thinned
from .keys import CHANNELS, ROTATION, SCALE, TRANSLATION, Keys
from .problem import listed
from .record import CURVE, part_name
from .rig import property_name
from .rotations import Array
from .skeleton import places_of
from .survey import Survey
from .timing import Timing


class Keyer:
    """Keys every channel, so that no pose is left over from another action; or just the parts in `only`."""

    def __init__(self, survey: Survey, timing: Timing, warnings: list[str], only: Optional[set[str]] = None) -> None:
        self.survey, self.clip, self.timing, self.warnings, self.only = survey, survey.clip, timing, warnings, only
        self._pinned: list[str] = []

    def _wanted(self, channel: str, name: str) -> bool:
        return self.only is None or part_name(channel, name) in self.only

    def _knots(self, keys: Keys) -> Array:
        inner = keys.times[(keys.times > 1e-3) & (keys.times < self.timing.length - 1e-3)]
        return np.unique(np.concatenate([[0, self.timing.length], distinct(np.append(inner, 0), 5e-4)]))

    def _fit(self, motion: Motion, source: Keys, tolerance: float) -> Keys:
        return fit(motion, self._knots(source), tolerance, for_blender=True)

    def _is_direct(self, link: Link) -> bool:
        clip, joint = self.clip, link.joint
        scales = link.to_bone(SCALE, clip.keys(joint, SCALE).values)
        return (link.separable and all(clip.rests(it, channel) for it in link.skipped() for channel in CHANNELS)
                and (link.same_inheritance or all(clip.rests(it, SCALE) for it in joint.ancestors()))
                and (link.aligned or bool(np.ptp(scales, axis=1).max() < 1e-5)))

    def key_bones(self) -> None:
        baked = []
        rescaled = any(self._wanted(SCALE, name) for name in self.survey.joints)
        for name, link in self.survey.links.items():
            if self._is_direct(link):
                for channel in CHANNELS:
                    if self._wanted(channel, name):
                        self._convert(link, channel)
            elif rescaled or any(self._wanted(channel, it.name) for it in (link.joint, *link.skipped())
                                 for channel in CHANNELS):
                baked.append(link)
        if baked:
            self._bake(baked)
        if self._pinned:
            self.warnings.append(f"Connected bones cannot show their translation: {listed(self._pinned)}.")

    def _convert(self, link: Link, channel: str) -> None:
        source = self.clip.keys(link.joint, channel)
        side = -1 if channel == ROTATION and link.to_bone(channel, source.values[:1])[0, 3] < 0 else 1

        def motion(times: Array) -> Array:
            return side * link.to_bone(channel, source.sample(times))

        if channel == ROTATION and self.survey.rig.bones[link.name].rotation_mode != "QUATERNION":
            times = distinct(np.concatenate([self.timing.grid(self.clip.rate), self._knots(source)]), 5e-4)
            self._write(link, channel, thinned(times, motion(times), link.tolerance(channel)))
        else:
            self._write(link, channel, self._fit(motion, source, link.tolerance(channel)))

    def _bake(self, baked: list[Link]) -> None:
        """For bones that hang otherwise than their joints do."""
        survey, clip = self.survey, self.clip
        knots = [self._knots(clip.keys(joint, channel)) for link in baked for joint in (link.joint, *link.skipped())
                 for channel in CHANNELS]
        times = distinct(np.concatenate([self.timing.grid(clip.rate), *knots]), 5e-4)
        world = {name: it.matrix for name, it in places_of(survey.joints, lambda it: clip.local(it, times)).items()}
        poses: dict[str, Array] = {}
        for name, link in survey.links.items():
            if link.above:
                relative = rotations.inverse(world[link.above.joint.name]) @ world[name]
                poses[link.name] = poses[link.above.name] @ link.bone_matrices(relative)
            else:
                poses[link.name] = link.bone_matrices(world[name])
        sheared = []
        for link in baked:
            basis = _basis(link.bone, poses)
            rotation, scale, shear = rotations.decompose(basis[:, :3, :3])
            if shear > VISIBLE_SHEAR:
                sheared.append(link.name)
            for channel, values in ((TRANSLATION, basis[:, :3, 3]), (ROTATION, rotation), (SCALE, scale)):
                self._write(link, channel, thinned(times, values, link.tolerance(channel)))
        if sheared:
            self.warnings.append(f"Blender cannot show the shear of these bones: {listed(sheared)}.")

    def _write(self, link: Link, channel: str, keys: Keys) -> None:
        bone = self.survey.rig.bones[link.name]
        slides = channel == TRANSLATION and np.abs(keys.values).max() > 10 * link.tolerance(channel)
        if slides and link.bone.use_connect:
            self._pinned.append(link.name)
        if channel == ROTATION:
            keys = _in_mode(keys, bone.rotation_mode)
        path = bone.path_from_id(property_name(bone, channel))
        curves.write(self.survey.armature, path, keys, self.timing, link.name)

    def key_shapes(self, action_name: str) -> None:
        """Each mesh's shape keys get an action of their own, unless neither it nor the clip has any to play."""
        shapes, clip = self.survey.shapes, self.clip
        owners = {it.block.id_data: it.mesh for name, alike in shapes.items() for it in alike
                  if self._wanted(CURVE, name) and (name in clip.curves or curves.action_of(it.block.id_data))}
        for key, mesh in owners.items():
            if self.only is None or not curves.action_of(key):
                curves.start_action(key, f"{action_name} {mesh.name}")
        for name, alike in shapes.items():
            for shape in alike:
                block = shape.block
                if block.id_data not in owners or not self._wanted(CURVE, name):
                    continue
                source = Keys.parse(clip.curves[name]["keys"]) if name in clip.curves else Keys.still([shape.default])
                keys = self._fit(source.sample, source, CURVE_TOLERANCE)
                reach = keys.sample(np.append(keys.times, self.timing.grid(clip.rate)))
                block.slider_min = min(block.slider_min, reach.min())
                block.slider_max = max(block.slider_max, reach.max())
                curves.write(block.id_data, block.path_from_id("value"), keys, self.timing)


def _pose(bone: Any, poses: dict[str, Array]) -> Array:
    """A bone without a joint is at rest, and follows its parent."""
    leader = next((it for it in (bone, *bone.parent_recursive) if it.name in poses), None)
    return poses[leader.name] @ np.linalg.inv(rest_of(leader)) @ rest_of(bone) if leader else rest_of(bone)


def _basis(bone: Any, poses: dict[str, Array]) -> Array:
    """The matrices that its location, rotation and scale must make."""
    own = poses[bone.name]
    parent = np.broadcast_to(_pose(bone.parent, poses) if bone.parent else np.eye(4), own.shape)
    parent_rest = bone.parent.matrix_local if bone.parent else Matrix()
    if bone.inherit_scale == "FULL" and bone.use_inherit_rotation and bone.use_local_location:
        return np.linalg.inv(rest_of(bone)) @ np.array(parent_rest, float) @ rotations.inverse(parent) @ own
    return np.array([bone.convert_local_to_pose(Matrix(mine), bone.matrix_local, parent_matrix=Matrix(above),
                                                parent_matrix_local=parent_rest, invert=True)
                     for mine, above in zip(own.tolist(), parent.tolist())], float)


def _in_mode(keys: Keys, mode: str) -> Keys:
    """A bone keeps its kind of rotation, as its other actions rely on it."""
    order = [3, 0, 1, 2]
    if mode == "QUATERNION":
        tangents = [None if it is None else it[:, order] for it in (keys.in_tangents, keys.out_tangents)]
        return Keys(keys.times, keys.values[:, order], keys.easings, *tangents)
    rows: list[Any] = []
    for value in rotations.unit(keys.values)[:, order].tolist():
        if mode == "AXIS_ANGLE":
            axis, angle = Quaternion(value).to_axis_angle()
            flip = -1 if rows and axis.dot(rows[-1][1:]) < 0 else 1
            rows.append([flip * angle, *(flip * axis)])
        else:
            rows.append(Quaternion(value).to_euler(mode, *rows[-1:]))
    return Keys.straight(keys.times, [list(row) for row in rows])
