#include "server/library/archive_import.h"

#include <deque>
#include <string>
#include <utility>

#include "core/model/message_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/archive_file.h"
#include "server/library/archive_importer.h"
#include "server/store/repacking.h"

namespace keyreel {
namespace {

constexpr int kAssetsInMessage = 1000;

// Before anything is received.
absl::StatusOr<bool> Admit(const Visit& visit, const v1::UnarchiveHeader& header) {
  // A huge ID would leave none for any project.
  if (header.keep_ids()) KEYREEL_RETURN_IF_ERROR(RequireServerAdmin(visit.caller, "keep an archive's IDs"));
  KEYREEL_RETURN_IF_ERROR(header.project().empty()
                              ? RequireServerAdmin(visit.caller, "unarchive without naming the project")
                              : RequireByName(visit, header.project(), v1::ROLE_ADMIN).status());
  return true;
}

absl::StatusOr<std::deque<Shape>> DecodeBlobs(const ByteSource& archive) {
  std::deque<Shape> shapes;
  KEYREEL_RETURN_IF_ERROR(ReadArchive(archive, [&](const v1::ArchiveRecord& record) {
    if (!record.has_blob()) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(shapes.emplace_back(), VerifyCoded(record.blob().data(), record.blob().digest()));
    return absl::OkStatus();
  }));
  return shapes;
}

absl::Status PackProjectOf(Library& library, const Caller& caller, const std::string& name) {
  KEYREEL_ASSIGN_OR_RETURN(const int64_t project, library.Read(caller, [&](const Visit& visit) {
    return RequireProject(visit, std::string(ProjectOf(name)), v1::ROLE_ADMIN);
  }));
  return PackLooseBlobs(library.store(), project, library.now(), [] { return absl::OkStatus(); });
}

absl::Status SendResult(const v1::UnarchiveProjectResponse& result, Stream& stream) {
  v1::UnarchiveProjectResponse piece;
  for (const v1::UnarchivedAsset& asset : result.assets()) {
    if (piece.assets_size() == kAssetsInMessage) KEYREEL_RETURN_IF_ERROR(stream.Write(std::exchange(piece, {})));
    *piece.add_assets() = asset;
  }
  *piece.mutable_warnings() = result.warnings();
  return stream.Write(piece);
}

}  // namespace

absl::Status ReceiveArchive(Library& library, const Caller& caller, Stream& stream) {
  v1::UnarchiveProjectRequest request;
  if (!stream.Read(request) || !request.has_header()) return Invalid("the first message must be a header.");
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(request));
  const v1::UnarchiveHeader header = request.header();
  KEYREEL_RETURN_IF_ERROR(library.Read(caller, [&](const Visit& visit) { return Admit(visit, header); }).status());
  ScratchFile archive(library.directory());
  do {
    const absl::Status written = archive.Write(request.data());
    if (!written.ok()) return absl::IsResourceExhausted(written) ? DiskFull() : written;
  } while (stream.Read(request));
  KEYREEL_ASSIGN_OR_RETURN(const std::string checksum, VerifyArchive(archive));
  KEYREEL_ASSIGN_OR_RETURN(const std::deque<Shape> shapes, DecodeBlobs(archive));
  const auto import = [&](const Visit& visit) -> absl::StatusOr<v1::UnarchiveProjectResponse> {
    KEYREEL_RETURN_IF_ERROR(Admit(visit, header).status());
    return ImportArchive(visit, header, archive, shapes);
  };
  KEYREEL_ASSIGN_OR_RETURN(
      const v1::UnarchiveProjectResponse result,
      library.WriteOnce(caller, header.request_id(), "import\n" + checksum + header.SerializeAsString(), import));
  // The import is stored whatever comes of this, and a collection of garbage does the rest.
  if (!result.assets().empty()) PackProjectOf(library, caller, result.assets(0).name()).IgnoreError();
  return SendResult(result, stream);
}

}  // namespace keyreel
