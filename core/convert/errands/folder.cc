#include "core/convert/errands/folder.h"

#include "core/codec/blob.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel::errand {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxMessageBytes = uint64_t{1} << 30;

absl::Status WriteBytes(const fs::path& path, absl::string_view bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  KEYREEL_RETURN_IF_ERROR(file->Write(bytes));
  return file->Commit(OutputFile::Durability::kCache);
}

absl::StatusOr<std::string> ReadBytes(const fs::path& path, uint64_t most) {
  const absl::StatusOr<std::unique_ptr<InputFile>> file = InputFile::Open(path);
  if (!file.ok()) return absl::InternalError(absl::StrCat("a conversion lost a file: ", file.status().message()));
  KEYREEL_RETURN_IF_ERROR(CheckSize((*file)->size(), most, "what the file holds"));
  return (*file)->Read(0, (*file)->size());
}

}  // namespace

absl::Status WriteMessage(const fs::path& path, const google::protobuf::Message& message) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(message.ByteSizeLong(), kMaxMessageBytes, "the list of what is converted"));
  return WriteBytes(path, message.SerializeAsString());
}

absl::Status ReadMessage(const fs::path& path, google::protobuf::Message& message) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(path, kMaxMessageBytes));
  return message.ParseFromString(bytes) ? absl::OkStatus() : absl::InternalError("a conversion's message is damaged.");
}

fs::path Pack::PathOf(const std::string& digest) const { return folder_ / (Hex(digest) + ".blob"); }

absl::Status Pack::Add(const v1::Manifest& manifest,
                       absl::FunctionRef<absl::StatusOr<std::string>(const std::string&)> coded) const {
  for (const v1::BlobRef* blob : DistinctBlobRefs(manifest)) {
    const fs::path path = PathOf(blob->digest());
    if (std::error_code ignored; fs::exists(path, ignored)) continue;
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, coded(blob->digest()));
    KEYREEL_RETURN_IF_ERROR(WriteBytes(path, bytes));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Pack::Get(const std::string& digest) const {
  return ReadBytes(PathOf(digest), kMaxCodedBlobBytes);
}

}  // namespace keyreel::errand
