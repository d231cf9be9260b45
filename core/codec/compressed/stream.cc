#include "core/codec/compressed/stream.h"

#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr uint8_t kStreamVersion = 1;

}  // namespace

void PutStreamStart(StreamLayout layout, const StreamHead& head, std::string& out) {
  PutNumber(kStreamVersion, out);
  PutNumber(static_cast<uint8_t>(layout), out);
  PutHead(head, out);
}

absl::StatusOr<StreamStart> ReadStreamStart(FieldReader& fields) {
  KEYREEL_ASSIGN_OR_RETURN(const uint8_t version, fields.Number<uint8_t>());
  if (version > kStreamVersion) {
    return absl::UnimplementedError(absl::StrCat("it is compressed in format version ", version,
                                                 ", and this release reads up to ", kStreamVersion,
                                                 ". Upgrade Keyreel."));
  }
  if (version == 0) return Invalid("it has no format version.");
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t layout, fields.Varint(static_cast<uint8_t>(StreamLayout::kPacked)));
  KEYREEL_ASSIGN_OR_RETURN(StreamHead head, ReadHead(fields));
  return StreamStart{static_cast<StreamLayout>(layout), std::move(head)};
}

absl::StatusOr<std::string> RuntimeStream(const Lattice& lattice, RowEffort effort) {
  std::string bytes;
  PutStreamStart(StreamLayout::kRuntime, lattice.head, bytes);
  KEYREEL_RETURN_IF_ERROR(PutRows(lattice.poses, effort, bytes));
  KEYREEL_RETURN_IF_ERROR(PutRows(lattice.curves, effort, bytes));
  bytes.append(kRowPadding, '\0');
  return bytes;
}

}  // namespace keyreel
