#include "client/editor/document/file_publishing.h"

#include <map>

#include "absl/strings/str_join.h"
#include "client/workflow/import_plan.h"
#include "client/workflow/storing.h"
#include "client/workflow/upload_names.h"
#include "core/model/id.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

std::vector<FolderContents::File> ListFiles(Session& session, const std::vector<std::string>& paths,
                                            const std::string& name, size_t& failed) {
  std::vector<FolderContents::File> files;
  for (const std::filesystem::path path : paths) {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(path, ignored);
    const std::string own =
        paths.size() == 1 ? name : name + "/" + ToNameSegment((is_folder ? path.filename() : path.stem()).string());
    const FolderContents contents = is_folder ? ScanFolder(path, own) : FolderContents{{{path, own}}};
    session.WarnAll(contents.warnings);
    for (const absl::Status& error : contents.errors) session.Warn(error.message());
    failed += contents.errors.size();
    files.insert(files.end(), contents.files.begin(), contents.files.end());
  }
  return files;
}

}  // namespace

absl::StatusOr<std::string> PublishFiles(Session& session, const std::vector<std::string>& paths,
                                         const v1::ImportOptions& import, const PublishRequest& request) {
  size_t unread = 0;
  const std::vector<FolderContents::File> files = ListFiles(session, paths, request.name, unread);
  if (files.empty()) return Invalid(paths.front(), ": the folder has no animation files. Choose another.");
  LibraryImport library(import, request.keep_source, {});
  KEYREEL_RETURN_IF_ERROR(library.Prepare(session, request.name));
  BulkStore store(request.message, false);
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const FolderContents::File& file : files) names.push_back(file.name);
  names = store.ClaimNames(session, names);
  const CallOptions call = session.WithProgress(request.name);
  std::map<std::string, size_t> counts;
  const size_t left = store.Run(
      session, {.count = files.size(), .interrupted = [&call] { return call.stop.stop_requested(); }},
      [&](size_t index, Session& own) { return library.Read(own, files[index].path.string(), names[index], true); },
      [&](size_t index, const Stored& stored) {
        for (const absl::StatusOr<v1::Receipt>& receipt : stored) {
          receipt.ok() ? ReportReceipt(session, *receipt) : session.Warn(receipt.status().message());
          ++counts[receipt.ok() ? EnumWord(receipt->outcome()) : "failed"];
        }
        if (call.progress) call.progress({index + 1, files.size()});
      });
  if (unread > 0) counts["failed"] += unread;
  if (left > 0) counts["not tried"] = left;
  const auto count = [](std::string* out, const auto& it) { absl::StrAppend(out, it.second, " ", it.first); };
  return absl::StrCat(request.name, ": ", absl::StrJoin(counts, ", ", count), ".");
}

}  // namespace keyreel::editor
