"""The IDs that other systems give to versions, through the calls themselves."""
import sqlite3
import unittest

import grpc

from harness import bvh
from wire import WireTest, pb


class ExternalIds(WireTest):
    def setUp(self):
        super().setUp()
        for name, reach in (("hero/walk", 1), ("hero/walk", 2), ("hero/Run", 3), ("hero-2/walk", 4)):
            self.keyreel("upload", self.write("a.bvh", bvh(reach)), "--name", name)

    def record(self, subject, system, value):
        request = pb.SetExternalIdRequest(id=subject, system=system, value=value)
        return self.call("ReviewService", "SetExternalId", request)[0].external_id

    def listed(self, **fields):
        request, found = pb.ListExternalIdsRequest(**fields), []
        while True:
            [page] = self.call("ReviewService", "ListExternalIds", request)
            self.assertLessEqual(len(page.external_ids), request.page_size or 100)
            found += [f"{it.name}{it.id[it.id.index('@'):]} {it.system} {it.value}" for it in page.external_ids]
            request.page_token = page.next_page_token
            if not page.next_page_token:
                return found

    def test_they_are_listed_by_name_version_and_system_in_pages_of_any_size(self):
        everything = ["hero-2/walk@1 b 5", "hero/Run@1 b 1", "hero/walk@1 a.x 2", "hero/walk@1 b 3", "hero/walk@2 b 4"]
        for line in reversed(everything):
            self.record(*line.split())
        for size in (0, 1, 2):
            self.assertEqual(self.listed(page_size=size), everything)
        self.assertEqual(self.listed(folder="HERO", page_size=1), everything[1:])
        self.assertEqual(self.listed(folder="hero/walk", system="b"), everything[3:])

    def test_one_is_replaced_and_forgotten_and_only_changes_reach_the_feed(self):
        for value in ("1", "1", "2"):
            record = self.record("hero/walk", "b", value)
        self.assertEqual(record.digest, self.json("log", "hero/walk")["versions"][0]["digest"])
        self.assertEqual(self.listed(), ["hero/walk@2 b 2"])
        for _ in range(2):
            self.record("hero/walk", "b", "")
        self.assertEqual(self.listed(), [])
        changes = self.json("changes", "hero")["changes"]
        self.assertEqual([it["detail"] for it in changes if it["action"] == "external_id_set"], ["b 1", "b 2", "b"])

    def test_bad_ones_are_refused(self):
        for system, value in (("", "1"), ("b" * 257, "1"), ("b", "1" * 257), ("b", "1\n2")):
            with self.assertRaises(grpc.RpcError) as refusal:
                self.record("hero/walk", system, value)
            self.assertEqual(refusal.exception.code(), grpc.StatusCode.INVALID_ARGUMENT)
        with self.assertRaisesRegex(grpc.RpcError, "page token"):
            self.listed(page_token="nonsense")
        self.assertEqual(self.listed(), [])
        for number in range(64):
            self.record("hero/walk", f"system {number}", "1")
        with self.assertRaisesRegex(grpc.RpcError, "64 systems"):
            self.record("hero/walk", "one more", "1")

    def test_they_follow_a_rename_the_trash_and_an_archive_and_go_with_a_purge(self):
        self.record("hero/walk@1", "b", "7")
        self.keyreel("mv", "hero/walk", "hero/stroll")
        self.keyreel("archive", "hero", "-o", "hero.kra")
        self.keyreel("unarchive", "hero.kra", "--project", "knight")
        self.keyreel("rm", "hero/stroll")
        self.assertEqual(self.listed(), ["knight/stroll@1 b 7"])
        self.keyreel("restore", "hero/stroll")
        self.assertEqual(self.listed(folder="hero"), ["hero/stroll@1 b 7"])
        self.keyreel("rm", "hero/stroll")
        self.keyreel("purge", "hero/stroll")
        self.server.terminate()
        self.server.wait()
        self.operate("check", "--data", ".data")
        store = sqlite3.connect(self.folder / ".data/keyreel.db")
        with store:
            self.assertEqual(store.execute("UPDATE external_ids SET version = 9").rowcount, 1)
        store.close()
        self.assertIn("external_ids", "".join(self.operate("check", "--data", ".data", status=1)))


if __name__ == "__main__":
    unittest.main()
