#include "core/formats/shipping/lock_file.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/formats/json/message_json.h"
#include "core/formats/shipping/file_names.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr int kLockVersion = 1;

absl::StatusOr<AssetId> ParseNumberedId(const std::string& text) {
  absl::StatusOr<AssetId> id = ParseId(text);
  if (id.ok() && id->kind == AssetId::Kind::kNumber && id->label.empty()) return id;
  return Invalid(Quoted(text), " is not an ID such as keyreel://42@3");
}

// This and the next two throw if a field is missing or of another type.
absl::StatusOr<SyncBuild> ReadBuild(const Json& json) {
  SyncBuild build{.release = json.at("release"),
                  .store = json.at("store"),
                  .format = json.at("format"),
                  .platform = json.at("platform"),
                  .mesh = json.at("mesh"),
                  .presets = json.at("presets").dump()};
  if (!IsSyncFormat(build.format)) return Invalid("a sync writes no format ", Quoted(build.format));
  return build;
}

absl::StatusOr<LockedFile> ReadFile(const Json& json, const std::vector<SyncBuild>& builds) {
  LockedFile file{.file = json.at("file"),
                  .name = json.at("name"),
                  .id = json.at("id"),
                  .digest = json.at("digest"),
                  .sha256 = json.at("sha256")};
  const Json& build = json.at("build");
  if (!build.is_number_unsigned() || build.get<size_t>() >= builds.size())
    return Invalid(Quoted(file.file), " has a build that is not listed");
  file.build = build.get<size_t>();
  if (!IsShippedPath(file.file) || !absl::EndsWith(file.file, "." + builds[file.build].format))
    return Invalid(Quoted(file.file), " is not a file that a sync writes");
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseNumberedId(file.id));
  if (id.version == 0) return Invalid(Quoted(file.id), " names no version");
  for (const Json& text : json.at("skeletons")) {
    KEYREEL_ASSIGN_OR_RETURN(const AssetId skeleton, ParseNumberedId(text.get<std::string>()));
    file.skeletons[skeleton.number] = skeleton.version;
  }
  return file;
}

absl::StatusOr<SyncLock> ReadLock(const Json& json) {
  SyncLock lock{.folder = json.at("folder"), .label = json.at("label")};
  for (const Json& build : json.at("builds")) {
    KEYREEL_ASSIGN_OR_RETURN(lock.builds.emplace_back(), ReadBuild(build));
  }
  if (lock.builds.empty()) return Invalid("it has no build");
  absl::flat_hash_set<std::string> paths;
  for (const Json& entry : json.at("files")) {
    KEYREEL_ASSIGN_OR_RETURN(LockedFile file, ReadFile(entry, lock.builds));
    if (!paths.insert(NameKey(file.file)).second) return Invalid(Quoted(file.file), " is listed twice");
    lock.files.push_back(std::move(file));
  }
  return lock;
}

absl::Status Damaged(absl::string_view cause) {
  return Invalid("it is damaged (", cause, "). Restore it, or delete it and sync again.");
}

std::string Line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string List(const std::vector<std::string>& lines) {
  return lines.empty() ? "[]" : absl::StrCat("[\n    ", absl::StrJoin(lines, ",\n    "), "\n  ]");
}

}  // namespace

absl::StatusOr<SyncLock> ParseSyncLock(absl::string_view text) {
  KEYREEL_ASSIGN_OR_RETURN(const Json json, ParseJson(text));
  try {
    if (json.at("keyreel_lock") != kLockVersion) {
      return absl::UnimplementedError(absl::StrCat("it has format version ", Quoted(json.at("keyreel_lock").dump()),
                                                   ", and this release reads ", kLockVersion, ". Update Keyreel."));
    }
    absl::StatusOr<SyncLock> lock = ReadLock(json);
    return lock.ok() ? std::move(lock) : Damaged(lock.status().message());
  } catch (const Json::exception& error) {
    const absl::string_view cause = error.what();
    return Damaged(Shortened(cause.substr(cause.find(' ') + 1), 200));
  }
}

std::string FormatSyncLock(const SyncLock& lock) {
  std::vector<std::string> builds;
  builds.reserve(lock.builds.size());
  for (const SyncBuild& build : lock.builds) {
    builds.push_back(Line({{"release", build.release},
                           {"store", build.store},
                           {"format", build.format},
                           {"platform", build.platform},
                           {"mesh", build.mesh},
                           {"presets", ParseJson(build.presets).value_or(Json::object())}}));
  }
  std::vector<std::string> files;
  for (const LockedFile& file : lock.files) {
    Json skeletons = Json::array();
    for (const auto& [asset, version] : file.skeletons) skeletons.push_back(VersionId(asset, version));
    files.push_back(Line({{"file", file.file},
                          {"name", file.name},
                          {"id", file.id},
                          {"digest", file.digest},
                          {"skeletons", std::move(skeletons)},
                          {"build", file.build},
                          {"sha256", file.sha256}}));
  }
  return absl::StrCat("{\n  \"keyreel_lock\": ", kLockVersion, ",\n  \"folder\": ", Line(lock.folder),
                      ",\n  \"label\": ", Line(lock.label), ",\n  \"builds\": ", List(builds),
                      ",\n  \"files\": ", List(files), "\n}\n");
}

}  // namespace keyreel
