// The tables of assets and versions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "keyreel/v1/asset.pb.h"
#include "keyreel/v1/manifest.pb.h"
#include "server/store/database.h"

namespace keyreel {

struct AssetRow {
  int64_t id = 0;
  int64_t project = 0;
  std::string name;
  v1::AssetType type = v1::ASSET_TYPE_UNSPECIFIED;
  // The newest version.
  uint32_t head = 0;
  // Then `name` is the one that it had, and finds nothing.
  bool trashed = false;
};

// A version of an asset, or none.
struct Pin {
  int64_t asset = 0;
  uint32_t version = 0;

  explicit operator bool() const { return asset != 0; }
  bool operator==(const Pin&) const = default;
};

struct VersionRow {
  AssetRow asset;
  uint32_t version = 0;
  std::string digest;
  // What FindAlike finds it by, or empty.
  std::string likeness;
  double extent = 0;
  Pin skeleton;
  Pin mesh;
  double duration = 0;
  absl::Time create_time;
  v1::Provenance provenance;

  Pin pin() const { return {asset.id, version}; }
};

// Names are matched ignoring case.
absl::StatusOr<std::optional<VersionRow>> FindHead(Transaction& transaction, absl::string_view name);
absl::StatusOr<bool> IsNameTaken(Transaction& transaction, absl::string_view name);
// Version 0 is the newest.
absl::StatusOr<std::optional<VersionRow>> FindVersion(Transaction& transaction, Pin pin);
// For a pin that came from the store, so that a missing version is damage.
absl::StatusOr<VersionRow> GetVersion(Transaction& transaction, Pin pin);

// The version's own part of a manifest. Its blob references have only digests.
absl::StatusOr<v1::Manifest> GetManifest(Transaction& transaction, Pin pin);

// Of any asset in any project, the oldest first.
absl::StatusOr<std::vector<VersionRow>> ListByDigest(Transaction& transaction, const std::string& digest);

// The newest version with this digest of `asset`, or else of the oldest asset in `project` that has one and is not in
// the trash.
absl::StatusOr<std::optional<VersionRow>> FindByDigest(Transaction& transaction, const std::string& digest,
                                                       int64_t asset, int64_t project);

// A project's versions with this likeness, and an extent within `margin` of this one: the oldest asset first, and its
// newest version first. None is in the trash.
absl::StatusOr<std::vector<VersionRow>> FindAlike(Transaction& transaction, int64_t project,
                                                  const std::string& likeness, double extent = 0, double margin = 0);

struct HeadFilter {
  // Matches the asset with this name and everything under it. Empty matches everything.
  std::string folder;
  v1::AssetType type = v1::ASSET_TYPE_UNSPECIFIED;
  // Start at this name.
  std::string from;
  int64_t limit = INT64_MAX;
  // Only projects in which this user has a role, unless it is 0.
  int64_t reader = 0;
  // Whether what is under PROJECT/developers counts.
  bool developers = true;
};

// In name order.
absl::StatusOr<std::vector<VersionRow>> ListHeads(Transaction& transaction, const HeadFilter& filter);

// Up to `limit` assets with IDs above `after`, in order, even if their versions are missing. Project 0 is all.
absl::StatusOr<std::vector<AssetRow>> ListAssetRows(Transaction& transaction, int64_t after, int limit,
                                                    int64_t project = 0);

// From `newest` back.
absl::StatusOr<std::vector<VersionRow>> ListVersions(Transaction& transaction, Pin newest, int64_t limit);

// It has no version yet, and needs one before the transaction ends. Makes its project if need be.
absl::StatusOr<AssetRow> AddAsset(Transaction& transaction, const std::string& name, v1::AssetType type);

// The same under the ID in `asset` or, if that is 0, a new one. It also needs SetName or PutInTrash.
absl::Status AddNamelessAsset(Transaction& transaction, AssetRow& asset);

// Numbers `row` as the next version of its asset, and stores it.
absl::Status AddVersion(Transaction& transaction, VersionRow& row, const v1::Manifest& manifest);

// The one change that a version allows: `row` and `manifest` are its own, with source files added.
absl::Status SetSources(Transaction& transaction, const VersionRow& row, const v1::Manifest& manifest);

// Frees the asset's name for another. It needs a new one before the transaction ends.
absl::Status ReleaseName(Transaction& transaction, int64_t asset);
absl::Status SetName(Transaction& transaction, int64_t asset, int64_t project, const std::string& name);

}  // namespace keyreel
