"""Runs the commands in README.md and docs/, and checks their code, names and links against the product."""
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from cluster_harness import HAVE_SERVICES
from harness import BIN, ROOT, commands_of
from manual_pages import PAGES
from manual_samples import make_files, make_library
from manual_shell import ManualShell

# How a command or a script starts, and why it is not run here. docs/limits.md tells the reader.
NOT_RUN = {
    r"deploy/(quickstart|make-deb)\.sh|tests/run\.sh": "they install packages and build Keyreel",
    r"sudo apt ": "it changes the machine",
    r"docker ": "never run: it needs a Docker daemon",
    r".*(tests/bench/|-bench\b|_bench\b|/bin/costs\b)": "benchmarks, which take minutes",
    r"npm install |node tests/gltf_validator/": "they need the network once; .ci/run runs them",
    r"bpy\.": "it needs Blender; tests/blender/addon_*_test.py run these operators",
}
# A block of C++ or CMake is an excerpt of one of these, which tests/package builds and runs.
EXAMPLES = [path for folder in ("examples/wave", "examples/character", "tests/package/game", "tests/package/fetched")
            for path in (ROOT / folder).iterdir() if path.is_file()]
# Inline code that only looks like one of Keyreel's commands, flags or identifiers.
NOT_OURS = {"keyreel packs 1", "--no-", "--no-NAME", "--delete-existing-…", "--background", "walk_bvh", "walk_glb",
            "--minutes 100 --formats keyreel", "upperarm_l", "left_toes", "WeightCurrent", "WeightTarget", "DidLoop",
            "GetMarkerReachedSignal", "KeyframeReached", "GetTimeOfKeyframe"}
GUIDES = ["README.md", "docs/animator.md", "docs/technical-artist.md", "docs/engine-programmer.md",
          "docs/administrator.md"]
SOURCES = ("client", "cmake", "core", "deploy", "examples", "migrations", "proto", "server", "tests", ".ci")


def runs(command):
    return not any(re.match(pattern, command) for pattern in NOT_RUN)


def steps(block):
    return block.commands() if block.language == "sh" else [block.text] if block.language == "python" else []


class Commands(ManualShell):
    """Each page is followed from top to bottom, on a server of its own."""
    samples = None

    @classmethod
    def setUpClass(cls):
        cls.samples = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        maker = ManualShell()
        try:
            maker.setUp()
            maker.folder = cls.samples
            server = maker.start_server("keyreel-data")
            make_files(maker)
            make_library(maker)
            server.terminate()
            server.wait(60)
        finally:
            maker.doCleanups()

    def follow(self, name):
        shutil.copytree(self.samples, self.folder, dirs_exist_ok=True)
        if name not in GUIDES:
            shutil.copytree(self.samples / "keyreel-data", self.folder / ".data")
        self.begin()
        for block in PAGES[name].blocks:
            if block.file:
                self.write(block.file, block.text)
            for step in filter(runs, steps(block)):
                (self.type if block.language == "sh" else self.run_python)(step)

    def test_animator(self):
        self.follow("docs/animator.md")
        changed = self.json("diff", "hero/walk@2", "hero/walk@approved")["joints"]
        self.assertEqual({joint["name"] for joint in changed}, {"Head", "LeftHand"})
        self.assertEqual(self.json("diff", "hero/walk@2", "hero/walk")["joints"], [])

    def test_technical_artist(self):
        self.follow("docs/technical-artist.md")
        self.assertEqual([clip["name"] for clip in json.loads((self.folder / "hero.json").read_text())["clips"]],
                         ["captured/combat/jab", "captured/walk", "combat/jab", "locomotion/run", "locomotion/walk"])
        self.assertEqual(sorted(self.cloud.names()), ["combat/jab", "wave"])

    def test_administrator(self):
        self.follow("docs/administrator.md")
        self.operate("check", "--data", "srv/restored")

    @unittest.skipUnless(HAVE_SERVICES, "this needs PostgreSQL, and SeaweedFS's weed on PATH")
    def test_cluster(self):
        self.follow("docs/reference/cluster.md")


for _name, _page in PAGES.items():
    _test = "test_" + re.sub(r"\W", "_", re.sub(r"^docs/(reference/)?|\.md$", "", _name)).lower()
    if not hasattr(Commands, _test) and any(runs(step) for block in _page.blocks for step in steps(block)):
        setattr(Commands, _test, functools.partialmethod(Commands.follow, _name))


@functools.cache
def help_of(program, *command):
    return subprocess.run([BIN / program, *command, "--help"], capture_output=True, encoding="utf-8", check=True,
                          env={"QT_QPA_PLATFORM": "offscreen"}).stdout


def flags_in(text):
    """A switch has a --no- form that the help need not list."""
    return {flag.replace("--no-", "--") for flag in re.findall(r"(?<![\w-])(?:--[a-z][a-z0-9-]*|-[a-z])\b", text)}


def source_words():
    words = set()
    for folder, folders, files in (step for top in SOURCES for step in os.walk(ROOT / top)):
        folders[:] = [name for name in folders if name != "node_modules"]
        for name in files:
            words.update(re.findall(r"\w+", f"{name} {Path(folder, name).read_text('latin-1')}"))
    return words


class Text(unittest.TestCase):
    maxDiff = None

    def assert_none(self, faults_of):
        """`faults_of` gives what is wrong on a page."""
        self.assertEqual("", "".join(f"{name}: {fault}\n" for name, page in PAGES.items() for fault in faults_of(page)))

    def test_every_block_is_run_or_accounted_for(self):
        def is_excerpt(block, path):
            lines = (line.strip() for line in path.read_text().splitlines())
            return all(line in lines for line in map(str.strip, block.text.splitlines()) if line not in ("", "// ..."))

        def faults(page):
            yield from re.findall(r"(?<=\n\n)    .*|^ *(?:```|~~~).*", page.prose, re.MULTILINE)
            for block in page.blocks:
                if block.language in ("cpp", "cmake"):
                    if not any(is_excerpt(block, path) for path in EXAMPLES):
                        yield f"no example has {block.text}"
                elif block.language == "json":
                    json.loads(block.text)
                elif block.language == "text":
                    yield from re.findall(r"^(?:\$ |sudo |keyreel[ -]).*", block.text, re.MULTILINE)
                elif block.language not in ("sh", "python") and not block.file:
                    yield f"nothing runs {block.text}"
        self.assert_none(faults)

    def test_every_exception_is_still_needed(self):
        every = [step for page in PAGES.values() for block in page.blocks for step in steps(block)]
        self.assertEqual([pattern for pattern in NOT_RUN if not any(re.match(pattern, step) for step in every)], [])

    def test_links_lead_to_files_and_headings(self):
        def faults(page):
            for link in page.links:
                file, _, anchor = link.partition("#")
                path = (page.path.parent / file).resolve() if file else page.path
                if not path.exists() or anchor and anchor not in PAGES[str(path.relative_to(ROOT))].anchors():
                    yield link
        self.assert_none(faults)

    def test_every_page_and_picture_is_linked(self):
        linked = {(page.path.parent / link.partition("#")[0]).resolve()
                  for page in PAGES.values() for link in page.links}
        self.assertEqual({path for path in (ROOT / "docs").rglob("*") if path.is_file()} - linked, set())

    def test_inline_commands_and_flags_are_in_the_help(self):
        programs = [name for name in ("keyreel", "keyreel-server", "keyreel-editor") if (BIN / name).exists()]
        helps = {(program, *command): help_of(program, *command) + help_of(program) for program in programs
                 for command in [(), *zip(commands_of(help_of(program)))]}
        every = flags_in("".join(helps.values()))

        def faults(page):
            for span in set(page.spans) - NOT_OURS:
                words = span.split()
                if words[0] in programs:
                    named = len(words) > 1 and re.fullmatch(r"[a-z-]+", words[1]) and words[1][0] != "-"
                    key = tuple(words[:2 if named else 1])
                    known = every if "COMMAND" in words else flags_in(helps.get(key, ""))
                    if key not in helps or flags_in(span) - known:
                        yield span
                elif owners := [helps[program, words[0]] for program in programs if (program, words[0]) in helps]:
                    if flags_in(span) - flags_in("".join(owners)):
                        yield span
                elif re.match(r"--[a-z]", span) and flags_in(span) - every:
                    if "keyreel-editor" in programs or "editor" not in page.name:
                        yield span
        self.assert_none(faults)

    def test_the_reference_has_every_command_edit_and_setting(self):
        def missing(names, page):
            spans = PAGES[f"docs/reference/{page}.md"].spans
            return set(names) - {span.split()[0] for span in spans}

        edits = set(re.findall(r"^  keyreel edit \S+ ([a-z-]+)", help_of("keyreel", "edit"), re.MULTILINE))
        settings = {flag.replace("-", "_") for flag in re.findall(r"^  --([\w-]+)", help_of("keyreel-server"), re.M)}
        self.assertLessEqual({"upload", "trim", "listen"}, {*commands_of(help_of("keyreel")), *edits, *settings})
        self.assertEqual(missing(commands_of(help_of("keyreel")), "command-line"), set())
        self.assertEqual(missing(edits, "editing"), set())
        self.assertEqual(missing(settings, "server") & missing(settings, "cluster"), {"version", "config"})

    def test_paths_and_identifiers_are_in_the_source(self):
        # A value is the end of its enumerator's name, and a variable is made from its setting's.
        words = " ".join(source_words()).lower() + " "

        def faults(page):
            for span in page.spans + [step for block in page.blocks for step in steps(block)]:
                for path in re.findall(rf"(?<![\w/.-])(?:{'|'.join(SOURCES)})/[\w./*-]+", span):
                    if not list(ROOT.glob(path.rstrip("/"))):
                        yield path
            # That page compares with Unreal's and Roblox's names, and assets_test.py checks ours.
            for span in set(page.spans) - NOT_OURS if page.name != "docs/properties.md" else ():
                if re.fullmatch(r"[a-z]+(_[a-z]+)+|[A-Z]+(_[A-Z0-9]+)+|([A-Z][a-z]+){2,}", span):
                    if span.removeprefix("KEYREEL_").lower() + " " not in words:
                        yield span
        self.assert_none(faults)

    def test_the_source_names_only_pages_that_exist(self):
        found = subprocess.run(["grep", "-rIoE", "--exclude-dir=node_modules", r"docs/[a-z/-]+\.md", *SOURCES],
                               cwd=ROOT, capture_output=True, encoding="utf-8", check=True).stdout.splitlines()
        self.assertEqual([line for line in found if line.partition(":")[2] not in PAGES], [])


if __name__ == "__main__":
    unittest.main()
