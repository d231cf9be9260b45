#include "server/library/archive_file.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/strings/match.h"
#include "core/codec/blob.h"
#include "core/codec/fields.h"
#include "core/model/message_rules.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr absl::string_view kMagic = "KYRLARC\n";
constexpr uint32_t kVersion = 1;
constexpr uint64_t kStartBytes = kMagic.size() + sizeof(kVersion);
constexpr uint64_t kMaxRecordBytes = kMaxCodedBlobBytes + 1024;
constexpr uint64_t kPieceBytes = uint64_t{1} << 20;

absl::Status Damaged() { return Invalid("the archive is cut short or damaged. Copy or archive it again."); }

absl::StatusOr<uint32_t> NumberAt(const ByteSource& bytes, uint64_t offset) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string field, bytes.Read(offset, sizeof(uint32_t)));
  return FieldReader(field).Number<uint32_t>();
}

// Gives where the records end.
absl::StatusOr<uint64_t> CheckStart(const ByteSource& bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string start, bytes.Read(0, std::min(bytes.size(), kStartBytes)));
  if (!absl::StartsWith(start, kMagic)) return Invalid("it is no archive of a project. Make one with keyreel archive.");
  if (bytes.size() < kStartBytes + kDigestBytes) return Damaged();
  KEYREEL_ASSIGN_OR_RETURN(const uint32_t version, NumberAt(bytes, kMagic.size()));
  if (version > kVersion) {
    return absl::UnimplementedError(absl::StrCat("the archive has format version ", version,
                                                 ", and this release reads up to ", kVersion,
                                                 ". Upgrade keyreel-server."));
  }
  if (version == 0) return Damaged();
  return bytes.size() - kDigestBytes;
}

}  // namespace

absl::Status ArchiveWriter::Write(absl::string_view bytes) {
  checksum_.Add(bytes);
  return sink_.Write(bytes);
}

absl::Status ArchiveWriter::Start() {
  std::string start(kMagic);
  PutNumber(kVersion, start);
  return Write(start);
}

absl::Status ArchiveWriter::Add(const v1::ArchiveRecord& record) {
  std::string bytes;
  PutNumber(static_cast<uint32_t>(record.ByteSizeLong()), bytes);
  record.AppendToString(&bytes);
  return Write(bytes);
}

absl::Status ArchiveWriter::Finish() { return sink_.Write(checksum_.Finish()); }

absl::StatusOr<std::string> VerifyArchive(const ByteSource& bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t end, CheckStart(bytes));
  Sha256 checksum;
  for (uint64_t offset = 0; offset < end; offset += kPieceBytes) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string piece, bytes.Read(offset, std::min(kPieceBytes, end - offset)));
    checksum.Add(piece);
  }
  KEYREEL_ASSIGN_OR_RETURN(std::string stated, bytes.Read(end, kDigestBytes));
  if (stated != checksum.Finish()) return Damaged();
  return stated;
}

absl::Status ReadArchive(const ByteSource& bytes, absl::FunctionRef<absl::Status(v1::ArchiveRecord&)> take) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t end, CheckStart(bytes));
  for (uint64_t offset = kStartBytes; offset < end;) {
    KEYREEL_ASSIGN_OR_RETURN(const uint32_t size, NumberAt(bytes, offset));
    offset += sizeof(size);
    if (size > kMaxRecordBytes || offset + size > end) return Damaged();
    KEYREEL_ASSIGN_OR_RETURN(const std::string coded, bytes.Read(offset, size));
    offset += size;
    v1::ArchiveRecord record;
    if (!record.ParseFromString(coded)) return Damaged();
    KEYREEL_RETURN_IF_ERROR(ValidateMessage(record));
    KEYREEL_RETURN_IF_ERROR(take(record));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
