"""Run in Blender: writes where a file's vertices are at some of its frames.

Usage: blender -b --factory-startup -P deformed_vertices.py -- FILE OUTPUT SECONDS...
OUTPUT gets a line for each time: x y z of every vertex of a face, in metres with Y up. Times are the file's own.
"""
import re
import sys

import bpy


def main() -> None:
    source, output, *times = sys.argv[sys.argv.index("--") + 1:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if source.endswith(".dae"):
        if not bpy.app.build_options.collada:
            open(output, "w").close()
            return
        # Blender refuses a texture that does not name its coordinates.
        with open(source) as original, open(output + ".dae", "w") as copy:
            copy.write(re.sub(r"<texture (?![^>]*texcoord)", '<texture texcoord="UV" ', original.read()))
        bpy.ops.wm.collada_import(filepath=output + ".dae")
    else:
        bpy.ops.import_scene.fbx(filepath=source, anim_offset=0)
    scene = bpy.context.scene
    with open(output, "w") as lines:
        for seconds in times:
            frame = float(seconds) * scene.render.fps / scene.render.fps_base
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            graph = bpy.context.evaluated_depsgraph_get()
            for item in (it.evaluated_get(graph) for it in scene.objects if it.type == "MESH"):
                for index in {index for face in item.data.polygons for index in face.vertices}:
                    x, y, z = item.matrix_world @ item.data.vertices[index].co
                    lines.write(f"{x} {z} {-y} ")
            lines.write("\n")


main()
