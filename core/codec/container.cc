#include "core/codec/container.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "core/codec/blob.h"
#include "core/codec/fields.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// A transfer that changes line endings or drops the eighth bit changes this.
constexpr absl::string_view kMagic = "\x89KEYREEL\r\n\x1a\n";
constexpr uint32_t kFormatVersion = 1;
constexpr uint64_t kHeaderBytes = kMagic.size() + sizeof(uint32_t);
constexpr uint64_t kFooterBytes = sizeof(uint64_t) + kDigestBytes + kMagic.size();

absl::Status Damaged(absl::string_view how) { return Invalid("it is damaged: ", how, ". Copy or fetch it again."); }

absl::Status CutShort() { return Invalid("it is cut short, or its end is damaged. Copy or fetch it again."); }

absl::Status CheckHeader(const ByteSource& bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string header, bytes.Read(0, std::min(kHeaderBytes, bytes.size())));
  if (!absl::StartsWith(kMagic, absl::string_view(header).substr(0, kMagic.size()))) {
    return Invalid("it does not start as a .keyreel file does. Check its extension, or copy it again as binary.");
  }
  if (header.size() < kHeaderBytes) return CutShort();
  KEYREEL_ASSIGN_OR_RETURN(const uint32_t version,
                           FieldReader(absl::string_view(header).substr(kMagic.size())).Number<uint32_t>());
  if (version > kFormatVersion) {
    return absl::UnimplementedError(absl::StrCat("it has format version ", version, ", and this release reads up to ",
                                                 kFormatVersion, ". Upgrade Keyreel."));
  }
  return version == 0 ? Damaged("it has no format version") : absl::OkStatus();
}

// The blobs must fill the space between the header and the manifest, so that no byte goes unchecked.
absl::Status CheckLayout(const v1::Manifest& manifest, uint64_t space) {
  absl::flat_hash_map<absl::string_view, const v1::BlobRef*> firsts;
  for (const v1::BlobRef* blob : BlobRefs(manifest)) {
    const auto [first, added] = firsts.emplace(blob->digest(), blob);
    if (blob->hash() != first->second->hash() || blob->size() != first->second->size()) {
      return Damaged("its manifest describes one blob in two ways");
    }
    if (!added) continue;
    if (blob->size() > std::min(space, kMaxCodedBlobBytes)) return Damaged("bytes are missing from its blobs");
    space -= blob->size();
  }
  return space == 0 ? absl::OkStatus() : Damaged("it has bytes that belong to no blob");
}

absl::StatusOr<v1::Manifest> ReadManifest(const ByteSource& bytes) {
  if (bytes.size() < kHeaderBytes + kFooterBytes) return CutShort();
  const uint64_t end = bytes.size() - kFooterBytes;
  KEYREEL_ASSIGN_OR_RETURN(const std::string footer, bytes.Read(end, kFooterBytes));
  if (!absl::EndsWith(footer, kMagic)) return CutShort();
  FieldReader fields(footer);
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t size, fields.Number<uint64_t>());
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view hash, fields.Bytes(kDigestBytes));
  if (size > std::min(end - kHeaderBytes, kMaxManifestBytes)) return Damaged("its manifest cannot be so large");
  KEYREEL_ASSIGN_OR_RETURN(const std::string stored, bytes.Read(end - size, size));
  if (Sha256::Of(stored) != hash) return Damaged("its manifest does not match its hash");
  v1::Manifest manifest;
  if (!manifest.ParseFromString(stored)) return Damaged("its manifest cannot be parsed");
  // A newer manifest may refer to blobs in ways that this release cannot see.
  if (manifest.format_version() > kManifestVersion) return ValidateOutline(manifest);
  KEYREEL_RETURN_IF_ERROR(CheckLayout(manifest, end - size - kHeaderBytes));
  return manifest;
}

absl::StatusOr<Payload> ReadPayload(const ByteSource& bytes, uint64_t offset, const v1::BlobRef& blob) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string stored, bytes.Read(offset, blob.size()));
  if (Sha256::Of(stored) != blob.hash()) {
    return Damaged(absl::StrCat("the blob at byte ", offset, " does not match its hash"));
  }
  KEYREEL_ASSIGN_OR_RETURN(Payload payload, DecodeBlob(stored));
  if (DigestOf(payload) != blob.digest()) {
    return Damaged(absl::StrCat("the blob at byte ", offset, " does not match its digest"));
  }
  return payload;
}

// Fills in each reference's hash and size.
absl::Status WriteBlobs(Parcel& parcel, ByteSink& sink) {
  absl::flat_hash_map<std::string, const v1::BlobRef*> written;
  for (v1::BlobRef* blob : MutableBlobRefs(parcel.manifest)) {
    if (const auto [first, added] = written.emplace(blob->digest(), blob); !added) {
      *blob = *first->second;
      continue;
    }
    const std::string stored = EncodeBlob(parcel.payloads.at(blob->digest()));
    blob->set_hash(Sha256::Of(stored));
    blob->set_size(stored.size());
    KEYREEL_RETURN_IF_ERROR(sink.Write(stored));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Bundle> ReadContainer(const ByteSource& bytes) {
  KEYREEL_RETURN_IF_ERROR(CheckHeader(bytes));
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest manifest, ReadManifest(bytes));
  uint64_t end = kHeaderBytes;
  return Assemble(manifest, [&](const v1::BlobRef& blob) {
    end += blob.size();
    return ReadPayload(bytes, end - blob.size(), blob);
  });
}

absl::Status WriteContainer(const Bundle& bundle, ByteSink& sink) {
  std::string header(kMagic);
  PutNumber(kFormatVersion, header);
  KEYREEL_RETURN_IF_ERROR(sink.Write(header));
  Parcel parcel = Split(bundle);
  KEYREEL_RETURN_IF_ERROR(WriteBlobs(parcel, sink));
  // A valid bundle can still have more text than a reader takes.
  KEYREEL_RETURN_IF_ERROR(ValidateOutline(parcel.manifest));
  const std::string manifest = parcel.manifest.SerializeAsString();
  KEYREEL_RETURN_IF_ERROR(sink.Write(manifest));
  std::string footer;
  PutNumber<uint64_t>(manifest.size(), footer);
  absl::StrAppend(&footer, Sha256::Of(manifest), kMagic);
  return sink.Write(footer);
}

}  // namespace keyreel
