#include "server/library/archive_importer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/cook/cook_bundle.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/archive_file.h"
#include "server/library/archive_reviews.h"
#include "server/library/archive_rules.h"
#include "server/library/journal.h"
#include "server/library/links.h"
#include "server/library/version_writer.h"
#include "server/store/projects.h"
#include "server/store/trash.h"
#include "server/store/uses.h"

namespace keyreel {
namespace {

// Leaves the store IDs to hand out, which a double still holds exactly.
constexpr int64_t kHighestId = int64_t{1} << 48;

class Importer {
 public:
  Importer(const Visit& visit, const v1::UnarchiveHeader& header, const std::deque<Shape>& shapes)
      : visit_(visit), header_(header), next_shape_(shapes.begin()) {}

  absl::Status Add(v1::ArchiveRecord& record) {
    if (record.has_project() != (project_ == 0)) return Invalid("the archive must start with its one project.");
    switch (record.kind_case()) {
      case v1::ArchiveRecord::kProject:
        return AddProject(record.project().project());
      case v1::ArchiveRecord::kAsset:
        return AddAsset(record.asset());
      case v1::ArchiveRecord::kBlob:
        return AddBlob(record.blob());
      case v1::ArchiveRecord::kOutsider:
        outsiders_[record.outsider().id()] = record.outsider();
        return absl::OkStatus();
      case v1::ArchiveRecord::kVersion:
        return AddVersion(record.version().info(), *record.mutable_version()->mutable_manifest());
      case v1::ArchiveRecord::kLabel:
        return AddReview(record.label());
      case v1::ArchiveRecord::kComment:
        return AddReview(record.comment());
      case v1::ArchiveRecord::kNotes:
        return AddReview(record.notes());
      case v1::ArchiveRecord::kExternalId:
        return AddReview(record.external_id());
      case v1::ArchiveRecord::KIND_NOT_SET:
        break;
    }
    return Invalid("the archive has an empty record.");
  }

  absl::StatusOr<v1::UnarchiveProjectResponse> Finish() {
    if (project_ == 0) return Invalid("the archive has no project.");
    for (const auto& [old, asset] : assets_) {
      if (asset.row.head != asset.versions) return Invalid("the archive lacks a version of ", asset.row.name, ".");
    }
    KEYREEL_RETURN_IF_ERROR(ValidateEach(ValidateOwnPart));
    KEYREEL_RETURN_IF_ERROR(ValidateEach(ValidateWhole));
    for (const auto& [old, asset] : assets_) {
      KEYREEL_RETURN_IF_ERROR(Record(visit_, v1::ACTION_UNARCHIVED, asset.row, asset.row.head));
      if (asset.row.trashed) KEYREEL_RETURN_IF_ERROR(Record(visit_, v1::ACTION_DELETED, asset.row));
      v1::UnarchivedAsset& imported = *response_.add_assets();
      imported.set_old_id(VersionId(old, 0));
      imported.set_new_id(VersionId(asset.row.id, 0));
      imported.set_name(asset.row.name);
    }
    return std::move(response_);
  }

 private:
  struct Imported {
    // Its head counts the versions that have come so far.
    AssetRow row;
    uint32_t versions = 0;
  };

  Transaction& transaction() const { return visit_.transaction; }

  absl::Status AddProject(const v1::Project& archived) {
    KEYREEL_ASSIGN_OR_RETURN(name_, NormalizeFolder(header_.project().empty() ? archived.name() : header_.project()));
    if (ProjectOf(name_) != name_) return Invalid(Quoted(name_), " is not a project. Give only the first part of it.");
    KEYREEL_ASSIGN_OR_RETURN(project_, FindOrAddProject(transaction(), name_));
    KEYREEL_RETURN_IF_ERROR(Validate(archived.settings()));
    KEYREEL_ASSIGN_OR_RETURN(v1::Project present, GetProjectSettings(transaction(), project_));
    if (present.settings().SerializeAsString() == archived.settings().SerializeAsString()) return absl::OkStatus();
    if (present.revision() != 0) {
      response_.add_warnings(absl::StrCat(name_, " has settings of its own, so the archive's were not stored."));
      return absl::OkStatus();
    }
    present.set_revision(1);
    *present.mutable_settings() = archived.settings();
    visit_.traces.any_asset = true;
    KEYREEL_RETURN_IF_ERROR(RecordWide(visit_, v1::ACTION_PROJECT_CHANGED, project_, name_, ""));
    return SetProjectSettings(transaction(), project_, present);
  }

  absl::Status RequireUnused(int64_t id) const {
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<VersionRow> present, FindVersion(transaction(), {id, 0}));
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> erased, FindErased(transaction(), id));
    if (!present && !erased) return absl::OkStatus();
    return absl::AlreadyExistsError(absl::StrCat(
        VersionId(id, 0), " has been used on this server, and no ID is reused. Import with new IDs and a map."));
  }

  absl::Status AddAsset(const v1::ArchivedAsset& archived) {
    if (archived.id() <= 0 || archived.id() > kHighestId || archived.versions() == 0 ||
        assets_.contains(archived.id())) {
      return Invalid("the archive's asset ", Quoted(archived.name()), " has no versions, or no ID of its own.");
    }
    AssetRow row{.project = project_, .type = archived.type(), .trashed = archived.has_delete_time()};
    KEYREEL_ASSIGN_OR_RETURN(row.name, NormalizeName(archived.name()));
    if (const absl::string_view old = ProjectOf(row.name); NameKey(old) != NameKey(name_)) {
      KEYREEL_ASSIGN_OR_RETURN(row.name, NormalizeName(name_ + row.name.substr(old.size())));
    }
    if (header_.keep_ids()) KEYREEL_RETURN_IF_ERROR(RequireUnused(row.id = archived.id()));
    KEYREEL_RETURN_IF_ERROR(AddNamelessAsset(transaction(), row));
    assets_[archived.id()] = {row, archived.versions()};
    if (row.trashed) {
      KEYREEL_ASSIGN_OR_RETURN(const absl::Time time, ArchivedTime(archived.delete_time(), archived.deleted_by()));
      return PutInTrash(transaction(), row, time, archived.deleted_by());
    }
    KEYREEL_ASSIGN_OR_RETURN(const bool taken, IsNameTaken(transaction(), row.name));
    if (!taken) return SetName(transaction(), row.id, project_, row.name);
    return absl::AlreadyExistsError(
        absl::StrCat("another asset is named ", Quoted(row.name), ". Import into another project, or move that one."));
  }

  absl::Status AddBlob(const v1::ArchivedBlob& blob) {
    const Shape shape = *next_shape_++;
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<BlobRow> present, FindBlob(transaction(), project_, blob.digest()));
    if (present) return absl::OkStatus();
    return AddBlobs(transaction(),
                    {{{project_, blob.digest(), Sha256::Of(blob.data()), blob.data().size(), shape}, blob.data()}});
  }

  // The ID here of one of the archive's own versions, or none.
  Pin Translate(const std::string& id) const {
    const Pin old = PinOf(id);
    const auto asset = assets_.find(old.asset);
    if (asset == assets_.end() || old.version == 0 || old.version > asset->second.versions) return {};
    return {asset->second.row.id, old.version};
  }

  // A version in another project is one here with the same content: by the same name, if there is a choice.
  absl::StatusOr<Pin> FindPinned(const std::string& id) const {
    const Pin own = Translate(id);
    if (own || id.empty()) return own;
    const auto entry = outsiders_.find(id);
    if (entry == outsiders_.end()) return Invalid("it pins ", Quoted(id), ", which the archive does not describe.");
    const v1::ArchivedOutsider& outsider = entry->second;
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<VersionRow> rows, ListByDigest(transaction(), outsider.digest()));
    Pin found;
    int best = -1;
    for (const VersionRow& row : rows) {
      if (visit_.caller.RoleIn(row.asset.project) < v1::ROLE_READER) continue;
      const int fit = 4 * (NameKey(row.asset.name) == NameKey(outsider.name())) + 2 * !row.asset.trashed +
                      (row.version == PinOf(id).version);
      if (fit > best) found = row.pin();
      best = std::max(best, fit);
    }
    if (found) return found;
    return absl::FailedPreconditionError(absl::StrCat(
        "it pins ", Quoted(outsider.name().empty() ? id : absl::StrCat(outsider.name(), "@", PinOf(id).version)),
        " in another project, and nothing that you may read here has that content. Import that project first."));
  }

  absl::Status RewriteReferences(v1::Manifest& manifest) const {
    if (ReferencesIn(manifest).empty()) return absl::OkStatus();
    const auto rewrite = [&](v1::Reference& reference, Use use) {
      const absl::StatusOr<Pin> pin = FindPinned(reference.id());
      // As in an upload, the source of a saved pose need not be here.
      if (!pin.ok() && !(absl::IsFailedPrecondition(pin.status()) && use == Use::kRecord)) return pin.status();
      reference.clear_id();
      if (pin.ok() && *pin) reference.set_id(VersionId(pin->asset, pin->version));
      return absl::OkStatus();
    };
    if (manifest.has_clip()) {
      return ChangeReferences(*manifest.mutable_clip()->mutable_outline()->mutable_settings(), rewrite);
    }
    return ChangeReferences(*manifest.mutable_composition()->mutable_composition(), rewrite);
  }

  absl::Status StoreVersion(AssetRow& asset, const v1::VersionInfo& info, v1::Manifest& manifest) const {
    KEYREEL_ASSIGN_OR_RETURN(VersionRow row, ArchivedRow(asset, info, manifest));
    KEYREEL_ASSIGN_OR_RETURN(row.skeleton, FindPinned(info.skeleton()));
    KEYREEL_ASSIGN_OR_RETURN(row.mesh, FindPinned(info.mesh()));
    KEYREEL_RETURN_IF_ERROR(RewriteReferences(manifest));
    const Pin origin = Translate(info.provenance().origin());
    row.provenance.set_origin(origin ? VersionId(origin.asset, origin.version) : "");
    KEYREEL_ASSIGN_OR_RETURN(const auto blobs,
                             FindBlobs(transaction(), project_, DigestsOf(DistinctBlobRefs(manifest))));
    for (const std::optional<LoadedBlob>& blob : blobs) {
      if (!blob) return Invalid("the archive lacks one of its blobs.");
    }
    KEYREEL_RETURN_IF_ERROR(keyreel::AddVersion(transaction(), row, manifest));
    asset = row.asset;
    return SetUses(transaction(), asset.id, PinsOf(row, manifest));
  }

  absl::Status AddVersion(const v1::VersionInfo& info, v1::Manifest& manifest) {
    const Pin pin = Translate(info.id());
    AssetRow* asset = pin ? &assets_.at(PinOf(info.id()).asset).row : nullptr;
    if (asset == nullptr || pin.version != asset->head + 1) {
      return Invalid("the archive's version ", Quoted(info.id()), " has no asset, or is out of order.");
    }
    const std::string what = absl::StrCat(asset->name, "@", pin.version);
    return About(what, StoreVersion(*asset, info, manifest));
  }

  template <typename Review>
  absl::Status AddReview(const Review& review) const {
    const auto asset = assets_.find(PinOf(review.id()).asset);
    if (asset == assets_.end()) return Invalid("the archive tells of ", Quoted(review.id()), ", and lacks that asset.");
    return About(asset->second.row.name, ImportReview(visit_, asset->second.row, review));
  }

  absl::Status ValidateEach(absl::Status (*validate)(const Visit&, const VersionRow&)) const {
    for (const auto& [old, asset] : assets_) {
      for (uint32_t version = 1; version <= asset.versions; ++version) {
        KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, GetVersion(transaction(), {asset.row.id, version}));
        KEYREEL_RETURN_IF_ERROR(About(absl::StrCat(asset.row.name, "@", version), validate(visit_, row)));
      }
    }
    return absl::OkStatus();
  }

  const Visit& visit_;
  const v1::UnarchiveHeader& header_;
  std::deque<Shape>::const_iterator next_shape_;

  int64_t project_ = 0;
  std::string name_;
  // Both by their IDs in the archive.
  std::map<int64_t, Imported> assets_;
  std::map<std::string, v1::ArchivedOutsider> outsiders_;
  v1::UnarchiveProjectResponse response_;
};

}  // namespace

absl::StatusOr<v1::UnarchiveProjectResponse> ImportArchive(const Visit& visit, const v1::UnarchiveHeader& header,
                                                           const ByteSource& archive, const std::deque<Shape>& shapes) {
  Importer importer(visit, header, shapes);
  KEYREEL_RETURN_IF_ERROR(ReadArchive(archive, [&](v1::ArchiveRecord& record) { return importer.Add(record); }));
  return importer.Finish();
}

}  // namespace keyreel
