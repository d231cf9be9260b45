"""Bringing a library in: what folders remember, binding, performers, the source root and folder uploads."""
import shutil
import unittest

from harness import ProgramTest, bvh
from takes import BODY, Poses, figure, marker, outcomes, stage, take


class Folders(ProgramTest, Poses):
    def setUp(self):
        super().setUp()
        self.keyreel("upload", self.write("rig.bvh", take(prefix="mixamorig:")), "--name", "hero/rig")

    def test_each_option_comes_from_the_command_or_else_the_nearest_folder(self):
        self.keyreel("folder", "hero", "--unit", "0.02", "--range", "0:1")
        self.keyreel("folder", "hero/Big", "--unit", "0.1")
        for name in ("a", "big/b", "bigger/c"):
            self.write(f"in/{name}.bvh", bvh(10))
        self.keyreel("upload", "in", "--name", "hero")
        self.keyreel("upload", "in/a.bvh", "--name", "hero/big/d", "--range", "exported")
        reaches = {"a": 10, "big/b": 50, "bigger/c": 10, "big/d": 100}
        self.assertEqual({name: self.reach("hero/" + name) for name in reaches}, reaches)
        self.assertEqual(self.json("folder", "hero/big/x")["import_options"], {"unit": 0.1, "range": "0:1"})
        self.assertRegex(self.keyreel("folder", "hero/big")[0], r"range +0:1 +a folder above")
        self.assertEqual(self.json("folder", "hero/big", "--forget", "unit")["import_options"]["unit"], 0.02)

    def test_an_empty_value_turns_off_what_a_folder_above_has(self):
        self.keyreel("folder", "hero", "--skeleton", "hero/rig", "--exclude", "Arm", "--rename", "a=b")
        props = self.json("folder", "hero/props", "--skeleton", "", "--exclude", "", "--rename", "")
        self.assertEqual(props["import_options"], {"skeleton": ""})
        self.keyreel("upload", self.write("a.bvh", bvh()), "--name", "hero/props/a")
        self.assertIn("Arm", self.pose("hero/props/a", 0))

    def test_what_keyreel_wrote_does_not_go_through_a_folders_options_again(self):
        self.keyreel("folder", "hero/moves", "--import-uniform-scale", "2")
        self.keyreel("upload", self.write("a.bvh", bvh(10)), "--name", "hero/moves/a")
        self.keyreel("get", "hero/moves/a", "-o", "a.keyreel")
        self.keyreel("upload", "a.keyreel", "--name", "hero/moves/a")
        self.assertEqual(self.reach("hero/moves/a"), 20)

    def test_a_mistake_changes_nothing(self):
        self.fails(4, "hero/nobody", "folder", "hero/moves", "--skeleton", "hero/nobody", "--unit", "1")
        self.fails(2, "pelvis=Hips", "folder", "hero/moves", "--rename", "pelvis")
        self.fails(2, "The nearest is skeleton", "folder", "hero/moves", "--forget", "skelton")
        self.fails(4, "upload its character first", "folder", "villain/moves", "--unit", "1")
        self.fails(1, "listed twice", "project", "hero", 'folders=[{"path": "moves"}, {"path": "Moves"}]')
        self.fails(1, "only dots", "project", "hero", 'folders=[{"path": "../moves"}]')
        self.assertEqual(self.json("folder", "hero/moves")["own"], {})

    def test_files_bind_to_its_skeleton_past_namespaces_and_by_its_renames(self):
        self.write("renames.csv", "source;target\r\npelvis;Hips\r\n")
        remembered = self.json("folder", "hero/moves", "--skeleton", "hero/rig", "--map", "renames.csv")
        self.assertEqual(remembered["own"], {"skeleton": "hero/skeletons/rig", "rename": ["pelvis=Hips"]})
        prefixes = ["", "mixamorig1:", "mixamorig_", "rig:body:"]
        for index, prefix in enumerate(prefixes):
            self.write(f"in/{index}.bvh", take(prefix=prefix, speed=index, names={"Hips": "pelvis"} if index else {}))
        self.assertNotIn("warning", self.keyreel("upload", "in", "--name", "hero/moves")[1])
        self.assertEqual(self.names("skeleton"), ["hero/skeletons/rig"])
        for index in range(len(prefixes)):
            wanted = self.pose(self.write("plain.bvh", take(speed=index)), 20)
            self.assert_pose(self.pose(f"hero/moves/{index}", 20), wanted, lambda joint: "mixamorig:" + joint)

    def test_an_ambiguous_match_or_none_is_an_error_and_other_bones_a_warning(self):
        upload = ("--name", "hero/a", "--skeleton", "hero/rig")
        self.fails(1, "ambiguous", "upload", self.write("two.bvh", stage([figure("A:"), figure("B:")])), *upload)
        self.fails(1, "no joint has the same name", "upload", self.write("other.bvh", take(prefix="b_")), *upload)
        self.assertEqual(self.names(), ["hero/rig"])
        for offset, words in (((40, 0, 0), "other lengths"), ((0, 25, 0), "other axes")):
            self.write("odd.bvh", take(body={**BODY, "LeftHand": ("LeftForeArm", offset)}))
            self.assertRegex(self.keyreel("upload", "odd.bvh", *upload)[1], f"warning: .*{words}.*LeftHand.*retarget")


class Performers(ProgramTest, Poses):
    def setUp(self):
        super().setUp()
        self.write("take.bvh", stage([figure("Ada:"), marker("Marker1"), figure("Bo:", speed=2), marker("Cam")]))

    def test_root_and_exclude_keep_one_performer_where_it_was(self):
        whole = self.pose("take.bvh", 20)
        bo = {joint: place for joint, place in whole.items() if joint.startswith("Bo:")}
        picked = self.pose("take.bvh", 20, "--root", "Bo:Hips")
        self.assertEqual(picked.keys(), bo.keys())
        self.assert_pose(picked, bo)
        left = self.pose("take.bvh", 20, "--exclude", "Marker*,C?m", "--exclude", "Ada:Hips")
        self.assertEqual(left.keys(), {"Stage", *bo})
        self.fails(1, '"Ada:Hips" and "Bo:Hips"', "sample", "take.bvh", "--times", "0", "--root", "Hips")
        self.fails(1, 'Those at the top are "Stage"', "sample", "take.bvh", "--times", "0", "--root", "Cy")

    def test_each_character_is_a_clip_on_the_one_skeleton_and_reimports_as_itself(self):
        self.keyreel("upload", self.write("rig.bvh", take()), "--name", "hero/rig")
        done = self.json("upload", "take.bvh", "--name", "hero/t", "--split-characters", "--skeleton", "hero/rig")
        self.assertEqual(outcomes(done), {"hero/t/Ada": "new", "hero/t/Bo": "new"})
        self.assertEqual((self.reach("hero/t/Ada"), self.reach("hero/t/Bo")), (30, 60))
        self.assertEqual(self.names("skeleton"), ["hero/skeletons/rig"])
        self.write("take.bvh", stage([figure("Bo:", speed=3), figure("Ada:", speed=1)]))
        self.keyreel("reimport", "hero/t/Bo")
        self.assertEqual(self.reach("hero/t/Bo"), 90)
        self.fails(2, "--root", "convert", "take.bvh", "--split-characters", "-o", "out.glb")


class SourceRoot(ProgramTest):
    def test_a_teammate_reimports_from_their_own_copy_of_the_sources(self):
        self.write("mine/takes/a.bvh", bvh(10))
        self.write("mine/rigs/rig.bvh", bvh())
        self.env["KEYREEL_SOURCE_ROOT"] = str(self.folder / "mine")
        first = self.json("upload", "mine/takes/a.bvh", "--name", "hero/a", "--skeleton", "mine/rigs/rig.bvh")
        self.assertEqual(first["assets"][0]["source_path"], "takes/a.bvh")
        self.assertEqual(first["assets"][0]["import_options"]["skeleton"], "rigs/rig.bvh")
        self.keyreel("set", "hero/a", "loop=true")
        outside = self.json("upload", self.write("mine2/b.bvh", bvh()), "--name", "hero/b")["assets"][0]
        self.assertEqual(outside["source_path"], str((self.folder / "mine2/b.bvh").resolve()))

        shutil.move(self.folder / "mine", self.folder / "theirs")
        self.write("theirs/takes/a.bvh", bvh(20))
        del self.env["KEYREEL_SOURCE_ROOT"]
        self.fails(4, "no source_root is configured", "reimport", "hero/a")
        self.write(".config/keyreel/config", "source_root = ../../theirs\n")
        again = self.json("reimport", "hero/a")["assets"][0]
        self.assertEqual((again["source_path"], again["import_options"]["skeleton"]), ("takes/a.bvh", "rigs/rig.bvh"))
        self.assertEqual(self.reach("hero/a"), 20)


class ManyFiles(ProgramTest, Poses):
    def test_a_file_that_has_not_changed_leaves_the_edits_of_its_clip_alone(self):
        upload = ("upload", "in", "--name", "hero")
        for name in "ab":
            self.write(f"in/{name}.bvh", bvh(10))
        self.keyreel(*upload)
        self.keyreel("edit", "hero", "reverse")
        self.write("in/b.bvh", bvh(20))
        self.assertIn("hero/b: its file has changed, and replaces the keys", self.keyreel(*upload)[1])
        self.assertEqual((self.reach("hero/a"), self.reach("hero/b")), (0, 20))
        self.keyreel("folder", "hero", "--exclude", "Marker*")
        self.assertNotIn("warning: hero/a", self.keyreel(*upload)[1])
        self.keyreel("set", "hero/b", "loop=true")
        self.assertIn("hero/a: its keys were edited", self.keyreel(*upload, "--unit", "0.02")[1])
        self.assertEqual((self.reach("hero/a"), self.reach("hero/b")), (0, 40))
        self.keyreel(*upload, "--replace")
        self.assertEqual(self.reach("hero/a"), 10)

    def test_the_same_file_in_another_unit_gets_a_skeleton_of_that_size(self):
        self.write("in/a.bvh", take())
        self.keyreel("upload", "in", "--name", "hero", "--unit", 0.001)
        self.assertIn("so it is on a new one", self.keyreel("upload", "in", "--name", "hero")[1])
        rest = self.json("sample", self.clip("hero/a")["skeleton"], "--times", 0)["samples"][0]["joints"]
        self.assertAlmostEqual(next(it for it in rest if it["name"] == "Head")["position"][1], 0.65, 5)

    def test_a_range_may_run_to_each_files_own_end(self):
        self.write("in/a.bvh", take(frames=11))
        self.write("in/b.bvh", take(frames=31))
        self.assertNotIn("warning", self.keyreel("upload", "in", "--name", "hero", "--range", "1:end")[1])
        clips = [self.clip(name) for name in ("hero/a", "hero/b")]
        self.assertEqual([(it["first_frame"], round(30 * it["duration"])) for it in clips], [(1, 9), (1, 29)])

    def test_reimporting_an_unchanged_file_leaves_an_edit_of_the_joints_alone(self):
        self.keyreel("upload", self.write("a.bvh", take()), "--name", "hero/a")
        self.keyreel("edit", "hero/a", "add-root")
        self.assertEqual(outcomes(self.json("reimport", "hero/a")), {"hero/a": "unchanged"})

    def test_all_at_once_gives_the_names_skeletons_and_messages_of_one_at_a_time(self):
        for index in range(40):
            # Long files come first, so that later ones are read before them.
            self.write(f"in/{index:02}.bvh", bvh(index, frames=3000 if index < 4 else 3, joint=f"Arm{index % 4}"))
        self.write("in/07.bvh", "HIERARCHY")
        self.write("in/31.bvh", "")
        results = []
        for project, jobs in (("one", ["-j", "1"]), ("all", [])):
            out, err = self.keyreel("upload", "in", "--name", project, *jobs, status=1)
            rows = [line.replace(project + "/", "").split() for line in out.splitlines()[1:]]
            results.append(([(row[0], row[3:]) for row in rows], err))
        self.assertEqual(results[0], results[1])
        rows, err = results[1]
        self.assertEqual(rows[:4], [(f"0{n}", [f"skeletons/0{n}", "(new)"]) for n in range(4)])
        self.assertEqual(rows[4], ("04", ["skeletons/00"]))
        self.assertRegex(err, r"(?s)error: in/07.bvh.*20 of 40 done.*error: in/31.bvh.*38 new.*2 of 40 failed")


if __name__ == "__main__":
    unittest.main()
