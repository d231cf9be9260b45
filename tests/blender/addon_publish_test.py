"""Keyreel plays what the add-on published as Blender did. Start it with run.sh."""
import contextlib
import io
import math
import re
import sys
from pathlib import Path
from unittest import mock

import bpy
from mathutils import Quaternion, Vector

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

from addon_harness import DISTANCE, AddOnTest, bend, go_to, key, main, new_arm, new_armature  # noqa: E402
from blender_scene import Z_UP_TO_Y_UP  # noqa: E402
from sample_clips import JOINTS, Character, cubic, dense, turn  # noqa: E402


def swing(armature, bone="Upper", first=1, last=13):
    key(armature.pose.bones[bone], first, rotation_quaternion=(1, 0, 0, 0))
    key(armature.pose.bones[bone], last, rotation_quaternion=Quaternion((1, 0, 1), 1.5))
    return armature


class EditTest(AddOnTest):
    def change_one_bone(self, character):
        first = self.upload(character)
        armature = self.load()
        self.assertEqual(self.publish(), first)
        bend(armature, "Spine", 12)
        second = self.publish(message="Lean in")
        self.assertEqual(self.changed(first, second), ["Spine rotation"])
        self.assertEqual([it["name"] for it in self.json("diff", first, second)["joints"]], ["Spine"])
        before, after = self.data(first), self.data(second)
        self.assertEqual(after["info"]["skeleton"], before["info"]["skeleton"])
        self.assertEqual(after["info"]["mesh"], before["info"]["mesh"])
        self.assertEqual((after["info"]["version"], after["info"]["provenance"]["message"]), (2, "Lean in"))
        for clip in (before["content"]["clip"], after["content"]["clip"]):
            del clip["tracks"]
        self.assertEqual(after["content"]["clip"], before["content"]["clip"])
        self.assert_plays(armature, second, (0, 0.2, 3.3, 11.9, 12, 12.1, 17.9, 24))
        return next(it["keys"] for it in self.clip(second)["tracks"] if it["joint"] == "Spine")

    def test_changing_one_bone_of_a_120_hz_clip_keeps_every_other_track(self):
        keys = self.change_one_bone(dense().with_face().with_events({"name": "Step", "time": 0.26}))
        self.assertLessEqual({index / 120 for index in range(121)}, set(keys["times"]))

    def test_changing_one_bone_of_a_cubic_clip_keeps_every_other_track(self):
        keys = self.change_one_bone(cubic().with_face())
        self.assertEqual((len(keys["times"]), keys["easings"]), (5, ["EASING_CUBIC"]))

    def test_a_saved_file_remembers_its_id_through_a_rename_and_each_publish_is_the_next_base(self):
        first = self.upload(cubic())
        self.load()
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "a.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "a.blend"))
        self.keyreel("mv", "hero/walk", "hero/stroll")
        armature = bpy.context.view_layer.objects.active
        bend(armature, "Arm", 6)
        second = self.publish()
        bend(armature, "Hand", 6)
        third = self.publish()
        self.assertEqual(self.changed(first, second) + self.changed(second, third), ["Arm rotation", "Hand rotation"])
        self.assertEqual((self.names(), armature.animation_data.action.keyreel.id), (["hero/stroll"], first[:-1] + "3"))

    def test_a_constraint_changes_only_the_bones_that_it_moves_and_its_removal_undoes_that(self):
        first = self.upload(dense())
        armature = self.load()
        target = bpy.data.objects.new("Target", None)
        bpy.context.scene.collection.objects.link(target)
        key(target, 0, location=(0.5, 0.2, 1.2))
        key(target, 24, location=(1, -0.3, 1.6))
        constraints = armature.pose.bones["Arm"].constraints
        constraints.new("DAMPED_TRACK").target = target
        armature.pose.bones["Leg"].constraints.new("COPY_ROTATION").influence = 0
        second = self.publish()
        self.assertEqual(self.changed(first, second), ["Arm rotation"])
        self.assert_plays(armature, second, (0, 0.2, 12, 24))
        constraints.remove(constraints[0])
        self.assertEqual(self.json("diff", first, self.publish())["joints"], [])

    def test_adding_a_control_bone_or_rolling_a_bone_keeps_the_skeleton(self):
        first = self.upload(cubic())
        armature = self.load()
        bpy.ops.object.mode_set(mode="EDIT")
        control = armature.data.edit_bones.new("Control")
        control.tail, control.use_deform = (0, 0, 1), False
        armature.data.edit_bones["Hand"].roll += 1
        bpy.ops.object.mode_set(mode="OBJECT")
        second = self.publish()
        self.assertEqual(self.changed(first, second), ["Hand rotation"])
        self.assert_plays(armature, second, (0, 5, 24))

    def test_a_key_past_the_end_lengthens_the_clip(self):
        first = self.upload(cubic())
        armature = self.load()
        bend(armature, "Arm", 36)
        second = self.publish()
        self.assertEqual((self.clip(second)["length"], self.changed(first, second)), (1.5, ["Arm rotation"]))
        self.assert_plays(armature, second, (20, 30, 36))

    def test_key_layers_go_back_as_they_came(self):
        self.upload(cubic())
        self.keyreel("edit", "hero/walk", "add-layer", "name=Fix", "key-pose", "layer=Fix", "joint=Arm", "time=0.5",
                     "translation=0,5,0")
        bend(self.load(), "Arm", 6)
        self.assertRegex(self.news.warnings[0], "key layers.*Fix")
        self.assertIn("FixArm translation", self.digests("hero/walk@2"))
        self.assertEqual(self.changed("hero/walk@2", self.publish()), ["Arm rotation"])

    def test_a_new_action_on_a_loaded_character_goes_on_its_skeleton(self):
        first = self.upload(cubic())
        armature = self.load()
        armature.animation_data.action = None
        swing(armature, "Arm")
        id = self.publish(asset="hero/wave")
        self.assertEqual(self.data(id)["info"]["skeleton"], self.data(first)["info"]["skeleton"])
        self.assert_plays(armature, id, (1, 4.5, 13), start=1)

    def test_changing_one_shape_key_keeps_every_other_curve(self):
        first = self.upload(cubic().with_face())
        self.load()
        key(bpy.data.shape_keys[0].key_blocks["Blink"], 6, value=0.9)
        second = self.publish()
        self.assertEqual(self.changed(first, second), ["Blink"])
        self.assertAlmostEqual(self.samples(second, [0.25])[0]["curves"]["Blink"], 0.9, 5)

    def test_markers_are_events_which_keep_what_a_marker_lacks(self):
        self.upload(cubic().with_events({"name": "Step", "time": 0.26, "value": "left"}, {"name": "Gone", "time": 0.3},
                                        {"name": "Swing", "time": 0.5, "duration": 0.125}))
        markers = self.load().animation_data.action.pose_markers
        self.assertEqual([(it.name, it.frame) for it in markers], [("Gone", 7), ("Step", 6), ("Swing", 12)])
        markers["Swing"].frame = 18
        markers.remove(markers["Gone"])
        timeline = bpy.context.scene.timeline_markers
        timeline.new("Hit ✓", frame=24)
        timeline.new("Elsewhere", frame=100)

        def events():
            return [(it["name"], it["time"], it["value"], it["duration"]) for it in self.clip(self.publish())["events"]]

        self.assertEqual(events(), [("Step", 0.26, "left", 0), ("Swing", 0.75, "", 0.125), ("Hit ✓", 1, "", 0)])
        bpy.context.scene.keyreel.timeline_markers = False
        self.assertEqual([it[0] for it in events()], ["Step", "Swing"])

    def test_a_clip_gains_no_event_from_markers_that_were_on_the_timeline_before_it(self):
        self.upload(cubic())
        run = self.upload(dense(), "hero/run")
        armature, timeline = self.load(), bpy.context.scene.timeline_markers
        timeline.new("Step", frame=4)
        timeline.new("Later", frame=30)
        self.assertEqual([it["name"] for it in self.clip(self.publish())["events"]], ["Step"])
        self.load("hero/run", "ARMATURE")
        self.assertEqual(self.publish(), run)
        timeline.new("Hit", frame=6)
        bend(armature, "Arm", -6)
        bend(armature, "Arm", 36)
        self.assertEqual([(it["name"], it["time"]) for it in self.clip(self.publish())["events"]], [("Hit", 0.5)])

    def test_an_edit_keeps_the_source_file_and_its_options_for_a_reimport(self):
        self.upload(cubic(), "hero/walk", "--import-uniform-scale", "2")
        bend(self.load(), "Arm", 12)
        edit = self.publish()
        self.write("clip.gltf", cubic().key("Hand", "scale", [0, 1], [[1, 1, 1], [2, 2, 2]]).text())
        self.keyreel("reimport", "hero/walk")
        self.assertEqual(self.changed(edit, "hero/walk"), ["Hand scale"])


class FaceTest(AddOnTest):
    """The armature is back on the calm clip's action, while its mesh still plays the angry one's."""

    def setUp(self):
        super().setUp()
        self.calm = self.upload(cubic().with_face(), "hero/calm")
        self.upload(cubic().with_face(), "hero/angry")
        for time in (0.5, 2):
            self.keyreel("edit", "hero/angry", "set-key", "curve=Smile", f"time={time}", "value=0.125")
        self.armature = self.load("hero/calm")
        self.face = bpy.data.shape_keys[0].animation_data
        self.own_face, body = self.face.action, self.armature.animation_data.action
        self.load("hero/angry", "ARMATURE")
        self.armature.animation_data.action = body

    def smile(self, id):
        return round(self.samples(id, [0.5])[0]["curves"]["Smile"], 5)

    def test_a_clip_keeps_its_own_face_and_length_and_says_so(self):
        bpy.data.actions.remove(bpy.data.actions["angry"])
        self.face.action.name = "Scowl"
        self.assertEqual(self.publish(), self.calm)
        self.assertRegex(self.news.warnings[0], "another clip's action, Scowl, so this clip keeps")
        self.face.action = self.own_face
        self.assertEqual((self.publish(), self.news.warnings), (self.calm, []))
        key(bpy.data.shape_keys[0].key_blocks["Smile"], 12, value=0.75)
        self.assertEqual(self.smile(self.publish()), 0.75)

    def test_a_copy_of_another_clips_face_is_published(self):
        self.face.action = self.face.action.copy()
        id = self.publish()
        self.assertEqual((self.smile(id), self.news.warnings), (0.125, []))
        self.assertEqual((self.publish(), self.news.warnings), (id, []))

    def test_a_merged_curve_is_not_keyed_into_the_other_clips_face_nor_undone_later(self):
        self.keyreel("edit", "hero/calm", "set-key", "curve=Smile", "time=0.5", "value=0.5")
        bend(self.armature, "Arm", 12)
        self.publish(conflict="MERGE")
        go_to(12)
        self.assertAlmostEqual(bpy.data.shape_keys[0].key_blocks["Smile"].value, 0.125, 5)
        self.face.action = self.own_face
        self.assertEqual(self.smile(self.publish()), 0.5)

    def test_a_new_action_takes_the_face_that_plays_and_says_so(self):
        self.armature.animation_data.action = None
        swing(self.armature, "Arm", 0, 24)
        id = self.publish(asset="hero/wave")
        self.assertRegex(self.news.warnings[0], "another clip's action, angry .*part of this clip too")
        self.assertEqual((self.smile(id), self.publish(), self.news.warnings), (0.125, id, []))


class SizeTest(AddOnTest):
    def test_a_clip_over_the_limit_warns_at_load_and_its_refusal_names_the_setting(self):
        self.start_server(".small", "--max-request", "4MiB")

        def take(name, seconds):
            character, times = Character(), [index / 120 for index in range(120 * seconds + 1)]
            for joint in JOINTS:
                character.key(joint, "rotation", times, [turn((1, 2, 3), 40 * math.sin(t)) for t in times])
            id = self.upload(character, name)
            with mock.patch("keyreel_blender.payload.USUAL_LIMIT", 4 << 20):
                self.load(id)
            return id

        # A key is about 50 bytes, and 68 with its time: 3.4 MiB, or 4.7.
        self.assertEqual(take("hero/fits", 120), self.publish())
        take("hero/long", 175)
        self.assertRegex(self.news.warnings[0], "about 5 MiB.*max_request")
        for operator in (bpy.ops.keyreel.publish, bpy.ops.keyreel.preview):
            self.assertRaisesRegex(RuntimeError, "raise the max_request setting, or cut it", operator)


class OwnRigTest(AddOnTest):
    def test_a_rigify_human_keyed_on_its_ik_controls_is_within_a_tenth_of_a_millimetre(self):
        with contextlib.redirect_stdout(io.StringIO()):
            bpy.ops.preferences.addon_enable(module="rigify")
            bpy.ops.object.armature_human_metarig_add()
            bpy.ops.pose.rigify_generate()
        rig = bpy.context.view_layer.objects.active
        # The right hand reaches too far, which stretches its arm.
        moves = {"hand_ik.L": (-0.2, -0.25, 0.1), "hand_ik.R": (-0.3, 0, 0.4), "foot_ik.L": (0.05, -0.3, 0.3),
                 "foot_ik.R": (0, 0.2, 0.15)}
        for name, move in moves.items():
            bone = rig.pose.bones[name]
            key(bone, 1, location=(0, 0, 0), rotation_quaternion=(1, 0, 0, 0))
            key(bone, 13, location=move, rotation_quaternion=Quaternion((1, 0.5, 0), 0.6))
        id = self.publish(asset="hero/reach")
        deform = [bone for bone in rig.pose.bones if bone.bone.use_deform]
        content = self.data(id)["content"]
        parents = {it["name"]: it["parent"] for it in content["skeleton"]["joints"]}
        self.assertEqual(sorted(parents), sorted(bone.name for bone in deform))
        self.assertEqual([name for name in parents if not parents[name]], ["DEF-spine"])
        self.assertEqual((parents["DEF-upper_arm.L"], parents["DEF-thigh.R"]), ("DEF-shoulder.L", "DEF-spine"))
        self.assert_plays(rig, id, range(1, 14), start=1)
        self.assertGreater((rig.pose.bones["DEF-hand.L"].head - rig.data.bones["DEF-hand.L"].head_local).length, 0.3)
        self.assertGreater(rig.pose.bones["DEF-forearm.R"].matrix.to_scale().y, 1.05)

        # Tails show the stretch.
        for joint in self.samples(id, [0.5])[0]["joints"]:
            bone, rotation = rig.pose.bones[joint["name"]], Quaternion(joint["rotation"][3:] + joint["rotation"][:3])
            tail = Vector(joint["position"]) + rotation @ Vector((0, bone.bone.length * joint["scale"][1], 0))
            self.assertLess((tail - Z_UP_TO_Y_UP @ bone.tail).length, DISTANCE, bone.name)

        key(rig.pose.bones["foot_ik.L"], 7, location=(0, 0, 0.4))
        changed = self.changed(id, self.publish())
        self.assertIn("DEF-shin.L rotation", changed)
        self.assertEqual([it for it in changed if not re.match(r"DEF-(thigh|shin|foot|toe)\.L", it)], [])

    def test_curves_of_every_kind_play_the_same_between_frames(self):
        armature = swing(new_arm())
        lower, hand = armature.pose.bones["Lower"], armature.pose.bones["Hand"]
        lower.rotation_mode = "YXZ"
        key(lower, 1, rotation_euler=(0, 0, 0))
        key(lower, 13, rotation_euler=(0.5, 2 * math.pi, 0.2))
        for frame in (1, 4, 7):
            key(hand, frame, location=(0.1 * (frame == 4), 0, 0), rotation_quaternion=Quaternion((0, 0, 1), frame / 4))
        for curve in armature.animation_data.action.fcurves:
            if curve.data_path == hand.path_from_id("location"):
                curve.modifiers.new("CYCLES")
            if curve.data_path == hand.path_from_id("rotation_quaternion"):
                curve.keyframe_points[0].interpolation, curve.keyframe_points[1].interpolation = "CONSTANT", "BACK"
        id = self.publish(asset="hero/reach")
        self.assert_plays(armature, id, [1 + step * 0.375 for step in range(33)], start=1)
        clip = self.clip(id)
        self.assertEqual((clip["length"], clip["firstFrame"], clip["frameRate"]["numerator"]), (0.5, "1", 24))
        self.assertEqual([len(it["keys"]["times"]) for it in clip["tracks"] if it["joint"] == "Upper"], [2])

    def test_a_manual_range_cuts_the_action_and_widening_it_brings_the_rest(self):
        armature = swing(new_arm())
        action = armature.animation_data.action
        action.use_frame_range, action.frame_start, action.frame_end = True, 4, 7
        self.assertEqual(self.clip(self.publish(asset="hero/reach"))["length"], 0.125)
        action.frame_end = 13
        self.assert_plays(armature, self.publish(), (4, 6, 10, 13), start=4)

    def test_drivers_of_bones_and_shape_keys_are_evaluated(self):
        armature = new_arm()
        key(armature.pose.bones["Upper"], 1, location=(0, 0, 0))
        key(armature.pose.bones["Upper"], 13, location=(0.4, 0, 0))
        mesh = bpy.data.objects.new("Sleeve", bpy.data.meshes.new("Sleeve"))
        mesh.data.from_pydata([(0, 0, 0)], [], [])
        mesh.modifiers.new("Armature", "ARMATURE").object = armature
        bpy.context.scene.collection.objects.link(mesh)
        _, bulge, crease, _ = [mesh.shape_key_add(name=name) for name in ("Basis", "Bulge", "Crease", "Unused")]
        key(crease, 1, value=0)
        key(crease, 7, value=0.5)
        for curve in (bulge.driver_add("value"), armature.pose.bones["Hand"].driver_add("location", 2)):
            target = curve.driver.variables.new().targets[0]
            target.id, target.data_path = armature, 'pose.bones["Upper"].location[0]'
            curve.driver.expression = "2 * var"
        mesh.hide_viewport = True
        id = self.publish(asset="hero/reach")
        self.assertTrue(mesh.hide_viewport)
        self.assert_plays(armature, id, (1, 4, 13), start=1)
        self.assertGreater(armature.pose.bones["Hand"].location.z, 0.79)
        for sample, (bulging, creasing) in zip(self.samples(id, [0, 0.25, 0.5]), [(0, 0), (0.4, 0.5), (0.8, 0.5)]):
            self.assertEqual({name: round(value, 5) for name, value in sample["curves"].items()},
                             {"Bulge": bulging, "Crease": creasing})

    def test_ik_is_baked_as_finely_as_asked_without_its_target_or_losing_an_unkeyed_pose(self):
        armature = new_armature("Arm", {"Upper": ((0, 0, 1), (0.3, 0.05, 1), "", 0),
                                        "Goal": ((0.6, 0, 1), (0.7, 0, 1), "", 0),
                                        "Lower": ((0.3, 0.05, 1), (0.6, 0, 1), "Upper", 0)})
        armature.data.bones["Goal"].use_deform = False
        ik, goal = armature.pose.bones["Lower"].constraints.new("IK"), armature.pose.bones["Goal"]
        ik.target, ik.subtarget = armature, "Goal"
        key(goal, 1, location=(0, -0.05, 0))
        key(goal, 5, location=(0.2, -0.3, 0.1))
        go_to(3)
        goal.location = (0, 0, 0.25)
        bpy.context.scene.keyreel.substeps = 4
        id = self.publish(asset="hero/reach")
        bpy.context.view_layer.update()
        self.assertEqual((tuple(goal.location), bpy.context.scene.frame_current), ((0, 0, 0.25), 3))
        self.assertEqual(len(bpy.data.scenes), 1)
        self.assertEqual(list(self.rest(id)), ["Upper", "Lower"])
        self.assert_plays(armature, id, (1, 1.25, 2.5, 5), start=1)

    def test_a_driver_that_reads_the_scene_gets_each_frame_and_the_playhead_goes_back(self):
        armature, scene = swing(new_arm()), bpy.context.scene
        driver = armature.pose.bones["Hand"].driver_add("location", 2).driver
        target = driver.variables.new().targets[0]
        target.id_type = "SCENE"
        target.id, target.data_path, driver.expression = scene, "frame_current", "var / 20"
        go_to(40)
        id = self.publish(asset="hero/reach")
        self.assertEqual(scene.frame_current, 40)
        self.assert_plays(armature, id, (1, 5, 13), start=1)
        self.assertAlmostEqual(armature.pose.bones["Hand"].location.z, 0.65, 5)

    def test_the_objects_own_motion_and_the_nla_are_included(self):
        armature = swing(new_arm(), "Lower")
        data = armature.animation_data
        data.nla_tracks.new().strips.new("Base", 1, data.action)
        data.action = None
        key(armature, 1, location=(1, 0, 0), rotation_euler=(0, 0, 0))
        key(armature, 9, location=(1, 2, 0), rotation_euler=(0, 0, 1))
        self.assert_plays(armature, self.publish(asset="hero/reach"), (1, 5, 9, 13), start=1)

    def test_a_new_deform_bone_joins_the_skeleton(self):
        armature = swing(new_arm())
        self.publish(asset="hero/reach")
        bpy.ops.object.mode_set(mode="EDIT")
        finger = armature.data.edit_bones.new("Finger")
        finger.head, finger.tail, finger.parent = (0.7, 0, 1), (0.8, 0, 1), armature.data.edit_bones["Hand"]
        bpy.ops.object.mode_set(mode="OBJECT")
        id = self.publish()
        self.assertIn("Finger", self.rest(id))
        self.assert_plays(armature, id, (1, 5, 13), start=1)

    def test_what_cannot_be_published_is_refused_and_stores_nothing(self):
        armature = new_arm()
        self.assertRaisesRegex(RuntimeError, "no action", bpy.ops.keyreel.publish, asset="hero/a")
        swing(armature)
        self.assertRaisesRegex(RuntimeError, "no name", bpy.ops.keyreel.publish)
        self.assertRaisesRegex(RuntimeError, "hero//a", bpy.ops.keyreel.publish, asset="hero//a")
        armature.data.pose_position = "REST"
        self.assertRaisesRegex(RuntimeError, "Rest Position", bpy.ops.keyreel.publish, asset="hero/a")
        self.assertEqual(self.names(), [])


main()
