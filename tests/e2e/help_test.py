"""Completion, by pressing Tab in real shells, and the manual pages, as man shows them."""
import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import unittest

from harness import BIN, ProgramTest, bvh, commands_of

PROGRAMS = [name for name in ("keyreel", "keyreel-server", "keyreel-editor") if (BIN / name).exists()]
AWKWARD = "hero/Größe $(touch made) `touch made` it's \"so\"!"


class Shell:
    """Types into an interactive shell. Each line ends up as the arguments of `shown`, which prints them."""

    def setUp(self):
        if not shutil.which(self.COMMAND[0]):
            self.skipTest(f"{self.COMMAND[0]} is not installed")
        super().setUp()
        self.write("walk cycle.bvh", bvh())
        for name in ("hero/walk", "hero/moves/run", AWKWARD):
            self.keyreel("upload", "walk cycle.bvh", "--name", name)
        self.keyreel("label", "hero/walk", "approved")
        self.write(".bin/shown", "#!/bin/sh\nprintf '<'; printf '%s\\037' \"$@\"; printf '>END\\n'\n")
        (self.folder / ".bin/shown").chmod(0o755)
        self.env.update(PATH=f"{BIN}:{self.folder}/.bin:{os.environ['PATH']}", HOME=str(self.folder), TERM="xterm",
                        XDG_DATA_HOME=str(self.folder / ".share"), LC_ALL="C.UTF-8", COLUMNS="500")
        # Without this folder, fish reads every manual page in the background.
        (self.folder / ".share/fish/generated_completions").mkdir(parents=True)
        self.terminal, inner = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        shell = self.enterContext(subprocess.Popen(["setsid", "--ctty", *self.COMMAND], stdin=inner, stdout=inner,
                                                   stderr=inner, env=self.env, cwd=self.folder))
        self.addCleanup(shell.kill)
        os.close(inner)
        self.type("; ".join([self.START, *(self.LOAD.format(program) for program in PROGRAMS), "shown ready\n"]))

    def type(self, keys):
        os.write(self.terminal, keys.encode())
        seen = b""
        while not (found := re.search(rb"<([^<]*)\x1f>END", seen)):
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], seen)
            seen += os.read(self.terminal, 65536)
        return found[1].decode().split("\x1f")

    def completes(self, keys, *words):
        # Ctrl-A goes to the start of the line.
        self.assertEqual(self.type(f"{keys}\x01shown \n"), list(words))

    def test_completes_commands_flags_and_values(self):
        for keys, line in {
            "keyreel retar\t--dry\t": "keyreel retarget --dry-run",
            "keyreel --json compr\ta --lay\tp\t": "keyreel --json compress a --layout packed",
            "keyreel compress a --layout=r\t": "keyreel compress a --layout=runtime",
            "keyreel user prom\t": "keyreel user promote",
            "keyreel export a --for unr\t": "keyreel export a --for unreal",
            "keyreel create blend-space-2\t": "keyreel create blend-space-2d",
            "keyreel set a interp\tst\tloo\tt\t": "keyreel set a interpolation=step loop=true",
            "keyreel edit a close-l\ttri\tfro\t1": "keyreel edit a close-loop trim from=1",
            "keyreel upload wal\t": "keyreel upload 'walk cycle.bvh'",
            "keyreel log h\tmo\t\t": "keyreel log hero/moves/run",
            "keyreel diff hero/walk@a\thero/w\t": "keyreel diff hero/walk@approved hero/walk",
            "keyreel-server bac\t--allow\t--blo\tx": "keyreel-server backup --allow-damage --blobs x",
        }.items():
            with self.subTest(keys):
                self.completes(keys, *shlex.split(line))

    def test_a_stored_name_stays_text(self):
        for quote in ("", "'", '"'):
            with self.subTest(quote):
                self.completes(f"keyreel log {quote}hero/Gr\t", "keyreel", "log", AWKWARD)
        self.assertFalse((self.folder / "made").exists())

    def test_still_completes_files_without_a_server(self):
        self.server.kill()
        self.completes("keyreel inspect wal\t", "keyreel", "inspect", "walk cycle.bvh")


class Bash(Shell, ProgramTest):
    COMMAND, START, LOAD = ["bash", "--norc", "-i"], "true", "source <({} completion bash)"


class Zsh(Shell, ProgramTest):
    COMMAND, LOAD = ["zsh", "-f", "-i"], "source <({} completion zsh)"
    START = "bindkey -e; autoload compinit; compinit -uD"


class Fish(Shell, ProgramTest):
    COMMAND, START, LOAD = ["fish", "--private", "-i"], "true", "{} completion fish | source"


class Manual(ProgramTest):
    def first_server(self):
        return None

    def test_an_unknown_shell_or_a_folder_that_cannot_be_made_is_an_error(self):
        self.fails(2, "bash|zsh|fish", "completion", "csh")
        self.fails(1, "taken", "manual", self.write("taken", ""))

    @unittest.skipUnless(shutil.which("mandoc"), "mandoc is not installed")
    def test_each_command_has_a_sound_page_with_its_flags_and_examples(self):
        for program in PROGRAMS:
            self.run_program(program, "manual", "pages")
            for words in [[], *([command] for command in commands_of(self.run_program(program, "--help")[0]))]:
                with self.subTest([program, *words]):
                    page = subprocess.run(["mandoc", "-Werror", "-Tutf8", "-Owidth=500",
                                           self.folder / "pages" / ("-".join([program, *words]) + ".1")],
                                          capture_output=True, text=True, check=True).stdout
                    page = re.sub(".\b", "", page)
                    usage = self.run_program(program, *words, "--help")[0]
                    wanted = re.findall(r"^  (?:-\w,)?(--[\w-]+)", usage, re.M)
                    self.assertIn("--help", wanted)
                    for text in wanted + re.findall(r"^  (keyreel\S* .*)", usage, re.M):
                        self.assertIn(text, page)


if __name__ == "__main__":
    unittest.main()
