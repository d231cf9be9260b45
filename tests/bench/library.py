#!/usr/bin/env python3
"""Imports a folder of clips and then one ten times as large, each into a new server, and syncs the larger twice."""
import argparse
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BIN = Path(__file__).resolve().parents[2] / "build/bin"
LIMBS, LIMB_JOINTS, FRAMES = 8, 8, 60


def clip(number):
    """Two seconds of 65 joints, which is a Mixamo download's size. No two clips share a track."""
    limbs = "".join(
        "".join(f"JOINT mixamorig{number % 3 or ''}:L{limb}J{joint}\n{{\nOFFSET {limb} 10 0\n"
                "CHANNELS 3 Zrotation Xrotation Yrotation\n" for joint in range(LIMB_JOINTS)) + "}\n" * LIMB_JOINTS
        for limb in range(LIMBS))
    rows = "".join(
        f"{frame} 90 {number} " + " ".join(f"{30 * math.sin(frame / 9 + channel + number * 0.37):.4f}"
                                           for channel in range(3 * LIMBS * LIMB_JOINTS)) + "\n"
        for frame in range(FRAMES))
    return (f"HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n{limbs}}}\n"
            f"MOTION\nFrames: {FRAMES}\nFrame Time: 0.0333333\n{rows}")


def processor_seconds(server):
    """Of the server, and of the commands that have ended."""
    fields = Path(f"/proc/{server.pid}/stat").read_text().rsplit(")", 1)[1].split()
    commands = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), commands.ru_utime + commands.ru_stime


def measure(count, sync):
    """The seconds of the import and, with `sync`, of the first sync and the second."""
    with tempfile.TemporaryDirectory() as scratch, subprocess.Popen(
            [BIN / "keyreel-server", "--data", f"{scratch}/data", "--listen", "127.0.0.1:0", "--log-level", "warning"],
            stdout=subprocess.PIPE, text=True) as server:
        try:
            env = {name: value for name, value in os.environ.items() if not name.startswith("KEYREEL_")}
            env.update(KEYREEL_SERVER=server.stdout.readline().split()[-1], XDG_CACHE_HOME=f"{scratch}/cache",
                       XDG_CONFIG_HOME=f"{scratch}/config")

            def keyreel(*args):
                done = subprocess.run([BIN / "keyreel", *args], cwd=scratch, env=env, capture_output=True, text=True)
                if done.returncode != 0:
                    sys.exit(done.stderr)

            def timed(label, *args):
                used, start = processor_seconds(server), time.monotonic()
                keyreel(*args)
                seconds = time.monotonic() - start
                ours, theirs = ((now - then) / seconds for now, then in zip(processor_seconds(server), used))
                print(f"{label:16} {count:5} clips {seconds:8.3f} s  {ours + theirs:4.1f} of "
                      f"{len(os.sched_getaffinity(0))} cores ({ours:.1f} in the server)", flush=True)
                return seconds

            Path(scratch, "moves").mkdir()
            for number in range(count):
                Path(scratch, f"moves/{number:05}.bvh").write_text(clip(number))
            keyreel("upload", "moves/00000.bvh", "--name", "hero/character", "--range", "0:0")
            keyreel("folder", "hero/moves", "--skeleton", "hero/character")
            times = [timed("Import", "upload", "moves", "--name", "hero/moves")]
            for label in ("First sync", "Unchanged sync") if sync else ():
                times.append(timed(label, "sync", "hero/moves", "game", "--format", "glb"))
            return times
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=150, help="in the smaller folder")
    clips = parser.parse_args().clips
    small, = measure(clips, sync=False)
    large, first, second = measure(10 * clips, sync=True)
    print(f"Ten times the clips took {large / small:.1f} times as long to import.")
    print(f"The unchanged sync took 1/{first / second:.0f} of the first.")


if __name__ == "__main__":
    main()
