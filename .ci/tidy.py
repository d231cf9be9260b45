#!/usr/bin/env python3
"""Runs clang-tidy on every unit of our own in a finished Ninja build, or on the files given.

A unit that passed is skipped until its flags, its text, anything that it includes, the checks or clang-tidy change.
Paths count from the checkout, so that other checkouts share the results.
"""
import argparse
import functools
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
FORGET_AFTER_SECONDS = 30 * 24 * 3600
# Precompiled headers save two fifths of the time, but hide a missing include, so they are only for a run this long.
MANY_UNITS = 250


@dataclass(frozen=True)
class Unit:
    source: Path
    command: str

    @property
    def object_file(self) -> str:
        words = shlex.split(self.command)
        return words[words.index("-o") + 1]

    @property
    def flags(self) -> list[str]:
        """Without GCC's precompiled header."""
        words = shlex.split(self.command)
        return words[1:words.index("-include" if "-include" in words else "-o")]

    @property
    def precompiled_header(self) -> str:
        words = shlex.split(self.command)
        return os.path.relpath(words[words.index("-include") + 1], BUILD) + ".gch" if "-include" in words else ""

    @property
    def kind(self) -> tuple[str, ...]:
        """Units of one kind can share a precompiled header."""
        return self.precompiled_header, *(it for it in self.flags if it.startswith(("-D", "-O", "-f", "-pthread")))


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def own_units() -> list[Unit]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    units = [Unit(Path(entry["file"]).resolve(), entry["command"]) for entry in entries]
    return [unit for unit in units if not unit.source.is_relative_to(BUILD)]


def includes_by_object_file() -> dict[str, list[str]]:
    """What the compiler read for each object file, as Ninja recorded it."""
    includes = {}
    for record in output_of("ninja", "-C", str(BUILD), "-t", "deps").split("\n\n"):
        heading, *paths = record.split("\n")
        if heading.endswith("(VALID)"):
            includes[heading.rpartition(": #deps")[0]] = [path.strip() for path in paths if path]
    return includes


@functools.cache
def fingerprint(path: str) -> str:
    file = (BUILD / path).resolve()
    return f"{file} {hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else 'absent'}"


def cache_key(unit: Unit, includes: list[str], version: str) -> str:
    settings = [str(folder / ".clang-tidy") for folder in unit.source.parents if folder.is_relative_to(ROOT)]
    files = sorted({fingerprint(path).replace(str(ROOT), "") for path in [str(unit.source), *settings, *includes]})
    flags = " ".join(unit.flags).replace(str(ROOT), "")
    return hashlib.sha256("\n".join([version, flags, *files]).encode()).hexdigest()


def precompile(units: list[Unit], output: Path) -> list[str]:
    """Gives the flags that use it, or none if it is not worth making or the matching Clang is missing."""
    clang = min(Path(shutil.which("clang-tidy") or "").resolve().parent.glob("clang-[0-9]*"), default=None)
    header = units[0].precompiled_header.removesuffix(".gch")
    if not clang or not header or len(units) < 5:
        return []
    made = subprocess.run([clang, "--driver-mode=g++", "--no-default-config", "--sysroot=/", *units[0].flags,
                           "-Wno-error", "-fpch-instantiate-templates", "-x", "c++-header", header, "-o", output],
                          cwd=BUILD, capture_output=True)
    return ["-include-pch", str(output)] if made.returncode == 0 else []


def check(unit: Unit, stamp: Path | None, more_flags: list[str]) -> bool:
    start = time.monotonic()
    result = subprocess.run(["clang-tidy", "--quiet", str(unit.source), "--", *unit.flags, *more_flags], cwd=BUILD,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    passed = result.returncode == 0
    report = f"{'ok' if passed else 'FAILED'} {unit.source.relative_to(ROOT)} ({time.monotonic() - start:.0f} s)\n"
    print(report if passed else report + result.stdout, end="", flush=True)
    if passed and stamp:
        stamp.touch()
    return passed


def forget_unused(cache: Path) -> None:
    for stamp in cache.iterdir():
        if time.time() - stamp.stat().st_mtime > FORGET_AFTER_SECONDS:
            stamp.unlink()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="units at a time (default: one a core)")
    arguments = parser.parse_args()
    if not (BUILD / "compile_commands.json").is_file():
        parser.error("there is no build to check. Run tests/run.sh first.")
    units = own_units()
    if arguments.files:
        wanted = {file.resolve() for file in arguments.files}
        for file in wanted - {unit.source for unit in units}:
            parser.error(f"the build does not compile {file}.")
        units = [unit for unit in units if unit.source in wanted]

    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "keyreel-ci" / "clang-tidy"
    cache.mkdir(parents=True, exist_ok=True)
    version = output_of("clang-tidy", "--version")
    includes = includes_by_object_file()
    pending = []
    # The largest go first, so that no core is left waiting for one at the end.
    for unit in sorted(units, key=lambda unit: -unit.source.stat().st_size):
        read = includes.get(unit.object_file)
        if read:
            read = [path for path in read + includes.get(unit.precompiled_header, []) if "cmake_pch" not in path]
        stamp = cache / cache_key(unit, read, version) if read else None
        if stamp and stamp.exists():
            stamp.touch()
        else:
            pending.append((unit, stamp))
    kinds: dict[tuple[str, ...], list[Unit]] = {}
    for unit, _ in pending if len(pending) >= MANY_UNITS else []:
        kinds.setdefault(unit.kind, []).append(unit)
    with ThreadPoolExecutor(arguments.jobs) as pool, tempfile.TemporaryDirectory() as scratch:
        outputs = (Path(scratch, f"{number}.pch") for number in range(len(kinds)))
        headers = dict(zip(kinds, pool.map(precompile, kinds.values(), outputs)))
        passed = pool.map(lambda job: check(job[0], job[1], headers.get(job[0].kind, [])), pending)
        failures = list(passed).count(False)
    forget_unused(cache)
    print(f"clang-tidy: {len(units)} units, {len(units) - len(pending)} unchanged since they passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
