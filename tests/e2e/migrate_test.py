"""keyreel skeleton migrate."""
import unittest

from harness import ProgramTest
from takes import NECKLESS, Poses, outcomes, take

SKELETON = "hero/skeletons/a"
MIGRATE = ("skeleton", "migrate", SKELETON, "--rename", "Chest=Torso,Hips=Pelvis", "--remove", "Neck", "--reparent",
           "LeftHand=Head")
RENAMES = {"Chest": "Torso", "Hips": "Pelvis"}


class Migrations(ProgramTest, Poses):
    def setUp(self):
        super().setUp()
        for speed, name in enumerate("ab", 1):
            self.keyreel("upload", self.write(f"{name}.bvh", take(speed=speed)), "--name", f"hero/{name}")

    def assert_carried(self, name, source, frame=12, source_frame=12, renames=None):
        wanted = self.pose(source, source_frame)
        del wanted["Neck"]
        pose = self.pose(name, frame)
        self.assertNotIn("Neck", pose)
        self.assert_pose(pose, wanted, lambda joint: (renames or RENAMES).get(joint, joint))

    def test_it_lists_what_it_will_touch_and_then_keeps_every_world_pose(self):
        self.keyreel("create", "composite", "hero/a", "hero/b", "--name", "hero/combo")
        self.keyreel("create", "montage", "hero/combo", "--name", "hero/attack")
        self.keyreel("set", "hero/b", "additive_anim_type=local_space", "ref_pose_type=anim_frame",
                     "ref_pose_seq=hero/a", "--name", "hero/lean")
        self.keyreel("edit", "hero/a", "add-event", "name=Step", "time=5f")
        touched = [SKELETON, "hero/a", "hero/b", "hero/combo", "hero/lean", "hero/attack"]
        before = self.json("ls")
        listing = self.keyreel(*MIGRATE, "--dry-run")[1]
        self.assertEqual([line[12:] for line in listing.splitlines() if line.startswith("To migrate: ")], touched)
        for words in ('"Chest" is renamed "Torso"', '"Neck" is removed', '"LeftHand" hangs from "Head"',
                      "hero/combo: it pinned version 1 of hero/a"):
            self.assertIn(words, listing)
        self.assertEqual(self.json("ls"), before)

        self.assertEqual(outcomes(self.json(*MIGRATE)), dict.fromkeys(touched, "changed"))
        self.assert_carried("hero/a", "a.bvh")
        self.assert_carried("hero/lean", "b.bvh")
        self.assert_carried("hero/attack", "b.bvh", frame=42)
        self.assertEqual(self.events("hero/a"), [("Step", 5)])
        self.assertEqual(self.names("skeleton"), [SKELETON])
        self.assert_pose(self.pose("hero/a@1", 12), self.pose("a.bvh", 12))
        self.assertEqual(outcomes(self.json(*MIGRATE)), {SKELETON: "unchanged"})

    def test_a_swap_of_names_goes_past_a_locked_clip_and_is_not_undone_by_the_next_run(self):
        self.keyreel("create", "composite", "hero/b", "--name", "hero/combo")
        command = ("skeleton", "migrate", SKELETON, "--rename", "Spine=Chest,Chest=Spine", "--remove", "Neck")
        self.env["KEYREEL_USER"] = "lead"
        self.keyreel("lock", "hero/b")
        self.env["KEYREEL_USER"] = "animator"
        self.assertEqual([it["name"] for it in self.json(*command, status=1)["failed"]], ["hero/b", "hero/combo"])
        self.assert_pose(self.pose("hero/combo", 12), self.pose("b.bvh", 12))
        self.keyreel("unlock", "hero/b", "--force")
        self.assertEqual(outcomes(self.json(*command)),
                         {SKELETON: "unchanged", "hero/b": "changed", "hero/combo": "changed"})
        for name, source in (("hero/a", "a.bvh"), ("hero/combo", "b.bvh")):
            self.assert_carried(name, source, renames={"Spine": "Chest", "Chest": "Spine"})

    def test_a_cut_follows_its_take_over_a_swap_of_names_without_swapping_them_again(self):
        self.keyreel("cut", "hero/a", "--list", self.write("cuts.csv", "end,10,30"))
        self.keyreel("skeleton", "migrate", SKELETON, "--rename", "Spine=Chest,Chest=Spine", "--remove", "Neck")
        self.assertEqual(outcomes(self.json("update", "hero/a/end")), {"hero/a/end": "unchanged"})
        self.keyreel("edit", "hero/a", "reverse")
        self.keyreel("update", "hero/a/end")
        self.assert_carried("hero/a/end", "a.bvh", 2, 18, {"Spine": "Chest", "Chest": "Spine"})

    def test_it_warns_of_a_kindred_skeleton_and_of_an_additive(self):
        self.keyreel("edit", "hero/b", "add-root")
        self.keyreel("set", "hero/a", "additive_anim_type=local_space")
        said = self.keyreel(*MIGRATE)[1]
        self.assertIn("hero/skeletons/b has the old joints too", said)
        self.assertIn("hero/a: it is an additive", said)
        self.keyreel(*MIGRATE[:2], "hero/skeletons/b", *MIGRATE[3:])
        self.assert_carried("hero/b", "b.bvh")

    def test_clips_from_both_sides_of_it_are_not_exported_together_and_an_old_file_is_told_of(self):
        self.keyreel("label", "hero", "approved")
        self.keyreel("skeleton", "migrate", SKELETON, "--rename", "LeftArm=UpperArm")
        self.keyreel("label", "hero/b", "approved")
        self.fails(1, "one side of the migration", "export", "hero", "--label", "approved", "-o", "hero.glb")
        self.assertIn("goes back to that", self.keyreel("upload", "a.bvh", "--name", "hero/a")[1])

    def test_a_new_rig_must_account_for_each_joint_that_it_lacks(self):
        self.write("rig.bvh", take(body={**NECKLESS, "Tail": ("Hips", (0, 0, -20))}, names=RENAMES))
        command = ("skeleton", "migrate", "hero/a", "--to", "rig.bvh")
        self.fails(1, 'lacks "Chest", "Hips" and "Neck"', *command)
        self.assertEqual(len(self.versions(SKELETON)), 1)
        self.write("renames.csv", "source,target\nChest,Torso\nHips,Pelvis\n")
        for outcome in ("changed", "unchanged"):
            done = self.json(*command, "--map", "renames.csv", "--remove", "Neck")
            self.assertEqual(outcomes(done)[SKELETON], outcome)
        self.assert_carried("hero/b", "b.bvh")
        self.assertIn("Tail", self.pose("hero/b", 0))

    def test_files_with_the_old_names_still_import_and_edited_keys_are_not_dropped(self):
        self.keyreel("folder", "hero/moves", "--skeleton", SKELETON)
        self.keyreel("set", "hero/a", "loop=true")
        self.keyreel("edit", "hero/b", "in-place")
        self.keyreel(*MIGRATE)
        self.keyreel("upload", self.write("a.bvh", take(speed=5)), "--name", "hero/moves/c")
        self.keyreel("reimport", "hero/a")
        for name in ("hero/a", "hero/moves/c"):
            self.assert_carried(name, "a.bvh")
        self.fails(3, "--ours all", "reimport", "hero/b", "a.bvh")
        self.assertEqual(self.reach("hero/b"), 0)

    def test_a_clip_that_an_earlier_migration_missed_is_named_and_can_be_carried_over(self):
        self.keyreel("rm", "hero/b")
        self.keyreel(*MIGRATE)
        self.keyreel("restore", "hero/b")
        failed = self.json("skeleton", "migrate", SKELETON, "--rename", "Head=Skull", status=1)["failed"]
        self.assertRegex(failed[0]["message"], r"^hero/b: .*keyreel skeleton migrate keyreel://\d+@1")
        self.keyreel("skeleton", "migrate", SKELETON + "@1", "--rename", "Chest=Torso,Hips=Pelvis,Head=Skull")
        self.assert_carried("hero/b", "b.bvh", renames={**RENAMES, "Head": "Skull"})

    def test_a_character_keeps_its_mesh_and_sockets_and_a_ring_of_previews_is_opened(self):
        self.run_program("keyreel-mannequin", "walk.keyreel")
        self.keyreel("upload", "walk.keyreel", "--name", "man/walk")
        self.keyreel("create", "pose-asset", "man/walk", "--name", "man/poses")
        self.keyreel("set", "man/walk", "preview_pose_asset=man/poses")
        err = self.keyreel("skeleton", "migrate", "man/walk", "--rename", "RightHand=Paw", "--remove", "Neck")[1]
        self.assertIn("man/walk: its preview_pose_asset", err)
        self.assert_carried("man/walk", "walk.keyreel", renames={"RightHand": "Paw"})
        self.assertIn("Paw", self.pose("man/poses", 0))
        self.assertEqual([(it["name"], it["version"]) for it in self.json("ls", "--type", "mesh")["assets"]],
                         [("man/meshes/walk", 2)])
        before, after = (self.json("inspect", source) for source in ("walk.keyreel", "man/walk"))
        self.assertEqual(after["mesh"]["parts"], before["mesh"]["parts"])
        self.assertEqual([it["joint"] for it in after["skeleton"]["sockets"]],
                         [it["joint"].replace("RightHand", "Paw") for it in before["skeleton"]["sockets"]])

    def test_a_mistake_changes_nothing(self):
        self.fails(1, 'The nearest is "Chest"', *MIGRATE[:3], "--rename", "Chets=Torso")
        self.fails(1, "would hang from itself", *MIGRATE[:3], "--reparent", "Spine=Head")
        self.fails(2, "Give migrate", "skeleton", "move", SKELETON)
        self.assertEqual(len(self.versions(SKELETON)), 1)


if __name__ == "__main__":
    unittest.main()
