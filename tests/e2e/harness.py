"""Runs the built programs as a user would, in a folder of their own."""
import json
import os
import re
import resource
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("KEYREEL_BIN", ROOT / "build/bin"))


def bvh(reach=100, frames=3, joint="Arm"):
    """Hips slides from 0 to `reach` centimetres along X, at 10 frames a second, with an arm 1 m above it."""
    rows = "".join(f"{reach * frame / (frames - 1)} 0 0 0 0 {frame * 37 % 90}\n" for frame in range(frames))
    return ("HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
            f"JOINT {joint}\n{{\nOFFSET 0 100 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
            f"End Site\n{{\nOFFSET 0 50 0\n}}\n}}\n}}\nMOTION\nFrames: {frames}\nFrame Time: 0.1\n{rows}")


def commands_of(usage):
    """Those that a program's --help lists."""
    return re.findall(r"^  ([a-z][a-z-]*)  +[A-Z]", usage, re.M)


def limit_file_size(size):
    """For preexec_fn: the process finds the disk full once a file reaches `size`."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("it did not happen in time")
        time.sleep(0.02)


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("KEYREEL_")}
        self.env.update(XDG_CACHE_HOME=str(self.folder / ".cache"), XDG_CONFIG_HOME=str(self.folder / ".config"),
                        KEYREEL_USER="animator")
        self.server = self.first_server()

    def first_server(self):
        return self.start_server()

    def start(self, program, *args, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = self.enterContext(subprocess.Popen(
            [BIN / program, *map(str, args)], cwd=self.folder, env=self.env, encoding="utf-8", **options))
        self.addCleanup(process.kill)
        return process

    def start_server(self, data=".data", *flags, listen="127.0.0.1:0", **options):
        server = self.start("keyreel-server", "--data", data, "--listen", listen, *flags, **options)
        self.address = self.env["KEYREEL_SERVER"] = server.stdout.readline().removeprefix("listening on ").strip()
        self.assertRegex(self.address, r"^127\.0\.0\.1:\d+$")
        return server

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def run_program(self, program, *args, status=0, **options):
        process = self.start(program, *args, **options)
        out, err = process.communicate(timeout=60)
        self.assertEqual(process.returncode, status, err)
        return out, err

    def keyreel(self, *args, **options):
        return self.run_program("keyreel", *args, **options)

    def operate(self, *args, **options):
        return self.run_program("keyreel-server", *args, **options)

    def json(self, *args, **options):
        return json.loads(self.keyreel(*args, "--json", **options)[0])

    def fails(self, status, text, *args, **options):
        self.assertIn(text, self.keyreel(*args, status=status, **options)[1])

    def reach(self, source, *args):
        """Where the first joint ends up along X, in centimetres."""
        joints = self.json("sample", source, "--times", "1e6", *args)["samples"][0]["joints"]
        return round(100 * joints[0]["position"][0])

    def names(self, kind="clip"):
        return [asset["name"] for asset in self.json("ls", "--type", kind)["assets"]]
