#!/usr/bin/env python3
"""Fails on an #include that goes against the layers of docs/architecture.md. Usage: layering.py [ROOT]"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = ("core", "server", "client", "examples")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')

# The first that matches names a header that is not ours. Any other is taken for the operating system's.
LIBRARIES = {
    "standard": r"[a-z_]+$|absl/|glm/|google/protobuf/|keyreel/v1/\w+\.pb\.h",
    "Qt's core": r"Q(ByteArray|CoreApplication|Date|DateTime|Dir|ElapsedTimer|File|FileInfo|FileSystemWatcher|Hash"
                 r"|Json\w+|List|Locale|LockFile|Map|Object|Pointer|Process|RegularExpression|SaveFile|Set|Settings"
                 r"|StandardPaths|String|StringList|Thread|ThreadPool|Timer|Url|Uuid|Variant)$",
    "the rest of Qt": r"Q",
    "gRPC's log": r"grpc/support/log\.h",
    "gRPC": r"grpc(pp)?/|.*\.grpc\.pb\.h",
    "errand messages": r"errand\.pb\.h",
    "Assimp": r"assimp/",
    "Boost": r"boost/",
    "CLI11": r"CLI/",
    "compression": r"(libdeflate|lz4\w*|zlib|zstd)\.h",
    "curl": r"curl/",
    "Highway": r"hwy/",
    "JSON": r"nlohmann/",
    "libpq": r"libpq",
    "OpenSSL": r"openssl/",
    "spdlog": r"spdlog/",
    "SQLite": r"sqlite3",
    "tinygltf": r"tiny_gltf\.h",
    "utf8proc": r"utf8proc\.h",
    "XML": r"pugixml\.hpp",
}
SYSTEM = "the operating system"
INSTALLED = "installed headers"

CORE = ("core/platform/", "core/model/", "core/codec/", "core/playback/", "core/edit/", "core/cook/", "core/formats/")
EDITOR = tuple(f"client/editor/{it}/" for it in ("document", "viewport", "panels", "window"))
QT = ("Qt's core", "the rest of Qt")


def up_to(last: str, layers: tuple[str, ...] = CORE) -> tuple[str, ...]:
    return layers[:layers.index(last) + 1]


SERVER = (*up_to("core/cook/"), "server/log/", "server/library/")
TOOL = (*CORE, "client/sdk/include/", "client/workflow/", "JSON")

# What a file may include besides its own folder and "standard". The first row whose pattern its path starts with
# counts, and a file with no row is a breach.
RULES: dict[str, tuple[str, ...]] = {
    r"core/platform/\w+_posix\.cc": ("core/platform/", SYSTEM),
    "core/platform/": (),
    "core/model/": (*up_to("core/model/"), "OpenSSL", "utf8proc"),
    "core/codec/": (*up_to("core/codec/"), "compression", "Highway"),
    "core/playback/": (*up_to("core/playback/"), "Highway"),
    "core/edit/": (*up_to("core/edit/"), "utf8proc"),
    "core/cook/": up_to("core/cook/"),
    "core/usage/": (*up_to("core/model/"), "CLI11"),
    "core/formats/": (*CORE, "compression", "JSON", "tinygltf", "XML"),
    # The server links this part.
    r"core/convert/errands/folder\.": (*up_to("core/codec/"), "errand messages"),
    "core/convert/": (*CORE, "Assimp", "errand messages", "XML"),
    "server/log/": (*up_to("core/model/"), "JSON", "spdlog"),
    "server/store/": (*up_to("core/model/"), "curl", "libpq", "SQLite", "utf8proc", "XML"),
    "server/library/": (*up_to("core/cook/"), "server/store/"),
    "server/grpc/": (*SERVER, "gRPC"),
    "server/http/": (*SERVER, "core/convert/errands/folder.h", "errand messages", "Boost", "JSON", "OpenSSL"),
    "server/program/": (*SERVER, "server/", "core/usage/", "CLI11", "gRPC's log", "OpenSSL"),
    "client/sdk/": (*up_to("core/edit/"), "gRPC"),
    "client/workflow/": TOOL,
    "client/roblox/": (*TOOL, "curl"),
    "client/cli/": (*TOOL, "client/roblox/", "core/usage/", "CLI11", "gRPC's log"),
    EDITOR[0]: (*TOOL, "Qt's core"),
    **{folder: (*TOOL, *up_to(folder, EDITOR), *QT) for folder in EDITOR[1:]},
    r"client/editor/(?=[^/]+$)": (*TOOL, *QT, "core/usage/", "CLI11", "gRPC's log"),
    r"examples/\w+/": (INSTALLED,),
}


def resolve(root: Path, header: str, quoted: bool) -> str:
    """Gives the path of one of our headers, or else the name of its library."""
    if header.startswith("keyreel/") and not header.startswith("keyreel/v1/"):
        for top in SOURCES:
            if (root / top / header.split("/")[1] / "include" / header).is_file():
                return f"{top}/{header.split('/')[1]}/include/{header}"
    for library, pattern in LIBRARIES.items():
        if re.match(pattern, header):
            return library
    return header if quoted or header.split("/")[0] in SOURCES else SYSTEM


def objection(file: str, used: str) -> str:
    """Empty if `file` may include `used`, which is what resolve gives."""
    if used == "standard":
        return ""
    if used not in LIBRARIES and used != SYSTEM and (used.split("/")[0] not in SOURCES or ".." in used.split("/")):
        return "it is no header of ours, named from the top of the repository"
    if "/include/" in file and "/include/" not in used:
        return "an installed header may include only installed headers"
    for pattern, allowed in RULES.items():
        if place := re.match(pattern, file):
            if used.startswith((place[0], *allowed)) and used not in LIBRARIES or used in allowed:
                return ""
            if INSTALLED in allowed and "/include/" in used:
                return ""
            return f"{place[0]} may not use {used}"
    return "its folder has no row in RULES"


def breaches(root: Path) -> Iterator[str]:
    for path in sorted(it for top in SOURCES for it in (root / top).rglob("*") if it.suffix in (".cc", ".h")):
        file = path.relative_to(root).as_posix()
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            include = INCLUDE.match(line)
            if include and (why := objection(file, resolve(root, include[2], include[1] == '"'))):
                yield f"{file}:{number}: {include[2]}: {why}."


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    if not any((root / top).is_dir() for top in SOURCES):
        print(f"error: {root} has no sources. Give the top of the repository.", file=sys.stderr)
        return 2
    found = list(breaches(root))
    for breach in found:
        print(f"error: {breach}", file=sys.stderr)
    if found:
        print("Move what is shared to a layer that both may use. The rules are in .ci/layering.py.", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
