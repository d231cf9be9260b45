"""The trash, backups and archives, through the programs."""
import csv
import hashlib
import json
import sqlite3
import struct
import unittest
from contextlib import closing

from harness import ProgramTest, bvh, limit_file_size


class Upkeep(ProgramTest):
    def setUp(self):
        super().setUp()
        for reach in (100, 200):
            self.keyreel("upload", self.write("walk.bvh", bvh(reach)), "--name", "hero/walk")

    def operate(self, *args, **options):
        return self.run_program("keyreel-server", *args, **options)

    def test_an_asset_goes_to_the_trash_comes_back_and_is_purged(self):
        self.assertEqual(self.json("rm", "hero/walk")["count"], 1)
        self.fails(4, "keyreel restore keyreel://1", "get", "keyreel://1@1", "-o", "a.bvh")
        [asset] = self.json("trash")["assets"]
        self.assertEqual((asset["name"], asset["deleted_by"]), ("hero/walk", "animator"))
        self.keyreel("upload", "walk.bvh", "--name", "hero/walk")
        self.fails(3, "--name", "restore", "keyreel://1")
        self.assertIn("hero/old", self.keyreel("restore", "keyreel://1", "--name", "hero/old")[0])
        self.assertEqual(self.reach("hero/old@1"), 100)
        self.keyreel("rm", "hero/old")
        self.keyreel("rm", "hero/skeletons")
        self.fails(1, "hero/walk@1 (keyreel://3@1) pins it", "purge", "hero")
        purged = self.json("purge", "hero", "--skip-pinned")
        self.assertEqual((purged["count"], purged["skipped"]), (1, 1))
        self.assertEqual(self.json("gc")["blobs"], 1)
        self.assertEqual(self.reach("hero/walk"), 200)

    def test_a_backup_of_a_running_server_is_restored_and_served(self):
        identity = self.json("ls")["assets"][0]["store"]
        self.assertIn("3 versions", self.operate("backup", "--data", ".data", "--to", "backups/monday")[0])
        self.assertIn("disk is full", self.operate("backup", "--data", ".data", "--to", "backups/full", status=1,
                                                   preexec_fn=limit_file_size(40000))[1])
        self.assertEqual([path.name for path in (self.folder / "backups").iterdir()], ["monday"])
        self.keyreel("upload", self.write("walk.bvh", bvh(300)), "--name", "hero/walk")
        self.operate("restore", "--from", "backups/monday", "--data", "new")
        refusal = self.operate("restore", "--from", "backups/monday", "--data", "new", status=1)[1]
        self.assertIn("never replaces", refusal)
        self.start_server("new")
        self.assertEqual(self.reach("hero/walk"), 200)
        self.assertNotEqual(self.json("ls")["assets"][0]["store"], identity)

    def test_check_names_the_versions_that_a_damaged_blob_affects(self):
        self.server.terminate()
        self.server.wait()
        with closing(sqlite3.connect(self.folder / ".data/keyreel.db")) as database, database:
            database.execute("UPDATE blobs SET data = zeroblob(size) WHERE rowid = (SELECT max(rowid) FROM blobs)")
        faults = self.operate("check", "--data", ".data", status=1)[0]
        self.assertIn("hero/walk@2 (keyreel://1@2): it needs the damaged blob", faults)
        self.assertNotIn("hero/walk@1", faults)

    def test_a_project_moves_to_another_server_with_its_ids_or_a_map(self):
        self.assertEqual(self.json("archive", "hero", "-o", "hero.kra")["file"], "hero.kra")
        archive = (self.folder / "hero.kra").read_bytes()
        self.assertEqual(struct.unpack_from("<8sI", archive), (b"KYRLARC\n", 1))
        self.assertEqual(hashlib.sha256(archive[:-32]).digest(), archive[-32:])
        self.start_server("other")
        self.fails(1, "cut short or damaged", "unarchive", self.write("cut.kra", archive[:-1]))
        self.fails(2, ".csv or .json", "unarchive", "hero.kra", "--map", "ids.txt")
        self.fails(1, "missing/ids.csv", "unarchive", "hero.kra", "--map", "missing/ids.csv")
        self.keyreel("unarchive", "hero.kra", "--keep-ids")
        self.assertEqual(self.reach("keyreel://1@1"), 100)
        self.fails(3, "keyreel://1 has been used", "unarchive", "hero.kra", "--keep-ids", "--project", "elf")
        printed = self.json("unarchive", "hero.kra", "--project", "elf", "--map", "ids.json")
        self.assertEqual(json.loads((self.folder / "ids.json").read_text()), printed)
        self.keyreel("unarchive", "hero.kra", "--project", 'a,"b"', "--map", "ids.csv")
        rows = list(csv.DictReader((self.folder / "ids.csv").read_text().splitlines()))
        self.assertEqual(rows[0], {"old_id": "keyreel://1", "new_id": "keyreel://5", "name": 'a,"b"/walk'})
        self.assertEqual(self.reach("keyreel://5"), 200)


if __name__ == "__main__":
    unittest.main()
