"""keyreel sync and its lock file."""
import fcntl
import hashlib
import json
import os
import shutil
import unittest

from harness import ProgramTest, bvh, limit_file_size


class SyncTest(ProgramTest):
    def add(self, name, reach=100):
        self.keyreel("upload", self.write("clip.bvh", bvh(reach)), "--name", f"hero/moves/{name}")

    def sync(self, *flags, kind="glb", status=0, **options):
        """Gives what happened to each file that anything happened to."""
        out, self.said = self.keyreel("sync", "hero/moves", "out", *(["--format", kind] if kind else []), *flags,
                                      "--json", status=status, **options)
        return {change["file"]: change["change"] for change in json.loads(out)["changes"]} if out else None

    def files(self, root="out"):
        paths = [path.relative_to(self.folder / root) for path in (self.folder / root).rglob("*") if path.is_file()]
        return {str(path): (self.folder / root / path).read_bytes() for path in paths
                if path.parts[0] != ".keyreel-sync"}

    def stamps(self):
        return {name: (self.folder / "out" / name).stat().st_mtime_ns for name in self.files()}

    def lock(self):
        return json.loads((self.folder / "out/keyreel.lock").read_text())

    def keep_only_the_lock(self):
        """As a new checkout on another machine."""
        lock = (self.folder / "out/keyreel.lock").read_bytes()
        shutil.rmtree(self.folder / "out")
        shutil.rmtree(self.folder / ".cache")
        self.write("out/keyreel.lock", lock)


class Following(SyncTest):
    def test_it_adds_updates_and_removes_and_touches_nothing_else(self):
        for name, reach in (("walk", 10), ("run", 20), ("combat/jab", 30), ("idle", 40)):
            self.add(name, reach)
        self.write("out/notes.txt", "mine")
        self.assertEqual(self.sync(), dict.fromkeys(["combat/jab.glb", "idle.glb", "run.glb", "walk.glb"], "added"))
        self.assertEqual(self.reach("out/combat/jab.glb", "--clip", "combat/jab"), 30)
        for entry in self.lock()["files"]:
            self.assertEqual(entry["sha256"], hashlib.sha256(self.files()[entry["file"]]).hexdigest())
        before = self.stamps()
        self.assertEqual((self.sync(), self.stamps()), ({}, before))

        self.add("walk", 11)
        self.keyreel("rm", "hero/moves/combat")
        self.keyreel("mv", "hero/moves/run", "hero/moves/Run")
        listing = self.keyreel("sync", "hero/moves", "out", "--format", "glb")[0]
        self.assertRegex(listing, r"updated +walk.glb +keyreel://\d+@2\n")
        self.assertIn("1 added, 2 removed, 1 updated, 1 unchanged", listing)
        self.assertEqual(sorted(self.files()), ["Run.glb", "idle.glb", "keyreel.lock", "notes.txt", "walk.glb"])
        self.assertFalse((self.folder / "out/combat").exists())
        self.assertEqual((self.reach("out/walk.glb"), self.stamps()["idle.glb"]), (11, before["idle.glb"]))

        self.keyreel("rm", "hero/moves")
        self.assertEqual(self.sync(), dict.fromkeys(["Run.glb", "idle.glb", "walk.glb"], "removed"))

    def test_a_folder_that_was_renamed_does_not_count_as_emptied(self):
        self.add("walk")
        self.sync()
        self.keyreel("mv", "hero/moves", "hero/clips")
        self.sync(status=4)
        self.assertIn("is now hero/clips/walk", self.said)
        self.assertIn("walk.glb", self.files())

    def test_a_label_picks_the_clips_and_their_versions(self):
        self.add("walk", 10)
        self.add("draft")
        self.keyreel("label", "hero/moves/walk", "Approved")
        self.add("walk", 20)
        self.assertEqual((self.sync("--label", "approved"), self.reach("out/walk.glb")), ({"walk.glb": "added"}, 10))
        self.keyreel("label", "hero/moves/walk@2", "approved")
        self.assertEqual((self.sync("--label", "approved"), self.reach("out/walk.glb")), ({"walk.glb": "updated"}, 20))

    def test_an_unchanged_folder_is_neither_fetched_nor_read(self):
        self.add("walk")
        self.keyreel("label", "hero/moves/walk", "approved")
        for flags in ([], ["--label", "approved"]):
            self.sync(*flags, kind="krc")
            shutil.rmtree(self.folder / ".cache", ignore_errors=True)
            # Only reading the file could show this.
            path = self.folder / "out/walk.krc"
            stamp = path.stat()
            path.write_bytes(bytes(stamp.st_size))
            os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
            self.assertEqual(self.sync(*flags, kind="krc"), {})
            self.assertEqual([it for it in (self.folder / ".cache").rglob("*") if it.is_file()], [])

    def test_it_restores_its_own_files_and_spares_everyone_elses(self):
        for name in ("edited", "kept", "lost"):
            self.add(name)
        self.sync()
        wanted = self.files()
        for name in ("edited", "kept", "taken"):
            self.write(f"out/{name}.glb", "mine")
        (self.folder / "out/lost.glb").unlink()
        self.keyreel("rm", "hero/moves/kept")
        self.add("taken")
        self.assertEqual(self.sync(status=1), {"edited.glb": "restored", "lost.glb": "restored", "taken.glb": "failed"})
        for text in ("edited.glb: changes", "kept.glb is no longer synced", "taken.glb: a file that no sync wrote"):
            self.assertIn(text, self.said)
        now = self.files()
        self.assertEqual([now[f"{name}.glb"] for name in ("edited", "lost", "kept", "taken")],
                         [wanted["edited.glb"], wanted["lost.glb"], b"mine", b"mine"])

    def test_files_of_a_sync_that_died_before_its_lock_file_are_still_its_own(self):
        self.add("walk")
        self.add("run")
        self.sync()
        (self.folder / "out/keyreel.lock").unlink()
        self.add("walk", 5)
        self.keyreel("rm", "hero/moves/run")
        self.assertEqual(self.sync(), {"walk.glb": "updated", "run.glb": "removed"})

    def test_each_format_plays_the_clip_and_takes_the_place_of_the_last(self):
        self.add("walk", 40)
        self.keyreel("create", "composite", "hero/moves/walk", "hero/moves/walk", "--name", "hero/moves/twice")
        self.keyreel("create", "blend-space-1d", "hero/moves/walk", "hero/moves/twice", "--name", "hero/moves/gait")
        for kind in ("gltf", "fbx", "bvh", "krc", "rbxm", "keyreel"):
            with self.subTest(kind):
                self.sync(kind=kind)
                names = ["twice", "walk"] + ["gait"] * (kind == "keyreel")
                self.assertEqual(set(self.files()), {"keyreel.lock", *(f"{name}.{kind}" for name in names)})
                self.assertEqual('Left out "hero/moves/gait"' in self.said, kind != "keyreel")
                rig = ["--rig", "hero/moves/walk"] if kind == "rbxm" else []
                self.assertEqual(self.reach(f"out/twice.{kind}", *rig), 40)


class Failing(SyncTest):
    def test_a_clip_that_fails_keeps_its_file_and_its_place_in_the_lock_while_the_rest_go_on(self):
        for name in ("a", "b", "c"):
            self.add(name)
        self.sync(kind="krc")
        self.keyreel("project", "hero", "bone_presets.default.max_error=0.01")
        self.keyreel("set", "hero/moves/b", "bone_compression_settings=unheard-of")
        before = self.files()
        self.add("a", 50)
        self.add("c", 50)
        self.assertEqual(self.sync(kind="krc", status=1), {"a.krc": "updated", "b.krc": "failed", "c.krc": "updated"})
        self.assertRegex(self.said, "error: b.krc: .*unheard-of")
        after = self.files()
        self.assertEqual(after["b.krc"], before["b.krc"])
        self.keep_only_the_lock()
        self.sync("--locked", kind=None)
        self.assertEqual(self.files(), after)

    def test_a_full_disk_is_reported_and_leaves_whole_files(self):
        self.add("walk")
        self.sync()
        before = self.files()
        self.keyreel("upload", self.write("long.bvh", bvh(frames=3000)), "--name", "hero/moves/walk")
        self.assertEqual(self.sync(status=1, preexec_fn=limit_file_size(20000)), {"walk.glb": "failed"})
        self.assertIn("the disk is full", self.said)
        self.assertEqual(self.files(), before)

    def test_without_its_server_it_accounts_for_every_file_and_a_second_run_finishes(self):
        for name in "abcdefghijkl":
            self.write(f"takes/{name}.bvh", bvh())
        self.keyreel("upload", "takes", "--name", "hero/moves")
        self.sync()
        wanted = self.files()
        self.keep_only_the_lock()
        self.server.terminate()
        self.server.wait()
        result = self.json("sync", "hero/moves", "out", "--locked", status=1)
        self.assertEqual({change["change"] for change in result["changes"]}, {"failed"})
        self.assertEqual(len(result["changes"]) + result["untried"], 12)
        self.start_server()
        self.sync("--locked")
        self.assertEqual(self.files(), wanted)

    def test_slips_change_nothing(self):
        self.add("walk")
        self.fails(4, "no clip in", "sync", "hero/movse", "out", "--format", "glb")
        self.fails(2, "--format must be", "sync", "hero/moves", "out")
        self.fails(2, "--format must be", "sync", "hero/moves", "out", "--format", "json")
        self.fails(4, "handheld", "sync", "hero/moves", "out", "--format", "krc", "--platform", "handheld")
        self.fails(1, "Sync without --locked", "sync", "hero/moves", "out", "--locked")
        self.assertFalse((self.folder / "out").exists())
        self.sync()
        before = self.files()
        self.fails(4, "aproved", "sync", "hero/moves", "out", "--format", "glb", "--label", "aproved")
        self.fails(1, 'of the folder "hero/moves"', "sync", "hero", "out", "--format", "glb")
        self.fails(1, '--format "fbx"', "sync", "hero/moves", "out", "--format", "fbx", "--locked")
        with open(self.folder / "out/.keyreel-sync/busy") as busy:
            fcntl.flock(busy, fcntl.LOCK_EX)
            self.fails(3, "being synced already", "sync", "hero/moves", "out", "--format", "glb")
        self.start_server(".other")
        self.keyreel("upload", "clip.bvh", "--name", "hero/elsewhere")
        self.fails(4, "no clip in", "sync", "hero/moves", "out", "--format", "glb")
        self.assertEqual(self.files(), before)


class Paths(SyncTest):
    def test_no_name_leaves_the_folder_or_collides_on_any_disk(self):
        wanted = {"a": "a.glb", "a.GLB/b": "a%2EGLB/b.glb", "Combat/jab": "Combat/jab.glb",
                  "combat/kick": "Combat/kick.glb", "C:/x?": "C%3A/x%3F.glb", "C%3A/x?": "C%253A/x%3F.glb",
                  "nul": "%6Eul.glb", "dot./x": "dot%2E/x.glb", ".../x": "%2E.%2E/x.glb", "grüßen": "grüßen.glb",
                  ".keyreel-sync/files": "%2Ekeyreel-sync/files.glb", "keyreel.lock/x": "keyreel%2Elock/x.glb",
                  "LONGNA~1": "LONGNA%7E1.glb"}
        long_names = ["é" * 150 + end for end in "ab"]
        for name in [*wanted, *long_names]:
            self.add(name)
        self.sync()
        files = {entry["name"]: entry["file"] for entry in self.lock()["files"]}
        self.assertEqual({name: files[name] for name in wanted}, wanted)
        self.assertEqual(len({file.casefold() for file in self.files()}), len(wanted) + len(long_names) + 1)
        self.assertEqual(self.sync("--locked"), {})

    def test_an_asset_that_is_named_as_the_folder_takes_no_other_clips_file(self):
        self.add("moves")
        self.keyreel("upload", "clip.bvh", "--name", "hero/moves")
        self.sync(status=1)
        self.assertIn("two assets would be this file", self.said)

    def test_a_link_is_not_followed(self):
        for name in ("combat/jab", "run", "walk"):
            self.add(name)
        self.write("elsewhere/run.glb", "mine")
        (self.folder / "out").mkdir()
        (self.folder / "out/combat").symlink_to("../elsewhere")
        (self.folder / "out/run.glb").symlink_to("../elsewhere/run.glb")
        self.assertEqual(self.sync(status=1), {"combat/jab.glb": "failed", "run.glb": "failed", "walk.glb": "added"})
        self.assertEqual(self.files("elsewhere"), {"run.glb": b"mine"})

    def test_a_bad_lock_file_is_refused_and_one_as_git_on_windows_saves_it_is_not(self):
        self.add("walk")
        self.sync()
        text = (self.folder / "out/keyreel.lock").read_text()
        outside = self.write("walk.glb", self.files()["walk.glb"])
        for bad, cause in ((text.replace('"walk.glb"', '"../walk.glb"'), "not a file that a sync writes"),
                           (text.replace('"walk.glb"', json.dumps(str(self.folder / outside))), "not a file that"),
                           (text.replace('"keyreel_lock": 1', '"keyreel_lock": 2'), "Update Keyreel"),
                           (text.replace('"sha256"', '"sha"'), "sha256"), ("<<<<<<< HEAD\n" + text, "keyreel.lock:1:")):
            self.write("out/keyreel.lock", bad)
            for flags in ([], ["--locked"]):
                self.fails(1, cause, "sync", "hero/moves", "out", "--format", "glb", *flags)
        self.assertTrue((self.folder / outside).exists())
        self.write("out/keyreel.lock", "\ufeff" + text.replace("\n", "\r\n"))
        before = self.stamps()
        self.assertEqual((self.sync(), self.stamps()), ({}, before))


class Locking(SyncTest):
    def test_locked_gives_the_same_bytes_after_the_clip_skeleton_mesh_and_presets_change(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("upload", "walk.keyreel", "--no-mesh", "--name", "hero/moves/walk")
        self.keyreel("create", "montage", "hero/moves/walk", "--name", "hero/moves/act")
        skeleton = self.names("skeleton")[0]
        changes = [("upload", "walk.keyreel", "--name", "hero/dressed"),
                   ("set", skeleton, "sockets.Tail.joint=Hips"),
                   ("project", "hero", "bone_presets.default.max_error=0.01"),
                   ("set", "hero/moves/walk", "rate_scale=2")]
        # Which of the changes reach a file of each kind.
        kinds = {"glb": ([], [0, 1, 3]), "keyreel": (["--platform", "mobile"], [0, 1, 2, 3]), "krc": ([], [1, 2, 3])}
        history = []
        for step, change in enumerate([None, *changes], start=-1):
            if change:
                self.keyreel(*change)
            for kind, (flags, reaching) in kinds.items():
                done = self.json("sync", "hero/moves", kind, "--format", kind, *flags)["changes"]
                self.assertEqual(f"walk.{kind}" in [it["file"] for it in done], step in [-1, *reaching], (kind, change))
                history.append(self.files(kind))
        self.keyreel("mv", "hero/moves/walk", "hero/stroll")
        for number, files in enumerate(history):
            self.write(f"{number}/keyreel.lock", files["keyreel.lock"])
            self.keyreel("sync", "hero/moves", number, "--locked")
            self.assertTrue(self.files(str(number)) == files, number)

    def test_a_file_is_what_get_gives_after_the_skeleton_gains_a_joint_and_when_it_is_in_the_trash(self):
        self.add("walk")
        self.sync(kind="keyreel")
        first, [skeleton] = self.files(), self.names("skeleton")
        grown = bvh().replace("End Site", "JOINT Hand\n{\nOFFSET 0 50 0\nCHANNELS 0\n}\nEnd Site")
        self.write("grown.bvh", grown.split("MOTION")[0] + "MOTION\nFrames: 0\nFrame Time: 0.1\n")
        self.keyreel("upload", "grown.bvh", "--name", skeleton)
        self.assertEqual(self.sync(kind="keyreel"), {"walk.keyreel": "updated"})
        self.assertIn("Hand", self.keyreel("sample", "out/walk.keyreel", "--times", 0)[0])
        self.keyreel("get", "hero/moves/walk", "-o", "got.keyreel")
        self.assertEqual(self.files()["walk.keyreel"], (self.folder / "got.keyreel").read_bytes())
        self.write("out/keyreel.lock", first["keyreel.lock"])
        self.assertEqual((self.sync("--locked", kind=None), self.files()), ({"walk.keyreel": "updated"}, first))
        self.keyreel("rm", skeleton)
        self.sync(kind="keyreel")
        self.assertEqual(self.files()["walk.keyreel"], (self.folder / "got.keyreel").read_bytes())

    def test_locked_removes_what_an_older_lock_had_and_needs_no_server_when_all_is_there(self):
        self.add("walk")
        self.sync()
        first = self.files()
        self.add("run")
        self.sync()
        self.write("out/keyreel.lock", first["keyreel.lock"])
        self.server.kill()
        self.assertEqual((self.sync("--locked"), self.files()), ({"run.glb": "removed"}, first))

    def test_locked_fails_rather_than_give_anything_else(self):
        for name in ("gone", "other", "walk"):
            self.add(name)
        self.sync()
        lock = self.lock()
        lock["files"][1]["sha256"] = "0" * 64
        lock["builds"][0]["release"] = "0.0.0"
        self.write("out/keyreel.lock", json.dumps(lock))
        self.keep_only_the_lock()
        self.keyreel("rm", "hero/moves/gone")
        self.assertEqual(self.sync("--locked", status=1),
                         {"gone.glb": "failed", "other.glb": "failed", "walk.glb": "restored"})
        self.assertRegex(self.said, r'gone.glb: .*trash.*\n.*other.glb: .*Use release "0.0.0"')
        self.keep_only_the_lock()
        self.start_server(".other")
        for name in ("gone", "other", "walk"):
            self.add(name, 7)
        self.assertEqual(set(self.sync("--locked", status=1).values()), {"failed"})
        self.assertIn("other content on this server", self.said)
        self.assertEqual((list(self.files()), self.lock()), (["keyreel.lock"], lock))


if __name__ == "__main__":
    unittest.main()
