"""Settings, composed assets and cooking, from the command line."""
import json
import re
import unittest

from harness import ROOT, ProgramTest, bvh


class Assets(ProgramTest):
    def setUp(self):
        super().setUp()
        self.upload("hero/walk", 100)
        self.upload("hero/run", 300)

    def upload(self, name, reach, frames=11):
        self.keyreel("upload", self.write("take.bvh", bvh(reach, frames)), "--name", name)

    def shown(self, source):
        return self.json("inspect", source)["clips"][0]


class Settings(Assets):
    def test_every_setting_is_stored_shown_and_documented(self):
        self.keyreel("create", "pose-asset", "hero/run", "--name", "hero/poses")
        self.keyreel("set", "hero/skeletons/walk", "retarget_poses.tall=hero/run")
        values = {
            "loop": True, "priority": "idle", "root_joint": "Arm", "interpolation": "step", "rate_scale": -2,
            "additive_anim_type": "mesh_space", "ref_pose_type": "anim_frame", "ref_pose_seq": "hero/run@1",
            "ref_frame_index": 3, "enable_root_motion": True, "root_motion_root_lock": "zero", "force_root_lock": True,
            "use_normalized_root_motion_scale": False, "retarget_source": "tall",
            "retarget_source_asset": "keyreel://2@2", "preview_pose_asset": "hero/poses@1",
            "asset_user_data": {"by": "é"}, "meta_data": {"surface": "gravel"},
            "platform_target_frame_rate": {"mobile": 15}, "allow_frame_stripping": False,
            "variable_frame_stripping_settings": {"default": 3}, "strip_anim_data_on_dedicated_server": "strip",
            "bone_compression_settings": "small", "curve_compression_settings": "precise",
            "compression_error_threshold_scale": 10, "do_not_override_compression": True}
        assignments = [f"{name}={it if isinstance(it, str) else json.dumps(it)}" for name, it in values.items()]
        self.assertEqual(self.keyreel("set", "hero/walk", *assignments)[1], "")
        self.keyreel("get", "hero/walk", "-o", "walk.keyreel")
        self.keyreel("get", "hero/walk", "-o", "walk.glb")
        self.keyreel("upload", "walk.glb", "--name", "hero/copy")
        self.upload("hero/walk", 120)
        for source in "hero/walk@2", "walk.keyreel", "hero/copy", "hero/walk@3":
            shown = self.shown(source)
            self.assertEqual({name: shown[name] for name in values}, values, source)
        self.assertFalse(self.shown("hero/walk@1")["loop"])
        page, listing = (ROOT / "docs/properties.md").read_text(), self.keyreel("inspect", "hero/walk")[0]
        proto = (ROOT / "proto/keyreel/v1/settings.proto").read_text()
        for name in re.findall(r" (\w+) = \d+", proto.split("message ClipSettings")[1].split("\n}")[0]):
            self.assertIn(f"`{name}`", page)
            self.assertIn("\n" + name, listing)

    def test_a_refused_change_makes_no_version(self):
        self.fails(2, "The nearest is rate_scale", "set", "hero/walk", "loop=true", "rate_scael=2")
        self.fails(2, "sequence_length is read-only", "set", "hero/walk", "sequence_length=2")
        self.fails(4, "hero/gone", "set", "hero/walk", "ref_pose_seq=hero/gone")
        self.fails(1, "cycle", "set", "hero/walk", "ref_pose_seq=hero/walk")
        self.fails(2, "say where the result goes", "set", "take.bvh", "loop=true")
        self.assertEqual(len(self.json("log", "hero/walk")["versions"]), 1)

    def test_a_saved_retarget_source_is_updated_and_cleared(self):
        def saved():
            shown = self.shown("hero/walk")
            return shown["retarget_source_asset"], len(shown["retarget_source_asset_reference_pose"])
        self.keyreel("set", "hero/walk", "retarget_source_asset=hero/skeletons/walk")
        self.keyreel("set", "hero/skeletons/walk", "sockets.Hat.joint=Hips")
        self.assertEqual(saved(), ("keyreel://2@1", 3))
        self.keyreel("update", "hero/walk")
        self.assertEqual(saved(), ("keyreel://2@2", 3))
        self.keyreel("set", "hero/walk", "retarget_source_asset=")
        self.assertEqual(saved(), (None, 0))

    def test_a_curve_drives_the_preview_pose_asset_only_in_a_preview(self):
        self.keyreel("create", "pose-asset", "hero/run", "--name", "hero/poses")
        self.upload("hero/still", 0)
        self.keyreel("edit", "hero/still", "set-track", "curve=pose10", "times=0,1", "values=0,1")
        self.keyreel("set", "hero/still", "preview_pose_asset=hero/poses")
        self.assertEqual((self.reach("hero/still"), self.reach("hero/still", "--preview")), (0, 300))

    def test_an_aim_offset_blends_samples_that_are_additive_in_mesh_space(self):
        self.fails(1, "additive", "create", "aim-offset-1d", "hero/walk", "--name", "hero/aim")
        for name in "walk", "run":
            self.keyreel("set", f"hero/{name}", "additive_anim_type=mesh_space", "--name", f"hero/{name}-added")
        for kind in "aim-offset-1d", "aim-offset-2d":
            self.keyreel("create", kind, "hero/walk-added", "hero/run-added", "--name", f"hero/{kind}")
            self.assertEqual(self.reach(f"hero/{kind}", "--param", "x=0.5", "--over", "hero/walk"), 300)

    def test_a_file_is_set_and_composed_without_a_server(self):
        self.server.kill()
        self.keyreel("set", "take.bvh", "force_root_lock=true", "-o", "locked.keyreel")
        self.assertEqual(self.reach("locked.keyreel"), 0)
        self.keyreel("create", "composite", "locked.keyreel", "take.bvh", "-o", "combo.keyreel")
        self.assertEqual((self.shown("combo.keyreel")["duration"], self.reach("combo.keyreel")), (2, 300))

    def test_root_motion_on_hips_that_tilt_is_warned_of_until_a_root_is_added(self):
        self.assertEqual(self.keyreel("set", "hero/walk", "enable_root_motion=true")[1], "")
        self.write("lean.bvh", "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\n"
                   "CHANNELS 4 Xposition Yposition Zposition Xrotation\n"
                   "End Site\n{\nOFFSET 0 50 0\n}\n}\nMOTION\nFrames: 2\nFrame Time: 1\n0 90 0 0\n0 90 100 10\n")
        self.keyreel("upload", "lean.bvh", "--name", "hero/lean")
        self.assertRegex(self.keyreel("set", "hero/lean", "enable_root_motion=true", "--dry-run")[1],
                         '^warning: .*"Hips", tilts by up to 10 degrees.*add-root')
        self.keyreel("edit", "hero/lean", "add-root")
        self.assertEqual(self.keyreel("set", "hero/lean", "loop=true", "enable_root_motion=true")[1], "")
        travelled = self.json("play", "hero/lean", "--duration", "10")["root_motion"]["position"]
        self.assertEqual([round(it, 3) for it in travelled], [0, 0, 10])

    def test_a_rooted_skeleton_starts_with_the_sockets_and_then_keeps_its_own(self):
        def sockets_once_rooted(clip):
            self.keyreel("edit", clip, "add-root")
            return [it["name"] for it in self.json("sample", clip, "--times", "0")["samples"][0]["sockets"]]
        self.keyreel("set", "hero/skeletons/walk", "sockets.Hat.joint=Hips")
        self.assertEqual(sockets_once_rooted("hero/walk"), ["Hat"])
        self.keyreel("set", "hero/skeletons/walk", "sockets.Grip.joint=Arm")
        self.assertEqual(sockets_once_rooted("hero/run"), ["Hat"])

    def test_mirroring_swaps_markers_that_are_named_by_one_letter(self):
        self.keyreel("edit", "hero/walk", "add-event", "name=L", "time=0.25", "kind=sync",
                     "add-event", "name=R", "time=0.75", "kind=sync", "mirror")
        self.assertEqual([(it["name"], it["time"]) for it in self.shown("hero/walk")["events"]],
                         [("R", 0.25), ("L", 0.75)])

    def test_a_stepped_clip_is_exported_as_steps(self):
        self.keyreel("set", "hero/walk", "interpolation=step")
        for name, options in ("a.fbx", []), ("a.rbxm", ["--rig", "hero/walk"]), ("a.glb", []):
            self.keyreel("get", "hero/walk", "-o", name)
            hips = self.json("sample", name, "--times", "0.38", *options)["samples"][0]["joints"][0]
            self.assertAlmostEqual(hips["position"][0], 0.3, 5, name)

    def test_a_reimport_turns_options_off_with_an_empty_value(self):
        self.keyreel("upload", "take.bvh", "--name", "hero/run", "--custom-sample-rate", "5",
                     "--material-curve-suffixes", "_mat")
        self.assertEqual(self.shown("hero/run")["number_of_sampled_frames"], 5)
        self.keyreel("reimport", "hero/run", "--custom-sample-rate", "", "--material-curve-suffixes", "")
        self.assertEqual(self.shown("hero/run")["number_of_sampled_frames"], 10)

    def test_a_file_is_read_as_what_its_content_says(self):
        for extension in "glb", "fbx", "bvh", "keyreel", "krc":
            self.keyreel("get", "hero/run", "-o", "run." + extension)
            for name in "run.bin", "run.rbxm":
                self.assertEqual(self.reach(self.write(name, (self.folder / f"run.{extension}").read_bytes())), 300)
        self.fails(1, "does not know .bin files", "inspect", self.write("run.bin", "something else"))

    def test_sockets_and_retargeting_modes_belong_to_the_skeleton(self):
        self.keyreel("set", "hero/skeletons/walk", "sockets.Hat.joint=Hips", "sockets.Hat.offset.translation=0,2,0")
        socket = self.json("sample", "hero/walk", "--times", "1")["samples"][0]["sockets"][0]
        self.assertEqual((socket["name"], socket["position"]), ("Hat", [1, 2, 0]))
        self.keyreel("set", "hero/skeletons/walk", "retarget_modes.Hips=skeleton", "--name", "hero/statue")
        self.assertEqual((self.reach("hero/walk"), self.reach("hero/walk", "--on", "hero/statue")), (100, 0))


class Composed(Assets):
    def test_json_goes_out_is_edited_and_comes_back(self):
        self.keyreel("create", "blend-space-1d", "hero/walk", "hero/run", "--name", "hero/gait")
        self.keyreel("get", "hero/gait", "-o", "gait.json")
        self.assertEqual(self.json("upload", "gait.json", "--name", "hero/gait")["assets"][0]["outcome"], "unchanged")
        gait = json.loads((self.folder / "gait.json").read_text())
        self.assertEqual(gait["blend_space"]["samples"][1]["clip"], "hero/run@1")
        gait["blend_space"]["axes"][0].update(name="speed", max=4)
        gait["blend_space"]["samples"][1]["x"] = 4
        self.write("gait.json", json.dumps(gait, indent=1).replace("\n", "\r\n").encode("utf-16"))
        self.keyreel("upload", "gait.json", "--name", "hero/gait")
        self.assertEqual(self.reach("hero/gait", "--param", "speed=1"), 150)
        self.fails(2, '"speed"', "sample", "hero/gait", "--param", "x=1")
        self.fails(1, "duplicate", "set", "hero/gait", "samples.1.x=0")

    def test_deps_shows_a_pin_that_is_behind_and_update_moves_it(self):
        self.keyreel("create", "composite", "hero/run", "hero/walk", "--name", "hero/combo")
        self.upload("hero/walk", 150)
        users = self.json("deps", "hero/walk")["dependents"]
        self.assertEqual([(it["name"], it["behind"]) for it in users], [("hero/combo", True)])
        self.keyreel("update", "hero/combo", "--dry-run")
        self.assertEqual(self.reach("hero/combo"), 100)
        self.assertIn("hero/walk: from", self.keyreel("update", "hero/combo")[1])
        self.assertEqual(self.reach("hero/combo"), 150)
        self.assertFalse(any(it["behind"] for it in self.json("deps", "hero/combo")["uses"]))
        self.keyreel("set", "hero/skeletons/walk", "sockets.Hat.joint=Hips")
        self.assertIn("followed without a new one", self.keyreel("update", "hero/combo")[1])

    def body(self, source):
        self.keyreel("get", source, "-o", "body.json")
        return json.loads((self.folder / "body.json").read_text())

    def test_an_index_means_one_event_throughout_a_command(self):
        self.keyreel("create", "montage", "hero/walk", "hero/run", "--name", "hero/attack")
        for assignments, expected in (("events.0.name=a events.0.time=1 events.1.name=b events.1.time=2", "a1 b2"),
                                      ("events.1.time=0 events.1.name=c", "c0 a1")):
            self.keyreel("set", "hero/attack", *assignments.split())
            self.assertEqual(" ".join(f"{it['name']}{it['time']:g}" for it in self.shown("hero/attack")["events"]),
                             expected)

    def test_a_named_entry_is_picked_by_its_index_too_and_a_new_one_is_announced(self):
        self.keyreel("create", "montage", "hero/walk", "hero/run", "--name", "hero/attack")
        self.assertEqual(self.keyreel("set", "hero/attack", "sections.1.next=walk")[1], "")
        self.assertIn('Added "late" to sections', self.keyreel("set", "hero/attack", "sections.late.time=1.5")[1])
        self.keyreel("set", "hero/attack", 'sections.2={"time": 1.25}', "sections.3.name=last", "sections.3.time=1.75",
                     "meta_data.by=me", "meta_data.0=zero")
        self.assertEqual([(it["name"], it.get("next", "")) for it in self.body("hero/attack")["montage"]["sections"]],
                         [("walk", "run"), ("run", "walk"), ("late", ""), ("last", "")])
        self.assertEqual(self.shown("hero/attack")["meta_data"], {"by": "me", "0": "zero"})
        self.fails(2, "none of its 4 entries", "set", "hero/attack", "sections.7.next=run")
        self.keyreel("create", "blend-space-1d", "hero/walk", "hero/run", "--name", "hero/gait",
                     "--set", "axes.0.max=7")
        self.assertEqual([(it["name"], it["max"]) for it in self.body("hero/gait")["blend_space"]["axes"]], [("x", 7)])

    def test_a_section_or_event_that_could_never_play_is_refused(self):
        self.keyreel("create", "montage", "hero/walk", "hero/run", "--name", "hero/attack")
        self.fails(1, '"wlak" starts at 0 s, as "walk" does', "set", "hero/attack", "sections.wlak.next=walk")
        self.fails(1, '"two" starts at 1 s, as "run" does', "set", "hero/attack", "sections.two.time=1")
        self.fails(1, "at 99 s, past the end at 2 s", "set", "hero/attack", "sections.late.time=99")
        self.fails(1, "at 99 s, past the end at 2 s", "set", "hero/attack", "events.0.name=a", "events.0.time=99")
        self.keyreel("edit", "hero/walk", "trim", "from=0", "to=0", "--name", "hero/still")
        self.keyreel("create", "montage", "hero/still", "hero/walk", "--name", "hero/start")

    def test_parts_with_the_same_content_keep_their_own_names(self):
        self.keyreel("set", "hero/walk", "loop=", "--name", "hero/copy")
        self.keyreel("create", "montage", "hero/walk", "hero/copy", "--name", "hero/twice")
        self.assertEqual([it["name"] for it in self.body("hero/twice")["montage"]["sections"]], ["walk", "copy"])

    def test_updates_settle_when_a_clip_is_previewed_with_poses_made_from_it(self):
        def versions_after_updates():
            for name in ["hero/poses", "hero/walk"] * 3:
                self.keyreel("update", name)
            return [len(self.json("log", name)["versions"]) for name in ("hero/poses", "hero/walk")]
        self.keyreel("create", "pose-asset", "hero/walk", "--name", "hero/poses")
        self.keyreel("set", "hero/walk", "preview_pose_asset=hero/poses")
        self.assertEqual(versions_after_updates(), [2, 3])
        self.upload("hero/walk", 150)
        self.assertEqual(versions_after_updates(), [3, 5])
        self.assertEqual(self.reach("hero/poses", "--param", "pose10=1"), 150)
        self.assertEqual(self.shown("hero/walk")["preview_pose_asset"], "hero/poses@3")

    def test_play_says_when_it_finished_whatever_the_step(self):
        self.keyreel("create", "montage", "hero/walk", "hero/run", "--name", "hero/attack")
        self.keyreel("create", "blend-space-1d", "hero/walk", "hero/run", "--name", "hero/gait")
        for step in "0.3", "5":
            for source in (["hero/attack", "--section", "run"], ["hero/walk"],
                           ["hero/gait", "--no-loop", "--param", "x=0.5"]):
                self.assertIn("Finished after 1.000 s",
                              self.keyreel("play", *source, "--step", step, "--duration", "9")[0])

    def test_only_a_childs_mapping_table_can_be_set(self):
        self.keyreel("create", "montage", "hero/walk", "--name", "hero/attack")
        self.keyreel("create", "child-montage", "hero/attack", "--name", "hero/child")
        self.keyreel("set", "hero/child", "asset_mapping_table.hero/walk=hero/run")
        self.assertEqual(self.reach("hero/child"), 300)
        shown = self.shown("hero/child")
        self.assertEqual(shown["parent_asset"], "hero/attack@1")
        self.assertEqual(shown["asset_mapping_table"], [{"source": "hero/walk@1", "target": "hero/run@1"}])
        self.fails(1, "only a child montage's asset_mapping_table", "set", "hero/child", "loop=true")
        self.fails(2, "only a child montage's asset_mapping_table", "set", "hero/child", "blend_in=1")
        self.fails(2, "parent_asset is read-only", "set", "hero/child", "parent_asset=hero/attack")
        self.keyreel("set", "hero/child", "asset_mapping_table.hero/walk=")
        self.assertEqual(self.reach("hero/child"), 100)

    def test_it_bakes_on_request_and_for_a_format_that_cannot_hold_it(self):
        self.keyreel("create", "blend-space-1d", "hero/walk", "hero/run", "--name", "hero/gait")
        self.keyreel("bake", "hero/gait", "--param", "x=0.25", "--name", "hero/jog")
        self.assertEqual(self.reach("hero/jog"), 150)
        self.assertIn("baked to a plain clip", self.keyreel("get", "hero/gait", "-o", "gait.fbx")[1])
        self.assertEqual(self.reach("gait.fbx"), 100)

    def test_play_prints_events_sections_states_and_root_motion(self):
        self.keyreel("set", "hero/run", "enable_root_motion=true")
        self.keyreel("create", "montage", "hero/walk", "hero/run", "--name", "hero/attack", "--set",
                     "sections.run.next=run", "--set", 'events=[{"name": "dust", "time": 1.25, "duration": 0.5}]')
        for step in "0.01", "0.7":
            played = self.json("play", "hero/attack", "--duration", "3", "--step", step)
            self.assertEqual([(it["kind"], round(it["time"], 6)) for it in played["events"]],
                             [("begin", 1.25), ("end", 1.75), ("begin", 2.25), ("end", 2.75)])
            self.assertAlmostEqual(played["root_motion"]["position"][0], 6, 5)
            self.assertEqual([(it["name"], round(it["time"], 6)) for it in played["changes"]],
                             [("walk", 0), ("run", 1)])
        self.assertIn("Root motion: -3.0000", self.keyreel("play", "hero/run", "--speed", "-1")[0])
        self.keyreel("create", "animation-blueprint", "hero/walk", "hero/run", "--name", "hero/graph")
        played = self.json("play", "hero/graph", "--duration", "2", "--param", "state=1@0.9")
        self.assertEqual([(it["name"], it["time"]) for it in played["changes"]], [("walk", 0), ("run", 0.9)])
        self.assertAlmostEqual(played["root_motion"]["position"][0], 3, 5)


class Cooking(Assets):
    def test_get_and_compress_take_a_platform_and_the_projects_presets(self):
        self.keyreel("project", "hero", "platforms.watch.frame_stripping=true", "bone_presets.rough.max_error=0.01")
        self.keyreel("set", "hero/walk", "bone_compression_settings=rough")
        self.keyreel("get", "hero/walk", "--platform", "watch", "-o", "walk.krc")
        self.assertAlmostEqual(self.reach("walk.krc"), 100, delta=1)
        self.assertEqual(self.reach("hero/run", "--platform", "watch"), 300)
        report = self.json("compress", "hero/walk", "--platform", "watch", "-o", "small.krc")
        self.assertEqual((report["frames"], report["bound"]), (6, 0.01))
        self.assertEqual(self.json("compress", "hero/walk", "--max-error", "0.002", "-o", "small.krc")["bound"], 0.002)
        self.fails(4, '"watch"', "get", "hero/walk", "--platform", "wtach", "-o", "walk.krc")
        self.fails(2, "The nearest is max_error", "project", "hero", "bone_presets.rough.max_eror=1")

    def test_a_server_keeps_the_base_of_an_additive_that_it_keeps(self):
        self.keyreel("set", "hero/walk", "strip_anim_data_on_dedicated_server=strip")
        self.keyreel("set", "hero/run", "additive_anim_type=local_space", "ref_pose_type=anim_scaled",
                     "ref_pose_seq=hero/walk")
        self.keyreel("create", "animation-blueprint", "hero/walk", "hero/run", "--name", "hero/graph")
        joints = self.json("sample", "hero/graph", "--platform", "server", "--times", "0.5")["samples"][0]["joints"]
        self.assertAlmostEqual(joints[0]["position"][0], 1.5 - 0.5, 3)

    def test_get_compresses_by_the_clips_preset_and_a_composed_asset_only_once(self):
        self.keyreel("project", "hero", "bone_presets.rough.max_error=0.01")
        self.keyreel("set", "hero/walk", "bone_compression_settings=rough")
        self.assertIn("within 0.01 m", self.keyreel("get", "hero/walk", "-o", "walk.krc")[1])
        self.assertIn("within 0.001 m",
                      self.keyreel("set", "take.bvh", "bone_compression_settings=small", "-o", "small.krc")[1])
        self.keyreel("get", "hero/walk", "-o", "walk.keyreel")
        self.assertIn('"rough" is not known here', self.keyreel("convert", "walk.keyreel", "-o", "walk.krc")[1])
        self.write("wobble.bvh", bvh(100, 11).replace("\n30.0 ", "\n30.4 "))
        self.keyreel("upload", "wobble.bvh", "--name", "hero/walk")
        self.keyreel("create", "composite", "hero/walk", "--name", "hero/combo")
        self.assertIn("within 0.0001 m", self.keyreel("get", "hero/combo", "--platform", "console", "-o", "a.krc")[1])
        hips = self.json("sample", "a.krc", "--times", "0.3")["samples"][0]["joints"][0]
        self.assertAlmostEqual(hips["position"][0], 0.304, delta=0.0001)
        self.assertIn("from cooked clips", self.keyreel("get", "hero/combo", "--platform", "console", "-o", "a.glb")[1])

    def test_recompress_changes_presets_but_no_keys_and_skips_what_is_marked(self):
        self.keyreel("set", "hero/run", "do_not_override_compression=true")
        before = self.json("sample", "hero/walk", "--times", "0.37")
        self.fails(4, '"small"', "recompress", "hero", "--preset", "tiny")
        self.keyreel("recompress", "hero", "--preset", "small", "--dry-run")
        self.assertEqual(self.shown("hero/walk")["bone_compression_settings"], "default")
        for outcome in "changed", "unchanged":
            assets = self.json("recompress", "hero", "--preset", "small")["assets"]
            self.assertEqual([it["outcome"] for it in assets], ["skipped", outcome])
        self.assertEqual([self.shown(name)["bone_compression_settings"] for name in ("hero/walk", "hero/run")],
                         ["small", "default"])
        self.assertEqual(self.json("sample", "hero/walk", "--times", "0.37"), before)
        self.keyreel("reimport", "hero/walk")


if __name__ == "__main__":
    unittest.main()
