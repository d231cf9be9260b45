#pragma once

#include <string>

#include "keyreel/model/skeleton.h"
#include "server/library/lookup.h"
#include "server/library/spool.h"

namespace keyreel {

// A version that has not been stored.
struct Draft {
  VersionRow row;
  // The version's own part.
  v1::Manifest manifest;
};

// `mesh` is its default mesh, if it has one.
Draft DraftSkeleton(const AssetRow& asset, const Skeleton& skeleton, const VersionRow* mesh);
Draft DraftMesh(const AssetRow& asset, const v1::MeshManifest& mesh, Pin skeleton);
Draft DraftClip(const AssetRow& asset, const v1::ClipManifest& clip, Pin skeleton, Pin mesh);
Draft DraftComposition(const AssetRow& asset, const v1::CompositionManifest& composition, Pin skeleton,
                       double duration);

absl::Status ValidateProvenance(const v1::Provenance& provenance);

// Whether making the draft the newest version, in place of `newest`, would change nothing.
absl::StatusOr<bool> SameContent(Transaction& transaction, const VersionRow& newest, const Draft& draft);

// The receipt of a write that had no skeleton to find.
absl::StatusOr<v1::Receipt> ReceiptFor(const Visit& visit, const VersionRow& row, v1::Outcome outcome);

// Gives the project `to` the blobs that `manifest` has in the project `from`.
absl::Status CopyBlobs(const Visit& visit, const v1::Manifest& manifest, int64_t from, int64_t to);

// Adds the versions of one upload, each with the blobs that its project lacks, if the caller may.
class VersionWriter {
 public:
  // Without a spool it stores no blobs, which is enough for a rehearsal or for content that the project has.
  VersionWriter(const Visit& visit, const v1::Provenance& provenance, const Spool* spool)
      : visit_(visit), provenance_(provenance), spool_(spool) {}

  // Who its versions are by.
  const std::string& author() const {
    return visit_.caller.signed_in() || provenance_.author().empty() ? visit_.caller.name : provenance_.author();
  }

  // Gives the stored row.
  absl::StatusOr<VersionRow> Add(Draft draft) const;

  // Gives a version that was stored without them the source files of `upload`.
  absl::Status AddSources(VersionRow& row, const v1::Manifest& upload) const;

  // Makes an asset at PROJECT/FOLDER/NAME, or at NAME-2 and so on if that is taken.
  absl::StatusOr<AssetRow> AddHelperAsset(absl::string_view project, v1::AssetType type, absl::string_view name) const;

 private:
  const Visit& visit_;
  const v1::Provenance& provenance_;
  const Spool* spool_;
};

}  // namespace keyreel
