"""Has Blender play a character, with its constraints, IK, drivers and NLA, and notes the result."""
import contextlib
import math
from dataclasses import dataclass
from typing import Any, Iterator

import bpy
import numpy as np

from .rotations import Array
from .shapes import Shape


@dataclass
class Played:
    """A row for each frame."""
    # By bone, in the armature's space.
    bones: dict[str, Array]
    world: Array
    # In the order that they were asked for.
    shapes: Array


def _needs_its_scene(scene: Any, things: list[Any]) -> bool:
    owners = things + [thing.data.shape_keys for thing in things if thing.type == "MESH"]
    variables = [variable for owner in owners if owner.animation_data for curve in owner.animation_data.drivers
                 for variable in curve.driver.variables]
    return bool(scene.rigidbody_world) or any(
        variable.type == "CONTEXT_PROP" or any(target.id == scene for target in variable.targets)
        for variable in variables)


@contextlib.contextmanager
def _stage(scene: Any, things: list[Any]) -> Iterator[Any]:
    """A scene to step through. Stepping the animator's own would drop poses that are not keyed yet, and be slow."""
    if _needs_its_scene(scene, things):
        frame, subframe = scene.frame_current, scene.frame_subframe
        try:
            yield scene
        finally:
            scene.frame_set(frame, subframe=subframe)
        return
    stage = bpy.data.scenes.new("Keyreel")
    try:
        stage.render.fps, stage.render.fps_base = scene.render.fps, scene.render.fps_base
        for thing in things:
            stage.collection.objects.link(thing)
        yield stage
    finally:
        bpy.data.scenes.remove(stage)


def play(armature: Any, scene: Any, shapes: list[Shape], frames: Array) -> Played:
    things = list({armature, *(shape.mesh for shape in shapes)})
    hidden = [thing for thing in things if thing.hide_viewport]
    matrices = np.empty((len(frames), len(armature.pose.bones) * 16), np.float32)
    world, weights = np.empty((len(frames), 4, 4)), np.empty((len(frames), len(shapes)))
    try:
        # Blender does not evaluate what is disabled in viewports.
        for thing in hidden:
            thing.hide_viewport = False
        with _stage(scene, things) as stage:
            for row, frame in enumerate(np.round(frames, 6).tolist()):
                stage.frame_set(math.floor(frame), subframe=frame % 1)
                graph = next((it for it in stage.view_layers if armature.name in it.objects)).depsgraph
                posed = armature.evaluated_get(graph)
                posed.pose.bones.foreach_get("matrix", matrices[row])
                world[row] = posed.matrix_world
                for column, shape in enumerate(shapes):
                    block = shape.block.id_data.evaluated_get(graph).key_blocks[shape.block.name]
                    weights[row, column] = 0 if block.mute else block.value
            names = posed.pose.bones.keys()
    finally:
        for thing in hidden:
            thing.hide_viewport = True
    by_bone = matrices.reshape(len(frames), -1, 4, 4).transpose(1, 0, 3, 2)
    return Played(dict(zip(names, by_bone)), world, weights)
