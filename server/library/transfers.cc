#include "server/library/transfers.h"

#include "core/codec/chunks.h"
#include "core/platform/status.h"
#include "server/library/plain_download.h"
#include "server/library/plain_upload.h"
#include "server/library/resumable_upload.h"

namespace keyreel {
namespace {

absl::Status ReceiveBlobs(const Library& library, const v1::Destination& destination,
                          const std::vector<std::string>& missing, Stream& stream, ResumableUpload& upload) {
  v1::PushResponse wanted;
  wanted.mutable_missing()->Add(missing.begin(), missing.end());
  KEYREEL_RETURN_IF_ERROR(stream.Write(wanted));
  auto next = missing.begin();
  const auto take = [&](absl::string_view blob) {
    return next == missing.end() ? Invalid("more blobs were sent than were asked for.") : upload.Add(blob, *next++);
  };
  ChunkJoiner joiner;
  for (v1::PushRequest request; next != missing.end();) {
    if (!stream.Read(request)) {
      upload.Keep();
      return Invalid("the upload ended before its last blob, and made no version. Send it again to resume.");
    }
    for (const v1::Chunk& chunk : request.chunks()) KEYREEL_RETURN_IF_ERROR(joiner.Add(chunk, take));
    KEYREEL_RETURN_IF_ERROR(library.CheckDestination(destination, upload.spool()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReceiveUpload(Library& library, const Caller& caller, Stream& stream) {
  PlainUpload upload(library, caller);
  for (v1::UploadRequest request; stream.Read(request);)
    KEYREEL_RETURN_IF_ERROR(upload.Add(std::exchange(request, {})));
  v1::UploadResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_receipt(), upload.Finish());
  return stream.Write(response);
}

absl::Status SendContent(Library& library, const Caller& caller, const v1::GetRequest& request, Stream& stream) {
  return PlainDownload(library, caller, request, [&](const v1::GetResponse& piece) { return stream.Write(piece); });
}

absl::Status ReceivePush(Library& library, const Caller& caller, Stream& stream) {
  v1::PushRequest first;
  if (!stream.Read(first) || !first.has_header() || !first.chunks().empty()) {
    return Invalid("an upload must open with a header, alone in its message.");
  }
  const v1::PushHeader& header = first.header();
  KEYREEL_ASSIGN_OR_RETURN(const auto missing, library.MissingBlobs(caller, header.destination(), header.manifest()));
  ResumableUpload upload(library, caller);
  const std::vector<std::string> wanted = upload.Resume(missing);
  if (!wanted.empty()) KEYREEL_RETURN_IF_ERROR(ReceiveBlobs(library, header.destination(), wanted, stream, upload));
  const absl::StatusOr<v1::Receipt> receipt =
      library.Commit(caller, header.destination(), header.manifest(), upload.spool());
  // These are sent again, at once or after a conflict is settled.
  if (absl::IsUnavailable(receipt.status()) || absl::IsAborted(receipt.status())) upload.Keep();
  if (!receipt.ok()) return receipt.status();
  if (!header.destination().publish().dry_run()) upload.Discard();
  v1::PushResponse response;
  *response.mutable_receipt() = *receipt;
  return stream.Write(response);
}

absl::Status SendBlobs(Library& library, const Caller& caller, const v1::PullRequest& request, Stream& stream) {
  KEYREEL_ASSIGN_OR_RETURN(const Resolved resolved, library.Resolve(caller, request.id(), request.platform()));
  absl::flat_hash_map<absl::string_view, const BlobRow*> by_hash;
  for (const auto& [digest, blob] : resolved.blobs) by_hash[blob.hash] = &blob;
  ChunkSender<v1::PullResponse> sender([&](const v1::PullResponse& piece) { return stream.Write(piece); });
  for (const std::string& hash : request.hashes()) {
    const auto blob = by_hash.extract(hash);
    if (!blob) {
      return absl::UnavailableError(absl::StrCat(resolved.response.info().id(),
                                                 " has no such blob, or it was asked for twice. Resolve it again."));
    }
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, library.BytesOf(resolved, blob.mapped()->digest));
    KEYREEL_RETURN_IF_ERROR(sender.Add(bytes));
  }
  return sender.Flush();
}

}  // namespace keyreel
