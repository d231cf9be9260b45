#include <mutex>
#include <optional>

#include "core/platform/status.h"
#include "keyreel/v1/asset_service.grpc.pb.h"
#include "server/grpc/services.h"
#include "server/library/plain_download.h"
#include "server/library/plain_upload.h"

namespace keyreel {
namespace {

// One watch. It holds no thread, and at most one state that the client has not yet taken.
class Watch : public grpc::ServerWriteReactor<v1::WatchLiveResponse>, public LiveWatcher {
 public:
  explicit Watch(LiveFeed& feed) : feed_(feed) {}

  static Watch* Start(LiveFeed& feed, const std::string& id) {
    const auto watch = std::make_shared<Watch>(feed);
    watch->self_ = watch;
    // gRPC calls none of the reactions until this has returned.
    const absl::StatusOr<std::string> watched = feed.Watch(id, watch);
    watch->id_ = watched.value_or("");
    if (!watched.ok()) watch->OnState(watched.status());
    return watch.get();
  }

  void OnState(const absl::StatusOr<v1::VersionInfo>& state) override {
    std::unique_lock lock(mutex_);
    if (!state.ok()) {
      end_ = ToGrpc(state.status());
    } else if (state->version() != message_.info().version() || state->digest() != message_.info().digest()) {
      pending_ = *state;
    }
    Advance(lock);
  }

  void OnWriteDone(bool written) override {
    std::unique_lock lock(mutex_);
    busy_ = false;
    if (!written) end_ = grpc::Status::CANCELLED;
    Advance(lock);
  }

  void OnCancel() override { OnState(absl::CancelledError()); }

  void OnDone() override {
    feed_.Stop(id_, this);
    const std::shared_ptr<Watch> last = std::move(self_);
  }

 private:
  // gRPC allows one operation at a time, and nothing after Finish.
  void Advance(std::unique_lock<std::mutex>& lock) {
    if (busy_ || (!end_ && !pending_)) return;
    busy_ = true;
    const std::optional<grpc::Status> end = end_;
    if (!end) *message_.mutable_info() = *std::exchange(pending_, std::nullopt);
    lock.unlock();
    if (end) {
      Finish(*end);
    } else {
      StartWrite(&message_);
    }
  }

  LiveFeed& feed_;
  std::string id_;
  std::shared_ptr<Watch> self_;
  std::mutex mutex_;
  bool busy_ = false;
  std::optional<v1::VersionInfo> pending_;
  std::optional<grpc::Status> end_;
  v1::WatchLiveResponse message_;
};

absl::StatusOr<v1::UploadResponse> ReceiveUpload(Library& library, grpc::ServerReader<v1::UploadRequest>& stream) {
  PlainUpload upload(library);
  for (v1::UploadRequest request; stream.Read(&request);) {
    KEYREEL_RETURN_IF_ERROR(upload.Add(std::exchange(request, {})));
  }
  v1::UploadResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_receipt(), upload.Finish());
  return response;
}

class AssetService : public v1::AssetService::WithCallbackMethod_WatchLive<v1::AssetService::Service> {
 public:
  explicit AssetService(Library& library) : library_(library) {}

  grpc::Status Upload(grpc::ServerContext* /*context*/, grpc::ServerReader<v1::UploadRequest>* stream,
                      v1::UploadResponse* response) override {
    return Reply(ReceiveUpload(library_, *stream), response);
  }

  grpc::Status Get(grpc::ServerContext* /*context*/, const v1::GetRequest* request,
                   grpc::ServerWriter<v1::GetResponse>* stream) override {
    return ToGrpc(
        PlainDownload(library_, *request, [&](const v1::GetResponse& piece) { return Sent(stream->Write(piece)); }));
  }

  grpc::Status Describe(grpc::ServerContext* /*context*/, const v1::DescribeRequest* request,
                        v1::DescribeResponse* response) override {
    return Reply(library_.Describe(*request), response);
  }

  grpc::Status ListAssets(grpc::ServerContext* /*context*/, const v1::ListAssetsRequest* request,
                          v1::ListAssetsResponse* response) override {
    return Reply(library_.ListAssets(*request), response);
  }

  grpc::Status ListVersions(grpc::ServerContext* /*context*/, const v1::ListVersionsRequest* request,
                            v1::ListVersionsResponse* response) override {
    return Reply(library_.ListVersions(*request), response);
  }

  grpc::Status Rename(grpc::ServerContext* /*context*/, const v1::RenameRequest* request,
                      v1::RenameResponse* response) override {
    return Reply(library_.Rename(*request), response);
  }

  grpc::Status Revert(grpc::ServerContext* /*context*/, const v1::RevertRequest* request,
                      v1::RevertResponse* response) override {
    return Reply(library_.Revert(*request), response);
  }

  grpc::ServerWriteReactor<v1::WatchLiveResponse>* WatchLive(grpc::CallbackServerContext* /*context*/,
                                                             const v1::WatchLiveRequest* request) override {
    return Watch::Start(library_.live_feed(), request->id());
  }

 private:
  Library& library_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewAssetService(Library& library) { return std::make_unique<AssetService>(library); }

}  // namespace keyreel
