#include "keyreel/sdk/client.h"

#include "client/sdk/client_state.h"
#include "client/sdk/linker.h"
#include "client/sdk/push.h"
#include "core/model/dependency_rules.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "keyreel/v1/asset_service.pb.h"

namespace keyreel {

absl::StatusOr<v1::Receipt> Client::State::Push(const Bundle& bundle, const v1::Destination& destination,
                                                const CallOptions& call_options, const Parcel* sources) const {
  Call call(options, call_options);
  KEYREEL_RETURN_IF_ERROR(Validate(bundle));
  Bundle sent = bundle;
  if (destination.has_publish()) {
    KEYREEL_RETURN_IF_ERROR(CheckStorable(bundle, destination.publish().name()));
    sent.dependencies.clear();
  }
  Parcel parcel = Split(sent);
  if (sources != nullptr) {
    *parcel.manifest.mutable_sources() = sources->manifest.sources();
    parcel.payloads.insert(sources->payloads.begin(), sources->payloads.end());
  }
  KEYREEL_RETURN_IF_ERROR(ValidateUpload(parcel.manifest));
  v1::Receipt receipt;
  size_t fewest_missing = SIZE_MAX;
  KEYREEL_RETURN_IF_ERROR(
      call.Retry([&] { return PushParcel(connection, call, destination, parcel, fewest_missing, receipt); }));
  return receipt;
}

Sources::Sources(absl::Span<const SourceFile> files) {
  const auto parcel = std::make_shared<Parcel>();
  for (const SourceFile& file : files) AddSource(*parcel, file.name, file.bytes);
  parcel_ = parcel;
}

Client::Client(ClientOptions options) : state_(std::make_shared<State>(std::move(options))) {}

absl::StatusOr<v1::Receipt> Client::Upload(const Bundle& bundle, absl::string_view name,
                                           const UploadOptions& options) const {
  v1::Destination destination;
  v1::Publish& publish = *destination.mutable_publish();
  publish.set_name(std::string(name));
  publish.set_base(options.base);
  publish.set_merge(options.merge);
  publish.set_reimport(options.reimport);
  publish.mutable_ours()->Add(options.ours.begin(), options.ours.end());
  publish.mutable_theirs()->Add(options.theirs.begin(), options.theirs.end());
  publish.set_exact(options.exact);
  publish.set_replace(options.replace);
  publish.mutable_removed_curves()->Add(options.removed_curves.begin(), options.removed_curves.end());
  publish.set_dry_run(options.dry_run);
  publish.set_skeleton(options.skeleton);
  publish.set_character(options.character);
  publish.set_request_id(NewSecret());
  *publish.mutable_provenance() = options.provenance;
  if (options.provenance.author().empty()) publish.mutable_provenance()->set_author(state_->options.author);
  return state_->Push(bundle, destination, options.call, options.sources.parcel_.get());
}

absl::StatusOr<Asset> Client::Get(absl::string_view id, const GetOptions& options) const {
  KEYREEL_ASSIGN_OR_RETURN(Downloaded downloaded, Download(state_->channels, id, options));
  return std::move(downloaded.asset);
}

std::vector<absl::StatusOr<Asset>> Client::GetMany(absl::Span<const std::string> ids, const GetOptions& options) const {
  return DownloadMany(state_->channels, ids, options);
}

absl::StatusOr<v1::Reference> Client::Include(absl::string_view id, Dependencies& dependencies,
                                              const CallOptions& options) const {
  return Linker(state_->channels, options).Include(std::string(id), dependencies);
}

absl::Status Client::Link(Bundle& bundle, const CallOptions& options) const {
  return Linker(state_->channels, options).Link(bundle);
}

absl::StatusOr<std::vector<MovedPin>> Client::MovePins(Bundle& bundle, const CallOptions& options) const {
  return Linker(state_->channels, options).MovePins(bundle);
}

absl::Status Client::UpdateRetargetSourceAssetData(v1::ClipSettings& settings, const CallOptions& options) const {
  return Linker(state_->channels, options).UpdateRetargetSource(settings);
}

absl::StatusOr<std::vector<v1::Pin>> Client::ListUses(absl::string_view id, const CallOptions& options) const {
  v1::ListUsesRequest request;
  request.set_id(std::string(id));
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::ListUsesResponse>(options, request));
  return std::vector(response.pins().begin(), response.pins().end());
}

absl::StatusOr<std::vector<v1::Pin>> Client::ListDependents(absl::string_view id, const CallOptions& options) const {
  v1::ListDependentsRequest request;
  request.set_id(std::string(id));
  KEYREEL_ASSIGN_OR_RETURN(Page<v1::Pin> all,
                           state_->Collect(request, {.call = options}, &v1::ListDependentsResponse::pins));
  return std::move(all.items);
}

absl::StatusOr<v1::Project> Client::GetProject(absl::string_view name, const CallOptions& options) const {
  v1::GetProjectRequest request;
  request.set_name(std::string(name));
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::GetProjectResponse>(options, request));
  return response.project();
}

absl::StatusOr<v1::Project> Client::UpdateProject(const v1::Project& project, const CallOptions& options) const {
  v1::UpdateProjectRequest request;
  *request.mutable_project() = project;
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::UpdateProjectResponse>(options, request));
  return response.project();
}

absl::StatusOr<std::vector<SourceFile>> Client::GetSources(absl::string_view id, const CallOptions& options) const {
  return DownloadSources(state_->channels, id, options);
}

absl::StatusOr<v1::VersionInfo> Client::RegisterPreview(const Bundle& bundle, const TemporaryOptions& options) const {
  v1::Destination destination;
  *destination.mutable_preview()->mutable_ttl() = ToMessage(options.ttl);
  KEYREEL_ASSIGN_OR_RETURN(const v1::Receipt receipt, state_->Push(bundle, destination, options.call));
  return receipt.info();
}

std::string Client::NewLiveKey() { return NewSecret(); }

absl::StatusOr<v1::VersionInfo> Client::SetLive(const Bundle& bundle, absl::string_view owner_key,
                                                const TemporaryOptions& options) const {
  v1::Destination destination;
  destination.mutable_live()->set_owner_key(std::string(owner_key));
  *destination.mutable_live()->mutable_ttl() = ToMessage(options.ttl);
  KEYREEL_ASSIGN_OR_RETURN(const v1::Receipt receipt, state_->Push(bundle, destination, options.call));
  return receipt.info();
}

absl::Status Client::WatchLive(absl::string_view id, const std::function<bool(const v1::VersionInfo&)>& changed,
                               const CallOptions& options) const {
  v1::WatchLiveRequest request;
  request.set_id(std::string(id));
  Call call(state_->options, options);
  v1::VersionInfo seen;
  bool wanted = true;
  const absl::Status status = call.Retry([&] {
    return state_->connection.Receive<v1::WatchLiveResponse>(call, request, [&](const v1::WatchLiveResponse& response) {
      call.NoteAnswer();
      // A watch that is opened again starts with what may have been seen already.
      if (response.info().version() == seen.version() && response.info().digest() == seen.digest()) {
        return absl::OkStatus();
      }
      seen = response.info();
      wanted = changed(seen);
      return wanted ? absl::OkStatus() : absl::CancelledError();
    });
  });
  return wanted ? status : absl::OkStatus();
}

absl::StatusOr<v1::VersionInfo> Client::Describe(absl::string_view id, const CallOptions& options) const {
  v1::DescribeRequest request;
  request.set_id(std::string(id));
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::DescribeResponse>(options, request));
  return response.info();
}

absl::StatusOr<Page<v1::VersionInfo>> Client::ListAssets(absl::string_view folder, const ListOptions& options) const {
  v1::ListAssetsRequest request;
  request.set_folder(std::string(folder));
  request.set_type(options.type);
  request.set_developers(options.developers);
  return state_->Collect(request, options, &v1::ListAssetsResponse::assets);
}

absl::StatusOr<Page<v1::VersionInfo>> Client::ListVersions(absl::string_view id, const ListOptions& options) const {
  v1::ListVersionsRequest request;
  request.set_id(std::string(id));
  return state_->Collect(request, options, &v1::ListVersionsResponse::versions);
}

absl::StatusOr<v1::AffectedAssets> Client::Rename(absl::string_view id, absl::string_view new_name,
                                                  const CallOptions& options) const {
  v1::RenameRequest request;
  request.set_id(std::string(id));
  request.set_new_name(std::string(new_name));
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::RenameResponse>(options, request));
  return response.renamed();
}

absl::StatusOr<v1::Receipt> Client::Revert(absl::string_view id, absl::string_view message,
                                           const CallOptions& options) const {
  v1::RevertRequest request;
  request.set_id(std::string(id));
  request.mutable_provenance()->set_author(state_->options.author);
  request.mutable_provenance()->set_message(std::string(message));
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::RevertResponse>(options, request));
  return response.receipt();
}

}  // namespace keyreel
