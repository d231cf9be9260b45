"""What each release stored opens whole: today's programs give the answers that it gave."""
import json
import re
import shutil
import unittest

from cluster_harness import ClusterTest
from harness import ProgramTest, bvh
from releases import BUCKET, RELEASES, losses, s3


class Asking:
    def ask(self, release, *groups, ignored=()):
        answers = json.loads((release / "answers.json").read_text())
        for group in groups:
            self.assertTrue(answers[group])
            for words, then in answers[group]:
                with self.subTest(release=release.name, words=words):
                    self.assertEqual(list(losses(then, self.json(*words), ignored)), [])

    def serve(self, data, *flags):
        self.operate("check", "--data", data, *flags)
        said = self.operate("token", "--data", data, *flags, "--admin", "lead")[0]
        self.env["KEYREEL_TOKEN"] = re.search(r"krt_\w+", said)[0]
        self.env["XDG_CACHE_HOME"] = str(self.folder / f"cache of {data}")
        self.start_server(data, *flags)

    def assert_whole(self):
        """By what was put in, rather than by what the release said of it."""
        self.assertEqual([self.reach(f"hero/slide@{version}") for version in (1, 2, "approved")], [100, 250, 100])
        self.keyreel("get", "hero/slide@1", "--source", "-o", "kept.bvh")
        self.assertEqual((self.folder / "kept.bvh").read_text(), bvh(100, frames=200))
        self.assertEqual(self.json("upload", self.write("slide.bvh", bvh(250, frames=200)), "--name",
                                   "hero/slide")["assets"][0]["outcome"], "unchanged")
        self.keyreel("restore", "hero/old")
        self.assertEqual(self.reach("hero/old"), 7)
        self.assertEqual(self.json("set", "hero/slide", "loop=true")["assets"][0]["version"], 3)


class Stored(Asking, ProgramTest):
    def first_server(self):
        self.assertTrue(RELEASES)

    def test_a_store_is_served_and_its_lock_file_is_met(self):
        for release in RELEASES:
            shutil.copytree(release / "store", self.folder / release.name)
            self.serve(release.name)
            self.ask(release, "project", "server", ignored=("cursor",))
            shutil.copytree(release / "synced", self.folder / "game" / release.name)
            self.keyreel("sync", "hero", f"game/{release.name}", "--locked")
            self.assertEqual(self.reach(f"game/{release.name}/slide.keyreel"), 100)
            self.assert_whole()

    def test_a_backup_is_restored(self):
        for release in RELEASES:
            backup = shutil.copy(release / "store.backup", self.folder)
            self.operate("restore", "--from", backup, "--data", release.name)
            self.serve(release.name)
            self.ask(release, "project", "server", ignored=("store", "cursor"))
            self.assert_whole()

    def test_an_archive_is_unarchived(self):
        for release in RELEASES:
            self.start_server(release.name)
            self.keyreel("unarchive", release / "hero.kra", "--keep-ids")
            self.ask(release, "project", ignored=("store", "revision"))
            self.assert_whole()

    def test_files_play_as_they_did(self):
        for release in RELEASES:
            shutil.copytree(release / "files", self.folder / "files", dirs_exist_ok=True)
            self.ask(release, "files")
            for name in ("slide.keyreel", "slide-runtime.krc", "slide-packed.krc"):
                self.assertEqual(self.reach("files/" + name), 250)


class StoredOnACluster(Asking, ClusterTest):
    def test_a_database_and_its_bucket_are_served(self):
        for release in RELEASES:
            database = self.new_place()[0]
            self.postgres("psql", "--quiet", "--set", "ON_ERROR_STOP=1", "--file", release / "postgresql.sql", database)
            for file in (it for it in (release / "bucket").rglob("*") if it.is_file()):
                s3(self.env, f"{BUCKET}-{release.name}/{file.relative_to(release / 'bucket')}", "--upload-file", file)
            self.serve(release.name, "--database", database, "--blobs", f"s3://{BUCKET}-{release.name}")
            self.ask(release, "project", "server", ignored=("store", "cursor"))
            self.assert_whole()


if __name__ == "__main__":
    unittest.main()
