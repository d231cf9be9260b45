#include "core/model/folder_options.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "core/model/id.h"
#include "core/model/message_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;

// As much as a version can record.
constexpr uint64_t kMaxOptionsBytes = 16384;

std::vector<const FieldDescriptor*> FieldsSet(const v1::ImportOptions& options) {
  std::vector<const FieldDescriptor*> fields;
  v1::ImportOptions::GetReflection()->ListFields(options, &fields);
  return fields;
}

absl::string_view PathInProject(absl::string_view name) {
  return name.substr(std::min(name.size(), ProjectOf(name).size() + 1));
}

}  // namespace

v1::ImportOptions OverlayImportOptions(v1::ImportOptions under, const v1::ImportOptions& over) {
  for (const FieldDescriptor* field : FieldsSet(over)) v1::ImportOptions::GetReflection()->ClearField(&under, field);
  if (over.has_clip()) under.clear_clip_index();
  if (over.has_clip_index()) under.clear_clip();
  if (over.has_use_default_sample_rate()) under.clear_custom_sample_rate();
  if (over.has_custom_sample_rate()) under.clear_use_default_sample_rate();
  if (!over.root().empty()) under.clear_split_characters();
  under.MergeFrom(over);
  return under;
}

v1::ImportOptions WithoutEmptyLists(v1::ImportOptions options) {
  for (auto* list : {options.mutable_material_curve_suffixes(), options.mutable_exclude(), options.mutable_rename()}) {
    if (list->size() == 1 && list->Get(0).empty()) list->Clear();
  }
  return options;
}

v1::ImportOptions WithFolderOptions(const v1::ProjectSettings& project, absl::string_view name,
                                    const v1::ImportOptions& given) {
  const std::string path = NameKey(PathInProject(name.substr(0, name.find('@')))) + "/";
  std::map<size_t, const v1::ImportOptions*> by_depth;
  for (const v1::Folder& folder : project.folders()) {
    const std::string prefix = folder.path().empty() ? "" : NameKey(folder.path()) + "/";
    if (absl::StartsWith(path, prefix)) by_depth[prefix.size()] = &folder.import_options();
  }
  v1::ImportOptions options;
  for (const auto& [depth, own] : by_depth) options = OverlayImportOptions(std::move(options), *own);
  return WithoutEmptyLists(OverlayImportOptions(std::move(options), given));
}

v1::ImportOptions OwnFolderOptions(const v1::ProjectSettings& project, absl::string_view name) {
  const std::string path = NameKey(PathInProject(name));
  for (const v1::Folder& folder : project.folders()) {
    if (NameKey(folder.path()) == path) return folder.import_options();
  }
  return {};
}

void SetFolderOptions(absl::string_view name, const v1::ImportOptions& options, v1::ProjectSettings& project) {
  const std::string path(PathInProject(name));
  auto& folders = *project.mutable_folders();
  folders.erase(std::remove_if(folders.begin(), folders.end(),
                               [&](const v1::Folder& folder) { return NameKey(folder.path()) == NameKey(path); }),
                folders.end());
  if (options.ByteSizeLong() == 0) return;
  v1::Folder& folder = *folders.Add();
  folder.set_path(path);
  *folder.mutable_import_options() = options;
  std::sort(folders.pointer_begin(), folders.pointer_end(),
            [](const v1::Folder* a, const v1::Folder* b) { return a->path() < b->path(); });
}

absl::Status ValidateFolders(const v1::ProjectSettings& project) {
  std::set<std::string> paths;
  for (const v1::Folder& folder : project.folders()) {
    const std::string label = "folder " + Quoted(folder.path());
    if (!folder.path().empty()) {
      KEYREEL_ASSIGN_OR_RETURN(const std::string normal, About(label, NormalizeFolder(folder.path())));
      if (normal != folder.path()) return Invalid(label, ": write its path as ", Quoted(normal), ".");
    }
    if (!paths.insert(NameKey(folder.path())).second) return Invalid(label, " is listed twice. Remove one.");
    KEYREEL_RETURN_IF_ERROR(About(label, ValidateMessage(folder.import_options())));
    KEYREEL_RETURN_IF_ERROR(About(
        label, CheckSize(folder.import_options().ByteSizeLong(), kMaxOptionsBytes, "the list of import options")));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
