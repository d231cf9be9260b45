#include "server/http/uploads.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "core/model/folder_options.h"
#include "core/model/id.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/http/converter.h"
#include "server/http/parts.h"
#include "server/http/target.h"
#include "server/library/plain_upload.h"
#include "server/library/project_settings.h"
#include "server/library/publish.h"

namespace keyreel::http {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxNameBytes = 255;
constexpr size_t kMaxDepth = 8;

// Within the folder of the main file, whatever system it came from.
absl::Status CheckFileName(const std::string& name) {
  const std::vector<absl::string_view> steps = absl::StrSplit(name, '/');
  const auto is_bad = [](absl::string_view step) {
    return step.empty() || step == "." || step == ".." || step.size() > kMaxNameBytes ||
           std::any_of(step.begin(), step.end(), absl::ascii_iscntrl);
  };
  if (steps.size() <= kMaxDepth && std::none_of(steps.begin(), steps.end(), is_bad)) return absl::OkStatus();
  return Invalid(Quoted(name), " is not a file's name, such as walk.fbx.");
}

// `parts` may be empty, for the request's own body.
absl::Status CopyBody(const Call& call, const std::string& parts, uint64_t most, ByteSink& sink) {
  if (parts.empty()) return CopyBytes(*call.body, sink);
  return call.backend.parts.Copy(call.caller(), parts, most, sink, call.backend.library.now());
}

absl::Status CheckOneBody(const Call& call, const std::string& parts) {
  return parts.empty() || call.body->size() == 0 ? absl::OkStatus() : Invalid("give a body or parts, but not both.");
}

void ForgetParts(const Call& call, const std::string& parts) {
  call.backend.parts.Remove(call.caller(), parts, call.backend.library.now()).IgnoreError();
}

absl::StatusOr<v1::Receipt> StorePlainly(const Call& call, v1::UploadRequest request) {
  PlainUpload upload(call.backend.library, call.caller());
  KEYREEL_RETURN_IF_ERROR(upload.Add(std::move(request)));
  return upload.Finish();
}

class HashingSink : public ByteSink {
 public:
  explicit HashingSink(ByteSink& next) : next_(next) {}

  absl::Status Write(absl::string_view bytes) override {
    hash_.Add(bytes);
    return next_.Write(bytes);
  }
  std::string Finish() { return Hex(hash_.Finish()); }

 private:
  ByteSink& next_;
  Sha256 hash_;
};

// One file, from its bytes to its receipts.
class FileUpload {
 public:
  FileUpload(const Call& call, Desk desk, v1::Destination destination)
      : call_(call), library_(call.backend.library), desk_(std::move(desk)), destination_(std::move(destination)) {}

  absl::StatusOr<v1::StoredFile> Run(const v1::SentFile& file, const v1::ImportOptions& options) {
    errand::Errand errand;
    errand::Read& read = *errand.mutable_read();
    read.set_temporary(!destination_.has_publish());
    *read.mutable_options() = options;
    KEYREEL_RETURN_IF_ERROR(AddCharacters(read));
    KEYREEL_RETURN_IF_ERROR(Lay(file, read));
    KEYREEL_ASSIGN_OR_RETURN(errand::Report report, Do(errand));
    if (report.found_size() > 1 && !destination_.publish().base().empty())
      return Invalid(read.file(), " has several clips, and base is one asset's version. Pick one with clip.");
    if (report.found_size() > 1 && absl::StartsWithIgnoreCase(destination_.publish().name(), kIdScheme))
      return Invalid(read.file(), " has several clips, and name is one asset's ID. Pick one with clip.");
    absl::Status first_error;
    for (errand::Found& found : *report.mutable_found()) {
      absl::StatusOr<v1::Receipt> receipt = Store(found);
      if (receipt.ok()) {
        *result_.add_assets() = *std::move(receipt);
        continue;
      }
      first_error.Update(receipt.status());
      v1::FailedClip& failed = *result_.add_failed();
      failed.set_name(destination_.publish().name() + found.suffix());
      failed.set_message(ToUtf8(receipt.status().message()));
    }
    if (result_.assets().empty() && !first_error.ok()) return first_error;
    if (first_error.ok() && !destination_.publish().dry_run()) {
      for (const std::string& parts : used_parts_) ForgetParts(call_, parts);
    }
    return std::move(result_);
  }

 private:
  absl::StatusOr<errand::Report> Do(const errand::Errand& errand) {
    KEYREEL_ASSIGN_OR_RETURN(errand::Report report, call_.backend.converter.Run(desk_, errand, call_.gone));
    result_.mutable_warnings()->MergeFrom(report.warnings());
    result_.mutable_notes()->MergeFrom(report.notes());
    return report;
  }

  // The options name IDs here, and never files.
  absl::Status AddCharacters(errand::Read& read) {
    v1::ImportOptions& options = *read.mutable_options();
    const bool built_in = absl::EqualsIgnoreCase(options.rig(), "r6") || absl::EqualsIgnoreCase(options.rig(), "r15");
    if (!options.rig().empty() && !built_in) {
      KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo rig, About("rig", AddCharacter(options.rig(), read)));
      options.set_rig(rig.id());
    }
    if (options.skeleton().empty()) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo skeleton, About("skeleton", AddCharacter(options.skeleton(), read)));
    options.set_skeleton(skeleton.id());
    if (destination_.has_publish() && !skeleton.has_expire_time())
      destination_.mutable_publish()->set_skeleton(skeleton.id());
    return absl::OkStatus();
  }

  absl::StatusOr<v1::VersionInfo> AddCharacter(const std::string& id, errand::Read& read) {
    KEYREEL_ASSIGN_OR_RETURN(Resolved resolved, library_.Resolve(call_.caller(), WholeId(id)));
    v1::Manifest& manifest = *resolved.response.mutable_manifest();
    manifest.clear_sources();
    if (!read.options().mesh()) RemoveMesh(manifest);
    KEYREEL_RETURN_IF_ERROR(desk_.Stock(library_, resolved));
    errand::Stored& stored = *read.add_characters();
    stored.set_name(resolved.response.info().id());
    stored.mutable_manifest()->Swap(&manifest);
    return resolved.response.info();
  }

  absl::Status Lay(const v1::SentFile& file, errand::Read& read) {
    KEYREEL_RETURN_IF_ERROR(CheckOneBody(call_, file.parts()));
    read.set_file(file.filename().substr(file.filename().find_last_of("/\\") + 1));
    if (read.file().empty()) return Invalid("filename: it is missing. Give the file's name, such as walk.fbx.");
    KEYREEL_ASSIGN_OR_RETURN(const std::string digest, LayOne(read.file(), file.parts()));
    if (destination_.has_publish()) {
      v1::Provenance& provenance = *destination_.mutable_publish()->mutable_provenance();
      provenance.set_source_path(read.file());
      provenance.set_source_digest(digest);
    }
    for (const std::string& side : file.side()) {
      const std::pair<std::string, std::string> halves = absl::StrSplit(side, absl::MaxSplits(':', 1));
      if (halves.first.empty() || halves.second.empty()) return Invalid("side: ", Quoted(side), " is not PARTS:NAME.");
      if (used_parts_.contains(halves.first)) return Invalid("side: ", Quoted(halves.first), " is given twice.");
      KEYREEL_RETURN_IF_ERROR(About("side", LayOne(halves.second, halves.first).status()));
    }
    return absl::OkStatus();
  }

  // Gives its digest.
  absl::StatusOr<std::string> LayOne(const std::string& name, const std::string& parts) {
    KEYREEL_RETURN_IF_ERROR(CheckFileName(name));
    const fs::path path = desk_.files() / name;
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    if (error || fs::exists(path, error))
      return Invalid("two of the files are named ", Quoted(name), ". Send it once.");
    KEYREEL_ASSIGN_OR_RETURN(const auto output, OutputFile::Create(path));
    HashingSink sink(*output);
    KEYREEL_RETURN_IF_ERROR(CopyBody(call_, parts, call_.backend.max_file_bytes, sink));
    KEYREEL_RETURN_IF_ERROR(output->Commit(OutputFile::Durability::kCache));
    used_parts_.insert(parts);
    return sink.Finish();
  }

  v1::Destination DestinationOf(const errand::Found& found) const {
    v1::Destination destination = destination_;
    if (!destination.has_publish()) return destination;
    v1::Publish& publish = *destination.mutable_publish();
    if (!found.suffix().empty()) {
      const std::string own(LastSegmentOf(publish.name()));
      publish.set_character(found.character().empty() ? own : found.character());
      publish.mutable_name()->append(found.suffix());
      if (!publish.request_id().empty()) publish.set_request_id(Hex(Sha256::Of(publish.request_id() + found.suffix())));
    }
    *publish.mutable_provenance()->mutable_import_options() = found.options();
    *publish.mutable_removed_curves() = found.removed_curves();
    if (found.exact()) publish.set_exact(true);
    return destination;
  }

  // Another tool's edit of a Roblox clip goes back on that clip's rig.
  absl::Status ReturnToRig(const v1::Publish& publish, errand::Found& found) {
    if (!found.may_be_returning() || publish.replace()) return absl::OkStatus();
    const absl::StatusOr<Resolved> current = library_.Resolve(call_.caller(), publish.name());
    if (!current.ok()) return absl::IsNotFound(current.status()) ? absl::OkStatus() : current.status();
    errand::Errand errand;
    *errand.mutable_return_to_rig()->mutable_clip() = found.manifest();
    *errand.mutable_return_to_rig()->mutable_rig() = current->response.manifest();
    KEYREEL_ASSIGN_OR_RETURN(const errand::Report report, Do(errand));
    for (const errand::Found& returned : report.found()) *found.mutable_manifest() = returned.manifest();
    return absl::OkStatus();
  }

  absl::StatusOr<v1::Receipt> Store(errand::Found& found) {
    const v1::Destination destination = DestinationOf(found);
    if (found.has_composition()) {
      v1::UploadRequest request;
      *request.mutable_destination() = destination;
      *request.mutable_content()->mutable_composition() = found.composition();
      return StorePlainly(call_, std::move(request));
    }
    if (destination.has_publish()) KEYREEL_RETURN_IF_ERROR(ReturnToRig(destination.publish(), found));
    KEYREEL_ASSIGN_OR_RETURN(const auto missing, library_.MissingBlobs(call_.caller(), destination, found.manifest()));
    const std::unique_ptr<Spool> spool = library_.NewSpool();
    for (const std::string& digest : missing) {
      KEYREEL_ASSIGN_OR_RETURN(const std::string coded, desk_.pack().Get(digest));
      KEYREEL_RETURN_IF_ERROR(spool->AddCoded(coded, digest));
    }
    return library_.Commit(call_.caller(), destination, found.manifest(), *spool);
  }

  const Call& call_;
  Library& library_;
  const Desk desk_;
  v1::Destination destination_;
  std::set<std::string> used_parts_;
  v1::StoredFile result_;
};

absl::StatusOr<v1::StoredFile> StoreFile(const Call& call, v1::Destination destination, const v1::SentFile& file,
                                         const v1::ImportOptions& options) {
  Library& library = call.backend.library;
  KEYREEL_RETURN_IF_ERROR(library.CheckDestination(destination, *library.NewSpool()));
  KEYREEL_ASSIGN_OR_RETURN(Desk desk, Desk::Open());
  return FileUpload(call, std::move(desk), std::move(destination)).Run(file, options);
}

// Also refuses a caller who may not write there, before anything is converted for them.
absl::StatusOr<v1::ImportOptions> OptionsFor(const Visit& visit, std::string name, const v1::ImportOptions& given) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project, ProjectFor(visit, name));
  if (!project) return given;
  if (absl::StartsWithIgnoreCase(name, kIdScheme)) {
    KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo info, DescribeId(visit, name));
    name = info.name();
  }
  v1::GetProjectRequest request;
  request.set_name(std::string(ProjectOf(name)));
  KEYREEL_ASSIGN_OR_RETURN(const v1::GetProjectResponse response, ReadProject(visit, request));
  return WithFolderOptions(response.project().settings(), name, given);
}

absl::StatusOr<std::string> NameOf(const v1::UploadFileRequest& request) {
  if (request.name().empty()) return Invalid("name: it is missing. Give the asset's, such as hero/walk.");
  return WholeId(std::string(absl::StripSuffix(request.name(), "/")));
}

}  // namespace

absl::Status VetUploadFile(const Call& call) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string name, NameOf(call.as<v1::UploadFileRequest>()));
  return call.backend.library.Read(call.caller(), [&](const Visit& visit) { return ProjectFor(visit, name); }).status();
}

absl::StatusOr<v1::StoredFile> UploadFile(const Call& call, const v1::UploadFileRequest& request) {
  v1::Destination destination;
  v1::Publish& publish = *destination.mutable_publish();
  KEYREEL_ASSIGN_OR_RETURN(*publish.mutable_name(), NameOf(request));
  publish.set_base(request.base());
  publish.set_merge(request.merge());
  *publish.mutable_ours() = request.ours();
  *publish.mutable_theirs() = request.theirs();
  publish.set_replace(request.replace());
  publish.set_exact(request.exact());
  publish.set_dry_run(request.dry_run());
  publish.set_request_id(request.request_id());
  publish.mutable_provenance()->set_message(request.message());
  const auto choose = [&](const Visit& visit) { return OptionsFor(visit, publish.name(), request.options()); };
  KEYREEL_ASSIGN_OR_RETURN(const v1::ImportOptions options, call.backend.library.Read(call.caller(), choose));
  return StoreFile(call, std::move(destination), request.file(), options);
}

absl::StatusOr<v1::StoredFile> RegisterFile(const Call& call, const v1::RegisterFileRequest& request) {
  v1::Destination destination;
  v1::Preview& preview = *destination.mutable_preview();
  if (request.has_ttl()) *preview.mutable_ttl() = request.ttl();
  return StoreFile(call, std::move(destination), request.file(), request.options());
}

absl::StatusOr<v1::StoredFile> SetLiveFile(const Call& call, const v1::RegisterFileRequest& request) {
  const absl::string_view key = call.request.Header("keyreel-live-key");
  if (key.empty()) return Invalid("the header Keyreel-Live-Key is missing. Give a secret of 16 to 256 bytes.");
  v1::Destination destination;
  destination.mutable_live()->set_owner_key(ToUtf8(key));
  if (request.has_ttl()) *destination.mutable_live()->mutable_ttl() = request.ttl();
  return StoreFile(call, std::move(destination), request.file(), request.options());
}

absl::StatusOr<v1::UploadResponse> UploadData(const Call& call, const v1::PartsRequest& request) {
  KEYREEL_RETURN_IF_ERROR(CheckOneBody(call, request.parts()));
  v1::UploadRequest upload;
  {
    MemoryBytes json;
    KEYREEL_RETURN_IF_ERROR(CopyBody(call, request.parts(), call.backend.max_json_bytes, json));
    KEYREEL_RETURN_IF_ERROR(BindJson(json.bytes(), upload));
  }
  const bool dry_run = upload.destination().publish().dry_run();
  v1::UploadResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_receipt(), StorePlainly(call, std::move(upload)));
  if (!dry_run) ForgetParts(call, request.parts());
  return response;
}

}  // namespace keyreel::http
