"""PostgreSQL, S3 and two servers, as deploy/cluster.sh runs them."""
import glob
import os
import re
import secrets
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BIN, ROOT, ProgramTest, bvh

HAVE_SERVICES = shutil.which("weed") and (shutil.which("initdb") or glob.glob("/usr/lib/postgresql/*/bin/initdb"))


def take(reach):
    """Long enough that its tracks go to the bucket."""
    return bvh(reach, frames=200)


@unittest.skipUnless(HAVE_SERVICES, "this needs PostgreSQL, and SeaweedFS's weed on PATH")
class ClusterTest(ProgramTest):
    parts = ("postgres", "s3")

    @classmethod
    def setUpClass(cls):
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.addClassCleanup(cls.cluster, "stop")
        cls.cluster("start", *cls.parts)
        cls.variables = dict(re.findall(r"(\w+)=(\S+)", (cls.home / "env").read_text()))

    @classmethod
    def cluster(cls, action, *parts):
        subprocess.run([ROOT / "deploy/cluster.sh", action, cls.home, *parts], check=True, stdout=subprocess.DEVNULL,
                       env={**os.environ, "KEYREEL_BIN": str(BIN)})

    def first_server(self):
        self.env = {name: value for name, value in self.env.items() if not name.startswith(("AWS_", "PG"))}
        self.env.update(self.variables)

    def pid(self, part):
        return int((self.home / f"{part}.pid").read_text())

    def postgres(self, *command):
        return subprocess.run(command, check=True, env=self.env, cwd=self.folder, stdout=subprocess.PIPE).stdout

    def new_place(self):
        """The URLs of an empty database and prefix."""
        name = "t" + secrets.token_hex(4)
        self.postgres("createdb", name)
        return f"postgresql:///{name}", f"s3://keyreel/{name}"
