#include "server/http/downloads.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "core/model/id.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/model/shipped.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "server/http/content_json.h"
#include "server/http/converter.h"
#include "server/http/file_headers.h"
#include "server/http/replies.h"
#include "server/library/fetch.h"
#include "server/library/listing.h"
#include "server/library/plain_download.h"
#include "server/library/project_settings.h"

namespace keyreel::http {
namespace {

constexpr uint64_t kMostKeptBytes = uint64_t{64} << 20;
constexpr size_t kTagBytes = 16;
constexpr int kMostShippedClips = 10000;

// The cache has two kinds of entry from here. One says what a request stands for until its asset changes: `tag` is the
// ETag, and `bytes` the headers. The other is a file, by its ETag: `tag` is its warnings' header.
std::string RequestKey(const Call& call) { return "request:" + call.message->SerializeAsString(); }
std::string FileKey(const std::string& tag) { return "file:" + tag; }

// A file is the same for the same errand, within a release.
std::string TagOf(const errand::Errand& errand) {
  return absl::StrCat("\"", Hex(Sha256::Of(KEYREEL_VERSION + errand.SerializeAsString()).substr(0, kTagBytes)), "\"");
}

std::optional<Response> FromMemory(const Call& call, const std::string& tag, const std::string& headers) {
  if (HasTag(call.request, tag)) return Response{.code = 304, .headers = headers};
  const FetchReplyPtr file = call.backend.library.replies().Find(FileKey(tag));
  if (!file) return std::nullopt;
  return Response{.headers = headers + file->tag, .body = {file, &file->bytes}};
}

absl::StatusOr<Response> Convert(const Call& call, const Desk& desk, const errand::Errand& errand,
                                 const std::string& tag, const std::string& headers) {
  KEYREEL_ASSIGN_OR_RETURN(const errand::Report report, call.backend.converter.Run(desk, errand, call.gone));
  const std::string warnings = WarningsHeader({report.warnings().begin(), report.warnings().end()});
  Response response{.headers = headers + warnings};
  KEYREEL_ASSIGN_OR_RETURN(response.file,
                           InputFile::Open(desk.files() / std::filesystem::path(report.file()).filename()));
  if (response.file->size() > kMostKeptBytes) return response;
  KEYREEL_ASSIGN_OR_RETURN(std::string bytes, response.file->Read(0, response.file->size()));
  const auto file = std::make_shared<const FetchReply>(FetchReply{warnings, std::move(bytes)});
  ReplyCache& cache = call.backend.library.replies();
  cache.Add(FileKey(tag), file, cache.Moment(), {});
  return Response{.headers = response.headers, .body = {file, &file->bytes}};
}

absl::StatusOr<std::string> ChooseFormat(const Call& call, const std::string& asked) {
  KEYREEL_ASSIGN_OR_RETURN(const v1::Formats formats, call.backend.converter.Formats());
  std::string format = absl::AsciiStrToLower(absl::StripPrefix(asked, "."));
  if (std::count(formats.write().begin(), formats.write().end(), format) > 0) return format;
  return Invalid("format: ", asked.empty() ? "it is missing" : "Keyreel does not write " + Quoted(asked),
                 ". Use one of ", absl::StrJoin(formats.write(), ", "), ".");
}

absl::StatusOr<Resolved> ResolveContent(const Call& call, const std::string& id, const std::string& platform = "") {
  KEYREEL_ASSIGN_OR_RETURN(Resolved resolved, call.backend.library.Resolve(call.caller(), id, platform));
  KEYREEL_RETURN_IF_ERROR(VerifyManifest(resolved.response));
  resolved.response.mutable_manifest()->clear_sources();
  return resolved;
}

absl::StatusOr<v1::ProjectSettings> SettingsFor(const Call& call, const v1::VersionInfo& info) {
  if (info.name().empty()) return v1::ProjectSettings();
  v1::GetProjectRequest request;
  request.set_name(std::string(ProjectOf(info.name())));
  const auto read = [&](const Visit& visit) { return ReadProject(visit, request); };
  KEYREEL_ASSIGN_OR_RETURN(const v1::GetProjectResponse response, call.backend.library.Read(call.caller(), read));
  return response.project().settings();
}

// The ID of each that goes into the folder's file, by the rest of its name.
absl::StatusOr<std::vector<std::pair<std::string, std::string>>> ListShipped(const Visit& visit,
                                                                             const std::string& folder,
                                                                             const std::string& label,
                                                                             std::vector<std::string>& unlabelled) {
  std::vector<std::pair<std::string, std::string>> clips;
  const auto depth = std::count(folder.begin(), folder.end(), '/');
  v1::ListAssetsRequest request;
  request.set_folder(folder);
  request.set_page_size(1000);
  do {
    KEYREEL_ASSIGN_OR_RETURN(const v1::ListAssetsResponse page, ListAssetPage(visit, request));
    for (const v1::VersionInfo& newest : page.assets()) {
      if (!IsShipped(newest.type())) continue;
      absl::string_view name = newest.name();
      for (auto level = 0; level <= depth; ++level) name.remove_prefix(name.find('/') + 1);
      const absl::StatusOr<v1::VersionInfo> info =
          label.empty() ? newest
                        : DescribeId(visit, absl::StrCat(newest.id().substr(0, newest.id().find('@')), "@", label));
      if (info.ok()) {
        clips.emplace_back(name, info->id());
      } else if (absl::IsNotFound(info.status())) {
        unlabelled.emplace_back(name);
      } else {
        return info.status();
      }
    }
    KEYREEL_RETURN_IF_ERROR(CheckCount(clips.size(), kMostShippedClips, "clips in one file"));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  if (!clips.empty()) return clips;
  return absl::NotFoundError(
      absl::StrCat(folder, " has no clips", label.empty() ? "" : " with the label " + Quoted(label), "."));
}

}  // namespace

std::optional<Response> GetKeptContent(const Call& call) {
  const FetchReplyPtr known = call.backend.library.replies().Find(RequestKey(call));
  if (!known || !MayRead(call.caller(), *known)) return std::nullopt;
  return FromMemory(call, known->tag, known->bytes);
}

absl::StatusOr<Response> GetContent(const Call& call) {
  const auto& request = call.as<v1::ContentRequest>();
  Library& library = call.backend.library;
  KEYREEL_ASSIGN_OR_RETURN(const std::string format, ChooseFormat(call, request.format()));
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  const uint64_t moment = library.replies().Moment();
  KEYREEL_ASSIGN_OR_RETURN(Resolved resolved, ResolveContent(call, request.id(), request.platform()));
  const v1::VersionInfo info = resolved.response.info();
  errand::Errand errand;
  errand::Write& write = *errand.mutable_write();
  if (format == "krc") {
    // It is baked first and then compressed once, so it starts from source keys.
    if (resolved.response.manifest().has_composition() && !request.platform().empty()) {
      KEYREEL_ASSIGN_OR_RETURN(resolved, ResolveContent(call, info.id()));
    }
    KEYREEL_ASSIGN_OR_RETURN(*write.mutable_project(), SettingsFor(call, info));
    write.set_platform(request.platform());
  }
  if (request.has_mesh() && !request.mesh()) RemoveMesh(*resolved.response.mutable_manifest());
  write.set_file(FileName(info.name().empty() ? "preview" : LastSegmentOf(info.name()), format));
  *write.mutable_manifest() = resolved.response.manifest();
  if (request.has_unit()) write.set_unit(request.unit());

  const std::string tag = TagOf(errand);
  // A project's presets may change what is cooked, and a name may pass to another asset.
  const bool lasts =
      id.kind == AssetId::Kind::kNumber && id.version != 0 && request.platform().empty() && format != "krc";
  Response head = FileHead(write.file(), tag, lasts);
  head.Add("Keyreel-Id", info.id());
  head.Add("Keyreel-Digest", info.digest());
  head.Add("Keyreel-Store", info.store());
  // A temporary ID's entry would have to expire with it.
  if (resolved.project != 0) {
    library.replies().Add(RequestKey(call),
                          std::make_shared<const FetchReply>(FetchReply{tag, head.headers, resolved.projects}), moment,
                          resolved.assets);
  }
  if (std::optional<Response> kept = FromMemory(call, tag, head.headers)) return *std::move(kept);
  KEYREEL_ASSIGN_OR_RETURN(const Desk desk, Desk::Open());
  KEYREEL_RETURN_IF_ERROR(desk.Stock(library, resolved));
  return Convert(call, desk, errand, tag, head.headers);
}

absl::StatusOr<Response> GetFolderContent(const Call& call) {
  const auto& request = call.as<v1::FolderContentRequest>();
  KEYREEL_ASSIGN_OR_RETURN(const std::string format, ChooseFormat(call, request.format()));
  KEYREEL_ASSIGN_OR_RETURN(const std::string folder, NormalizeFolder(request.folder()));
  const bool settings = request.part() == "settings";
  if (!request.part().empty() && (!settings || request.for_().empty()))
    return Invalid("part: the only one is settings, which needs an engine in for.");
  std::vector<std::string> unlabelled;
  const auto list = [&](const Visit& visit) { return ListShipped(visit, folder, request.label(), unlabelled); };
  KEYREEL_ASSIGN_OR_RETURN(const auto clips, call.backend.library.Read(call.caller(), list));
  KEYREEL_ASSIGN_OR_RETURN(const Desk desk, Desk::Open());
  errand::Errand errand;
  errand::Ship& ship = *errand.mutable_ship();
  ship.set_file(FileName(LastSegmentOf(folder), format));
  ship.set_engine(request.for_());
  ship.set_settings(settings);
  if (!unlabelled.empty()) {
    ship.add_warnings(absl::StrCat("left out for lack of the label ", Quoted(request.label()), ": ",
                                   Shortened(absl::StrJoin(unlabelled, ", "), 500), "."));
  }
  for (const auto& [name, id] : clips) {
    KEYREEL_ASSIGN_OR_RETURN(Resolved resolved, ResolveContent(call, id));
    KEYREEL_RETURN_IF_ERROR(desk.Stock(call.backend.library, resolved));
    errand::Stored& stored = *ship.add_clips();
    stored.set_name(name);
    stored.set_skeleton(resolved.response.info().skeleton());
    stored.mutable_manifest()->Swap(resolved.response.mutable_manifest());
  }
  const std::string tag = TagOf(errand);
  const Response head = FileHead(FileName(LastSegmentOf(folder), settings ? "json" : format), tag, false);
  if (std::optional<Response> kept = FromMemory(call, tag, head.headers)) return *std::move(kept);
  return Convert(call, desk, errand, tag, head.headers);
}

absl::StatusOr<Response> GetData(const Call& call) {
  const auto& request = call.as<v1::GetRequest>();
  // Poses are many small messages, which take far more memory as JSON than tracks do.
  const uint64_t most_bytes = call.backend.max_json_bytes / (request.as_keyframes() ? 16 : 1);
  if (request.dependencies()) return Invalid("dependencies: one reply cannot hold them. Fetch each by its ID.");
  v1::GetResponse whole;
  uint64_t bytes = 0;
  KEYREEL_RETURN_IF_ERROR(
      PlainDownload(call.backend.library, call.caller(), request, [&](const v1::GetResponse& piece) {
        whole.MergeFrom(piece);
        bytes += piece.ByteSizeLong();
        if (bytes <= most_bytes) return absl::OkStatus();
        return Invalid(request.id(), " is over ", FormatBytes(most_bytes),
                       ", too large for JSON. Leave out the mesh, download it as a file, or raise max_request.");
      }));
  return ContentReply(whole);
}

}  // namespace keyreel::http
