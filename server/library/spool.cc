#include "server/library/spool.h"

#include "core/codec/blob.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::Status Swept() {
  return absl::UnavailableError("content that the upload relied on expired while it ran. Try again.");
}

}  // namespace

absl::Status Spool::AddCoded(absl::string_view bytes, const std::string& digest) {
  KEYREEL_ASSIGN_OR_RETURN(const Payload payload, About("blob " + Hex(digest), DecodeBlob(bytes)));
  if (DigestOf(payload) != digest) return Invalid("blob ", Hex(digest), " does not match its digest. Send it again.");
  return Append(bytes, digest, ShapeOf(payload));
}

absl::StatusOr<std::string> Spool::Add(const Payload& payload) {
  std::string digest = DigestOf(payload);
  if (!entries_.contains(digest)) KEYREEL_RETURN_IF_ERROR(Append(EncodeBlob(payload), digest, ShapeOf(payload)));
  return digest;
}

absl::Status Spool::Append(absl::string_view bytes, const std::string& digest, const Shape& shape) {
  decoded_bytes_ += shape.decoded_bytes;
  KEYREEL_RETURN_IF_ERROR(CheckSize(shape.decoded_bytes, kMaxBlobBytes, "one track, geometry or image"));
  KEYREEL_RETURN_IF_ERROR(
      CheckSize(std::max(decoded_bytes_, size()), kMaxClipBytes + kMaxMeshBytes + kMaxSourceBytes, "the upload"));
  entries_[digest] = {{.digest = digest, .hash = Sha256::Of(bytes), .size = bytes.size(), .shape = shape}, size()};
  const absl::Status written = file_.Write(bytes);
  return absl::IsResourceExhausted(written) ? DiskFull() : written;
}

absl::StatusOr<Payload> Spool::Load(Transaction& transaction, int64_t scope, const std::string& digest) const {
  std::string bytes;
  if (const auto entry = entries_.find(digest); entry != entries_.end()) {
    KEYREEL_ASSIGN_OR_RETURN(bytes, file_.Read(entry->second.offset, entry->second.row.size));
  } else {
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<BlobRow> blob, FindBlob(transaction, scope, digest));
    if (!blob) return Swept();
    KEYREEL_ASSIGN_OR_RETURN(bytes, ReadBlob(transaction, *blob));
  }
  return DecodeBlob(bytes);
}

absl::Status Spool::Store(Transaction& transaction, int64_t scope, const v1::Manifest& manifest) const {
  absl::flat_hash_map<absl::string_view, Shape> shapes;
  for (const v1::BlobRef* ref : DistinctBlobRefs(manifest)) {
    KEYREEL_ASSIGN_OR_RETURN(std::optional<BlobRow> blob, FindBlob(transaction, scope, ref->digest()));
    if (!blob) {
      const auto entry = entries_.find(ref->digest());
      if (entry == entries_.end()) return Swept();
      blob = entry->second.row;
      blob->scope = scope;
      KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, file_.Read(entry->second.offset, blob->size));
      KEYREEL_RETURN_IF_ERROR(AddBlob(transaction, *blob, bytes));
    }
    shapes[ref->digest()] = blob->shape;
  }
  return ValidateShapes(manifest, [&](const v1::BlobRef& ref) { return shapes.at(ref.digest()); });
}

}  // namespace keyreel
