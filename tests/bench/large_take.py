#!/usr/bin/env python3
"""Times a long take's trip through a real server against a short one's, and measures each side's peak memory.

Run tests/run.sh first, which builds the programs. It exits 1 if a take does not come back bit for bit.
"""
import argparse
import filecmp
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
MIB = 1 << 20


def keyreel(folder, address, *args):
    """Gives the seconds and the peak bytes that a command took."""
    env = {**os.environ, "KEYREEL_SERVER": address, "KEYREEL_CACHE_DIRECTORY": str(folder / "cache")}
    started = time.monotonic()
    process = subprocess.Popen([BUILD / "bin/keyreel", *args], env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"keyreel {args[0]} failed")
    return time.monotonic() - started, usage.ru_maxrss * 1024


def round_trip(source):
    """Gives the upload's and the download's figures, and the server's peak bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = [BUILD / "bin/keyreel-server", "--data", folder / "data", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                address = server.stdout.readline().split()[-1]
                back = folder / ("back" + source.suffix)
                up = keyreel(folder, address, "upload", source, "--name", "bench/take")
                down = keyreel(folder, address, "get", "bench/take", "-o", back)
                peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) * 1024
            finally:
                server.terminate()
        if not filecmp.cmp(source, back, shallow=False):
            sys.exit(f"{source.name} did not come back bit for bit")
        return up, down, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10, help="of the long take; the short one has a tenth of that")
    parser.add_argument("--runs", type=int, default=3, help="of which the fastest counts")
    parser.add_argument("--formats", nargs="+", default=["keyreel", "glb"])
    options = parser.parse_args()
    print("format   seconds  decoded MiB  upload s  get s  client MiB  client/decoded  server MiB")
    with tempfile.TemporaryDirectory() as scratch:
        for extension in options.formats:
            totals = []
            for seconds in (6 * options.minutes, 60 * options.minutes):
                native, source = (Path(scratch) / f"{seconds}.{it}" for it in ("keyreel", extension))
                decoded = int(subprocess.check_output([BUILD / "tests/bin/make_take", str(seconds), native]))
                if source != native:
                    subprocess.check_output([BUILD / "bin/keyreel", "convert", native, "-o", source])
                runs = [round_trip(source) for _ in range(options.runs)]
                up, down = (min(run[side][0] for run in runs) for side in (0, 1))
                client = max(run[side][1] for run in runs for side in (0, 1))
                totals.append(up + down)
                print(f"{extension:8} {seconds:7} {decoded / MIB:12.0f} {up:9.2f} {down:6.2f} {client / MIB:11.0f} "
                      f"{client / decoded:15.2f} {max(run[2] for run in runs) / MIB:11.0f}", flush=True)
            print(f"{extension}: ten times the length takes {totals[1] / totals[0]:.1f} times as long")


if __name__ == "__main__":
    main()
