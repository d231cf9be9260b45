#!/usr/bin/env python3
"""Compares the gateway's rate for a warm 64 KiB download with nginx's for the same bytes. Needs wrk and nginx."""
import argparse
import math
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

BIN = Path(__file__).resolve().parents[2] / "build/bin"
SIZE = 64 << 10
NGINX = """daemon off; worker_processes auto; pid {port}.pid; error_log stderr; events {{}}
http {{
  access_log off; sendfile {sendfile}; tcp_nopush on; keepalive_requests 100000000; open_file_cache max=16;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port} reuseport; root .; }}
}}
"""
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def take(frames):
    rows = "".join(f"{math.sin(frame)} {math.cos(frame)} 0 {frame % 80} 0 0\n" for frame in range(frames))
    return ("HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation "
            f"Yrotation\nEnd Site\n{{\nOFFSET 0 9 0\n}}\n}}\nMOTION\nFrames: {frames}\nFrame Time: 0.01\n{rows}")


def fetch(url, body=None):
    with DIRECT.open(url, body) as reply:
        return reply.read()


def rate(url, seconds):
    out = subprocess.check_output(["wrk", "-t1", "-c32", f"-d{seconds}s", url], text=True)
    if "Non-2xx" in out or "Socket errors" in out:
        sys.exit(f"error: {url} failed:\n{out}")
    return float(re.search(r"Requests/sec:\s+([\d.]+)", out)[1])


def start(stack, *command, **options):
    process = stack.enter_context(subprocess.Popen(command, **options))
    stack.callback(process.terminate)
    return process


def start_nginx(stack, folder, sendfile):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / f"{port}.conf").write_text(NGINX.format(port=port, sendfile=sendfile))
    start(stack, shutil.which("nginx") or "/usr/sbin/nginx", "-p", folder, "-c", f"{port}.conf")
    return f"http://127.0.0.1:{port}/take.glb"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=4, help="of each of five rounds")
    seconds = parser.parse_args().seconds
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        server = start(stack, BIN / "keyreel-server", "--data", folder / "data", "--listen", "127.0.0.1:0", "--http",
                       "127.0.0.1:0", "--log-level", "warning", stdout=subprocess.PIPE, text=True)
        server.stdout.readline()
        base = "http://" + server.stdout.readline().split()[-1]
        urls, fewest, most = {"keyreel": base + "/v1/assets/1/content?format=glb"}, 2, 4000
        while most - fewest > 1:
            frames = (fewest + most) // 2
            fetch(base + "/v1/upload?name=bench/take&filename=take.bvh&replace", take(frames).encode())
            glb = fetch(urls["keyreel"])
            fewest, most = (frames, most) if len(glb) < SIZE else (fewest, frames)
        (folder / "take.glb").write_bytes(glb)
        urls |= {f"nginx, sendfile {mode}": start_nginx(stack, folder, mode) for mode in ("on", "off")}
        time.sleep(1)
        if any(fetch(url) != glb for url in urls.values()):
            sys.exit("error: the servers give different bytes.")
        rounds = [{name: rate(url, seconds) for name, url in urls.items()} for _ in range(5)]
    print(f"{len(glb)} bytes, 32 connections")
    for name in urls:
        ratios = sorted(it["keyreel"] / it[name] for it in rounds)
        print(f"{name:20} {statistics.median(it[name] for it in rounds):8.0f} a second;",
              f"Keyreel has {ratios[2]:.2f} of that ({ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main()
