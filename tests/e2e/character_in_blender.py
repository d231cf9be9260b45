"""Run by Blender for export_test.py: opens each file after "--", and writes what it finds there to FILE.seen."""
import json
import sys
from pathlib import Path

import bpy
import numpy

# Debian 12's Blender 3.4 predates its numpy, which has no numpy.bool.
numpy.bool = bool


def points_of(mesh):
    points = numpy.empty(3 * len(mesh.data.vertices))
    mesh.data.vertices.foreach_get("co", points)
    matrix = numpy.array(mesh.matrix_world)
    return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def look(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=path, loglevel=40)
    [armature] = [thing for thing in scene.objects if thing.type == "ARMATURE"]
    meshes = [thing for thing in scene.objects if thing.type == "MESH"]
    for track in armature.animation_data.nla_tracks:
        track.mute = True
    actions = {}
    for action in bpy.data.actions:
        for bone in armature.pose.bones:
            bone.matrix_basis.identity()
        armature.animation_data.action = action
        scene.frame_set(scene.render.fps // 5)
        graph = bpy.context.evaluated_depsgraph_get()
        points = numpy.concatenate([points_of(mesh.evaluated_get(graph)) for mesh in meshes])
        actions[action.name] = {
            "seconds": (action.frame_range[1] - action.frame_range[0]) / scene.render.fps,
            "joints": {bone.name: list(armature.matrix_world @ bone.head) for bone in armature.pose.bones},
            "box": [*points.min(axis=0), *points.max(axis=0)]}
    return {"meshes": len(meshes), "vertices": sum(len(it.data.vertices) for it in meshes), "actions": actions}


for file in sys.argv[sys.argv.index("--") + 1:]:
    Path(file + ".seen").write_text(json.dumps(look(file)))
