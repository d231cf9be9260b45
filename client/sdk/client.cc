#include "keyreel/sdk/client.h"

#include <algorithm>

#include "client/sdk/cache.h"
#include "client/sdk/connection.h"
#include "client/sdk/download.h"
#include "core/model/sha256.h"
#include "core/model/times.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr uint32_t kPageSize = 1000;

std::string NewSecret() { return Hex(RandomBytes(16)); }

const auto& Items(const v1::ListAssetsResponse& response) { return response.assets(); }
const auto& Items(const v1::ListVersionsResponse& response) { return response.versions(); }

}  // namespace

struct Client::State {
  explicit State(ClientOptions given)
      : options(std::move(given)), connection(options.server), cache(options.cache_directory, options.cache_bytes) {}

  template <typename Response, typename Request>
  absl::StatusOr<Response> Send(Call& call, const Request& request) const {
    Response response;
    KEYREEL_RETURN_IF_ERROR(call.Retry([&] { return connection.Send(call, request, response); }));
    call.NoteAnswer();
    return response;
  }

  template <typename Response, typename Request>
  absl::StatusOr<Response> Send(const CallOptions& call_options, const Request& request) const {
    Call call(options, call_options);
    return Send<Response>(call, request);
  }

  template <typename Response, typename Request>
  absl::StatusOr<Page> Collect(Request request, const ListOptions& list) const {
    Call call(options, list.call);
    Page page{.next_page_token = list.page_token};
    do {
      const auto have = static_cast<uint32_t>(page.items.size());
      request.set_page_size(list.limit == 0 ? kPageSize : std::min(list.limit - have, kPageSize));
      request.set_page_token(page.next_page_token);
      KEYREEL_ASSIGN_OR_RETURN(const Response response, Send<Response>(call, request));
      page.items.insert(page.items.end(), Items(response).begin(), Items(response).end());
      page.next_page_token = response.next_page_token();
    } while (!page.next_page_token.empty() && (list.limit == 0 || page.items.size() < list.limit));
    return page;
  }

  absl::StatusOr<v1::Receipt> Push(const Bundle& bundle, const v1::Destination& destination,
                                   const CallOptions& call_options, const Parcel* sources = nullptr) const {
    Call call(options, call_options);
    KEYREEL_RETURN_IF_ERROR(Validate(bundle));
    Parcel parcel = Split(bundle);
    if (sources != nullptr) {
      *parcel.manifest.mutable_sources() = sources->manifest.sources();
      parcel.payloads.insert(sources->payloads.begin(), sources->payloads.end());
    }
    KEYREEL_RETURN_IF_ERROR(ValidateUpload(parcel.manifest));
    v1::Receipt receipt;
    KEYREEL_RETURN_IF_ERROR(call.Retry([&] { return connection.Push(call, destination, parcel, receipt); }));
    return receipt;
  }

  ClientOptions options;
  Connection connection;
  Cache cache;
};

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
  return Download(state_->options, state_->connection, state_->cache, id, options);
}

absl::StatusOr<std::vector<SourceFile>> Client::GetSources(absl::string_view id, const CallOptions& options) const {
  return DownloadSources(state_->options, state_->connection, id, options);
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
    return state_->connection.Watch(call, request, [&](const v1::WatchLiveResponse& response) {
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

absl::StatusOr<Page> Client::List(absl::string_view folder, const ListOptions& options) const {
  v1::ListAssetsRequest request;
  request.set_folder(std::string(folder));
  request.set_type(options.type);
  return state_->Collect<v1::ListAssetsResponse>(request, options);
}

absl::StatusOr<Page> Client::History(absl::string_view id, const ListOptions& options) const {
  v1::ListVersionsRequest request;
  request.set_id(std::string(id));
  return state_->Collect<v1::ListVersionsResponse>(request, options);
}

absl::StatusOr<Renamed> Client::Rename(absl::string_view id, absl::string_view new_name,
                                       const CallOptions& options) const {
  v1::RenameRequest request;
  request.set_id(std::string(id));
  request.set_new_name(std::string(new_name));
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::RenameResponse>(options, request));
  return Renamed{response.count(), {response.assets().begin(), response.assets().end()}};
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
