"""The add-on among other people: searching, previews, live IDs, conflicts and tokens. Start it with run.sh."""
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

from addon_harness import AddOnTest, bend, jobs, key, live, main, settings  # noqa: E402
from harness import wait_until  # noqa: E402
from sample_clips import cubic, dense  # noqa: E402


def run_timers(condition):
    """Does what a window's event loop would, until `condition` holds."""
    def step():
        bpy.context.view_layer.update()
        live.tick()
        jobs.poll()
        return condition()
    wait_until(step)


class SharingTest(AddOnTest):
    def test_a_search_lists_clips_and_picking_one_chooses_what_loads(self):
        self.upload(cubic(), "hero/walk")
        self.upload(dense(), "hero/walk fast")
        self.upload(dense(), "hero/jump")
        window = bpy.context.window_manager.keyreel
        bpy.ops.keyreel.search(query="walk")
        self.assertEqual([(it.name, it.version, it.duration) for it in window.hits],
                         [("hero/walk fast", 1, 1), ("hero/walk", 1, 1)])
        window.hit = 1
        self.assertEqual(self.load("").animation_data.action.keyreel.asset, "hero/walk")

    def test_a_preview_has_the_edit_and_the_mesh_and_makes_no_version(self):
        first = self.upload(cubic().with_face())
        armature = self.load()
        bend(armature, "Arm", 12)
        bpy.ops.keyreel.preview()
        id = self.news.id
        self.assertRegex(id, "^keyreel://preview/")
        self.assertEqual(self.changed(first, id), ["Arm rotation"])
        self.assertEqual(self.data(id)["content"]["mesh"], self.data(first)["content"]["mesh"])
        self.assertEqual(len(self.json("log", "hero/walk")["versions"]), 1)
        bpy.context.scene.keyreel.preview_mesh = False
        bpy.ops.keyreel.preview()
        self.assertNotIn("mesh", self.data(self.news.id)["content"])
        self.assertEqual(self.changed(id, self.publish()), [])
        self.assert_plays(self.load(id), id, (0, 12))
        self.assertRaisesRegex(RuntimeError, "no name", bpy.ops.keyreel.publish)

    def test_a_watcher_on_a_live_id_sees_each_change(self):
        for character in (dense(), cubic()):
            first = self.upload(character)
            armature = self.load()
            bpy.ops.keyreel.go_live()
            id = self.news.id
            watch = self.start("keyreel", "watch", id, "-o", "seen.keyreel", "--json")
            self.assertEqual(json.loads(watch.stdout.readline())["version"], 1)
            bend(armature, "Arm", 12)
            run_timers(lambda: self.data(id)["info"]["version"] == 2)
            self.assertEqual(json.loads(watch.stdout.readline())["version"], 2)
            self.assertEqual([it["name"] for it in self.json("diff", first, "seen.keyreel")["joints"]], ["Arm"])
            self.assertEqual(self.changed(first, id), ["Arm rotation"])
            armature.animation_data.action.pose_markers.new("Step").frame = 6
            run_timers(lambda: self.clip(id)["events"] and not jobs.running)
            bpy.ops.keyreel.stop_live()
            self.assertIsNone(live.tick())

    def test_a_live_id_goes_on_after_a_failure_and_ends_with_its_armature(self):
        self.upload(cubic())
        armature = self.load()
        bpy.ops.keyreel.go_live()
        id = self.news.id
        armature.data.pose_position = "REST"
        run_timers(lambda: self.news.failed)
        armature.data.pose_position = "POSE"
        bend(armature, "Arm", 12)
        run_timers(lambda: not self.news.failed)
        self.assertEqual((self.news.id, self.changed("hero/walk", id)), (id, ["Arm rotation"]))
        armature.name = "Other"
        run_timers(lambda: not live.stream)
        self.assertIn("no longer live", self.news.text)


class ConflictTest(AddOnTest):
    def setUp(self):
        super().setUp()
        self.first = self.upload(dense())
        self.armature = self.load()

    def colleague(self, *edit):
        with mock.patch.dict(self.env, KEYREEL_USER="colleague"):
            return self.json("edit", "hero/walk", *edit)["assets"][0]["id"]

    def turn(self, joint, time):
        return self.colleague("set-key", f"joint={joint}", "channel=rotation", f"time={time}", "value=10,20,30")

    def refused(self, text, choices, **options):
        newest = self.data("hero/walk")["info"]["id"]
        self.assertRaisesRegex(RuntimeError, text, bpy.ops.keyreel.publish, **options)
        self.assertEqual((self.news.choices, self.data("hero/walk")["info"]["id"]), (choices, newest))

    def test_a_newer_version_offers_a_merge_whose_result_the_action_then_plays(self):
        self.turn("Leg", 0.5)
        self.turn("Arm", 0.25)
        theirs = self.colleague("add-event", "name=Step", "time=0.5")
        bend(self.armature, "Arm", 18)
        self.refused("version 4, by colleague, but this action started from version 1", ("MERGE",))
        mine = self.armature.pose.bones["Arm"].rotation_quaternion.copy()
        merged = self.publish(conflict="MERGE")
        self.assertEqual((self.changed(theirs, merged), self.news.warnings), (["Arm rotation"], []))
        self.assert_plays(self.armature, merged, (0, 6, 12, 18))
        self.assertAlmostEqual(abs(self.armature.pose.bones["Arm"].rotation_quaternion.dot(mine)), 1, 5)
        self.assertEqual([it.name for it in self.armature.animation_data.action.pose_markers], ["Step"])
        self.assertEqual(self.publish(), merged)

    def test_edits_of_one_moment_offer_mine_or_theirs(self):
        for choice in ("THEIRS", "OURS"):
            theirs = self.turn("Arm" if choice == "OURS" else "Hand", 0.5)
            bend(self.armature, "Arm" if choice == "OURS" else "Hand", 12)
            bend(self.armature, "Leg", 12)
            self.refused("both changed.*(Arm|Hand)", ("OURS", "THEIRS"), conflict="MERGE")
            merged = self.publish(conflict=choice)
            self.assertEqual(self.changed(theirs, merged), ["Arm rotation"] * (choice == "OURS") + ["Leg rotation"])
            self.assert_plays(self.armature, merged, (0, 12))

    def test_a_control_rig_does_not_undo_what_a_merge_brought(self):
        self.armature.pose.bones["Leg"].constraints.new("COPY_ROTATION")
        theirs = self.turn("Leg", 0.5)
        bend(self.armature, "Arm", 12)
        self.publish(conflict="MERGE")
        self.assertRegex(self.news.warnings[0], "keys that this action lacks, for Leg")
        bend(self.armature, "Hand", 12)
        self.assertEqual(self.changed(theirs, self.publish()), ["Arm rotation", "Hand rotation"])
        bend(self.armature, "Leg", 3)
        self.refused("You changed Leg", ("OURS", "THEIRS"))
        self.assert_plays(self.armature, self.publish(conflict="OURS"), (3, 12))

    def test_a_name_in_use_is_replaced_only_on_request(self):
        run = self.upload(cubic(), "hero/run")
        self.refused("hero/run exists", ("OURS",), asset="hero/run")
        self.assertEqual(self.data("hero/run")["info"]["id"], run)
        self.assertEqual(self.changed(self.first, self.publish(conflict="OURS")), [])
        self.assertEqual(self.changed(self.first, "hero/run@2"), [])
        self.assertEqual(self.data("hero/run@2")["info"]["provenance"]["sourcePath"], "")

    def test_a_lock_offers_no_merge(self):
        bend(self.armature, "Arm", 12)
        self.turn("Leg", 0.5)
        with mock.patch.dict(self.env, KEYREEL_USER="colleague"):
            self.keyreel("lock", "hero/walk")
        self.refused("locked by colleague", ())

    def test_in_another_store_the_action_goes_by_its_name_and_asks_before_it_replaces(self):
        bend(self.armature, "Arm", 12)
        self.start_server(".other")
        self.assertEqual(self.upload(cubic(), "hero/run"), self.first)
        self.upload(dense())
        self.refused("hero/walk exists.*another store", ("OURS",))
        self.refused("hero/walk exists.*another store", ("OURS",), conflict="MERGE")
        self.assertEqual(self.changed("hero/walk@1", self.publish(conflict="OURS")), ["Arm rotation"])
        self.assertRegex(self.data("hero/walk@2")["info"]["provenance"]["sourcePath"], "clip.gltf$")
        bend(self.armature, "Leg", 12)
        self.assertEqual(self.changed("hero/walk@2", self.publish()), ["Leg rotation"])
        self.assertEqual(self.data("hero/run")["info"]["id"], self.first)

    def test_the_action_of_a_purged_asset_makes_a_new_one(self):
        self.keyreel("rm", "hero/walk")
        self.keyreel("purge", "hero/walk")
        self.assert_plays(self.armature, self.publish(), (0, 12))
        self.assertEqual(self.names(), ["hero/walk"])

    def test_a_copied_action_asks_before_it_goes_over_its_originals_asset(self):
        data = self.armature.animation_data
        original = data.action
        data.action = original.copy()
        bend(self.armature, "Arm", 12)
        self.refused("copy of walk", ("NEXT",))
        self.refused("copy of walk", ("NEXT",), conflict="OURS")
        self.assertEqual(self.changed(self.first, self.publish(asset="hero/limp")), ["Arm rotation"])
        data.action = original
        self.assertEqual(self.publish(), self.first)

        data.action = original.copy()
        bend(self.armature, "Hand", 12)
        self.turn("Leg", 0.5)
        self.refused("version 2, by colleague", ("MERGE",), conflict="NEXT")
        self.assertEqual(self.changed(self.first, self.publish(conflict="MERGE")), ["Hand rotation", "Leg rotation"])

    def test_a_renamed_asset_is_still_the_actions_under_its_new_name(self):
        self.keyreel("mv", "hero/walk", "hero/stroll")
        bend(self.armature, "Arm", 12)
        self.assertEqual(self.publish(asset="hero/stroll"), self.first[:-1] + "2")


class ConnectionTest(AddOnTest):
    def test_a_token_works_over_tls_is_remembered_for_its_server_and_is_in_no_blend_file(self):
        self.upload(cubic())
        self.server.terminate()
        self.server.wait(30)
        out, _ = self.operate("setup", "--data", ".data", "--host", "localhost", "--admin", "lead")
        token = re.search(r"krt_\w+", out)[0]
        self.start_server()
        address = settings().server = "https://localhost:" + self.url.rpartition(":")[2]
        settings().certificate = str(self.folder / ".data/tls/certificate.pem")
        self.assertRaisesRegex(RuntimeError, "token", bpy.ops.keyreel.connect)
        bpy.context.window_manager.keyreel.token = token
        bpy.ops.keyreel.connect()
        self.assertEqual(self.news.text, "Connected as lead.")
        bend(self.load(), "Arm", 12)
        self.publish()
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "a.blend"), compress=False)
        bpy.ops.wm.save_userpref()
        config = Path(os.environ["BLENDER_USER_CONFIG"])
        self.assertIn(self.news.id.encode(), (self.folder / "a.blend").read_bytes())
        self.assertIn(address.encode(), (config / "userpref.blend").read_bytes())
        files = [it for it in [self.folder / "a.blend", *config.rglob("*")] if it.is_file()]
        holders = [it for it in files if token.encode() in it.read_bytes()]
        self.assertEqual([(it.name, it.stat().st_mode & 0o777) for it in holders], [("keyreel-tokens.json", 0o600)])

        settings().server = self.url
        self.assertEqual(bpy.context.window_manager.keyreel.token, "")
        certificate = settings().certificate
        bpy.ops.preferences.addon_disable(module="keyreel_blender")
        bpy.ops.preferences.addon_enable(module="keyreel_blender")
        settings().server, settings().certificate, settings().remember = address, certificate, False
        self.assertEqual(bpy.ops.keyreel.connect(), {"FINISHED"})
        self.assertNotIn(token, holders[0].read_text())

    def test_every_operator_returns_while_the_server_is_silent_and_connects_from_another_thread(self):
        self.upload(cubic())
        armature = self.load()
        key(armature.pose.bones["Arm"], 3, location=(0, 0.1, 0))
        answer, threads, connect = threading.Event(), set(), socket.create_connection

        def slow_connect(*args, **options):
            threads.add(threading.current_thread())
            answer.wait(30)
            return connect(*args, **options)

        operators = bpy.ops.keyreel
        with mock.patch("socket.create_connection", slow_connect):
            for name in ("connect", "search", "publish", "preview", "go_live"):
                getattr(operators, name)(wait=False)
            operators.load(id="hero/walk@1", target="NEW", wait=False)
            jobs.poll()
            self.assertEqual((len(jobs.running), len(bpy.data.armatures), operators.publish.poll()), (6, 1, False))
            answer.set()
            run_timers(lambda: not jobs.running)
        self.assertEqual(len(threads), 6)
        self.assertNotIn(threading.main_thread(), threads)
        self.assertEqual((len(bpy.data.armatures), armature.animation_data.action.keyreel.id[-2:]), (2, "@2"))

    def test_without_online_access_only_this_machine_is_reached(self):
        offline = SimpleNamespace(context=bpy.context, path=bpy.path, utils=bpy.utils,
                                  app=SimpleNamespace(online_access=False))
        with mock.patch("keyreel_blender.connection.bpy", offline):
            self.assertEqual(bpy.ops.keyreel.connect(), {"FINISHED"})
            with mock.patch("keyreel_blender.keyreel.is_loopback", return_value=False):
                self.assertRaisesRegex(RuntimeError, "Allow Online Access", bpy.ops.keyreel.connect)

    def test_a_load_does_not_land_in_the_next_file(self):
        self.upload(cubic())
        bpy.ops.keyreel.load(id="hero/walk", target="NEW", wait=False)
        thread = jobs.running[0].thread
        bpy.ops.wm.read_homefile(use_empty=True)
        thread.join()
        jobs.poll()
        self.assertEqual(len(bpy.data.objects), 0)

    @unittest.skipUnless(shutil.which("xvfb-run"), "there is no xvfb-run")
    def test_in_a_window_the_panel_draws_and_timers_do_the_rest(self):
        self.run_program("keyreel-mannequin", "mannequin.keyreel")
        for name in ("walk tired", "walk"):
            self.keyreel("upload", "mannequin.keyreel", "--name", "hero/" + name)
        pictures = os.environ.get("KEYREEL_SCREENSHOTS")
        done = subprocess.run(
            ["xvfb-run", "-a", "-s", "-screen 0 900x900x24", bpy.app.binary_path, "--factory-startup", "-noaudio",
             "--enable-event-simulate", "--window-geometry", "0", "0", "900", "900",
             "--python", Path(__file__).with_name("window_session.py"), "--", self.url,
             Path(pictures or self.folder) / "blender.png"], capture_output=True, text=True, timeout=150)
        output = done.stdout + done.stderr
        self.assertEqual((done.returncode, "Traceback" in output), (0, False), output)
        id = re.search(r"keyreel://live/\w+", done.stdout)[0]
        self.assertEqual(self.changed("hero/walk@1", id), ["Head rotation"])
        self.assertEqual(self.changed("hero/walk", id), ["Hips translation"])


main()
