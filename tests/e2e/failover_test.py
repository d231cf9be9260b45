"""A cluster under load, while its parts fail."""
import collections
import itertools
import json
import os
import signal
import subprocess
import threading
import unittest
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

from cluster_harness import ClusterTest, take
from harness import BIN, wait_until

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
WRITERS = 3


class Failures(ClusterTest):
    parts = ()

    def health(self, server):
        address = (self.home / f"{server}.out").read_text().split()[-1]
        try:
            return DIRECT.open(f"http://{address}/healthz", timeout=30).status
        except urllib.error.HTTPError as error:
            return error.code

    def attempt(self, *args):
        return subprocess.run([BIN / "keyreel", *args, "--json"], cwd=self.folder, env=self.env, text=True,
                              capture_output=True, timeout=200)

    def keep_writing(self, writer):
        for reach in itertools.count(1):
            if self.done.is_set():
                return
            result = self.attempt("upload", self.write(f"{writer}.bvh", take(10 * reach + writer)), "--name",
                                  f"hero/{writer}", "-m", str(reach))
            if result.returncode == 0:
                self.acknowledged[writer][reach] = json.loads(result.stdout)["assets"][0]["id"]
            else:
                self.refusals.append(result)

    def keep_reading(self):
        while not self.done.wait(0.2):
            result = self.attempt("inspect", "hero/first")
            if result.returncode != 0:
                self.refusals.append(result)

    def let_all_write(self):
        before = [len(it) for it in self.acknowledged]
        wait_until(lambda: all(len(it) >= had + 3 for it, had in zip(self.acknowledged, before)), 120)

    def kill_each_server(self):
        for server in ("server1", "server2"):
            os.kill(self.pid(server), signal.SIGKILL)
            self.let_all_write()
            self.cluster("start", server)
        self.assertEqual(self.refusals, [], "a client goes on with the other server")

    def crash_and_restart_postgres(self):
        os.kill(int((self.home / "postgres/data/postmaster.pid").read_text().split()[0]), signal.SIGQUIT)
        wait_until(lambda: self.health("server1") == self.health("server2") == 503)
        wait_until(lambda: any("cannot use its database" in it.stderr for it in self.refusals), 120)
        self.cluster("start", "postgres")
        wait_until(lambda: self.health("server1") == self.health("server2") == 200)
        self.let_all_write()
        self.cluster("stop", "postgres")
        self.cluster("start", "postgres")

    def pause_s3(self):
        os.kill(self.pid("s3"), signal.SIGSTOP)
        try:
            wait_until(lambda: any("cannot use its bucket" in it.stderr for it in self.refusals), 120)
            self.assertIn("hero/first", self.names(), "what needs no blob goes on")
        finally:
            os.kill(self.pid("s3"), signal.SIGCONT)

    def test_no_acknowledged_upload_is_lost_or_doubled(self):
        self.keyreel("upload", self.write("first.bvh", take(5)), "--name", "hero/first")
        self.done, self.refusals, self.acknowledged = threading.Event(), [], [{} for _ in range(WRITERS)]
        with ThreadPoolExecutor(WRITERS + 1) as pool:
            clients = [pool.submit(self.keep_reading), *(pool.submit(self.keep_writing, it) for it in range(WRITERS))]
            try:
                for step in (self.kill_each_server, self.crash_and_restart_postgres, self.pause_s3):
                    self.let_all_write()
                    step()
                self.let_all_write()
            finally:
                self.done.set()
        for client in clients:
            client.result()
        for refusal in self.refusals:
            self.assertEqual(refusal.returncode, 1, refusal.stderr)
            self.assertRegex(refusal.stderr, "Try again soon|cannot reach the server")
        for writer, acknowledged in enumerate(self.acknowledged):
            versions = self.json("log", f"hero/{writer}")["versions"]
            self.assertEqual(set(collections.Counter(it["message"] for it in versions).values()), {1})
            for reach, version in acknowledged.items():
                self.assertEqual(self.reach(version), 10 * reach + writer)
        self.assertIn("is whole", self.operate("--config", self.home / "server.conf", "check")[0])


if __name__ == "__main__":
    unittest.main()
