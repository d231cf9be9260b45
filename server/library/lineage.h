// Which versions an upload starts from and replaces, and whether it may.
#pragma once

#include <optional>
#include <string>

#include "server/library/lookup.h"

namespace keyreel {

// The versions that an upload is related to. An upload that makes its asset has none.
struct Lineage {
  std::optional<VersionRow> newest;
  std::optional<VersionRow> base;
  // For a reimport, the version that the last import made, if the newest still descends from one. A fork's may be a
  // version of its origin.
  std::optional<VersionRow> imported;
  // It asked to be merged, and there is something newer than its base to merge with.
  bool merges = false;

  // The version that the upload is an edit of, and inherits from.
  const std::optional<VersionRow>& start() const { return merges ? base : newest; }
};

// `ancestor` stands in for the request's base, and may be a version of any asset.
absl::StatusOr<Lineage> FindLineage(const Visit& visit, const v1::Publish& request, const AssetRow& asset,
                                    std::optional<VersionRow> newest, std::optional<VersionRow> ancestor);

// The request's provenance, with what is the server's to say. Only a merge of two assets may give an origin.
v1::Provenance ProvenanceFor(const v1::Publish& request, const Lineage& lineage, bool keeps_origin);

// For content that differs from the newest version: gives ABORTED if it would replace a version that its base does not
// know of, and warns if it has no base and replaces another author's.
absl::Status CheckReplacement(const Visit& visit, const v1::Publish& request, const Lineage& lineage,
                              const std::string& author, v1::Receipt& receipt);

// Warns of what a reimport of a clip's `file` replaces, or cannot undo.
void WarnOfReimport(const Visit& visit, const Lineage& lineage, const v1::Provenance& file, const std::string& author,
                    v1::Receipt& receipt);

// Such as "version 5 (mika, 10 minutes ago)".
std::string VersionWords(const Visit& visit, const VersionRow& row);

}  // namespace keyreel
