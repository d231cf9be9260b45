import base64
import hashlib
import json
import os
import pty
import signal
import struct
import unittest

from harness import ProgramTest, bvh, commands_of, limit_file_size, wait_until


def gltf(names, uri=None):
    """One clip for each name, which slides a node as many metres as its place in the list; None is an empty clip."""
    keys = struct.pack("<2f", 0, 1) + b"".join(struct.pack("<6f", 0, 0, 0, n + 1, 0, 0) for n in range(len(names)))
    accessors = [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"}]
    animations = []
    for n, name in enumerate(names):
        accessors.append({"bufferView": 0, "byteOffset": 8 + 24 * n, "componentType": 5126, "count": 2, "type": "VEC3"})
        channels = [{"sampler": 0, "target": {"node": 0, "path": "translation"}}] if name else []
        animations.append({"name": name or "Empty", "samplers": [{"input": 0, "output": n + 1}], "channels": channels})
    uri = uri or "data:application/octet-stream;base64," + base64.b64encode(keys).decode()
    return keys, json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Box"}], "animations": animations,
        "buffers": [{"byteLength": len(keys), "uri": uri}], "bufferViews": [{"buffer": 0, "byteLength": len(keys)}],
        "accessors": accessors})


def outcomes(result):
    return {asset["name"]: asset["outcome"] for asset in result["assets"]}


class Uploads(ProgramTest):
    def test_the_character_comes_back_with_its_events_and_goes_up_again_unchanged(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("upload", "walk.keyreel", "--name", "hero/walk")
        original = self.json("inspect", "walk.keyreel")
        self.assertTrue(original["clips"][0]["events"] and original["clips"][0]["loop"] and original["mesh"]["skins"])
        for name in ("back.glb", "back.gltf", "back.keyreel"):
            self.keyreel("get", "hero/walk", "-o", name)
            fetched = self.json("inspect", name)
            self.assertEqual(fetched["mesh"], original["mesh"])
            for field in ("name", "duration", "loop", "priority", "events"):
                self.assertEqual(fetched["clips"][0][field], original["clips"][0][field])
        self.assertEqual(outcomes(self.json("upload", name, "--name", "hero/walk")), {"hero/walk": "unchanged"})
        self.keyreel("get", "hero/walk", "--no-mesh", "-o", "bare.glb")
        self.assertIsNone(self.json("inspect", "bare.glb")["mesh"])
        self.keyreel("upload", "walk.keyreel", "--no-mesh", "--name", "other/walk")
        self.assertEqual(self.names("mesh"), ["hero/meshes/walk"])

    def test_a_bvh_file_comes_back_at_its_own_size(self):
        self.keyreel("upload", self.write("a.bvh", bvh(70)), "--name", "hero/a")
        self.keyreel("get", "hero/a", "-o", "b.bvh")
        self.assertEqual(self.reach("b.bvh"), 70)
        self.assertEqual(self.reach("b.bvh", "--unit", "0.02"), 140)

    def test_several_clips_get_a_name_each_and_empty_ones_do_not_count(self):
        self.write("moves.gltf", gltf(["Walk", None, "walk", "Walk-2", "a/b@c"])[1])
        out, err = self.keyreel("upload", "moves.gltf", "--name", "hero/moves")
        self.assertIn('skipped the clip "Empty"', err)
        self.assertIn("hero/skeletons/moves (new)", out)
        self.assertEqual({name: self.reach(name) for name in self.names()},
                         {"hero/moves/Walk": 100, "hero/moves/walk-3": 300, "hero/moves/Walk-2": 400,
                          "hero/moves/a_b_c": 500})
        self.assertEqual(self.reach("moves.gltf", "--clip-index", 2), 300)
        self.fails(2, "--clip", "register", "moves.gltf")
        self.write("one.gltf", gltf([None, "Walk"])[1])
        self.assertEqual(outcomes(self.json("upload", "one.gltf", "--name", "hero/one")), {"hero/one": "new"})

    def test_a_mixamo_downloads_still_take_is_listed_and_the_moving_one_is_the_default(self):
        self.write("takes.gltf", gltf(["Take 001", "mixamo.com"], "keys.bin")[1])
        self.write("keys.bin", struct.pack("<14f", 0, 1, 5, 0, 0, 5, 0, 0, 0, 0, 0, 2, 0, 0))
        self.keyreel("convert", "takes.gltf", "-o", "run.fbx")
        clips = self.json("inspect", "run.fbx")["clips"]
        self.assertEqual([clip["name"] for clip in clips], ["Take 001", "mixamo.com"])
        self.assertIn('"Take 001", which is still', self.keyreel("upload", "run.fbx", "--name", "hero/run")[1])
        self.assertEqual(self.reach("hero/run"), 200)
        self.assertEqual(self.reach("run.fbx", "--clip", "Take 001"), 500)

    def test_a_folder_goes_on_past_a_bad_file_and_can_be_run_again(self):
        for name, content in {"a.bvh": bvh(1), "broken.bvh": "HIERARCHY", "Übung/c.BVH": bvh(3), "d.bvh": bvh(4),
                              "d.gltf": gltf(["D"])[1], "._a.bvh": "junk", "notes.txt": ""}.items():
            self.write("takes/" + name, content)
        upload = ("upload", "takes/", "--name", "hero")
        names = ["hero/a", "hero/d_bvh", "hero/d_gltf", "hero/Übung/c"]
        foretold = self.json(*upload, "--dry-run", status=1)
        self.assertEqual(self.json("ls")["assets"], [])
        done = self.json(*upload, status=1)
        self.assertEqual(outcomes(done), dict.fromkeys(names, "new"))
        self.assertEqual([failure["name"] for failure in done["failed"]], ["takes/broken.bvh"])
        for field in ("name", "outcome", "skeleton_name", "new_skeleton", "digest"):
            self.assertEqual([it[field] for it in foretold["assets"]], [it[field] for it in done["assets"]])
        self.write("takes/broken.bvh", bvh(2))
        self.write("takes/a.bvh", bvh(9))
        wanted = {**dict.fromkeys(names, "unchanged"), "hero/a": "changed", "hero/broken": "new"}
        self.assertEqual(outcomes(self.json(*upload, "--dry-run")), wanted)
        self.assertEqual(outcomes(self.json(*upload)), wanted)

    def test_a_file_that_joins_a_folder_never_takes_over_anothers_id(self):
        self.write("takes/walk.bvh", bvh(1))
        self.keyreel("upload", "takes", "--name", "hero")
        self.write("takes/Walk.bvh", bvh(2))
        self.assertIn("nothing goes to hero/walk", self.keyreel("upload", "takes", "--name", "hero")[1])
        self.assertEqual(sorted(self.reach(name) for name in self.names()), [1, 1, 2])
        self.assertEqual(self.reach("hero/walk"), 1)

    def test_bad_files_are_named_and_store_nothing(self):
        keys, outside = gltf(["A"], "../keys.bin")
        self.write("keys.bin", keys)
        for name, content in {"empty.glb": "", "cut.glb": "glTF\2\0\0\0\xff\0\0\0", "nan.bvh": bvh(float("nan")),
                              "sub/outside.gltf": outside, "huge.bvh": bvh().replace("Frames: 3", "Frames: 4000000"),
                              "cut.keyreel": "\x89KEYREEL", "walk.txt": "?"}.items():
            with self.subTest(name):
                self.fails(1, f"error: {name}", "upload", self.write(name, content), "--name", "hero/bad")
        self.assertEqual(self.json("ls")["assets"], [])

    def test_history_has_author_time_and_message_and_revert_adds_to_it(self):
        for reach in (1, 2):
            self.keyreel("upload", self.write("a.bvh", bvh(reach)), "--name", "hero/a", "-m", f"Reach {reach}")
        self.keyreel("mv", "hero/a", "hero/moves/")
        self.keyreel("revert", "hero/moves/a@1")
        versions = self.json("log", "keyreel://1")["versions"]
        self.assertEqual([(it["id"], it["author"], it["message"]) for it in versions],
                         [("keyreel://1@3", "animator", "Revert to version 1"),
                          ("keyreel://1@2", "animator", "Reach 2"), ("keyreel://1@1", "animator", "Reach 1")])
        self.assertRegex(versions[0]["create_time"], r"^\d{4}-\d\d-\d\dT[\d:.]+Z$")
        self.assertEqual(self.reach("keyreel://1"), 1)
        page = self.json("log", "keyreel://1", "-n", 2)
        page = self.json("log", "keyreel://1", "--page-token", page["next_page_token"])
        self.assertEqual(page["versions"], versions[2:])
        self.fails(4, "hero/a", "log", "hero/a")
        self.fails(3, "another asset", "mv", "hero/moves/a", "hero/skeletons/a")

    def test_a_skeleton_option_pins_that_skeleton_and_lists_what_does_not_match(self):
        skeleton = self.json("upload", self.write("a.bvh", bvh()), "--name", "hero/a")["assets"][0]["skeleton"]
        out, err = self.keyreel("upload", self.write("b.bvh", bvh(5, joint="Wing")), "--name", "other/b",
                                "--skeleton", "hero/a", "--json")
        self.assertEqual(json.loads(out)["assets"][0]["skeleton"], skeleton)
        self.assertRegex(err, r'lacks: "Wing"(.|\n)*at rest: "Arm"')
        self.assertEqual(self.reach("other/b"), 5)


class Reimports(ProgramTest):
    def test_repeats_the_options_from_any_folder_and_asks_for_a_missing_file(self):
        self.write("takes/a.bvh", bvh(10, frames=11))
        first = self.json("upload", "takes/a.bvh", "--name", "hero/a", "--unit", "0.02", "--range", "0:5")["assets"][0]
        self.assertEqual(first["source_digest"], hashlib.sha256(bvh(10, frames=11).encode()).hexdigest())
        self.assertEqual(first["source_path"], str((self.folder / "takes/a.bvh").resolve()))
        self.assertEqual(outcomes(self.json("reimport", "hero/a")), {"hero/a": "unchanged"})
        self.write("takes/a.bvh", bvh(30, frames=11))
        self.keyreel("reimport", "hero/a")
        self.assertEqual(self.reach("hero/a@2"), 30)
        (self.folder / "takes/a.bvh").rename(self.folder / "moved.bvh")
        self.fails(4, "keyreel reimport hero/a FILE", "reimport", "hero/a")
        self.keyreel("reimport", "hero/a", "moved.bvh", "--range", "exported")
        self.assertEqual(self.reach("hero/a@3"), 60)

    def test_follows_its_own_clip_when_the_file_is_reordered(self):
        self.keyreel("upload", self.write("moves.gltf", gltf(["Walk", "Run"])[1]), "--name", "hero/moves")
        self.write("moves.gltf", gltf(["Jump", "Run", "Walk"])[1])
        self.keyreel("reimport", "hero/moves/Walk")
        self.assertEqual(self.reach("hero/moves/Walk"), 300)
        self.keyreel("upload", "moves.gltf", "--clip-index", 1, "--name", "hero/run")
        self.write("moves.gltf", gltf(["Run", "Walk"])[1])
        self.keyreel("reimport", "hero/run")
        self.assertEqual(self.reach("hero/run"), 100)

    def test_a_curve_that_is_dropped_for_being_zero_does_not_come_back(self):
        for weight, curves in ((1, ["Smile"]), (0, [])):
            scene, points = json.loads(gltf(["Grin"], "keys.bin")[1]), {"POSITION": 1}
            scene["nodes"][0]["mesh"] = 0
            scene["meshes"] = [{"extras": {"targetNames": ["Smile"]},
                                "primitives": [{"mode": 0, "attributes": points, "targets": [points]}]}]
            scene["accessors"].append({"bufferView": 0, "byteOffset": 16, "componentType": 5126, "count": 2,
                                       "type": "SCALAR"})
            scene["animations"][0].update(samplers=[{"input": 0, "output": 2}],
                                          channels=[{"sampler": 0, "target": {"node": 0, "path": "weights"}}])
            self.write("keys.bin", struct.pack("<8f", 0, 1, 0, 0, 0, weight, 0, 0))
            self.keyreel("upload", self.write("a.gltf", json.dumps(scene)), "--name", "hero/a", "--drop-zero-curves")
            self.assertEqual([it["name"] for it in self.json("inspect", "hero/a")["clips"][0]["curves"]], curves)

    def test_keeps_settings_and_events(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("upload", "walk.keyreel", "--name", "hero/walk")
        self.keyreel("convert", "walk.keyreel", "-o", "walk.bvh")
        self.assertFalse(self.json("reimport", "hero/walk", "walk.bvh")["assets"][0]["new_skeleton"])
        before, after = (self.json("inspect", f"hero/walk@{version}")["clips"][0] for version in (1, 2))
        for field in ("loop", "priority", "events"):
            self.assertEqual(after[field], before[field])

    def test_a_kept_source_comes_back_with_its_side_files(self):
        keys, text = gltf(["Walk"], "data/keys.bin")
        self.write("in/data/keys.bin", keys)
        self.keyreel("upload", self.write("in/a.gltf", text), "--name", "hero/a", "--keep-source")
        self.write("out/data/keys.bin", "somebody's work")
        self.fails(3, "different file", "get", "hero/a", "--source", "-o", "out/a.gltf")
        (self.folder / "out/data/keys.bin").unlink()
        self.keyreel("get", "hero/a", "--source", "-o", "out/a.gltf")
        self.assertEqual((self.folder / "out/a.gltf").read_text(), text)
        self.assertEqual((self.folder / "out/data/keys.bin").read_bytes(), keys)

    def test_a_kept_source_stays_with_the_versions_that_come_from_it(self):
        self.keyreel("upload", self.write("a.bvh", bvh(1)), "--name", "hero/a", "--keep-source")
        self.keyreel("set", "hero/a", "loop=true")
        self.keyreel("get", "hero/a", "--source", "-o", "kept.bvh")
        self.assertEqual((self.folder / "kept.bvh").read_text(), bvh(1))
        self.keyreel("reimport", "hero/a", self.write("b.bvh", bvh(2)))
        self.keyreel("get", "hero/a", "--source", "-o", "again.bvh")
        self.assertEqual((self.folder / "again.bvh").read_text(), bvh(2))
        self.keyreel("upload", self.write("c.bvh", bvh(3)), "--name", "hero/a")
        self.fails(4, "without keeping its source", "get", "hero/a", "--source", "-o", "none.bvh")


class LiveIds(ProgramTest):
    def test_follow_a_file_past_a_bad_save_and_reach_a_watcher(self):
        live = self.start("keyreel", "live", self.write("a.bvh", bvh(1)))
        live_id = live.stdout.readline().strip()
        watch = self.start("keyreel", "watch", live_id, "-o", "seen.keyreel", "--json")
        self.assertEqual(json.loads(watch.stdout.readline())["version"], 1)
        self.write("a.bvh", "HIERARCHY\nROOT")
        self.assertIn("Following", live.stderr.readline())
        self.assertIn("keeps what it had", live.stderr.readline())
        self.assertEqual(self.reach(live_id), 1)
        self.write("saving.tmp", bvh(2))
        (self.folder / "saving.tmp").rename(self.folder / "a.bvh")
        self.assertEqual(json.loads(watch.stdout.readline())["version"], 2)
        self.assertEqual(self.reach("seen.keyreel"), 2)
        live.send_signal(signal.SIGINT)
        self.assertEqual(live.wait(30), 0)
        self.keyreel("upload", live_id, "--name", "hero/kept")
        self.assertEqual(self.reach("hero/kept"), 2)

    def test_follow_a_side_file(self):
        keys, text = gltf(["Walk"], "keys.bin")
        self.write("keys.bin", keys)
        live_id = self.start("keyreel", "live", self.write("a.gltf", text)).stdout.readline().strip()
        self.write("keys.bin", struct.pack("<8f", 0, 1, 0, 0, 0, 7, 0, 0))
        wait_until(lambda: self.reach(live_id) == 700)


class Output(ProgramTest):
    def test_every_command_has_examples_and_a_mistake_exits_2(self):
        commands = commands_of(self.keyreel("--help")[0])
        promised = "upload register get convert inspect sample ls log mv revert live".split()
        self.assertLessEqual(set(promised), set(commands))
        for command in commands:
            self.assertIn(f"Examples:\n  keyreel {command}", self.keyreel(command, "--help")[0])
        self.write("a.bvh", bvh())
        for mistake in (["fetch"], ["get", "hero/a"], ["sample", "a.bvh", "--times", "0,x"], ["ls", "--type", "clips"],
                        ["register", "a.bvh", "--ttl", "soon"], ["convert", "a.bvh", "-o", "a.mp4"],
                        ["inspect", "a.bvh", "--range", "5"], ["inspect", "a.bvh", "--unit", "cm"],
                        ["ls", "--server", "http://x"], ["upload", "a.bvh", "--name", "hero//a"],
                        ["upload", "a.bvh", "--name", "a"], ["register", "a.bvh", "--ttl", "8d"],
                        ["inspect", "a.bvh", "--unit", "0"], ["inspect", "keyreel://x"]):
            with self.subTest(mistake):
                self.fails(2, "error: ", *mistake)

    def test_samples_are_in_world_or_local_space(self):
        self.write("a.bvh", bvh(100))
        for flags, wanted in (((), [0.25, 1, 0]), (("--local",), [0, 1, 0])):
            arm = self.json("sample", "a.bvh", "--times", "0.05", *flags)["samples"][0]["joints"][1]
            self.assertEqual([round(number, 6) for number in arm["position"]], wanted)

    def test_a_file_wins_over_a_name(self):
        self.keyreel("upload", self.write("a.bvh", bvh(1)), "--name", "hero/a.bvh")
        self.assertEqual(self.reach("hero/a.bvh"), 1)
        self.assertEqual(self.reach(self.write("hero/a.bvh", bvh(2))), 2)
        self.fails(4, "hero/b.bvh: there is no such file", "inspect", "hero/b.bvh")

    def test_users_text_never_steers_the_terminal_and_tables_line_up(self):
        self.write("a.bvh", bvh(joint="Arm\x1b[2J\u009b"))
        self.keyreel("upload", "a.bvh", "--name", "hero/歩く", "-m", "\x1b]0;title\x07\u202e")
        for command in (["log", "hero/歩く"], ["sample", "hero/歩く"], ["inspect", "a.bvh", "--json"]):
            self.assertNotRegex("".join(self.keyreel(*command)), "[\x1b\x07\u009b\u202e]")
        lines = self.keyreel("ls")[0].replace("歩く", "wide").splitlines()
        self.assertEqual({line.index(word) for line, word in zip(lines, ("TYPE", "skeleton  ", "clip"))}, {21})

    def test_progress_is_drawn_only_on_a_terminal(self):
        self.write("a.bvh", bvh())
        ours, theirs = pty.openpty()
        self.keyreel("upload", "a.bvh", "--name", "hero/a", stderr=theirs)
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal:
            self.assertRegex(terminal.read(10000), rb"hero/a \[#+\] 100%")
        self.assertEqual(self.keyreel("upload", "a.bvh", "--name", "other/a")[1], "")

    def test_a_full_disk_leaves_the_old_file_whole_and_nothing_else(self):
        self.write("out/a.glb", "old")
        self.write("a.bvh", bvh(frames=2000))
        self.fails(1, "out/a.glb: the disk is full", "convert", "a.bvh", "-o", "out/a.glb",
                   preexec_fn=limit_file_size(1000))
        self.assertEqual([path.read_text() for path in (self.folder / "out").iterdir()], ["old"])

    def test_the_server_is_found_by_flag_then_variable_then_a_file_as_editors_save_it(self):
        self.keyreel("upload", self.write("a.bvh", bvh()), "--name", "hero/a")
        first = self.address
        self.start_server(".second")
        self.write(".config/keyreel/config", f'\ufeff# Ours\r\n\r\n Server = "{first}" # A\r\ncache_size=1 GB #\r\n')
        self.assertEqual(self.names(), [])
        self.assertTrue(self.json("ls", "--server", first)["assets"])
        del self.env["KEYREEL_SERVER"]
        self.assertEqual(self.names(), ["hero/a"])
        self.write(".config/keyreel/config", "\nsever = x")
        self.fails(1, 'config:2: "sever" is not a setting', "ls")


if __name__ == "__main__":
    unittest.main()
