"""Runs the built plugin under lua5.1, in the fake of Studio that fake/ holds, against a real server."""
import json
import os
import re
import shutil
import subprocess
import sys
import unittest
import urllib.parse
import urllib.request
import uuid
from pathlib import Path
from xml.etree import ElementTree

import models
import rbxm

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "e2e"))
from harness import ROOT, ProgramTest  # noqa: E402

PLUGIN = Path(os.environ.get("KEYREEL_PLUGIN", ROOT / "build/plugins/Keyreel.rbxmx"))
SERVICES = {"decode_json": json.loads, "guid": lambda _: str(uuid.uuid4()),
            "write_rbxm": rbxm.write, "read_rbxm": lambda text: rbxm.read(rbxm.to_bytes(text))}
DOG = ["Workspace", "Dog"]
SAVES = DOG + ["AnimSaves"]
WAG = SAVES + ["Wag"]


def lua(value):
    if isinstance(value, (str, bytes)):
        text = value if isinstance(value, str) else rbxm.to_text(value)
        return '"' + re.sub(r'[\0\n\r"\\]', lambda match: f"\\{ord(match[0]):03}", text) + '"'
    if isinstance(value, dict):
        return "{" + ",".join(f"[{lua(key)}]={lua(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "{" + ",".join(map(lua, value)) + "}"
    return "nil" if value is None else json.dumps(value)


def read_plugin(item):
    return models.node(item.get("class"), item.findtext("Properties/string[@name='Name']"),
                       *map(read_plugin, item.findall("Item")),
                       Source=item.findtext("Properties/ProtectedString[@name='Source']"))


class Studio:
    """One person's Studio. Any other method than these is the function of that name in fake/user.lua."""

    def __init__(self, process):
        self.process = process

    def send(self, code):
        data = rbxm.to_bytes(code)
        self.process.stdin.write(b"%d\n%s" % (len(data), data))
        self.process.stdin.flush()

    def run(self, code):
        self.send(code)
        while "service" in (message := json.loads(rbxm.to_text(self.process.stdout.readline()))):
            try:
                self.send("return " + lua(SERVICES[message["service"]](message["argument"])))
            except ValueError as error:
                self.send(f"error({lua(str(error))})")
        assert message["ok"], message["result"]
        return message.get("result")

    def __getattr__(self, name):
        return lambda *arguments: self.run(f"return {name}({','.join(map(lua, arguments))})")

    def restart(self):
        (script,) = ElementTree.parse(PLUGIN).findall("Item")
        self.load_plugin(read_plugin(script))

    def requests(self):
        return self.run("return http.log")

    def slide(self, path, limb, studs):
        """Edits the last Keyframe of a sequence, in place."""
        self.run(f"for _, key in ipairs(find({lua(path)}):GetChildren()) do "
                 "if key:IsA('Keyframe') and key.Time == 2 then "
                 f"key.HumanoidRootPart.{limb}.CFrame = {lua(models.along(studs))} end end")

    def save(self, *paths):
        self.select(*paths)
        return self.press("Save selected")

    def fetch(self, button, id, *selection):
        self.fill("ID", id)
        self.select(*selection)
        return self.press(button)


class PluginTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.studio = self.open_studio()

    def start_server(self, data=".data", *flags, port="0"):
        server = super().start_server(data, "--http", f"127.0.0.1:{port}", *flags)
        self.port = re.fullmatch(r"http on 127\.0\.0\.1:(\d+)\n", server.stdout.readline())[1]
        self.url = f"http://127.0.0.1:{self.port}"
        return server

    def stop_server(self):
        self.server.terminate()
        self.server.communicate()

    def add_users(self, *flags):
        """Starts the server again with an admin, as whom the command line then acts. Gives their token."""
        self.stop_server()
        self.env["KEYREEL_TOKEN"] = self.operate("token", "--data", ".data", "--admin", "lead")[0].strip()
        self.server = self.start_server(".data", *flags)
        self.point(self.studio)
        return self.env["KEYREEL_TOKEN"]

    def point(self, studio):
        studio.run(f"http.port = {lua(self.port)}")
        studio.fill("Server", self.url)

    def open_studio(self):
        """Its place has a dog, with one clip."""
        process = self.enterContext(subprocess.Popen(["lua5.1", HERE / "fake/user.lua"], stdin=subprocess.PIPE,
                                                     stdout=subprocess.PIPE))
        self.addCleanup(process.kill)
        studio = Studio(process)
        studio.restart()
        studio.add(["Workspace"], [models.dog(models.node("Model", "AnimSaves", models.wag()))])
        self.point(studio)
        studio.fill("Folder", "zoo")
        return studio

    def upload(self, name, *trees):
        self.keyreel("upload", self.write("other.rbxm", rbxm.write([models.dog(*trees)])), "--name", name)

    def post(self, route, clip, **parameters):
        """Gives the ID of a preview or a live ID, which has the dog and perhaps a clip."""
        query = urllib.parse.urlencode({"filename": "clip.rbxm", **parameters})
        headers = {"Content-Type": "application/octet-stream", "Keyreel-Live-Key": "the owner's own secret"}
        if "KEYREEL_TOKEN" in self.env:
            headers["Authorization"] = "Bearer " + self.env["KEYREEL_TOKEN"]
        body = rbxm.write([models.dog(clip) if clip else models.dog()])
        request = urllib.request.Request(f"{self.url}/v1/{route}?{query}", body, headers)
        with self.open_url(request) as reply:
            return json.load(reply)["assets"][0]["info"]["id"]

    def open_url(self, request):
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60)

    def stored_slides(self, id, limbs=models.LIMBS):
        """How far the tail and the ear of the stored clip end from where the dog has them, in studs."""
        joints = self.json("sample", id, "--times", "1e6")["samples"][0]["joints"]
        places = {joint["name"]: joint["position"][0] / models.STUD for joint in joints}
        return tuple(round(places[limb] - rest, 3) for limb, rest in limbs.items())

    def versions(self, id):
        return self.json("log", id)["versions"]


def main():
    if not shutil.which("lua5.1") or subprocess.run(["lua5.1", "-e", "require 'socket'"]).returncode != 0:
        print("skipped: the plugin's tests need lua5.1 and lua-socket")
        sys.exit(77)
    unittest.main()
