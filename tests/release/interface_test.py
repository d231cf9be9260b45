"""A program that was written against any release still finds its calls, fields, flags, routes and headers."""
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BIN, ROOT
from releases import RELEASES, interface, losses


class Interface(unittest.TestCase):
    def test_no_flag_route_or_header_is_gone(self):
        now = set(interface())
        for release in RELEASES:
            then = (release / "interface.txt").read_text().splitlines()
            self.assertIn("keyreel upload --merge", then)
            if not (BIN / "keyreel-editor").exists():
                then = [line for line in then if not line.startswith("keyreel-editor ")]
            self.assertEqual([line for line in then if line not in now], [], release.name)

    def test_json_may_gain_a_field_but_not_lose_or_change_one(self):
        then = {"a": [{"b": 1, "c": False}]}
        self.assertEqual(list(losses(then, {"a": [{"b": 1.0000001, "c": False, "d": 2}]})), [])
        self.assertEqual(sorted(losses(then, {"a": [{"b": 1.001}]})),
                         [".a[0].b was 1, and is 1.001", ".a[0].c is gone"])
        self.assertEqual(len(list(losses(then, {"a": []}))), 1)


@unittest.skipUnless(shutil.which("buf"), "buf is not installed")
class Protos(unittest.TestCase):
    def breaks(self, protos, release):
        return subprocess.run(["buf", "breaking", protos, "--against", release / "protos.binpb"],
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def changed(self, file, old, new):
        protos = Path(self.enterContext(tempfile.TemporaryDirectory())) / "proto"
        shutil.copytree(ROOT / "proto", protos)
        path = protos / f"keyreel/v1/{file}.proto"
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))
        return self.breaks(protos, RELEASES[0])

    def test_nothing_breaks_a_client_of_any_release(self):
        self.assertTrue(RELEASES)
        for release in RELEASES:
            result = self.breaks(ROOT / "proto", release)
            self.assertEqual(result.returncode, 0, result.stdout)

    def test_each_kind_of_break_is_found(self):
        for file, old, new, said in (
            ("asset", "string skeleton_name = 3", "string skeleton_name = 30", "was deleted"),
            ("asset", "string skeleton_name = 3", "string rig_name = 3", "changed name"),
            ("asset", "uint32 newest_version", "uint64 newest_version", "changed type"),
            ("asset", "OUTCOME_NEW", "OUTCOME_MADE", "changed name"),
            ("asset_service", "rpc Revert(", "rpc GoBack(", "was deleted"),
            ("settings", "rate_scale = 5 [default = 1]", "rate_scale = 5 [default = 2]", "default value"),
        ):
            with self.subTest(new):
                result = self.changed(file, old, new)
                self.assertIn(said, result.stdout)
                self.assertNotEqual(result.returncode, 0)

    def test_a_new_field_is_no_break(self):
        result = self.changed("asset", "message Receipt {", "message Receipt {\n  string added = 1000;")
        self.assertEqual(result.returncode, 0, result.stdout)


if __name__ == "__main__":
    unittest.main()
