#include "client/sdk/push.h"

#include "core/codec/chunks.h"
#include "core/platform/status.h"
#include "keyreel/v1/transfer_service.pb.h"

namespace keyreel {
namespace {

absl::Status SendBlobs(const Call& call, const Parcel& parcel, const v1::PushResponse& wanted,
                       Connection::Exchange& stream) {
  std::vector<const Payload*> payloads;
  Progress progress;
  for (const std::string& digest : wanted.missing()) {
    const auto payload = parcel.payloads.find(digest);
    if (payload == parcel.payloads.end())
      return absl::InternalError("the server asked for a blob that was not offered.");
    payloads.push_back(&payload->second);
    progress.total += ShapeOf(payload->second).decoded_bytes;
  }
  ChunkSender<v1::PushRequest> sender(
      [&](const v1::PushRequest& piece) { return stream.Write(piece) ? absl::OkStatus() : absl::CancelledError(); });
  call.Report(progress);
  // If a write fails, the status that ends the stream says why.
  for (const Payload* payload : payloads) {
    if (!sender.Add(EncodeBlob(*payload)).ok()) return absl::OkStatus();
    progress.done += ShapeOf(*payload).decoded_bytes;
    call.Report(progress);
  }
  if (sender.Flush().ok()) stream.EndWrites();
  return absl::OkStatus();
}

}  // namespace

absl::Status PushParcel(const Connection& connection, Call& call, const v1::Destination& destination,
                        const Parcel& parcel, size_t& fewest_missing, v1::Receipt& receipt) {
  v1::PushRequest first;
  *first.mutable_header()->mutable_destination() = destination;
  *first.mutable_header()->mutable_manifest() = parcel.manifest;
  bool acknowledged = false;
  const absl::Status status = connection.Converse(call, first, [&](Connection::Exchange& exchange) {
    for (v1::PushResponse response; exchange.Read(response);) {
      acknowledged = response.has_receipt();
      receipt = response.receipt();
      if (const size_t missing = response.missing_size(); missing < fewest_missing) {
        fewest_missing = missing;
        call.NoteAnswer();
      }
      if (!acknowledged) KEYREEL_RETURN_IF_ERROR(SendBlobs(call, parcel, response, exchange));
    }
    return absl::OkStatus();
  });
  if (acknowledged) return absl::OkStatus();
  return status.ok() ? absl::InternalError("the server ended the upload without a receipt.") : status;
}

}  // namespace keyreel
