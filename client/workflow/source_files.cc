#include "client/workflow/source_files.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

absl::Status WriteWhole(const fs::path& path, absl::string_view bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  KEYREEL_RETURN_IF_ERROR(file->Write(bytes));
  return file->Commit();
}

}  // namespace

absl::StatusOr<std::string> DigestOfFile(const fs::path& path) {
  constexpr uint64_t kBlockBytes = uint64_t{1} << 20;
  KEYREEL_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  Sha256 hash;
  for (uint64_t offset = 0; offset < file->size(); offset += kBlockBytes) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string block,
                             About(path.string(), file->Read(offset, std::min(kBlockBytes, file->size() - offset))));
    hash.Add(block);
  }
  return Hex(hash.Finish());
}

absl::StatusOr<std::vector<SourceFile>> ReadSourceFiles(const fs::path& main, const std::vector<fs::path>& side_files) {
  std::vector<SourceFile> files;
  uint64_t bytes = 0;
  const auto add = [&](const fs::path& path, const fs::path& name) {
    KEYREEL_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
    KEYREEL_RETURN_IF_ERROR(About(main.string(), CheckSize(bytes += file->size(), kMaxSourceBytes, "the source")));
    files.push_back({ToUtf8(name.generic_string())});
    KEYREEL_ASSIGN_OR_RETURN(files.back().bytes, About(path.string(), file->Read(0, file->size())));
    return absl::OkStatus();
  };
  KEYREEL_RETURN_IF_ERROR(
      add(main, absl::StrReplaceAll(absl::StripPrefix(main.filename().string(), "."), {{":", "_"}, {"\\", "_"}})));
  std::error_code ignored;
  for (const fs::path& path : std::set(side_files.begin(), side_files.end())) {
    KEYREEL_RETURN_IF_ERROR(add(path, fs::relative(path, fs::absolute(main, ignored).parent_path(), ignored)));
  }
  return files;
}

absl::Status WriteSourceFiles(const std::vector<SourceFile>& files, const fs::path& path) {
  const absl::Span<const SourceFile> side_files = absl::MakeConstSpan(files).subspan(1);
  std::error_code ignored;
  for (const SourceFile& file : side_files) {
    const fs::path place = path.parent_path() / file.name;
    if (fs::exists(fs::symlink_status(place, ignored)) && ReadWholeFile(place).value_or("") != file.bytes) {
      return absl::AlreadyExistsError(absl::StrCat(
          place.string(), ": the source has a different file of this name. Fetch it into another folder."));
    }
  }
  for (const SourceFile& file : side_files) {
    const fs::path place = path.parent_path() / file.name;
    fs::create_directories(place.parent_path(), ignored);
    KEYREEL_RETURN_IF_ERROR(WriteWhole(place, file.bytes));
  }
  return WriteWhole(path, files.front().bytes);
}

}  // namespace keyreel
