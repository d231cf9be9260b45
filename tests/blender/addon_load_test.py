"""The add-on shows in Blender what Keyreel plays. Start it with run.sh."""
import math
import sys
import unittest
from pathlib import Path

import bpy
from mathutils import Matrix, Vector, kdtree

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

from addon_harness import CORPUS, DISTANCE, AddOnTest, bend, go_to, key, main, new_arm, new_armature  # noqa: E402
from blender_scene import Z_UP_TO_Y_UP, Scene  # noqa: E402
from gltf_player import Player  # noqa: E402
from sample_clips import JOINTS, Character, cubic, dense, turn  # noqa: E402

FRAMES = (0, 0.2, 3.3, 7.44, 12, 17.9, 24)


def vertices():
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [thing.evaluated_get(graph) for thing in bpy.context.scene.objects if thing.type == "MESH"]
    return [Z_UP_TO_Y_UP @ mesh.matrix_world @ vertex.co for mesh in meshes for vertex in mesh.data.vertices]


class LoadTest(AddOnTest):
    def foreign_armature(self, parents=None):
        """The sample character as an importer might leave it: Y up, in centimetres, with bones of any direction."""
        self.upload(Character().key("Root", "scale", [0, 1], [[0.01] * 3] * 2), "hero/rest")
        heads = {it["name"]: 100 * Vector(it["position"]) for it in self.samples("hero/rest", [0])[0]["joints"]}
        parents = parents or dict(zip(JOINTS, ("", "Hips", "Spine", "Arm", "Hips")))
        armature = new_armature("Theirs", {
            name: (heads[name], heads[name] + Vector((number - 2, 5, 3 * number)), parent, number)
            for number, (name, parent) in enumerate(parents.items())})
        armature.rotation_euler.x, armature.scale = math.pi / 2, (0.01,) * 3
        bpy.context.view_layer.update()
        return armature

    def assert_skins(self, id, start=0):
        self.keyreel("get", id, "-o", "expected.glb")
        player = Player(self.folder / "expected.glb")
        for seconds in (0, 0.4, 0.9):
            go_to(start + 24 * seconds)
            expected, found = player.vertices(seconds), vertices()
            tree = kdtree.KDTree(len(found))
            for index, point in enumerate(found):
                tree.insert(point, index)
            tree.balance()
            self.assertEqual(len(found), len(expected))
            self.assertLess(max(tree.find(point)[2] for point in expected), DISTANCE)

    def test_a_new_character_plays_between_frames_too_and_the_scene_keeps_its_rate(self):
        for character in (dense(), cubic()):
            self.assert_plays(self.load(self.upload(character)), "hero/walk", FRAMES)
            self.assertEqual((bpy.context.scene.render.fps, self.news.warnings), (24, []))

    def test_cubic_keys_stay_as_few_as_they_were(self):
        curves = self.load(self.upload(cubic())).animation_data.action.fcurves
        points = curves.find('pose.bones["Arm"].rotation_quaternion').keyframe_points
        self.assertEqual([(round(it.co.x, 3), it.interpolation) for it in points],
                         [(frame, "BEZIER") for frame in (0, 7.44, 16.8, 24)])

    def test_wide_linear_turns_keep_their_even_speed(self):
        turns = [turn((0, 1, 0), 0), turn((0, 1, 0), 170), [-part for part in turn((1, 1, 0), 100)]]
        self.assert_plays(self.load(self.upload(Character().key("Spine", "rotation", [0, 0.5, 1], turns))),
                          "hero/walk", FRAMES)

    def test_a_new_character_has_its_mesh_morphs_and_texture(self):
        self.load(self.upload(cubic().with_face()))
        self.assert_skins("hero/walk")
        face = next(thing for thing in bpy.data.objects if thing.type == "MESH").data
        self.assertEqual([tuple(it.uv) for it in face.uv_layers[0].data], [(0, 1), (1, 1), (0, 0.75)])
        self.assertEqual(list(face.materials["Skin"].node_tree.nodes["Image Texture"].image.pixels), [1, 0, 0, 1])

    def test_a_skinned_character_deforms_as_its_gltf_does(self):
        self.run_program("keyreel-mannequin", "mannequin.keyreel")
        self.keyreel("upload", "mannequin.keyreel", "--name", "hero/walk")
        self.load()
        self.assert_skins("hero/walk")

    def test_an_armature_with_other_axes_units_and_kinds_of_rotation_plays_it_and_gives_it_back(self):
        armature = self.foreign_armature()
        armature.pose.bones["Spine"].rotation_mode, armature.pose.bones["Hand"].rotation_mode = "ZXY", "AXIS_ANGLE"
        first = self.upload(dense())
        self.assertEqual(self.load(target="ARMATURE"), armature)
        self.assertEqual(self.news.warnings, [])
        self.assert_plays(armature, first, (0, 0.2, 3.4, 12, 24))
        self.assertEqual(self.publish(), first)
        bend(armature, "Arm", 12)
        key(armature.pose.bones["Spine"], 6, rotation_euler=(0.3, 0.2, -0.4))
        second = self.publish()
        self.assertEqual(self.changed(first, second), ["Arm rotation", "Spine rotation"])
        self.assert_plays(armature, second, (0, 5.9, 6, 11.9, 12, 24))

    def test_an_armature_whose_bones_hang_otherwise_plays_it_and_gives_it_back(self):
        armature = self.foreign_armature({"Hips": "", "Arm": "Hips", "Hand": "", "Leg": "Hips"})
        armature.data.bones["Leg"].use_inherit_rotation = False
        first = self.upload(dense())
        self.load(target="ARMATURE")
        self.assertRegex(self.news.warnings[0], "no bone.*: Spine")
        self.assert_plays(armature, first, (0, 0.2, 3.4, 12, 24))
        self.assertEqual(self.publish(), first)
        bend(armature, "Hand", 12)
        second = self.publish()
        self.assertEqual(self.changed(first, second), ["Hand rotation"])
        self.assert_plays(armature, second, (0, 11.8, 12, 24))

    def test_the_armatures_of_blenders_own_importers_play_it_and_give_it_back(self):
        self.run_program("keyreel-mannequin", "mannequin.keyreel")
        for kind in ("fbx", "glb", "bvh"):
            with self.subTest(kind):
                first = self.json("upload", "mannequin.keyreel", "--name", "hero/" + kind)["assets"][0]["id"]
                self.keyreel("get", first, "-o", "walk." + kind)
                Scene(self.folder / f"walk.{kind}", 24, 0)
                bpy.context.scene.render.fps = 24
                armature = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
                bpy.context.view_layer.objects.active = armature
                self.assertEqual((self.load(first, "ARMATURE"), self.news.warnings), (armature, []))
                self.assert_plays(armature, first, (0, 4, 12, 24))
                key(armature.pose.bones["Head"], 12, rotation_quaternion=(0.9, 0.3, 0, 0), rotation_euler=(1, 0, 0))
                second = self.publish()
                self.assertEqual(self.changed(first, second), ["Head rotation"])
                self.assert_plays(armature, second, (0, 11, 12, 24))

    def test_where_the_character_stands_is_no_part_of_the_clip(self):
        armature = self.foreign_armature()
        standing = armature.matrix_world.copy()
        armature.matrix_world = Matrix.Translation((3, 1, 0)) @ Matrix.Rotation(1, 4, "Z") @ standing
        first = self.upload(dense())
        self.load(target="ARMATURE")
        self.assert_plays(armature, first, (0, 12, 24), space=standing)
        armature.location.x = -2
        self.assertEqual(self.publish(), first)

    def test_a_scene_in_centimetres_gets_a_character_of_the_same_size(self):
        bpy.context.scene.unit_settings.scale_length = 0.01
        armature = self.load(self.upload(cubic()))
        bend(armature, "Arm", 12)
        self.assert_plays(armature, self.publish(), FRAMES, space=Matrix.Scale(0.01, 4))

    def test_the_action_that_was_there_survives_saving(self):
        armature = self.load(self.upload(cubic()))
        old = armature.animation_data.action.name
        self.load(self.upload(dense(), "hero/run"), "ARMATURE")
        self.assert_plays(armature, "hero/run", FRAMES)
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "a.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "a.blend"))
        armature = bpy.context.view_layer.objects.active
        armature.animation_data.action = bpy.data.actions[old]
        self.assert_plays(armature, "hero/walk", FRAMES)

    def test_a_control_rig_keeps_its_action_and_the_clip_goes_on_a_new_character(self):
        rig = new_arm()
        rig.pose.bones["Lower"].constraints.new("COPY_ROTATION").target = rig
        key(rig.pose.bones["Upper"], 1, location=(0, 0, 0))
        key(rig.pose.bones["Upper"], 9, location=(0, 1, 0))
        id, action = self.publish(asset="hero/reach"), rig.animation_data.action
        before = [[tuple(it.co) for it in curve.keyframe_points] for curve in action.fcurves]
        copy = self.load(id, "ARMATURE")
        self.assertRegex(self.news.warnings[0], "control rig")
        self.assertNotEqual(copy, rig)
        self.assertEqual(rig.animation_data.action, action)
        self.assertEqual([[tuple(it.co) for it in curve.keyframe_points] for curve in action.fcurves], before)
        self.assert_plays(copy, id, (1, 4, 9), start=1)

    def test_what_cannot_be_loaded_is_refused_and_changes_nothing(self):
        self.upload(cubic())
        self.keyreel("create", "composite", "hero/walk", "--name", "hero/twice")
        self.assertRaisesRegex(RuntimeError, "No armature", bpy.ops.keyreel.load, id="hero/walk")
        new_armature("Prop", {"Lid": ((0, 0, 0), (0, 0, 1), "", 0)})
        for id, target, text in [("hero/walk", "ARMATURE", "no bone named"), ("hero/none", "NEW", "hero/none"),
                                 ("hero/twice", "NEW", "composite, not a clip"), ("", "NEW", "ID is empty")]:
            self.assertRaisesRegex(RuntimeError, text, bpy.ops.keyreel.load, id=id, target=target)
        self.assertEqual((len(bpy.data.objects), len(bpy.data.actions)), (1, 0))

    def test_names_that_blender_cuts_or_must_quote_come_back_whole(self):
        character, name = cubic(), 'Ärm "1"\\' + "é" * 40
        character.file["nodes"][2]["name"] = name
        first = self.upload(character)
        armature = self.load()
        bend(armature, next(it.name for it in armature.pose.bones if it.name.startswith("Ärm")), 12)
        self.assertEqual(self.changed(first, self.publish()), [name + " rotation"])

    @unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
    def test_real_files_play_and_come_back_with_only_what_was_changed(self):
        for path, *flags in [("gltf/CesiumMan.glb",), ("gltf/RobotExpressive.glb", "--clip", "Wave"),
                             ("fbx/maya_anim_no_inherit_scale_7700_ascii.fbx",), ("fbx/ozz_robot.fbx",),
                             ("fbx/maya_game_sausage_7500_ascii_wiggle.fbx",), ("cmu/09_01.bvh",),
                             ("roblox/roform_ANIMATION_Jump.rbxmx",),
                             ("roblox/crunchyroll_animation_with_holes.rbxm",)]:
            with self.subTest(path):
                id = self.json("upload", CORPUS / path, "--name", "real/" + Path(path).stem, *flags)["assets"][0]["id"]
                armature = self.load(id)
                start, end = armature.animation_data.action.frame_range
                frames = [round(start + part * (end - start)) for part in (0, 0.3, 0.6, 0.9)]
                distance = DISTANCE * max(1, *armature.dimensions)
                self.assert_plays(armature, id, frames, start, distance=distance)
                self.assertEqual(self.publish(), id)
                bone = next(it for it in reversed(armature.pose.bones) if it.parent and not it.children)
                bend(armature, bone.name, frames[1])
                self.assertEqual(self.changed(id, self.publish()), [bone.name + " rotation"])
                self.assert_plays(armature, self.news.id, frames, start, distance=distance)


main()
