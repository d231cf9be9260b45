#include "client/workflow/upload_names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/formats/table.h"
#include "core/model/id.h"
#include "core/model/sha256.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

std::string ExtensionOf(const fs::path& path) { return absl::AsciiStrToLower(path.extension().string()); }

// Lists one folder's files, and gives its folders. Links to folders are not followed, as they may form a loop.
std::vector<FolderContents::File> ScanLevel(const FolderContents::File& folder, FolderContents& contents) {
  std::vector<FolderContents::File> folders;
  std::error_code error;
  for (fs::directory_iterator entry(folder.path, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& path = entry->path();
    const std::string own = path.filename().string();
    if (absl::StartsWith(own, ".") || own == "__MACOSX") continue;
    std::error_code ignored;
    if (entry->is_directory(ignored)) {
      if (entry->is_symlink(ignored)) {
        ++contents.unread["linked folder"];
      } else {
        folders.push_back({path, absl::StrCat(folder.name, "/", ToNameSegment(own))});
      }
    } else if (IsReadable(path)) {
      contents.files.push_back({path, absl::StrCat(folder.name, "/", ToNameSegment(path.stem().string()))});
    } else {
      ++contents.unread[path.has_extension() ? ExtensionOf(path) : "without an extension"];
    }
  }
  if (error) {
    contents.errors.push_back(absl::FailedPreconditionError(
        absl::StrCat(folder.path.string(), ": cannot be listed (", error.message(), ").")));
  }
  return folders;
}

}  // namespace

FolderContents ScanFolder(const fs::path& folder, const std::string& name) {
  FolderContents contents;
  for (std::vector<FolderContents::File> waiting = {{folder, name}}; !waiting.empty();) {
    const std::vector<FolderContents::File> found = ScanLevel(waiting.back(), contents);
    waiting.pop_back();
    waiting.insert(waiting.end(), found.begin(), found.end());
  }
  std::sort(contents.files.begin(), contents.files.end(), [](const auto& a, const auto& b) { return a.path < b.path; });
  // If the first kept the plain name, a file that is added later could take over another's asset.
  std::map<std::string, std::map<std::string, int>> extensions;
  for (const FolderContents::File& file : contents.files) ++extensions[NameKey(file.name)][ExtensionOf(file.path)];
  for (FolderContents::File& file : contents.files) {
    const std::map<std::string, int>& sharers = extensions[NameKey(file.name)];
    const std::string plain = file.name;
    if (sharers.size() > 1) absl::StrAppend(&file.name, "_", ExtensionOf(file.path).substr(1));
    if (sharers.at(ExtensionOf(file.path)) > 1) {
      absl::StrAppend(&file.name, "_",
                      Hex(Sha256::Of(file.path.lexically_relative(folder).generic_string()).substr(0, 2)));
    }
    if (file.name == plain) continue;
    contents.warnings.push_back(absl::StrCat(file.path.string(), ": another file would also be ", plain,
                                             ", so this is ", file.name, ", and nothing goes to ", plain, "."));
  }
  return contents;
}

}  // namespace keyreel
