#include "core/codec/chunks.h"
#include "core/platform/status.h"
#include "keyreel/v1/transfer_service.grpc.pb.h"
#include "server/grpc/services.h"

namespace keyreel {
namespace {

using PushStream = grpc::ServerReaderWriter<v1::PushResponse, v1::PushRequest>;

absl::Status ReceiveBlobs(const Library& library, const v1::Destination& destination,
                          const std::vector<std::string>& missing, PushStream& stream, Spool& spool) {
  v1::PushResponse wanted;
  wanted.mutable_missing()->Add(missing.begin(), missing.end());
  KEYREEL_RETURN_IF_ERROR(Sent(stream.Write(wanted)));
  auto next = missing.begin();
  const auto take = [&](absl::string_view blob) {
    return next == missing.end() ? Invalid("more blobs were sent than were asked for.") : spool.AddCoded(blob, *next++);
  };
  ChunkJoiner joiner;
  for (v1::PushRequest request; next != missing.end();) {
    if (!stream.Read(&request)) return Invalid("the upload ended before its last blob. Nothing was stored.");
    for (const v1::Chunk& chunk : request.chunks()) KEYREEL_RETURN_IF_ERROR(joiner.Add(chunk, take));
    KEYREEL_RETURN_IF_ERROR(library.CheckDestination(destination, spool));
  }
  return absl::OkStatus();
}

absl::Status ReceivePush(Library& library, PushStream& stream) {
  v1::PushRequest first;
  if (!stream.Read(&first) || !first.has_header() || !first.chunks().empty()) {
    return Invalid("an upload must open with a header, alone in its message.");
  }
  const v1::PushHeader& header = first.header();
  KEYREEL_ASSIGN_OR_RETURN(const auto missing, library.MissingBlobs(header.destination(), header.manifest()));
  const std::unique_ptr<Spool> spool = library.NewSpool();
  if (!missing.empty()) KEYREEL_RETURN_IF_ERROR(ReceiveBlobs(library, header.destination(), missing, stream, *spool));
  v1::PushResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_receipt(),
                           library.Commit(header.destination(), header.manifest(), *spool));
  return Sent(stream.Write(response));
}

class TransferService : public v1::TransferService::Service {
 public:
  explicit TransferService(Library& library) : library_(library) {}

  grpc::Status Push(grpc::ServerContext* /*context*/, PushStream* stream) override {
    return ToGrpc(ReceivePush(library_, *stream));
  }

  grpc::Status Resolve(grpc::ServerContext* /*context*/, const v1::ResolveRequest* request,
                       v1::ResolveResponse* response) override {
    absl::StatusOr<Resolved> resolved = library_.Resolve(request->id());
    if (resolved.ok()) *response = std::move(resolved->response);
    if (!request->sources()) response->mutable_manifest()->clear_sources();
    return ToGrpc(resolved.status());
  }

  grpc::Status Pull(grpc::ServerContext* /*context*/, const v1::PullRequest* request,
                    grpc::ServerWriter<v1::PullResponse>* stream) override {
    ChunkSender<v1::PullResponse> sender([&](const v1::PullResponse& piece) { return Sent(stream->Write(piece)); });
    const absl::Status status = library_.Pull(*request, [&](absl::string_view blob) { return sender.Add(blob); });
    return ToGrpc(status.ok() ? sender.Flush() : status);
  }

 private:
  Library& library_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewTransferService(Library& library) {
  return std::make_unique<TransferService>(library);
}

}  // namespace keyreel
