#include "server/library/access.h"

#include <vector>

#include "absl/strings/str_split.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "server/store/locks.h"
#include "server/store/projects.h"

namespace keyreel {
namespace {

// Of a name among the developer folders.
bool InOwnFolder(const Caller& caller, absl::string_view name) {
  const std::vector<absl::string_view> segments = absl::StrSplit(name, '/');
  return segments.size() > 3 && caller.Is(segments[2]);
}

absl::Status RequireOwnFolder(const Caller& caller, int64_t project, absl::string_view name) {
  if (caller.RoleIn(project) == v1::ROLE_ADMIN || !InDeveloperFolders(name) || InOwnFolder(caller, name)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(absl::StrCat(Quoted(name), " is among the developer folders, and yours is ",
                                                  ProjectOf(name), "/developers/", caller.name,
                                                  ". Put it under that."));
}

}  // namespace

absl::Status Require(const Caller& caller, int64_t project, v1::Role role, absl::string_view what) {
  const v1::Role held = caller.RoleIn(project);
  if (held >= role) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(
      what, ": this needs the ", EnumWord(role), " role in its project, and ", caller.name, " has ",
      held == v1::ROLE_UNSPECIFIED ? "none" : absl::StrCat("the ", EnumWord(held), " role"), ". Ask an admin for it."));
}

absl::Status Require(const Visit& visit, int64_t project, v1::Role role, absl::string_view what) {
  visit.traces.projects.insert(project);
  return Require(visit.caller, project, role, what);
}

absl::Status RequireServerAdmin(const Caller& caller, absl::string_view deed) {
  if (caller.admin) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat("only an admin of the server may ", deed, ". Ask one."));
}

absl::StatusOr<std::optional<int64_t>> RequireByName(const Visit& visit, absl::string_view name, v1::Role role) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project, FindProject(visit.transaction, ProjectOf(name)));
  KEYREEL_RETURN_IF_ERROR(Require(visit, project.value_or(0), role, name));
  return project;
}

absl::StatusOr<int64_t> RequireProject(const Visit& visit, absl::string_view name, v1::Role role) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string folder, NormalizeFolder(name));
  if (ProjectOf(folder) != folder) return Invalid(Quoted(name), " is not a project. Give only the first part of it.");
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project, RequireByName(visit, folder, role));
  if (project) return *project;
  return absl::NotFoundError(absl::StrCat("no project is named ", Quoted(name), ". The first upload to it makes it."));
}

absl::StatusOr<VersionRow> GetUsed(const Visit& visit, Pin pin) {
  KEYREEL_ASSIGN_OR_RETURN(VersionRow row, GetVersion(visit.transaction, pin));
  KEYREEL_RETURN_IF_ERROR(
      Require(visit, row.asset.project, v1::ROLE_READER, "it uses " + VersionId(pin.asset, pin.version)));
  return row;
}

absl::Status RequireNameWritable(const Visit& visit, absl::string_view name) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project, RequireByName(visit, name, v1::ROLE_WRITER));
  return RequireOwnFolder(visit.caller, project.value_or(0), name);
}

absl::Status RequireWriter(const Visit& visit, const AssetRow& asset) {
  KEYREEL_RETURN_IF_ERROR(Require(visit, asset.project, v1::ROLE_WRITER, asset.name));
  return RequireOwnFolder(visit.caller, asset.project, asset.name);
}

absl::Status RequireWritable(const Visit& visit, const AssetRow& asset) {
  KEYREEL_RETURN_IF_ERROR(RequireWriter(visit, asset));
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<LockRow> lock, FindLock(visit.transaction, asset.id, visit.now));
  if (!lock || visit.caller.Is(lock->owner)) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(
      asset.name, " is locked by ", lock->owner, lock->message.empty() ? "" : " for " + Quoted(lock->message),
      " until ", absl::FormatTime("%Y-%m-%d %H:%M UTC", lock->expire_time, absl::UTCTimeZone()), ", which is in ",
      FormatSpan(lock->expire_time - visit.now),
      ". Ask them to unlock it, or an admin to break the lock with keyreel unlock --force."));
}

bool InDeveloperFolders(absl::string_view name) {
  const std::vector<absl::string_view> segments = absl::StrSplit(name, absl::MaxSplits('/', 2));
  return segments.size() > 1 && NameKey(segments[1]) == "developers";
}

bool IsAnothersDraft(const Caller& caller, absl::string_view name, absl::string_view folder) {
  return InDeveloperFolders(name) && !InDeveloperFolders(folder) && !InOwnFolder(caller, name);
}

}  // namespace keyreel
