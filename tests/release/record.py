"""Records the built programs as a release, in a new folder here that is never changed afterwards.

Usage: PYTHONPATH=tests/e2e python3 tests/release/record.py
It needs the tests' build, buf, PostgreSQL and SeaweedFS.
"""
import json
import re
import shutil
import subprocess
import unittest

from cluster_harness import ClusterTest
from harness import BIN, ROOT, bvh
from releases import BUCKET, HERE, interface, s3

WORK = """
    upload walk.keyreel --name hero/walk -m Größe
    upload slide1.bvh --name hero/slide --keep-source
    upload slide2.bvh --name hero/slide
    upload old.bvh --name hero/old
    upload old.bvh --name hero/gone
    rm hero/old
    rm hero/gone
    purge hero/gone
    set hero/skeletons/walk sockets.Grip.joint=RightHand retarget_modes.Hips=animation_scaled
    edit hero/walk add-layer name=fix key-pose layer=fix joint=Head time=0 rotation=10,0,0
    edit hero/walk set-track curve=Blink times=0,0.5,1 values=0,1,0 easing=roblox_bounce_out
    edit hero/walk set-key joint=Neck channel=translation time=0.4 value=0,0.3,0 easing=cubic in=0,1,0 out=0,-1,0
    edit hero/walk add-event name=Swing time=0.2 duration=0.3 set-attribute joint=Hips name=mass number=70
    set hero/walk priority=movement meta_data.surface=gravel platform_target_frame_rate.mobile=15
    fork hero/walk hero/run
    edit hero/run retime speed=2
    set hero/walk additive_anim_type=mesh_space ref_pose_type=anim_frame ref_pose_seq=hero/run --name hero/aim
    create pose-asset hero/walk hero/run --name hero/poses
    create composite hero/walk hero/run --name hero/both
    create montage hero/walk hero/run --name hero/combo
    create child-montage hero/combo hero/run --name hero/child
    create blend-space-1d hero/walk hero/run --name hero/gait
    create blend-space-2d hero/walk hero/run hero/both --name hero/strafe
    create aim-offset-1d hero/aim --name hero/look
    create aim-offset-2d hero/aim --name hero/glance
    create animation-blueprint hero/gait hero/run --name hero/graph
    create shot hero/walk hero/slide --name hero/scene
    cut hero/slide@1 --list cuts.csv --name hero/cuts
    label hero/slide@2 approved
    label hero/slide@1 approved
    comment hero/walk Slides --time 0.4 --joint LeftFoot
    tag hero/walk cycle --description Brisk
    lock hero/run -m Feet
    roblox record hero/walk@1 1234567890 --group 7654321
    project hero bone_presets.crowd.max_error=0.002 platforms.handheld.frame_stripping=true
    folder hero/takes --unit 0.0254
    user add mika
    role mika hero writer
    register old.bvh
    sync hero synced --format keyreel --label approved
    archive hero -o hero.kra
    get hero/walk@1 -o files/walk.keyreel
    get hero/walk --no-mesh -o files/edited.keyreel
    get hero/slide -o files/slide.keyreel
    get hero/graph --no-mesh -o files/graph.keyreel
    get hero/combo --platform mobile --no-mesh -o files/cooked.keyreel
    get hero/walk --platform handheld -o files/cooked.krc
    get hero/walk --no-mesh -o files/settings.glb
    compress hero/slide --layout runtime -o files/slide-runtime.krc
    compress hero/slide --layout packed -o files/slide-packed.krc
    compress hero/walk --layout packed -o files/walk-packed.krc
"""
PROJECT = """
    ls
    trash
    search cycle
    labels hero/slide --history
    comments hero/walk
    blame hero/walk
    roblox ids hero
    project hero
    folder hero/takes
    deps hero/gait
    sample hero/walk --times 0.3
    sample hero/aim --over hero/run --times 0.3
    sample hero/gait --param x=0.25 --times 0.3
    sample hero/cuts/middle --times 0.3
    play hero/child
"""
SERVER = """
    user
    changes
"""


def commands(text):
    return [line.split() for line in text.strip().splitlines()]


class Record(ClusterTest):
    def answers(self, questions):
        return ",\n".join(json.dumps([words, self.json(*words)], ensure_ascii=False) for words in questions)

    def test_record(self):
        version = re.search(r"\d+\.\d+", self.keyreel("--version")[0])[0]
        self.assertFalse((HERE / version).exists(), "this release has been recorded")
        out = self.folder
        said = self.operate("token", "--data", ".data", "--admin", "lead")[0]
        self.env["KEYREEL_TOKEN"] = re.search(r"krt_\w+", said)[0]
        # So that no path of this machine is stored.
        self.env["KEYREEL_SOURCE_ROOT"] = str(out)
        server = self.start_server()
        self.work()
        names = [it["name"] for it in self.json("ls")["assets"]]
        files = sorted(f"files/{it.name}" for it in (out / "files").iterdir())
        groups = {
            "project": commands(PROJECT) + [[command, name] for name in names for command in ("log", "inspect")],
            "server": commands(SERVER),
            "files": [words for file in files for words in (["inspect", file], ["sample", file, "--times", "0.3"])],
        }
        parts = (f'"{name}": [\n{self.answers(questions)}]' for name, questions in groups.items())
        self.write("answers.json", "{" + ",\n".join(parts) + "}\n")
        self.operate("backup", "--data", ".data", "--to", "store.backup")
        server.terminate()
        self.assertEqual(server.wait(), 0)
        self.write("store/keyreel.db", (out / ".data/keyreel.db").read_bytes())
        self.copy_to_the_cluster()
        (out / "synced/slide.keyreel").unlink()
        self.write("interface.txt", "".join(line + "\n" for line in sorted(set(interface()))))
        subprocess.run(["buf", "build", ROOT / "proto", "--exclude-source-info", "-o", out / "protos.binpb"],
                       check=True)
        subprocess.run([BIN / "../tests/bin/editor_test", "--gtest_filter=Autosaves.KeptWorkIsRecovered"], check=True,
                       env={**self.env, "KEYREEL_RECORD_AUTOSAVE": str(out / "autosave")})
        shutil.copytree(out, HERE / version, ignore=shutil.ignore_patterns(".*", "source"))

    def work(self):
        inputs = {"slide1.bvh": bvh(100, frames=200), "slide2.bvh": bvh(250, frames=200), "old.bvh": bvh(7),
                  "cuts.csv": "name,start,end\nmiddle,50,60\n"}
        for name, text in inputs.items():
            self.write(f"source/{name}", text)
        (self.folder / "files").mkdir()
        self.run_program("keyreel-mannequin", "source/walk.keyreel")
        for words in commands(WORK):
            self.keyreel(*(f"source/{it}" if it in (*inputs, "walk.keyreel") else it for it in words))

    def copy_to_the_cluster(self):
        database = self.new_place()[0]
        self.operate("copy", "--data", ".data", "--to-database", database, "--to-blobs", f"s3://{BUCKET}")
        dump = self.postgres("pg_dump", "--no-owner", "--no-privileges", database)
        # Only a psql as new as this pg_dump knows those two commands.
        self.write("postgresql.sql", re.sub(rb"(?m)^(\\(un)?restrict .*|--.*)?\n", b"", dump))
        bucket, prefix = BUCKET.split("/")
        for key in re.findall(f"<Key>({prefix}/.*?)</Key>", s3(self.env, bucket).decode()):
            self.write("bucket" + key.removeprefix(prefix), s3(self.env, f"{bucket}/{key}"))


if __name__ == "__main__":
    unittest.main()
