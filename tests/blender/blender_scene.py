"""Opens a file with Blender's own importers, and reports what is there in Keyreel's space."""
import contextlib
import io
import math
from pathlib import Path

import bpy
import numpy
from io_anim_bvh import import_bvh
from mathutils import Matrix

# Debian 12's Blender 3.4 predates its numpy, which has no numpy.bool, and its Python, which has no mode "rU".
numpy.bool = bool
import_bvh.open = lambda path, mode: io.StringIO(Path(path).read_text(encoding="utf-8"))

Z_UP_TO_Y_UP = Matrix.Rotation(-math.pi / 2, 4, "X")
CENTIMETRE = 0.01


class Scene:
    """Replaces whatever Blender had open. `rate` is the clip's frames a second."""

    def __init__(self, path, rate, first_frame):
        for things in (bpy.data.objects, bpy.data.meshes, bpy.data.armatures, bpy.data.actions, bpy.data.materials,
                       bpy.data.images):
            bpy.data.batch_remove(list(things))
        self.kind = path.suffix
        self.scene = bpy.context.scene
        self.scene.render.fps, self.scene.render.fps_base = round(rate), 1
        with contextlib.redirect_stdout(io.StringIO()):
            result = self.load(str(path))
        assert result == {"FINISHED"}, result
        self.rate = rate if self.kind == ".bvh" else self.scene.render.fps
        self.start = first_frame * self.rate / rate if self.kind == ".fbx" else int(self.kind == ".bvh")

    def load(self, path):
        if self.kind == ".fbx":
            return bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
        if self.kind == ".bvh":
            return bpy.ops.import_anim.bvh(filepath=path, global_scale=CENTIMETRE, frame_start=1)
        return bpy.ops.import_scene.gltf(filepath=path, bone_heuristic="BLENDER", loglevel=40)

    def go_to(self, seconds):
        frame = round(self.start + seconds * self.rate, 4)
        self.scene.frame_set(math.floor(frame), subframe=frame % 1)

    def joints(self):
        """The world position and rotation of each bone and object, by name."""
        matrices = {}
        for thing in self.scene.objects:
            # The glTF importer turns each object's own axes, and not just the scene.
            own_axes = Z_UP_TO_Y_UP.inverted() if self.kind == ".glb" else Matrix()
            matrices.setdefault(thing.name, thing.matrix_world @ own_axes)
            for bone in thing.pose.bones if thing.pose else ():
                # The BVH importer points each bone at its children.
                own_axes = bone.bone.matrix_local.to_3x3().inverted().to_4x4() if self.kind == ".bvh" else Matrix()
                if self.kind == ".bvh":
                    own_axes = own_axes @ Z_UP_TO_Y_UP.inverted()
                matrices[bone.name] = thing.matrix_world @ bone.matrix @ own_axes
        return {name: (Z_UP_TO_Y_UP @ matrix).decompose()[:2] for name, matrix in matrices.items()}

    def vertices(self):
        graph = bpy.context.evaluated_depsgraph_get()
        found = []
        for thing in (thing.evaluated_get(graph) for thing in self.scene.objects if thing.type == "MESH"):
            points = numpy.empty(3 * len(thing.data.vertices))
            thing.data.vertices.foreach_get("co", points)
            matrix = numpy.array(Z_UP_TO_Y_UP @ thing.matrix_world)
            found.append(points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
        return numpy.concatenate(found)
