"""diff, blame, merged uploads, reimports over edits, and forks."""
import unittest

from harness import ProgramTest


def take(hips=None, arm=None):
    """A second at 10 frames a second. Each argument gives, by frame, Hips' centimetres along X or Arm's degrees."""
    rows = "".join(f"{(hips or {}).get(frame, 0)} 0 0 {(arm or {}).get(frame, 0) + 7 * frame} 0 {3 * frame}\n"
                   for frame in range(11))
    return ("HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
            "JOINT Arm\n{\nOFFSET 0 100 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
            f"End Site\n{{\nOFFSET 0 50 0\n}}\n}}\n}}\nMOTION\nFrames: 11\nFrame Time: 0.1\n{rows}")


class Merges(ProgramTest):
    def setUp(self):
        super().setUp()
        self.upload()

    def upload(self, *args, name="hero/a", status=0, **edits):
        return self.keyreel("upload", self.write("a.bvh", take(**edits)), "--name", name, *args, status=status)[1]

    def changed(self, *sources):
        return [joint["name"] for joint in self.json("diff", *sources)["joints"]]

    def assert_plays(self, **edits):
        self.assertEqual(self.changed("hero/a", self.write("wanted.bvh", take(**edits))), [])

    def test_diff_gives_times_centimetres_and_degrees_between_files_and_ids(self):
        self.write("old.bvh", take())
        self.upload(hips={2: 5}, arm={7: 12, 8: 4})
        self.keyreel("set", "hero/a", "loop=true")
        for pair in (("hero/a@1", "hero/a"), ("old.bvh", "hero/a"), ("old.bvh", "a.bvh")):
            hips, arm = self.json("diff", *pair)["joints"]
            self.assertEqual((hips["name"], hips["ranges"]), ("Hips", [{"start": 0.1, "end": 0.3}]))
            self.assertEqual((arm["name"], arm["ranges"]), ("Arm", [{"start": 0.6, "end": 0.9}]))
            self.assertAlmostEqual(hips["centimetres"], 5, 4)
            self.assertAlmostEqual(arm["degrees"], 12, 4)
        table = self.keyreel("diff", "hero/a@1", "hero/a")[0]
        self.assertRegex(table, r"joint +Arm +0\.6-0\.9 s +up to 12\.00 degrees\n")
        self.assertRegex(table, r"setting +loop +false -> true\n")
        self.fails(4, "hero/none", "diff", "hero/a", "hero/none")

    def test_a_round_trip_through_any_format_changes_no_joint(self):
        for file in ("b.glb", "b.fbx", "b.bvh", "b.keyreel"):
            self.keyreel("get", "hero/a", "-o", file)
            self.assertEqual(self.changed("hero/a@1", file), [], file)
        self.assertIn("--exact", self.upload(arm={3: 0.005}))
        self.assertEqual(len(self.json("log", "hero/a")["versions"]), 1)
        self.upload("--exact", arm={3: 0.005})
        self.assertEqual(len(self.json("log", "hero/a")["versions"]), 2)

    def test_the_smallest_edit_made_in_keyreel_is_stored(self):
        self.keyreel("edit", "hero/a", "set-key", "joint=Hips", "channel=translation", "time=0", "value=0.00001,0,0")
        self.keyreel("get", "hero/a@1", "-o", "first.keyreel")
        self.keyreel("upload", "first.keyreel", "--name", "hero/a")
        self.assertEqual(len(self.json("log", "hero/a")["versions"]), 3)

    def test_an_overlap_is_a_conflict_until_a_side_is_chosen(self):
        self.env["KEYREEL_USER"] = "mika"
        self.assertIn("warning: hero/a: this replaces version 1 (animator", self.upload(hips={2: 5}, arm={2: 9}))
        merge = "--base", "hero/a@1", "--merge"
        self.assertIn('joint "Arm" at 0.2-0.3 s', self.upload(*merge, hips={8: 6}, arm={3: 4}, status=3))
        self.upload(*merge, "--ours", "Arm", hips={8: 6}, arm={3: 4})
        self.assert_plays(hips={2: 5, 8: 6}, arm={3: 4})
        self.assertIn("--base", self.upload("--merge", status=2))
        self.assertIn("--merge", self.upload("--ours", "Arm", status=2))

    def test_reimport_keeps_edited_keys_and_blame_knows_who_made_them(self):
        self.env["KEYREEL_USER"] = "mika"
        self.keyreel("edit", "hero/a", "set-track", "joint=Hips", "channel=translation", "times=0.4,0.5,0.6",
                     "values=0,0,0,0.2,0,0,0,0,0")
        self.env["KEYREEL_USER"] = "animator"
        for degrees in (10, 20):
            self.write("a.bvh", take(arm={2: degrees}))
            self.assertIn("kept the keys that were edited", self.keyreel("reimport", "hero/a")[1])
            self.assert_plays(hips={5: 20}, arm={2: degrees})
        blamed = {it["name"]: (it["version"], it["author"]) for it in self.json("blame", "hero/a")["joints"]}
        self.assertEqual(blamed, {"Hips": (2, "mika"), "Arm": (6, "animator"), "Arm_End": (1, "animator")})
        self.write("a.bvh", take(hips={5: 30}))
        self.fails(3, 'joint "Hips"', "reimport", "hero/a")
        self.keyreel("reimport", "hero/a", "--theirs", "Hips")
        self.assert_plays(hips={5: 20})

    def test_an_edit_that_is_merged_over_a_newer_import_still_reimports_that_file(self):
        self.keyreel("reimport", "hero/a", self.write("solve.bvh", take(hips={2: 5})))
        bend = ("edit", "hero/a@1", "set-key", "joint=Arm", "channel=translation", "time=0", "value=0,2,0")
        self.assertRegex(self.keyreel(*bend, status=3)[1], "^error: hero/a is at version 2 .*--merge")
        self.fails(2, "Give --merge too", *bend, "--ours", "all")
        self.keyreel(*bend, "--merge")
        self.assertEqual(self.changed("hero/a@1", "hero/a"), ["Hips", "Arm"])
        self.assertRegex(self.json("log", "hero/a")["versions"][0]["source_path"], "/solve.bvh$")
        self.write("solve.bvh", take(hips={2: 9}))
        self.keyreel("reimport", "hero/a")
        arm = self.json("sample", "hero/a", "--times", 0.2)["samples"][0]["joints"][1]
        self.assertEqual([round(it, 4) for it in arm["position"]], [0.09, 2, 0])

    def test_reimport_says_what_a_remembered_option_deleted(self):
        self.upload("--delete-existing-morph-target-curves", arm={1: 1})
        self.keyreel("edit", "hero/a", "set-key", "curve=Smile", "time=0.5", "value=1",
                     "set-curve-kind", "curve=Smile", "kind=morph")
        self.assertIn('--delete-existing-morph-target-curves deleted "Smile"', self.keyreel("reimport", "hero/a")[1])
        self.assertEqual([curve["kind"] for curve in self.json("diff", "hero/a@3", "hero/a")["curves"]], ["removed"])

    def test_a_fork_remembers_its_origin_and_merges_back(self):
        fork = self.json("fork", "hero/a", "hero/b")["assets"][0]
        self.assertEqual(fork["origin"], self.json("log", "hero/a")["versions"][0]["id"])
        self.upload(name="hero/b", arm={2: 9})
        self.upload(hips={2: 5})
        self.assertEqual(self.json("merge", "hero/b")["assets"][0]["name"], "hero/a")
        self.assert_plays(hips={2: 5}, arm={2: 9})
        self.keyreel("edit", "hero/b", "trim", "from=0", "to=0.5")
        self.fails(3, "length", "merge", "hero/b")
        self.fails(3, "in use", "fork", "hero/a", "hero/b")


if __name__ == "__main__":
    unittest.main()
