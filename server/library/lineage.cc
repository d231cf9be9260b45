#include "server/library/lineage.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr int kMostForksFollowed = 64;
constexpr int64_t kMostVersionsLookedAt = 256;

bool IsHidden(const absl::Status& status) { return absl::IsNotFound(status) || absl::IsPermissionDenied(status); }

absl::StatusOr<std::optional<VersionRow>> FindBase(const Visit& visit, const std::string& text, const AssetRow& asset) {
  if (text.empty()) return std::nullopt;
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(text));
  if (!NamesVersion(id)) {
    return Invalid("the base ", Quoted(text), " names no version. Give the one that you started from, as in ",
                   asset.name, "@3.");
  }
  KEYREEL_ASSIGN_OR_RETURN(VersionRow row, LookUpVersion(visit, id));
  if (row.asset.id != asset.id) {
    return Invalid("the base ", id.ToString(), " is a version of ", row.asset.name, ", not of ", asset.name, ".");
  }
  return row;
}

// The number of the version that holds the file that `row` descends from, or 0.
uint32_t LastImport(const VersionRow& row) {
  if (row.provenance.import_version() != 0) return row.provenance.import_version();
  return row.provenance.source_digest().empty() ? 0 : row.version;
}

bool IsForked(const VersionRow& row) { return row.version == 1 && !row.provenance.origin().empty(); }

// The version that a reimport over `row` merges from. A fork's is its origin's, as far back as the caller can read.
absl::StatusOr<std::optional<VersionRow>> FindImported(const Visit& visit, VersionRow row) {
  if (LastImport(row) == 0) return std::nullopt;
  for (int forks = 0;; ++forks) {
    KEYREEL_ASSIGN_OR_RETURN(row, GetVersion(visit.transaction, {row.asset.id, LastImport(row)}));
    if (!IsForked(row) || forks == kMostForksFollowed) return row;
    absl::StatusOr<VersionRow> origin = LookUpVersion(visit, row.provenance.origin());
    if (IsHidden(origin.status()) || (origin.ok() && LastImport(*origin) == 0)) return row;
    KEYREEL_ASSIGN_OR_RETURN(row, std::move(origin));
  }
}

bool IsAnothers(const VersionRow& row, const std::string& author) {
  return !row.provenance.author().empty() && row.provenance.author() != author;
}

// A file replaces the last import and every edit of it. Anything else may have been made from the newest version.
absl::Status WarnOfAnothers(const Visit& visit, const VersionRow& newest, const v1::Provenance& upload,
                            const std::string& author, v1::Receipt& receipt) {
  const uint32_t first = upload.source_digest().empty() ? 0 : LastImport(newest);
  const int64_t count = first == 0 ? 1 : std::min<int64_t>(newest.version - first + 1, kMostVersionsLookedAt);
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<VersionRow> rows, ListVersions(visit.transaction, newest.pin(), count));
  const auto other = std::find_if(rows.begin(), rows.end(), [&](const auto& row) { return IsAnothers(row, author); });
  if (other == rows.end()) return absl::OkStatus();
  receipt.add_warnings(absl::StrCat("this replaces ", VersionWords(visit, *other),
                                    ", which is another author's. To keep their changes, upload with --base and "
                                    "--merge; keyreel revert brings them back."));
  return absl::OkStatus();
}

bool SameSource(const v1::Provenance& a, const v1::Provenance& b) {
  return a.source_path() == b.source_path() && a.source_digest() == b.source_digest() &&
         a.import_options().SerializeAsString() == b.import_options().SerializeAsString();
}

// Makes an edit of `base` one of `newest`, which may have come from another file or another solve since.
void MoveEditOnto(const v1::Provenance& base, const v1::Provenance& newest, v1::Provenance& edit) {
  edit.set_source_path(newest.source_path());
  edit.set_source_digest(newest.source_digest());
  *edit.mutable_import_options() = newest.import_options();
  if (!edit.has_recipe() || !newest.has_recipe()) return;
  v1::Recipe recipe = newest.recipe();
  for (int step = base.recipe().steps_size(); step < edit.recipe().steps_size(); ++step)
    *recipe.add_steps() = edit.recipe().steps(step);
  *edit.mutable_recipe() = std::move(recipe);
}

}  // namespace

void WarnOfReimport(const Visit& visit, const Lineage& lineage, const v1::Provenance& file, const std::string& author,
                    v1::Receipt& receipt) {
  const std::optional<VersionRow>& imported = lineage.imported;
  const std::string& last_file = lineage.newest->provenance.source_digest();
  if (imported && !last_file.empty() && last_file != imported->provenance.source_digest()) {
    receipt.add_warnings(absl::StrCat("the last file was merged from version ", imported->version,
                                      ", so what it changed stays even where this file has undone it."));
    return;
  }
  if (receipt.outcome() == v1::OUTCOME_UNCHANGED) return;
  if (!imported || IsForked(*imported)) {
    receipt.add_warnings(absl::StrCat("it has no import to merge from, so the file replaces the keys of ",
                                      VersionWords(visit, imported.value_or(*lineage.newest)),
                                      ". keyreel revert brings them back."));
  } else if (IsAnothers(*imported, author) && imported->provenance.source_path() != file.source_path()) {
    receipt.add_warnings(absl::StrCat("this replaces the keys of ", VersionWords(visit, *imported),
                                      ", which another author imported from another file. To keep their changes, "
                                      "upload with --base and --merge; keyreel revert brings them back."));
  }
}

std::string VersionWords(const Visit& visit, const VersionRow& row) {
  return absl::StrCat("version ", row.version, " (", WhoAndWhen(visit, row.provenance.author(), row.create_time), ")");
}

absl::StatusOr<Lineage> FindLineage(const Visit& visit, const v1::Publish& request, const AssetRow& asset,
                                    std::optional<VersionRow> newest, std::optional<VersionRow> ancestor) {
  Lineage lineage{.newest = std::move(newest), .base = std::move(ancestor)};
  if (!lineage.base) {
    KEYREEL_ASSIGN_OR_RETURN(lineage.base, FindBase(visit, request.base(), asset));
  }
  if (request.reimport() && lineage.newest) {
    KEYREEL_ASSIGN_OR_RETURN(lineage.imported, FindImported(visit, *lineage.newest));
  }
  if (request.merge() && request.reimport()) return Invalid("a reimport merges by itself. Ask for one or the other.");
  if (request.merge() && !lineage.base) {
    return Invalid("a merge needs a base. Give the version that you started from, as in ", asset.name, "@3.");
  }
  if (!request.merge() && !request.reimport() && request.ours_size() + request.theirs_size() > 0) {
    return Invalid("ours and theirs settle the conflicts of a merge, and this upload asks for none. Ask for one.");
  }
  if (request.merge() && lineage.base->digest == lineage.newest->digest) lineage.base = lineage.newest;
  lineage.merges = request.merge() && asset.type == v1::ASSET_TYPE_CLIP && lineage.base->pin() != lineage.newest->pin();
  return lineage;
}

v1::Provenance ProvenanceFor(const v1::Publish& request, const Lineage& lineage, bool keeps_origin) {
  v1::Provenance provenance = request.provenance();
  if (!keeps_origin) provenance.clear_origin();
  provenance.clear_import_version();
  if (!lineage.newest || request.reimport()) return provenance;
  const v1::Provenance& before = lineage.newest->provenance;
  // An edit names no file, or else the one that its base came from.
  if (lineage.merges && SameSource(provenance, lineage.base->provenance))
    MoveEditOnto(lineage.base->provenance, before, provenance);
  const bool same_import =
      provenance.source_digest() == before.source_digest() &&
      provenance.import_options().SerializeAsString() == before.import_options().SerializeAsString();
  if (provenance.source_digest().empty() || (lineage.base && same_import)) {
    provenance.set_import_version(LastImport(*lineage.newest));
  } else if (lineage.merges) {
    // The file itself is no version, and its base is the last that it is known to have in full.
    provenance.set_import_version(lineage.base->version);
  }
  return provenance;
}

absl::Status CheckReplacement(const Visit& visit, const v1::Publish& request, const Lineage& lineage,
                              const std::string& author, v1::Receipt& receipt) {
  if (!lineage.newest || lineage.merges) return absl::OkStatus();
  const VersionRow& newest = *lineage.newest;
  if (!lineage.base)
    return request.reimport() ? absl::OkStatus() : WarnOfAnothers(visit, newest, request.provenance(), author, receipt);
  if (lineage.base->pin() == newest.pin()) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(newest.asset.name, " is at ", VersionWords(visit, newest),
                                         ", but your edit started from version ", lineage.base->version, ". ",
                                         newest.asset.type == v1::ASSET_TYPE_CLIP
                                             ? "Upload with --merge to combine them"
                                             : "Only clips can be merged. Get the newest and redo the edit",
                                         ", or upload without a base to replace it."));
}

}  // namespace keyreel
