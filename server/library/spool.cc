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

absl::Status CheckBlobSize(const Shape& shape) {
  return CheckSize(shape.decoded_bytes, kMaxBlobBytes, "one track, geometry or image");
}

}  // namespace

absl::StatusOr<Shape> VerifyCoded(absl::string_view bytes, const std::string& digest) {
  KEYREEL_ASSIGN_OR_RETURN(const Payload payload, About("blob " + Hex(digest), DecodeBlob(bytes)));
  if (DigestOf(payload) != digest) return Invalid("blob ", Hex(digest), " does not match its digest. Send it again.");
  const Shape shape = ShapeOf(payload);
  KEYREEL_RETURN_IF_ERROR(CheckBlobSize(shape));
  return shape;
}

absl::Status Spool::AddCoded(absl::string_view bytes, const std::string& digest) {
  KEYREEL_ASSIGN_OR_RETURN(const Shape shape, VerifyCoded(bytes, digest));
  return Append(bytes, digest, shape);
}

absl::StatusOr<std::string> Spool::Coded(const std::string& digest) const {
  const Entry& entry = entries_.at(digest);
  return file_.Read(entry.offset, entry.row.size);
}

absl::StatusOr<std::string> Spool::Add(const Payload& payload) {
  std::string digest = DigestOf(payload);
  if (!entries_.contains(digest)) KEYREEL_RETURN_IF_ERROR(Append(EncodeBlob(payload), digest, ShapeOf(payload)));
  return digest;
}

absl::Status Spool::Append(absl::string_view bytes, const std::string& digest, const Shape& shape) {
  decoded_bytes_ += shape.decoded_bytes;
  KEYREEL_RETURN_IF_ERROR(CheckBlobSize(shape));
  KEYREEL_RETURN_IF_ERROR(
      CheckSize(std::max(decoded_bytes_, size()), kMaxClipBytes + kMaxMeshBytes + kMaxSourceBytes, "the upload"));
  entries_[digest] = {{.digest = digest, .hash = Sha256::Of(bytes), .size = bytes.size(), .shape = shape}, size()};
  const absl::Status written = file_.Write(bytes);
  return absl::IsResourceExhausted(written) ? DiskFull() : written;
}

absl::Status Spool::RequireBlob(const std::string& digest) const {
  return entries_.contains(digest) ? absl::OkStatus() : Swept();
}

absl::StatusOr<Payload> Spool::Load(Transaction& transaction, int64_t scope, const std::string& digest) const {
  std::string bytes;
  if (entries_.contains(digest)) {
    KEYREEL_ASSIGN_OR_RETURN(bytes, Coded(digest));
  } else {
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<BlobRow> blob, FindBlob(transaction, scope, digest));
    if (!blob) return Swept();
    KEYREEL_ASSIGN_OR_RETURN(bytes, ReadBlob(transaction, *blob));
  }
  return DecodeBlob(bytes);
}

absl::Status Spool::Write(Transaction& transaction, int64_t scope, const Entry& entry) const {
  BlobRow blob = entry.row;
  blob.scope = scope;
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, file_.Read(entry.offset, blob.size));
  return AddBlob(transaction, blob, bytes);
}

absl::StatusOr<int> Spool::Mend(Transaction& transaction, int64_t scope) const {
  int mended = 0;
  for (const auto& [digest, entry] : entries_) {
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<BlobRow> blob, FindBlob(transaction, scope, digest));
    KEYREEL_ASSIGN_OR_RETURN(const bool damaged, blob ? IsDamaged(transaction, *blob) : false);
    if (!damaged) continue;
    KEYREEL_RETURN_IF_ERROR(RemoveBlob(transaction, *blob));
    KEYREEL_RETURN_IF_ERROR(Write(transaction, scope, entry));
    ++mended;
  }
  return mended;
}

absl::Status Spool::Store(Transaction& transaction, int64_t scope, const v1::Manifest& manifest) const {
  absl::flat_hash_map<absl::string_view, Shape> shapes;
  for (const v1::BlobRef* ref : DistinctBlobRefs(manifest)) {
    KEYREEL_ASSIGN_OR_RETURN(std::optional<BlobRow> blob, FindBlob(transaction, scope, ref->digest()));
    if (!blob) {
      const auto entry = entries_.find(ref->digest());
      if (entry == entries_.end()) return Swept();
      blob = entry->second.row;
      KEYREEL_RETURN_IF_ERROR(Write(transaction, scope, entry->second));
    }
    shapes[ref->digest()] = blob->shape;
  }
  return ValidateShapes(manifest, [&](const v1::BlobRef& ref) { return shapes.at(ref.digest()); });
}

}  // namespace keyreel
