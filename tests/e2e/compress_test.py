import math
import re
import unittest

from harness import ProgramTest, bvh

FRAMES = 40


class CompressTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("Take ü.bvh", bvh(frames=FRAMES))

    def error(self, source):
        """The furthest that a joint of `source` is from where bvh() puts it, in metres."""
        times = ",".join(str(frame / 10) for frame in range(FRAMES))
        samples = self.json("sample", source, "--times", times)["samples"]
        return max(math.dist(joint["position"], (frame / (FRAMES - 1), height, 0))
                   for frame, sample in enumerate(samples) for height, joint in zip((0, 1), sample["joints"]))

    def test_each_layout_stands_alone_within_its_bound(self):
        for layout in "runtime", "packed":
            report = self.json("compress", "Take ü.bvh", "--max-error", "0.001", "--layout", layout, "-o", "a.KRC")
            size = (self.folder / "a.KRC").stat().st_size
            self.assertEqual((report["bytes"], report["frames"], report["layout"]), (size, FRAMES, layout))
            self.assertAlmostEqual(report["ratio"], report["raw_bytes"] / size)
            self.assertLessEqual(self.error("a.KRC"), report["at_frames"]["worst_error"] + 1e-6)
            self.assertLessEqual(report["at_frames"]["worst_error"], 0.001)

    def test_it_takes_an_id_and_says_what_it_made(self):
        self.keyreel("upload", "Take ü.bvh", "--name", "hero/slide")
        out = self.keyreel("compress", "hero/slide", "-o", "a.krc")[0]
        self.assertRegex(out, r"Worst error +\S+ m: \w+, at frame \d+")
        self.assertIn("Between frames", out)
        self.assertLessEqual(self.error("a.krc"), 0.0001)

    def test_the_file_converts_and_uploads(self):
        self.keyreel("compress", "Take ü.bvh", "--layout", "packed", "-o", "a.krc")
        self.keyreel("convert", "a.krc", "-o", "a.glb")
        self.keyreel("upload", "a.krc", "--name", "hero/slide")
        self.assertLessEqual(max(self.error("a.glb"), self.error("hero/slide")), 0.0001)

    def test_an_impossible_bound_writes_nothing_and_names_one_that_works(self):
        message = self.keyreel("compress", "Take ü.bvh", "--max-error", "1e-12", "-o", "a.krc", status=1)[1]
        self.assertFalse((self.folder / "a.krc").exists())
        smallest = re.search(r"The smallest error that it can is (\S+) m", message)[1]
        self.keyreel("compress", "Take ü.bvh", "--max-error", smallest, "-o", "a.krc")

    def test_bad_flags_are_usage_errors(self):
        self.fails(2, "Give runtime or packed", "compress", "Take ü.bvh", "--layout", "tiny", "-o", "a.krc")
        self.fails(2, "is below 0", "compress", "Take ü.bvh", "--max-error=-1", "-o", "a.krc")
        self.fails(2, "writes a .krc file", "compress", "Take ü.bvh", "-o", "a.glb")

    def test_a_damaged_file_is_refused_by_name(self):
        self.keyreel("compress", "Take ü.bvh", "-o", "a.krc")
        self.write("cut.krc", (self.folder / "a.krc").read_bytes()[:-20])
        self.fails(1, "cut.krc: it is cut short or damaged", "sample", "cut.krc", "--times", "0")


if __name__ == "__main__":
    unittest.main()
