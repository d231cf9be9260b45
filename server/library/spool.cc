#include "server/library/spool.h"

#include "core/codec/blob.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/store/blob_bytes.h"
#include "server/store/packs.h"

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
    KEYREEL_ASSIGN_OR_RETURN(bytes, ReadBlob(store_, transaction, *blob));
  }
  return DecodeBlob(bytes);
}

absl::Status Spool::Stage(std::optional<int64_t> scope, const v1::Manifest& manifest, absl::Time now) {
  DigestList digests = DigestsOf(DistinctBlobRefs(manifest));
  std::erase_if(digests, [&](absl::string_view digest) {
    const auto entry = entries_.find(digest);
    return entry == entries_.end() || !store_.BelongsInPack(entry->second.row.size);
  });
  if (digests.empty()) return absl::OkStatus();
  Lacking lacking{.digests = {digests.begin(), digests.end()}};
  if (scope) {
    KEYREEL_ASSIGN_OR_RETURN(lacking, store_.database().Get(Database::Access::kRead, [&](Transaction& transaction) {
      return FindLacking(store_, transaction, *scope, digests);
    }));
  }
  for (const absl::string_view digest : digests) entries_.at(digest).sound = true;
  std::vector<BlobRow*> blobs;
  for (const std::string& digest : lacking.digests) {
    Entry& entry = entries_.at(digest);
    entry.sound = false;
    blobs.push_back(&entry.row);
  }
  return store_.packs()->Write(
      blobs, [&](const BlobRow& blob) { return Coded(blob.digest); }, now);
}

absl::Status Spool::Write(BlobWriter& writer, int64_t scope, const Entry& entry) const {
  LoadedBlob blob{entry.row};
  blob.row.scope = scope;
  if (blob.row.pack.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(blob.bytes, file_.Read(entry.offset, blob.row.size));
  }
  return writer.Add(std::move(blob));
}

absl::StatusOr<int> Spool::Mend(Transaction& transaction, int64_t scope) const {
  DigestList digests;
  for (const auto& [digest, entry] : entries_) {
    if (!entry.sound) digests.emplace_back(digest);
  }
  KEYREEL_ASSIGN_OR_RETURN(const Lacking lacking, FindLacking(store_, transaction, scope, digests));
  BlobWriter writer(transaction);
  for (const BlobRow& blob : lacking.damaged) {
    KEYREEL_RETURN_IF_ERROR(RemoveBlob(transaction, blob));
    KEYREEL_RETURN_IF_ERROR(Write(writer, scope, entries_.at(blob.digest)));
  }
  KEYREEL_RETURN_IF_ERROR(writer.Flush());
  return static_cast<int>(lacking.damaged.size());
}

absl::Status Spool::Store(Transaction& transaction, int64_t scope, const v1::Manifest& manifest) const {
  const DigestList digests = DigestsOf(DistinctBlobRefs(manifest));
  KEYREEL_ASSIGN_OR_RETURN(const auto stored, FindBlobs(transaction, scope, digests));
  absl::flat_hash_map<absl::string_view, Shape> shapes;
  BlobWriter writer(transaction);
  for (size_t index = 0; index < digests.size(); ++index) {
    const auto entry = entries_.find(digests[index]);
    if (!stored[index] && entry == entries_.end()) return Swept();
    shapes[digests[index]] = stored[index] ? stored[index]->row.shape : entry->second.row.shape;
    if (!stored[index]) KEYREEL_RETURN_IF_ERROR(Write(writer, scope, entry->second));
  }
  KEYREEL_RETURN_IF_ERROR(writer.Flush());
  return ValidateShapes(manifest, [&](const v1::BlobRef& ref) { return shapes.at(ref.digest()); });
}

}  // namespace keyreel
