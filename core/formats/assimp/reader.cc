#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "core/formats/assimp/assimp.h"
#include "core/formats/assimp/exchange.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/child_process.h"
#include "core/platform/file.h"
#include "core/platform/process.h"
#include "core/platform/status.h"

namespace keyreel {
namespace assimp {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<ChildLimits> ChooseLimits() {
  ChildLimits limits{.time = absl::Minutes(2), .memory_bytes = uint64_t{4} << 30, .message_bytes = 300};
  if (const std::string text = EnvironmentVariable("KEYREEL_CONVERT_SECONDS"); !text.empty()) {
    double seconds = 0;
    if (!absl::SimpleAtod(text, &seconds) || !(seconds > 0)) {
      return Invalid("KEYREEL_CONVERT_SECONDS is ", Quoted(text), ". Set it to a positive number, such as 600.");
    }
    limits.time = absl::Seconds(seconds);
  }
  if (const std::string text = EnvironmentVariable("KEYREEL_CONVERT_MEMORY"); !text.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(limits.memory_bytes, About("KEYREEL_CONVERT_MEMORY", ParseBytes(text)));
    // With less, the system cannot even load the program, and says so in ways that do not name the cause.
    constexpr uint64_t kLeast = uint64_t{128} << 20;
    if (limits.memory_bytes < kLeast) {
      return Invalid("KEYREEL_CONVERT_MEMORY is ", Quoted(text), ". Set it to at least ", FormatBytes(kLeast), ".");
    }
  }
  return limits;
}

absl::Status Copy(const ByteSource& bytes, const fs::path& path) {
  constexpr uint64_t kPiece = uint64_t{1} << 20;
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  for (uint64_t at = 0; at < bytes.size(); at += kPiece) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string piece, bytes.Read(at, std::min(kPiece, bytes.size() - at)));
    KEYREEL_RETURN_IF_ERROR(file->Write(piece));
  }
  return file->Commit(OutputFile::Durability::kCache);
}

absl::Status Explain(const ChildResult& child, const ChildLimits& limits) {
  if (child.end == ChildResult::End::kTimedOut) {
    return absl::ResourceExhaustedError(
        absl::StrCat("keyreel-convert was stopped after ", absl::ToDoubleSeconds(limits.time),
                     " s. If the file is large rather than damaged, raise KEYREEL_CONVERT_SECONDS."));
  }
  const absl::string_view last_words = absl::StripAsciiWhitespace(child.messages);
  const std::string said = last_words.empty() ? "" : absl::StrCat(": ", Printable(last_words));
  if (child.end == ChildResult::End::kCrashed) {
    return Invalid("Assimp crashed on it (signal ", child.code, said, "). Export it again, or as .glb.");
  }
  if (child.code == kOutOfMemoryStatus) {
    return absl::ResourceExhaustedError(
        absl::StrCat("keyreel-convert needed more than ", FormatBytes(limits.memory_bytes),
                     " of memory. If the file is large rather than damaged, raise KEYREEL_CONVERT_MEMORY."));
  }
  if (child.code == 0) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("keyreel-convert failed (status ", child.code, said, ")."));
}

absl::Status Run(const std::vector<std::string>& arguments) {
  KEYREEL_ASSIGN_OR_RETURN(const ChildLimits limits, ChooseLimits());
  absl::StatusOr<fs::path> program = fs::path(EnvironmentVariable("KEYREEL_CONVERT"));
  if (program->empty()) program = SiblingProgram("keyreel-convert");
  const absl::StatusOr<ChildResult> child = program.ok() ? RunChild(*program, arguments, limits) : program.status();
  if (child.ok()) return Explain(*child, limits);
  // NOT_FOUND would say that the user's file is missing.
  return absl::FailedPreconditionError(absl::StrCat(
      child.status().message(), " Install keyreel-convert beside this program, or name it in KEYREEL_CONVERT."));
}

}  // namespace
}  // namespace assimp

absl::StatusOr<Document> ReadWithAssimp(const ByteSource& bytes, const std::filesystem::path& path,
                                        const ReadOptions& options, Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const auto folder, WorkFolder::Create());
  const std::filesystem::path input = folder->path() / "input";
  const std::filesystem::path result = folder->path() / "result";
  KEYREEL_RETURN_IF_ERROR(assimp::Copy(bytes, input));
  std::vector<std::string> arguments = {std::string(assimp::kImportCommand), input.string(), path.string(),
                                        result.string()};
  if (!options.mesh) arguments.emplace_back(assimp::kNoMeshFlag);
  if (!options.import.convert_scene()) arguments.emplace_back(assimp::kKeepAxesFlag);
  if (!options.import.convert_scene_unit()) arguments.emplace_back(assimp::kKeepUnitFlag);
  KEYREEL_RETURN_IF_ERROR(assimp::Run(arguments));
  const absl::StatusOr<std::string> written = ReadWholeFile(result);
  return assimp::ReadResult(written.ok() ? *written : absl::string_view(), warnings);
}

}  // namespace keyreel
