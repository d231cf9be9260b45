from models import dog, slides, wag
from studio import DOG, PLUGIN, WAG, PluginTest, lua, main


class Previews(PluginTest):
    def shown(self):
        return [(it["rig"], slides(it["sequence"]), it["time"]) for it in self.studio.playing()]

    def hidden(self):
        return self.studio.run(f"local tail = find({lua(DOG)}).Tail "
                               "return {tail.LocalTransparencyModifier, tail.Fur.LocalTransparencyModifier}")

    def expect_stopped(self):
        self.studio.frames(1, 0.25)
        self.assertEqual((self.shown(), self.hidden()), ([], [0, 0]))

    def test_a_clip_loops_on_the_selected_rig_until_stop_and_the_place_stays_as_it_was(self):
        self.upload("zoo/wag", wag(tail=3))
        before = self.studio.tree(["Workspace"])
        self.assertEqual(self.studio.fetch("Preview", "zoo/wag", DOG + ["Ear"]), "")
        self.assertIn("Playing zoo/wag@1.", self.studio.text("Playing"))
        self.studio.frames(1 + 5, 0.5)
        self.assertEqual((self.shown(), self.hidden()), ([("Dog", (3, 0), 0.5)], [1, 1]))
        self.assertEqual(self.studio.tree(["Workspace"]), before)
        self.studio.click("Stop")
        self.expect_stopped()
        self.assertEqual(self.studio.text("Playing"), "")

    def test_a_second_preview_takes_the_place_of_the_first_and_unloading_ends_it(self):
        self.studio.add(["Workspace"], [dog(name="Fox", controller=None)])
        self.studio.fetch("Preview", self.post("register", wag(tail=3)), WAG)
        self.assertEqual(self.shown(), [("Dog", (3, 0), 0)])
        self.studio.fetch("Preview", self.post("register", wag(tail=4)), ["Workspace", "Fox"])
        self.assertEqual((self.shown(), self.hidden()), ([("Fox", (4, 0), 0)], [0, 0]))
        self.studio.restart()
        self.expect_stopped()

    def test_it_needs_a_rig_a_known_id_and_no_playtest(self):
        self.assertIn("Error: select a rig", self.studio.fetch("Preview", "zoo/wag", ["Workspace"]))
        self.assertRegex(self.studio.fetch("Preview", "zoo/wag", DOG), "^Error: .*zoo/wag")
        self.studio.run("engine.editing = false")
        self.assertIn("Stop the playtest", self.studio.fetch("Preview", "zoo/wag", DOG))
        self.expect_stopped()

    def test_stop_while_the_clip_is_on_its_way_plays_nothing(self):
        self.studio.fill("ID", self.post("live", wag()))
        self.studio.select(DOG)
        self.studio.click("Preview")
        self.studio.press("Stop")
        self.expect_stopped()
        self.assertTrue(self.studio.run("return scheduler.idle()"))

    def test_a_live_id_is_followed_from_the_same_time_until_it_expires(self):
        live = self.post("live", wag(tail=1), ttl="8s")
        self.studio.fetch("Preview", live, DOG)
        self.assertIn(f"Following {live}, at change 1.", self.studio.text("Playing"))
        self.studio.frames(1 + 3, 0.25)
        self.post("live", wag(tail=2), ttl="8s")
        self.studio.await_playing("at change 2.")
        self.studio.frames(1 + 1, 0.25)
        self.assertEqual(self.shown(), [("Dog", (2, 0), 1)])
        self.assertEqual(self.studio.await_playing("ended"), f"The preview ended: {live} has expired.")
        self.expect_stopped()
        self.assertTrue(self.studio.run("return scheduler.idle()"))
        self.assertEqual(sum("/content" in it["url"] for it in self.studio.requests()), 2)
        self.assertLessEqual(len(self.studio.requests()), 7)

    def test_a_change_after_stop_is_not_fetched(self):
        self.studio.fetch("Preview", self.post("live", wag()), DOG)
        self.studio.click("Stop")
        self.post("live", wag(tail=2))
        self.studio.run("scheduler.run_until(scheduler.idle)")
        self.expect_stopped()
        self.assertIn("/watch", self.studio.requests()[-1]["url"])

    def test_a_wait_with_no_news_fetches_nothing_and_rounds_are_a_second_apart(self):
        self.studio.run("function http.meddle(options, send) "
                        "return send({Method = options.Method, Headers = options.Headers, "
                        "Url = options.Url:gsub('wait=%d+', 'wait=0')}) end")
        self.studio.fetch("Preview", self.post("live", wag()), DOG)
        self.studio.run("scheduler.run_until(function() return #http.log == 8 end)")
        waits = self.studio.requests()[2:]
        self.assertTrue(all("/watch" in it["url"] for it in waits))
        self.assertGreater(waits[-1]["time"] - waits[0]["time"], 4.9)
        self.assertEqual(self.shown(), [("Dog", (1, 0), 0)])

    def test_following_outlasts_a_restart_of_the_server_and_a_change_that_cannot_play(self):
        self.studio.fetch("Preview", self.post("live", wag()), DOG)
        self.stop_server()
        self.studio.await_playing("Warning: Studio could not reach")
        self.server = self.start_server(port=self.port)
        self.post("live", None)
        self.studio.await_playing("no clip")
        self.assertEqual(self.shown(), [("Dog", (1, 0), 0)])
        self.post("live", wag(tail=6))
        self.assertNotRegex(self.studio.await_playing("at change 3."), "could not reach|no clip")
        self.assertEqual(self.shown(), [("Dog", (6, 0), 0)])


class Window(PluginTest):
    def test_the_gateway_offers_the_plugin(self):
        with self.open_url(self.url + "/plugins/Keyreel.rbxmx") as reply:
            self.assertEqual(reply.read(), PLUGIN.read_bytes())

    def test_the_toolbar_button_opens_the_panel_and_shows_when_it_is_closed(self):
        state = "return {engine.widget.Enabled, engine.toggled}"
        self.assertEqual(self.studio.run("engine.toggle.Click.fire() " + state), [True, True])
        self.assertEqual(self.studio.run("engine.widget.Enabled = false " + state), [False, False])

    def test_the_panel_follows_studios_theme(self):
        color = "return control('TextBox', 'ID').TextColor3.name"
        self.assertEqual(self.studio.run(color), "Light MainText")
        self.assertEqual(self.studio.run("engine.theme = 'Dark' engine.studio.ThemeChanged.fire() " + color),
                         "Dark MainText")


if __name__ == "__main__":
    main()
