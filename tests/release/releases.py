"""What each release left in its folder here, and how today's programs are compared with it."""
import json
import math
import re
import subprocess
from pathlib import Path

from harness import BIN, ROOT, commands_of

HERE = Path(__file__).resolve().parent
RELEASES = sorted(HERE.glob("[0-9]*.[0-9]*"))
# Where a recorded store keeps its packs.
BUCKET = "keyreel/release"


def losses(then, now, ignored=(), path=""):
    """Each part of some JSON that is gone or has changed. A new field is no loss, and nor is a millionth."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then.keys() - ignored:
            if name in now:
                yield from losses(then[name], now[name], ignored, f"{path}.{name}")
            else:
                yield f"{path}.{name} is gone"
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now)):
            yield from losses(*pair, ignored, f"{path}[{index}]")
    elif then != now and not ({type(then), type(now)} <= {int, float} and math.isclose(then, now, abs_tol=1e-6)):
        yield f"{path} was {then!r:.200}, and is {now!r:.200}"


def flags_of(program):
    def usage(*words):
        return subprocess.run([BIN / program, *words, "--help"], check=True, capture_output=True, text=True).stdout

    for words in [[], *([command] for command in commands_of(usage()))]:
        for spellings in re.findall(r"^  (-[\w,-]+)", usage(*words), re.M):
            yield from (" ".join([program, *words, flag]) for flag in spellings.split(","))


def interface():
    """A line for each flag, each HTTP route and its parameters, and each installed header."""
    for program in ("keyreel", "keyreel-server", "keyreel-editor"):
        if (BIN / program).exists():
            yield from flags_of(program)
    for path, methods in json.loads((ROOT / "docs/openapi.json").read_text())["paths"].items():
        for method, route in methods.items():
            yield f"{method.upper()} {path}"
            yield from (f"{method.upper()} {path} {it['name']}" for it in route.get("parameters", []) if "name" in it)
    yield from (f"#include {it.as_posix().rpartition('/include/')[2]}" for it in ROOT.glob("c*/*/include/**/*.h"))


def s3(env, key, *options):
    """One request to the bucket of a test's cluster."""
    return subprocess.run(
        ["curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3",
         "--user", f"{env['AWS_ACCESS_KEY_ID']}:{env['AWS_SECRET_ACCESS_KEY']}",
         "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD", *options, f"{env['AWS_ENDPOINT_URL']}/{key}"],
        check=True, stdout=subprocess.PIPE).stdout
