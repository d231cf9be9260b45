#!/usr/bin/env python3
"""Runs 500 watching clients and 32 busy ones against a new server with TLS and tokens, and follows its memory."""
import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
SAMPLES = 10


def resident_mib(process):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def follow(server, crowd, seconds):
    for sample in range(1, SAMPLES + 1):
        try:
            crowd.wait(seconds / SAMPLES)
            return
        except subprocess.TimeoutExpired:
            print(f"{sample * seconds / SAMPLES:5.0f} s  {resident_mib(server):6.1f} MiB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    seconds = parser.parse_args().seconds
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as data:
        command = [BUILD / "bin/keyreel-server", "--data", data]
        setup = subprocess.run([*command, "setup", "--host", "localhost"], check=True, capture_output=True, text=True)
        with subprocess.Popen([*command, "--listen", "127.0.0.1:0", "--log-level", "warning"],
                              stdout=subprocess.PIPE, text=True) as server:
            try:
                env = dict(os.environ, KEYREEL_SERVER=server.stdout.readline().split()[-1],
                           KEYREEL_TOKEN=re.search(r"krt_\w+", setup.stdout)[0],
                           KEYREEL_CERTIFICATE=f"{data}/tls/certificate.pem")
                with subprocess.Popen([BUILD / "tests/bin/crowd", str(seconds)], env=env) as crowd:
                    follow(server, crowd, seconds)
            finally:
                server.terminate()
        return crowd.returncode or server.returncode or subprocess.run([*command, "check"]).returncode


if __name__ == "__main__":
    sys.exit(main())
