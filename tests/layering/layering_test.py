"""The check of the layers, on small trees that break them."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / ".ci/layering.py"
INSTALLED = ("core/edit/include/keyreel/edit/bake.h", "core/model/include/keyreel/model/clip.h",
             "client/sdk/include/keyreel/sdk/client.h")


def check(file, line):
    with tempfile.TemporaryDirectory() as root:
        for name, text in (*((it, "") for it in INSTALLED), (file, f"#include <vector>\n{line}\n")):
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        return subprocess.run([sys.executable, "-B", CHECK, root], capture_output=True, text=True)


class Layering(unittest.TestCase):
    def only(self, header, allowed, *refused):
        result = check(allowed, f"#include {header}")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        for file in refused:
            with self.subTest(file=file, header=header):
                result = check(file, f"#include {header}")
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"error: {file}:2: {header[1:-1]}: ", result.stderr)

    def in_order(self, top, *folders):
        for lower, upper in zip(folders, folders[1:]):
            self.only(f'"{top}/{upper}/a.h"', f"{top}/{upper}/a.cc", f"{top}/{lower}/a.cc")
            self.only(f'"{top}/{lower}/a.h"', f"{top}/{upper}/a.cc")

    def test_core_has_an_order(self):
        self.in_order("core", "platform", "model", "codec", "playback", "edit", "cook", "formats", "convert")
        self.only('"keyreel/edit/bake.h"', "core/cook/a.cc", "core/playback/a.cc")
        self.only("<keyreel/edit/bake.h>", "core/cook/a.cc", "core/playback/a.cc")

    def test_the_server_has_an_order_and_its_adapters_go_through_the_library(self):
        self.in_order("server", "store", "library", "http", "program")
        self.only('"server/store/packs.h"', "server/library/a.cc", "server/http/a.cc", "server/grpc/a.cc")

    def test_the_editor_has_an_order(self):
        self.in_order("client/editor", "document", "viewport", "panels", "window")
        self.only('"client/editor/arguments.h"', "client/editor/main.cc", "client/editor/window/a.cc")

    def test_clients_and_the_server_keep_apart(self):
        self.only('"server/library/library.h"', "server/grpc/a.cc", "client/sdk/a.cc", "client/workflow/a.cc",
                  "client/cli/a.cc", "client/editor/window/a.cc", "core/convert/a.cc")
        self.only('"keyreel/sdk/client.h"', "client/cli/a.cc", "server/program/a.cc", "core/formats/a.cc")
        self.only('"client/sdk/call.h"', "client/sdk/a.cc", "client/workflow/a.cc")
        self.only('"client/cli/table.h"', "client/cli/a.cc", "client/workflow/a.cc", "client/editor/main.cc")

    def test_the_rules_know_no_transport(self):
        for header in ("<grpcpp/server.h>", '"keyreel/v1/asset_service.grpc.pb.h"'):
            self.only(header, "server/grpc/a.cc", "server/store/a.cc", "server/library/a.h", "core/playback/a.cc")
        self.only("<grpc/support/log.h>", "client/cli/main.cc", "server/library/a.cc")
        self.only("<boost/beast.hpp>", "server/http/a.cc", "server/library/a.cc")
        self.only("<curl/curl.h>", "server/store/a.cc", "core/formats/a.cc")

    def test_neither_the_server_nor_the_sdk_reads_foreign_files(self):
        self.only('"core/formats/table.h"', "core/convert/errands/run.cc", "server/http/a.cc", "server/library/a.cc",
                  "server/program/a.cc", "client/sdk/a.cc", "core/convert/errands/folder.h")
        self.only('"core/convert/errands/run.h"', "core/convert/main.cc", "server/http/a.cc")

    def test_qt_is_only_in_the_editor_and_widgets_are_not_in_its_document(self):
        self.only("<QString>", "client/editor/document/a.cc", "client/workflow/a.cc", "client/sdk/a.cc")
        for header in ("<QWidget>", "<QMessageBox>", "<QSettingsDialog>", "<QtWidgets/QLabel>"):
            self.only(header, "client/editor/panels/a.cc", "client/editor/document/a.cc", "client/cli/a.cc")

    def test_assimp_is_only_in_the_converter(self):
        self.only("<assimp/scene.h>", "core/convert/a.cc", "core/formats/assimp/a.cc", "core/convert/errands/folder.cc")

    def test_databases_are_only_in_the_store(self):
        for header in ("<sqlite3.h>", "<libpq-fe.h>"):
            self.only(header, "server/store/a.cc", "server/library/a.cc", "client/sdk/a.cc")

    def test_the_operating_system_is_only_in_the_platforms_own_files(self):
        for header in ("<unistd.h>", "<sys/stat.h>", "<windows.h>"):
            self.only(header, "core/platform/a_posix.cc", "core/platform/a.h", "core/model/a.cc", "server/http/a.cc",
                      "client/cli/a_posix.cc")

    def test_installed_headers_and_examples_need_nothing_private(self):
        header = "core/edit/include/keyreel/edit/a.h"
        self.only('"keyreel/model/clip.h"', header)
        self.only('"core/model/id.h"', "core/edit/a.h", header, "examples/wave/a.cc")
        self.only("<grpcpp/channel.h>", "client/sdk/a.h", "client/sdk/include/keyreel/sdk/a.h")
        self.only('"keyreel/sdk/client.h"', "examples/wave/a.cc", header)

    def test_a_new_folder_needs_a_rule(self):
        self.only('"core/model/id.h"', "core/formats/new/a.cc", "core/new/a.cc", "client/editor/new/a.cc")

    def test_another_spelling_is_no_way_round(self):
        for line in ('#include "../edit/a.h"', '#include "core/model/../edit/a.h"', "#include <core/edit/a.h>",
                     '  #  include"core/edit/a.h"', '#include "unistd.h"'):
            with self.subTest(line):
                self.assertEqual(check("core/model/a.cc", line).returncode, 1)


if __name__ == "__main__":
    unittest.main()
