"""The manual's pages, taken apart into code blocks, inline code, links and headings."""
import re
import shlex
from dataclasses import dataclass

from harness import ROOT

FENCE = re.compile(r"^```(.*)\n((?:.*\n)*?)```$", re.MULTILINE)


def words_of(command):
    """As in a shell, and unlike in shlex, only a # that starts a word starts a comment."""
    return shlex.split(re.sub(r"(^|\s)#.*", "", command))


@dataclass
class Block:
    """The opening fence gives the language and, for data that the page's commands read, a file's name."""
    language: str
    file: str
    text: str

    def commands(self):
        """A command goes on past the end of a line within quotes, or after a backslash."""
        commands, pending = [], ""
        for line in self.text.splitlines():
            pending += line
            try:
                if words_of(pending):
                    commands.append(pending)
                pending = ""
            except ValueError:
                pending += "\n"
        if pending:
            raise ValueError(f"this command does not end: {pending}")
        return commands


class Page:
    def __init__(self, path):
        self.path, self.name = path, str(path.relative_to(ROOT))
        text = path.read_text(encoding="utf-8")
        self.blocks = [Block(*info.partition(" ")[::2], body) for info, body in FENCE.findall(text)]
        self.prose = FENCE.sub("", text)
        self.spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose)]
        self.links = re.findall(r"\]\(([^)\s]+)\)", self.prose)

    def anchors(self):
        """As GitHub makes them from the headings."""
        anchors = []
        for heading in re.findall(r"^#+ (.*)", self.prose, re.MULTILINE):
            anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            anchors.append(anchor)
        return {f"{anchor}-{anchors[:index].count(anchor)}".removesuffix("-0") for index, anchor in enumerate(anchors)}


PAGES = {page.name: page for page in map(Page, [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))])}
