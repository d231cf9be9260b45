from models import STUD, dog, node, slides, wag, walk
from studio import DOG, SAVES, WAG, PluginTest, lua, main

INSERTED = ["ServerStorage", "Keyreel", "Wag"]


class Saving(PluginTest):
    def test_a_sequence_is_saved_on_its_rig_with_its_message_and_author(self):
        self.studio.fill("Message", "<b>100%</b> & 尻尾?")
        self.assertRegex(self.studio.save(WAG), r"^Wag was saved as zoo/Wag@1 \(keyreel://\d+@1\)\.$")
        self.assertEqual(self.stored_slides("zoo/Wag"), (1, 0))
        (version,) = self.versions("zoo/Wag")
        self.assertEqual((version["author"], version["message"]), ("studio_user", "<b>100%</b> & 尻尾?"))
        self.assertEqual(self.studio.run("return engine.history"), ["Commit Save to Keyreel"])

    def test_saving_again_adds_a_version_only_after_an_edit_and_follows_a_rename(self):
        self.studio.save(WAG)
        self.assertIn("Wag is unchanged from zoo/Wag@1", self.studio.save(WAG))
        self.keyreel("mv", "zoo/Wag", "zoo/dog/greet")
        self.studio.slide(WAG, "Ear", 3)
        self.assertIn("Wag was saved as zoo/dog/greet@2", self.studio.save(WAG))
        self.assertEqual((self.names(), self.stored_slides("zoo/dog/greet")), (["zoo/dog/greet"], (1, 3)))

    def test_only_parts_joints_and_the_one_clip_leave_the_place_and_none_is_changed(self):
        self.studio.add(DOG, [node("Script", "Secret", Source="key = 1")])
        self.studio.add(SAVES, [wag(name="Draft")])
        before = [it["id"] for it in walk(self.studio.tree(DOG))]
        self.studio.save(WAG)
        self.studio.save(WAG)
        (sent,) = self.studio.run("return engine.serialized")
        self.assertEqual({it["class"] for it in walk(sent)},
                         {"Model", "Part", "Motor6D", "KeyframeSequence", "Keyframe", "Pose"})
        self.assertEqual([(it["properties"]["Name"], it["attributes"]) for it in walk(sent)
                          if it["class"] == "KeyframeSequence"], [("Wag", [])])
        self.assertEqual([it["id"] for it in walk(self.studio.tree(DOG))], before)

    def test_the_rig_is_found_wherever_the_animation_editor_keeps_clips_unless_one_is_selected(self):
        fox, cat = {"Tail": 3, "Ear": 4}, {"Tail": 5, "Ear": 6}
        self.studio.add(["Workspace"], [
            dog(name="Fox", limbs=fox, controller=None),
            dog(node("ObjectValue", "AnimSaves", Value={"ref": "saves"}), name="Cat", limbs=cat),
            node("Model", "RBX_ANIMSAVES", node("ObjectValue", "Fox", wag(name="Dig"), Value={"ref": "Fox"}),
                 node("Model", "Cat", wag(name="Purr"), id="saves"))])
        self.studio.run("find({'Workspace', 'RBX_ANIMSAVES'}).Parent = find({'ServerStorage'})")
        kept = ["ServerStorage", "RBX_ANIMSAVES"]
        self.assertEqual(self.studio.save(kept + ["Fox", "Dig"], kept + ["Cat", "Purr"]).count("was saved"), 2)
        self.studio.save(WAG, ["Workspace", "Cat", "Ear"])
        for name, limbs in ("Dig", fox), ("Purr", cat), ("Wag", cat):
            self.assertEqual(self.stored_slides(f"zoo/{name}", limbs), (1, 0), name)
        self.assertIn("several rigs are selected", self.studio.save(WAG, DOG, ["Workspace", "Fox"]))

    def test_any_name_is_saved_and_one_failure_does_not_stop_the_rest(self):
        self.studio.add(SAVES, [wag(name=" a/b@c <i>é&"), wag(name="Hidden")])
        self.studio.run(f"find({lua(SAVES + ['Hidden'])}).Archivable = false")
        status = self.studio.save(SAVES + ["Hidden"], SAVES + [" a/b@c <i>é&"])
        self.assertIn("Error: Hidden: Hidden cannot be copied. Turn its Archivable property on.", status)
        self.assertEqual(self.names(), ["zoo/a_b_c <i>é&"])

    def test_what_is_missing_is_asked_for_and_nothing_is_stored(self):
        self.assertIn("select the KeyframeSequences to save", self.studio.save(DOG))
        self.studio.add(SAVES, [node("KeyframeSequence", "Blank")])
        self.assertIn("it has no Keyframes", self.studio.save(SAVES + ["Blank"]))
        self.studio.fill("Folder", " ")
        self.assertIn("Give it a Folder", self.studio.save(WAG))
        self.assertEqual(self.json("ls")["assets"], [])

    def test_markers_become_events_and_what_a_save_inherits_is_named(self):
        self.studio.add(SAVES, [wag(name="Bark", marker="Woof")])
        self.studio.save(SAVES + ["Bark"])
        self.assertEqual([(it["name"], it["time"]) for it in self.json("inspect", "zoo/Bark")["clips"][0]["events"]],
                         [("Woof", 2)])
        self.keyreel("set", "zoo/Bark", "rate_scale=2")
        self.studio.fetch("Insert", "zoo/Bark")
        inserted = INSERTED[:-1] + ["Bark"]
        self.studio.run(f"find({lua(inserted)}):FindFirstChildWhichIsA('KeyframeMarker', true):Destroy()")
        self.assertIn("It keeps what the asset had and the sequence lacks: rate_scale, 1 event.",
                      self.studio.save(inserted))

    def test_a_sequence_that_an_editor_replaced_keeps_its_base_and_a_renamed_copy_does_not(self):
        self.studio.save(WAG)
        self.studio.run(f"local copy = find({lua(WAG)}):Clone() copy.Name = 'Shake' copy.Parent = find({lua(SAVES)})")
        self.studio.run(f"find({lua(WAG)}):Destroy()")
        self.studio.add(SAVES, [wag(tail=7)])
        self.assertIn("Wag was saved as zoo/Wag@2", self.studio.save(WAG))
        self.assertIn("Shake was saved as zoo/Shake@1", self.studio.save(SAVES + ["Shake"]))
        self.assertEqual(self.stored_slides("zoo/Wag"), (7, 0))

    def test_a_name_in_use_is_replaced_only_if_the_user_says_so(self):
        self.upload("zoo/wag", wag(tail=5))
        self.assertIn("zoo/wag is already at version 1, by animator", self.studio.save(WAG))
        self.assertEqual(self.studio.press("Cancel"), "Wag was not saved.")
        self.assertEqual(self.stored_slides("zoo/wag"), (5, 0))
        self.studio.save(WAG)
        self.assertIn("Wag was saved as zoo/wag@2", self.studio.press("Replace"))
        self.assertEqual(self.stored_slides("zoo/wag"), (1, 0))

    def test_an_id_of_one_store_is_not_taken_for_anothers_with_the_same_content(self):
        self.upload("zoo/wag", wag())
        self.studio.fetch("Insert", "zoo/wag")
        self.start_server(".second")
        self.upload("zoo/unrelated", wag())
        self.point(self.studio)
        self.studio.slide(INSERTED, "Tail", 4)
        self.assertIn("which is another store's", self.studio.save(INSERTED, DOG))
        self.assertIn("Wag was saved as zoo/Wag@1", self.studio.press("Save there"))
        self.assertEqual(len(self.versions("zoo/unrelated")), 1)


class Conflicts(PluginTest):
    def diverge(self, **theirs):
        """The user moves the tail to 2, while another author saves `theirs`."""
        self.studio.save(WAG)
        self.upload("zoo/Wag", wag(**theirs))
        self.studio.slide(WAG, "Tail", 2)
        self.assertRegex(self.studio.save(WAG), r"^zoo/Wag is at version 2 \(animator, .*\), but your edit started "
                                                r"from version 1\. Merge the two\?$")
        self.assertEqual(self.studio.choices(), ["Merge", "Cancel"])

    def test_a_merge_has_both_edits_in_the_store_and_in_the_place(self):
        self.diverge(ear=5)
        self.assertIn("Wag was merged as zoo/Wag@3", self.studio.press("Merge"))
        self.assertEqual(self.stored_slides("zoo/Wag"), (2, 5))
        self.assertEqual([slides(it) for it in self.studio.tree(SAVES)["children"]], [(2, 5)])
        self.assertEqual(self.studio.run("return engine.history")[-1], "Commit Merge from Keyreel")
        self.assertIn("Wag is unchanged from zoo/Wag@3", self.studio.save(WAG))

    def test_declining_changes_nothing_and_other_buttons_wait_for_the_answer(self):
        self.diverge(ear=5)
        self.assertIn("Merge the two?", self.studio.press("Connect"))
        self.assertEqual(self.studio.press("Cancel"), "Wag was not saved.")
        self.assertEqual((self.stored_slides("zoo/Wag"), slides(self.studio.tree(WAG))), ((1, 5), (2, 0)))
        self.assertEqual(self.studio.choices(), [])

    def settle_overlap(self, choice):
        self.diverge(tail=9, ear=5)
        question = self.studio.press("Merge")
        self.assertIn("both changed", question)
        self.assertIn("Tail", question)
        self.assertNotIn("--", question)
        self.assertEqual(self.studio.choices(), ["Keep mine", "Keep theirs", "Cancel"])
        self.studio.press(choice)
        return self.stored_slides("zoo/Wag"), slides(self.studio.tree(WAG))

    def test_keep_mine_wins_only_where_the_edits_overlap(self):
        self.assertEqual(self.settle_overlap("Keep mine"), ((2, 5), (2, 5)))

    def test_keep_theirs_gives_up_the_overlapping_edit(self):
        self.assertEqual(self.settle_overlap("Keep theirs"), ((9, 5), (9, 5)))

    def test_a_version_on_other_joints_can_only_be_replaced(self):
        self.studio.save(WAG)
        self.keyreel("edit", "zoo/Wag", "add-root")
        self.studio.slide(WAG, "Tail", 2)
        self.studio.save(WAG)
        self.assertIn("are not on the same joints", self.studio.press("Merge"))
        self.assertEqual(self.studio.choices(), ["Replace", "Cancel"])
        self.studio.press("Replace")
        self.assertEqual(self.stored_slides("zoo/Wag@3"), (2, 0))

    def test_a_merge_that_could_not_be_fetched_is_not_undone_by_the_next_save(self):
        self.diverge(ear=5)
        self.studio.run("function http.meddle(options, send) "
                        "return options.Url:find('/content') and error('HttpError: NetFail', 0) or send(options) end")
        self.assertIn("the sequence here lacks the other edits", self.studio.press("Merge"))
        self.assertIn("Merge the two?", self.studio.save(WAG))
        self.assertEqual(self.stored_slides("zoo/Wag"), (2, 5))

    def test_a_lock_is_reported_with_no_offer_to_merge(self):
        self.studio.save(WAG)
        self.keyreel("lock", "zoo/Wag")
        self.studio.slide(WAG, "Tail", 2)
        self.assertIn("Error: Wag: zoo/Wag is locked by animator", self.studio.save(WAG))
        self.assertEqual((self.studio.choices(), len(self.versions("zoo/Wag"))), ([], 1))


class Inserting(PluginTest):
    def test_any_form_of_id_is_inserted_beside_the_rigs_clips_under_a_free_name(self):
        self.upload("zoo/é & b", wag(tail=3))
        self.upload("zoo/é & b", wag(tail=4))
        self.keyreel("label", "zoo/é & b@1", "approved")
        number = self.versions("zoo/é & b")[0]["id"].removeprefix("keyreel://").split("@")[0]
        forms = {" zoo/é & b@approved ": 3, number: 4, f"{number}@1": 3, f"keyreel://{number}": 4}
        for copy, (id, tail) in enumerate(forms.items(), 2):
            self.assertIn(f"as Workspace.Dog.AnimSaves.Wag ({copy}).", self.studio.fetch("Insert", id, DOG))
            self.assertEqual(slides(self.studio.tree(SAVES + [f"Wag ({copy})"])), (tail, 0))
        self.assertEqual(self.studio.run("return engine.selection[1].Name"), "Wag (5)")
        self.assertEqual(self.studio.run("return engine.history"), ["Commit Insert from Keyreel"] * 4)
        self.assertIn("is unchanged from zoo/é & b@2", self.studio.save(SAVES + ["Wag (5)"]))

    def test_a_clip_that_is_edited_with_no_rig_at_hand_stays_on_its_own(self):
        self.upload("zoo/wag", wag())
        self.assertIn("as ServerStorage.Keyreel.Wag.", self.studio.fetch("Insert", "zoo/wag"))
        self.studio.slide(INSERTED, "Ear", 6)
        self.assertRegex(self.studio.save(INSERTED), r"^Wag was saved as zoo/wag@2 \S*$")
        self.assertEqual((self.stored_slides("zoo/wag"), len(self.names("skeleton"))), ((1, 6), 1))

    def test_a_key_layer_that_was_baked_on_the_way_in_does_not_play_twice(self):
        self.upload("zoo/wag", wag())
        self.keyreel("edit", "zoo/wag", "add-layer", "name=fix", "key-pose", "layer=fix", "joint=Tail", "time=0",
                     f"translation={11 * STUD},0,0")
        self.studio.fetch("Insert", "zoo/wag")
        self.studio.slide(INSERTED, "Ear", 6)
        self.assertIn("zoo/wag has key layers", self.studio.save(INSERTED))
        self.assertEqual(self.studio.press("Cancel"), "Wag was not saved.")
        self.studio.save(INSERTED)
        self.assertIn("Wag was saved as zoo/wag@3", self.studio.press("Save alone"))
        self.assertEqual(self.stored_slides("zoo/wag"), (2, 6))
        self.assertIn("Wag is unchanged from zoo/wag@3", self.studio.save(INSERTED))

    def test_baked_layers_are_noticed_when_the_warnings_are_cut_short(self):
        self.upload("zoo/wag", wag())
        names = [f"name={number}{'層' * 60}" for number in range(8)]
        self.keyreel("edit", "zoo/wag", *[word for name in names for word in ("add-layer", name)],
                     *[word for name in names[4:] for word in ("mute-layer", name)])
        self.keyreel("set", "zoo/wag", "rate_scale=2")
        self.assertRegex(self.studio.fetch("Insert", "zoo/wag"), r"\d+ more warning")
        self.assertIn("zoo/wag has key layers", self.studio.save(INSERTED))

    def test_a_preview_is_inserted_as_a_new_clip(self):
        self.studio.fetch("Insert", self.post("register", wag(tail=8)))
        self.assertIn("Wag was saved as zoo/Wag@1", self.studio.save(INSERTED, DOG))
        self.assertEqual(self.stored_slides("zoo/Wag"), (8, 0))

    def test_what_the_conversion_dropped_is_shown_and_no_script_enters_the_place(self):
        self.upload("zoo/wag", wag(node("Script", "Backdoor", Source="print(1)")))
        self.keyreel("set", "zoo/wag", "rate_scale=2")
        status = self.studio.fetch("Insert", "zoo/wag")
        self.assertRegex(status, r"\nWarning: .*rate_scale")
        self.assertIn("\nWarning: it had scripts", status)
        self.assertNotIn("Script", [it["class"] for it in walk(self.studio.tree(INSERTED))])

    def test_an_id_that_is_no_clip_inserts_nothing(self):
        self.upload("zoo/wag", wag())
        for id, cause in ("", "give an ID"), ("zoo/nothing", "zoo/nothing"), (self.names("skeleton")[0], "no clip"):
            self.assertRegex(self.studio.fetch("Insert", id), f"^Error: .*{cause}")
        self.assertEqual(self.studio.tree(["ServerStorage"])["children"], [])


if __name__ == "__main__":
    main()
