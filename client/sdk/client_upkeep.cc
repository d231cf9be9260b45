// Client's functions for the trash, garbage and archives.
#include <algorithm>

#include "client/sdk/client_state.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "keyreel/sdk/client.h"

namespace keyreel {
namespace {

constexpr uint64_t kPieceBytes = uint64_t{1} << 20;

absl::Status SendFile(const Call& call, const InputFile& file, Connection::Exchange& exchange) {
  v1::UnarchiveProjectRequest piece;
  for (Progress progress{.total = file.size()}; progress.done < progress.total;) {
    KEYREEL_ASSIGN_OR_RETURN(*piece.mutable_data(),
                             file.Read(progress.done, std::min(kPieceBytes, progress.total - progress.done)));
    // If a write fails, the status that ends the stream says why.
    if (!exchange.Write(piece)) return absl::OkStatus();
    progress.done += piece.data().size();
    call.Report(progress);
  }
  exchange.EndWrites();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::AffectedAssets> Client::Delete(absl::string_view id, const CallOptions& options) const {
  v1::DeleteRequest request;
  request.set_id(std::string(id));
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::DeleteResponse>(options, request));
  return response.deleted();
}

absl::StatusOr<std::vector<v1::TrashedAsset>> Client::ListTrash(absl::string_view folder,
                                                                const CallOptions& options) const {
  v1::ListTrashRequest request;
  request.set_folder(std::string(folder));
  Call call(state_->options, options);
  std::vector<v1::TrashedAsset> assets;
  do {
    KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::ListTrashResponse>(call, request));
    assets.insert(assets.end(), response.assets().begin(), response.assets().end());
    request.set_page_token(response.next_page_token());
  } while (!request.page_token().empty());
  return assets;
}

absl::StatusOr<v1::AffectedAssets> Client::Restore(absl::string_view id, absl::string_view new_name,
                                                   const CallOptions& options) const {
  v1::RestoreRequest request;
  request.set_id(std::string(id));
  request.set_new_name(std::string(new_name));
  request.set_request_id(NewSecret());
  KEYREEL_ASSIGN_OR_RETURN(const auto response, state_->Send<v1::RestoreResponse>(options, request));
  return response.restored();
}

absl::StatusOr<v1::PurgeResponse> Client::Purge(const std::vector<std::string>& ids,
                                                const PurgeOptions& options) const {
  v1::PurgeRequest request;
  request.mutable_ids()->Add(ids.begin(), ids.end());
  request.set_skip_pinned(options.skip_pinned);
  request.set_request_id(NewSecret());
  return state_->Send<v1::PurgeResponse>(options.call, request);
}

absl::StatusOr<v1::CollectGarbageResponse> Client::CollectGarbage(const CallOptions& options) const {
  Call call(state_->options, options);
  v1::CollectGarbageResponse total;
  KEYREEL_RETURN_IF_ERROR(call.Retry([&] {
    const v1::CollectGarbageResponse before = total;
    const auto add = [&](const v1::CollectGarbageResponse& freed) {
      total.set_blobs(before.blobs() + freed.blobs());
      total.set_bytes(before.bytes() + freed.bytes());
      return absl::OkStatus();
    };
    return state_->connection.Receive<v1::CollectGarbageResponse>(call, v1::CollectGarbageRequest(), add);
  }));
  return total;
}

absl::StatusOr<uint64_t> Client::ArchiveProject(absl::string_view project, const std::filesystem::path& path,
                                                const CallOptions& options) const {
  v1::ArchiveProjectRequest request;
  request.set_project(std::string(project));
  Call call(state_->options, options);
  Progress progress;
  const auto attempt = [&] {
    progress = {};
    KEYREEL_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, OutputFile::Create(path));
    const auto write = [&](const v1::ArchiveProjectResponse& piece) {
      progress = {progress.done + piece.data().size(), piece.size()};
      call.Report(progress);
      return file->Write(piece.data());
    };
    KEYREEL_RETURN_IF_ERROR(state_->connection.Receive<v1::ArchiveProjectResponse>(call, request, write));
    if (progress.done != 0 && progress.done == progress.total) return file->Commit();
    return absl::DataLossError("the server did not send the whole archive. Try again.");
  };
  KEYREEL_RETURN_IF_ERROR(call.Retry(attempt));
  return progress.done;
}

absl::StatusOr<v1::UnarchiveProjectResponse> Client::UnarchiveProject(const std::filesystem::path& path,
                                                                      const UnarchiveProjectOptions& options) const {
  KEYREEL_ASSIGN_OR_RETURN(const std::unique_ptr<InputFile> file, InputFile::Open(path));
  v1::UnarchiveProjectRequest first;
  first.mutable_header()->set_project(options.project);
  first.mutable_header()->set_keep_ids(options.keep_ids);
  first.mutable_header()->set_request_id(NewSecret());
  Call call(state_->options, options.call);
  v1::UnarchiveProjectResponse result;
  const auto talk = [&](Connection::Exchange& exchange) {
    result.Clear();
    KEYREEL_RETURN_IF_ERROR(SendFile(call, *file, exchange));
    for (v1::UnarchiveProjectResponse piece; exchange.Read(piece);) result.MergeFrom(piece);
    return absl::OkStatus();
  };
  KEYREEL_RETURN_IF_ERROR(
      About(path.string(), call.Retry([&] { return state_->connection.Converse(call, first, talk); })));
  return result;
}

}  // namespace keyreel
