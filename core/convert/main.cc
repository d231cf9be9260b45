// keyreel-convert: the only program that links Assimp. Whoever runs it caps its time and memory.
#include <cstdlib>
#include <iostream>
#include <new>

#include "absl/types/span.h"
#include "core/convert/errands/folder.h"
#include "core/convert/errands/run.h"
#include "core/convert/importers.h"
#include "core/formats/assimp/exchange.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel::convert {
namespace {

static_assert(errand::kOutOfMemoryStatus == assimp::kOutOfMemoryStatus);

constexpr int kUsageStatus = 2;
constexpr absl::string_view kUsage =
    "Keyreel runs this program to read files with Assimp, and for the conversions of its HTTP gateway.\n"
    "To convert a file yourself, use `keyreel convert`.\n"
    "\n"
    "Usage: keyreel-convert import INPUT ORIGIN RESULT [--no-mesh] [--keep-axes] [--keep-unit]\n"
    "       keyreel-convert errand FOLDER\n"
    "       keyreel-convert --version\n"
    "\n"
    "INPUT is read as if it were the file at ORIGIN, whose extension gives the format and whose folder holds any\n"
    "side files.\n";

absl::Status Import(const std::filesystem::path& input, Request request, const std::filesystem::path& result) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(input));
  Job job(std::move(request));
  const auto importer = job.extension() == ".dae"   ? ImportCollada
                        : job.extension() == ".fbx" ? ImportFbxMeshes
                                                    : ImportOtherFormat;
  absl::StatusOr<Document> document = importer(bytes, job);
  if (document.ok()) document->side_files = job.side_files();
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(result));
  KEYREEL_RETURN_IF_ERROR(assimp::WriteResult(document, job.warnings(), *file));
  return file->Commit(OutputFile::Durability::kCache);
}

int Usage() {
  std::cerr << kUsage;
  return kUsageStatus;
}

int Finish(const absl::Status& status) {
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << status.message() << '\n';
  return EXIT_FAILURE;
}

int RunImport(absl::Span<char* const> words) {
  if (words.size() < 3) return Usage();
  Request request{.origin = words[1]};
  for (const absl::string_view flag : words.subspan(3)) {
    if (flag == assimp::kNoMeshFlag) {
      request.mesh = false;
    } else if (flag == assimp::kKeepAxesFlag) {
      request.convert_axes = false;
    } else if (flag == assimp::kKeepUnitFlag) {
      request.convert_unit = false;
    } else {
      return Usage();
    }
  }
  return Finish(Import(words[0], std::move(request), words[2]));
}

int Run(absl::Span<char* const> words) {
  const absl::string_view command = words.size() > 1 ? words[1] : "";
  if (command == assimp::kImportCommand) return RunImport(words.subspan(2));
  if (command == errand::kCommand && words.size() == 3) return Finish(errand::Run(words[2]));
  if (command != "--version" && command != "--help") return Usage();
  std::cout << (command == "--help" ? kUsage : "keyreel-convert " KEYREEL_VERSION "\n");
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace keyreel::convert

int main(int argc, char** argv) {
  // Assimp would catch std::bad_alloc and report it as a fault in the file.
  std::set_new_handler([] { std::_Exit(keyreel::assimp::kOutOfMemoryStatus); });
  return keyreel::convert::Run({argv, static_cast<size_t>(argc)});
}
