#include "server/library/archive_export.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/model/manifest.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/archive_file.h"
#include "server/library/archive_reviews.h"
#include "server/library/journal.h"
#include "server/library/links.h"
#include "server/store/blob_bytes.h"
#include "server/store/projects.h"
#include "server/store/seen_set.h"
#include "server/store/trash.h"

namespace keyreel {
namespace {

constexpr int kPageRows = 500;
constexpr uint64_t kPieceBytes = uint64_t{1} << 20;

class Exporter {
 public:
  Exporter(const Visit& visit, int64_t project, SeenSet written, ByteSink& sink)
      : visit_(visit), project_(project), written_(std::move(written)), writer_(sink) {}

  absl::Status Run(const std::string& name) {
    KEYREEL_RETURN_IF_ERROR(writer_.Start());
    KEYREEL_RETURN_IF_ERROR(AddProject(name));
    KEYREEL_RETURN_IF_ERROR(ForEachAsset(&Exporter::AddAsset));
    KEYREEL_RETURN_IF_ERROR(ForEachAsset(&Exporter::AddHistory));
    return writer_.Finish();
  }

 private:
  Transaction& transaction() const { return visit_.transaction; }

  absl::Status ForEachAsset(absl::Status (Exporter::*add)(const AssetRow&)) {
    for (std::vector<AssetRow> page(1); !page.empty();) {
      KEYREEL_ASSIGN_OR_RETURN(page, ListAssetRows(transaction(), page.back().id, kPageRows, project_));
      for (const AssetRow& asset : page) KEYREEL_RETURN_IF_ERROR(About(asset.name, (this->*add)(asset)));
    }
    return absl::OkStatus();
  }

  absl::Status AddProject(const std::string& name) {
    v1::ArchiveRecord record;
    v1::ArchivedProject& project = *record.mutable_project();
    KEYREEL_ASSIGN_OR_RETURN(*project.mutable_project(), GetProjectSettings(transaction(), project_));
    project.mutable_project()->set_name(name);
    project.set_store(visit_.store.identity());
    *project.mutable_create_time() = ToMessage(visit_.now);
    return writer_.Add(record);
  }

  absl::Status AddAsset(const AssetRow& row) {
    v1::ArchiveRecord record;
    v1::ArchivedAsset& asset = *record.mutable_asset();
    asset.set_id(row.id);
    asset.set_name(row.name);
    asset.set_type(row.type);
    asset.set_versions(row.head);
    if (row.trashed) {
      KEYREEL_ASSIGN_OR_RETURN(const TrashRow trash, GetTrashRow(transaction(), row.id));
      *asset.mutable_delete_time() = ToMessage(trash.delete_time);
      asset.set_deleted_by(trash.user);
    }
    return writer_.Add(record);
  }

  absl::Status AddBlob(const std::string& digest) {
    KEYREEL_ASSIGN_OR_RETURN(const bool first, written_.Add(digest));
    if (!first) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<BlobRow> blob, FindBlob(transaction(), project_, digest));
    if (!blob) return MissingBlob(digest);
    v1::ArchiveRecord record;
    record.mutable_blob()->set_digest(digest);
    KEYREEL_ASSIGN_OR_RETURN(*record.mutable_blob()->mutable_data(), ReadBlob(visit_.store, transaction(), *blob));
    return writer_.Add(record);
  }

  absl::Status AddIfOutside(Pin pin) {
    const std::string id = VersionId(pin.asset, pin.version);
    KEYREEL_ASSIGN_OR_RETURN(const bool first, written_.Add(id));
    if (!first) return absl::OkStatus();
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, GetVersion(transaction(), pin));
    if (row.asset.project == project_) return absl::OkStatus();
    v1::ArchiveRecord record;
    v1::ArchivedOutsider& outsider = *record.mutable_outsider();
    outsider.set_id(id);
    outsider.set_digest(row.digest);
    if (visit_.caller.RoleIn(row.asset.project) >= v1::ROLE_READER) outsider.set_name(row.asset.name);
    return writer_.Add(record);
  }

  absl::Status AddVersion(Pin pin) {
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, GetVersion(transaction(), pin));
    v1::ArchiveRecord record;
    v1::ArchivedVersion& version = *record.mutable_version();
    *version.mutable_info() = InfoOf(visit_, row);
    KEYREEL_ASSIGN_OR_RETURN(*version.mutable_manifest(), GetManifest(transaction(), pin));
    for (const v1::BlobRef* blob : BlobRefs(version.manifest())) KEYREEL_RETURN_IF_ERROR(AddBlob(blob->digest()));
    for (const Pin used : PinsOf(row, version.manifest())) KEYREEL_RETURN_IF_ERROR(AddIfOutside(used));
    return writer_.Add(record);
  }

  absl::Status AddHistory(const AssetRow& asset) {
    for (uint32_t version = 1; version <= asset.head; ++version) {
      KEYREEL_RETURN_IF_ERROR(AddVersion({asset.id, version}));
    }
    return ExportReviews(transaction(), asset, writer_);
  }

  const Visit& visit_;
  int64_t project_;
  // Blobs' digests, and the IDs of pinned versions.
  SeenSet written_;
  ArchiveWriter writer_;
};

// Gives the project.
absl::StatusOr<int64_t> WriteArchive(const Visit& visit, const std::string& name, ByteSink& sink) {
  KEYREEL_ASSIGN_OR_RETURN(const int64_t project, RequireProject(visit, name, v1::ROLE_ADMIN));
  KEYREEL_ASSIGN_OR_RETURN(SeenSet written, SeenSet::Create());
  KEYREEL_RETURN_IF_ERROR(Exporter(visit, project, std::move(written), sink).Run(name));
  return project;
}

}  // namespace

absl::Status SendArchive(Library& library, const Caller& caller, const v1::ArchiveProjectRequest& request,
                         Stream& stream) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string name, NormalizeFolder(request.project()));
  ScratchFile file(library.directory());
  KEYREEL_ASSIGN_OR_RETURN(const int64_t project,
                           library.Read(caller, [&](const Visit& visit) { return WriteArchive(visit, name, file); }));
  const auto record = [&](const Visit& visit) -> absl::StatusOr<bool> {
    KEYREEL_RETURN_IF_ERROR(Require(visit, project, v1::ROLE_ADMIN, name));
    KEYREEL_RETURN_IF_ERROR(RecordWide(visit, v1::ACTION_ARCHIVED, project, name, FormatBytes(file.size())));
    return true;
  };
  KEYREEL_RETURN_IF_ERROR(library.Write(caller, record).status());
  v1::ArchiveProjectResponse piece;
  piece.set_size(file.size());
  for (uint64_t offset = 0; offset < file.size(); offset += kPieceBytes) {
    KEYREEL_ASSIGN_OR_RETURN(*piece.mutable_data(), file.Read(offset, std::min(kPieceBytes, file.size() - offset)));
    KEYREEL_RETURN_IF_ERROR(stream.Write(piece));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
