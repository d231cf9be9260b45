"""Types a page's commands as its reader would, but in a scratch folder and only to servers that it started."""
import os
import re
import shutil
import signal
import subprocess
import sys

from harness import BIN, ROOT, ProgramTest
from manual_pages import words_of
from open_cloud_mock import OpenCloud

PROGRAMS = {"keyreel", "keyreel-server", "keyreel-editor", "keyreel-mannequin", "cat", "curl", "grpcurl", "export",
            "source", "createdb", "pg_dump", "pg_restore", "deploy/cluster.sh", "examples/character/make-assets.sh"}
UNIT = ROOT / "deploy/debian/keyreel-server.service"


class ManualShell(ProgramTest):
    def first_server(self):
        """A test calls begin() once it has put its files in place."""

    def begin(self):
        # PostgreSQL's own user has to reach its data when the tests run as root.
        self.folder.chmod(0o711)
        for name in ("deploy", "examples"):
            (self.folder / name).symlink_to(ROOT / name)
        self.cloud = self.enterContext(OpenCloud())
        # Nothing is inherited that could name a server, a proxy, a display or a browser.
        self.env = {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(self.folder), "LANG": "C.UTF-8",
                    "KEYREEL_BIN": str(BIN), "KEYREEL_USER": "animator", "KEYREEL_ROBLOX_ENDPOINT": self.cloud.endpoint,
                    "PYTHONPATH": str(ROOT / "client/python"), "XDG_RUNTIME_DIR": str(self.folder / ".run")}
        self.token = ""
        self.addCleanup(self.stop_clusters)
        self.serve(".data")

    def serve(self, data):
        self.server = self.start_server(data, "--http", "127.0.0.1:0", "--log-level", "error")
        self.gateway = self.server.stdout.readline().removeprefix("http on ").strip()

    def stop(self):
        self.server.terminate()
        self.assertEqual(self.server.wait(60), 0)

    def stop_clusters(self):
        for cluster in self.folder.glob("*/env"):
            subprocess.run([ROOT / "deploy/cluster.sh", "stop", cluster.parent], env=self.env, check=True)

    def localise(self, text):
        """Puts this test's addresses and folders in place of a page's, and fails if any other is left."""
        text = re.sub(r"^sudo (-u keyreel )?(?=keyreel-server|cat)", "", text)
        text = text.replace("anim.example", "127.0.0.1").replace("0.0.0.0:7534", "127.0.0.1:0")
        text = re.sub(r"127\.0\.0\.1:(753[34])\b", lambda it: self.address if it[1] == "7533" else self.gateway, text)
        text = re.sub(r"(?<=\s)/(?=var/lib/keyreel|backups|srv)", "./", text)
        self.assertNotRegex(text, r"""[\s='"]/\w|\.\./""", "a path is outside the scratch folder")
        hosts = re.findall(r"(?:https?://|postgresql://|--server[ =]|_SERVER=|keyreel login )([^\s/'\"]+)", text)
        self.assertLessEqual({*hosts, *re.findall(r"[\w.]*[.a-z][\w.]*:\d{2,5}\b", text)},
                             {self.address, self.gateway, "127.0.0.1:0"}, text)
        if re.search(r"s3://|postgresql://|\bcreatedb|\bpg_", text):
            self.assertLessEqual({"PGPORT", "AWS_ENDPOINT_URL"}, self.env.keys(), f"no cluster was started for {text}")
        return text

    def type(self, command):
        """Runs one command, and fails unless it succeeds. The variables that it exports hold for the next."""
        if action := re.fullmatch(r"sudo systemctl (enable --now|start|stop) keyreel-server", command):
            return self.stop() if action[1] == "stop" else self.start_unit()
        command = self.localise(command)
        words = words_of(command)
        program = next(word for word in words if not re.match(r"\w+=", word))
        self.assertIn(program, PROGRAMS, "add it to PROGRAMS if a test may run it, or else to NOT_RUN")
        if program == "keyreel-editor":
            self.open_editor(words)
        elif "until Ctrl-C" in command:
            process = self.start(*words)
            self.assertTrue(process.stdout.readline(), command)
            process.send_signal(signal.SIGINT)
            self.assertIn(process.wait(60), (0, -signal.SIGINT), command)
        elif program not in ("curl", "grpcurl") or self.has(program):
            out = self.run_here("bash", "-c", 'eval "$1" && env -0 >.variables', "bash", command)
            self.env = dict(pair.split("=", 1) for pair in (self.folder / ".variables").read_text().split("\0")[:-1])
            if words[:2] == ["keyreel-server", "setup"]:
                self.token = out.split()[-1]

    def start_unit(self):
        self.serve(self.localise(re.search(r"ExecStart=\S+ --data( \S+)$", UNIT.read_text(), re.MULTILINE)[1]).strip())

    def open_editor(self, words):
        """A window that would stay open is photographed instead."""
        if not {"--screenshot", "--contact-sheet", "--frames"} & set(words):
            words += ["--screenshot", "opened.png"]
        if self.has("keyreel-editor", BIN) and self.has("xvfb-run"):
            self.run_here("xvfb-run", "-a", *words)

    def run_python(self, text):
        self.run_here(sys.executable, "-B", "-c", self.localise(text))

    def run_here(self, *words):
        done = subprocess.run(words, cwd=self.folder, env=self.env, input=self.token, capture_output=True,
                              encoding="utf-8", timeout=300)
        self.assertEqual(done.returncode, 0, f"{words}\n{done.stderr}")
        return done.stdout

    def has(self, program, folder=None):
        found = shutil.which(program, path=folder or self.env["PATH"])
        if not found:
            with self.subTest(program):
                self.skipTest(f"there is no {program}")
        return found
