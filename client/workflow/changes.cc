#include "client/workflow/changes.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/workflow/shipment.h"
#include "client/workflow/storing.h"
#include "core/formats/table.h"
#include "core/model/id.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/references.h"

namespace keyreel {
namespace {

constexpr size_t kSummaryBytes = 200;
constexpr uint32_t kVersionsLookedAt = 100;

// The asset that `source` is a version of, if that is where the result goes.
std::string OwnAsset(const std::string& name, const LoadedBundle& source) {
  if (!source.info || source.info->has_expire_time()) return "";
  const std::string asset = VersionId(AssetNumber(source.info->id()), 0);
  return name.empty() || name == asset || NameKey(name) == NameKey(source.info->name()) ? asset : "";
}

bool IsUnder(const std::string& folder, const std::string& name) {
  return absl::StartsWith(NameKey(name), NameKey(folder) + "/");
}

// By whole segments, since a folder's name and an asset's may differ in case, and so in length.
std::string RestOfName(const std::string& folder, const std::string& name) {
  const std::vector<absl::string_view> segments = absl::StrSplit(name, '/');
  return absl::StrJoin(segments.begin() + absl::c_count(folder, '/') + 1, segments.end(), "/");
}

std::string MessageOf(const FolderChange& change) {
  if (change.once.empty()) return change.message;
  std::string once = Shortened(Printable(change.once), kSummaryBytes);
  if (once != change.once) absl::StrAppend(&once, " #", Hex(Sha256::Of(change.once).substr(0, 4)));
  return change.message.empty() ? once : absl::StrCat(ToUtf8(change.message), " (", once, ")");
}

// The version with this message that the newest still descends from, or 0.
absl::StatusOr<uint32_t> FindMessage(const Client& client, const v1::VersionInfo& newest, const std::string& message) {
  KEYREEL_ASSIGN_OR_RETURN(const Page<v1::VersionInfo> history,
                           client.ListVersions(newest.id(), {.limit = kVersionsLookedAt}));
  for (auto version = history.items.begin(); version != history.items.end(); ++version) {
    const v1::Provenance& provenance = version->provenance();
    if (provenance.message() == message) return version->version();
    if (!provenance.source_digest().empty() && provenance.import_version() == 0) break;
    // A cut that was started afresh has lost its steps.
    if (provenance.has_recipe() && version + 1 != history.items.end() &&
        version[1].provenance().recipe().steps_size() > provenance.recipe().steps_size()) {
      break;
    }
    // A revert undoes all that lies between it and the version that it repeats.
    const auto repeated = std::find_if(version + 1, history.items.end(),
                                       [&](const v1::VersionInfo& it) { return it.digest() == version->digest(); });
    if (repeated != history.items.end()) version = repeated - 1;
  }
  return 0;
}

// For the result of a change to `source` that goes to another folder. Gives what is there, if that is this result with
// later edits.
absl::StatusOr<std::optional<v1::VersionInfo>> FindEditedResult(Session& session, const v1::VersionInfo& source,
                                                                const std::string& name, const std::string& message) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const absl::StatusOr<Page<v1::VersionInfo>> history = client.ListVersions(name, {.limit = 2});
  if (absl::IsNotFound(history.status())) return std::nullopt;
  KEYREEL_RETURN_IF_ERROR(history.status());
  const v1::VersionInfo& there = history->items.front();
  const std::string& origin = there.provenance().source_path();
  if (AssetNumber(origin) != AssetNumber(source.id())) {
    return absl::AlreadyExistsError(absl::StrCat(name, " exists, and was not made from ", source.name(),
                                                 ". Move it, give another folder, or run this on the one clip."));
  }
  const bool edited = there.provenance().message() != message && history->items.size() > 1 &&
                      history->items[1].provenance().source_path() == origin;
  if (!edited) return std::nullopt;
  KEYREEL_ASSIGN_OR_RETURN(const uint32_t done, FindMessage(client, there, message));
  if (done != 0 && origin == source.id()) return there;
  session.Warn(absl::StrCat(name, ": this replaces what was changed there, up to version ", there.version(),
                            ". keyreel revert brings that back."));
  return std::nullopt;
}

}  // namespace

absl::Status CompleteResult(const std::string& label, Bundle& result) {
  DropUnusedDependencies(result);
  if (result.clip) result.clip->complete = true;
  return About(label, Validate(result));
}

absl::Status AskForPlace(const std::string& source) {
  return UsageError(absl::StrCat(source, source.empty() ? "" : " is not a stored asset, so ",
                                 "say where the result goes: -o FILE writes a file, and --name NAME stores it."));
}

absl::StatusOr<PlannedUpload> PlanChange(Session& session, const LoadedBundle& source, Changed changed,
                                         const std::string& name, const std::string& message) {
  const std::string& label = source.label.empty() ? name : source.label;
  Bundle& result = changed.bundle;
  KEYREEL_RETURN_IF_ERROR(CompleteResult(label, result));
  KEYREEL_RETURN_IF_ERROR(BakeRigToStore(session, label, result));
  const std::string own = OwnAsset(name, source);
  if (own.empty() && name.empty()) return AskForPlace(source.label);
  const bool is_skeleton =
      !result.clip && !result.composition && source.info && source.info->type() == v1::ASSET_TYPE_SKELETON;
  UploadOptions upload = source.info && !own.empty() ? AsEditOf(*source.info) : UploadOptions();
  if (source.info && own.empty()) upload.provenance.set_source_path(source.info->id());
  if (!changed.recipe && source.info && source.info->provenance().has_recipe()) {
    changed.recipe = source.info->provenance().recipe();
    changed.recipe->mutable_steps()->Add(changed.steps.begin(), changed.steps.end());
  }
  if (changed.recipe && result.clip) *upload.provenance.mutable_recipe() = *std::move(changed.recipe);
  upload.provenance.set_message(message.empty() ? Shortened(Printable(changed.summary), kSummaryBytes) : message);
  upload.exact = true;
  upload.skeleton = changed.skeleton;
  // A skeleton cannot say that it is complete, and with a mesh a new name would be taken for the mesh's.
  upload.replace = is_skeleton && source.options.mesh();
  // Otherwise a retargeted clip would stay on its old skeleton, if that has the same joints in other proportions.
  if (!changed.steps.empty() && changed.steps.back().has_retarget()) upload.replace = true;
  if (is_skeleton && own.empty()) result.mesh = nullptr;
  return PlannedUpload{label, own.empty() ? name : own, std::move(result), std::move(upload)};
}

absl::StatusOr<std::optional<FolderListing>> ListIfFolder(Session& session, const std::string& text) {
  const absl::StatusOr<AssetId> id = ParseId(text);
  const bool insists = absl::EndsWith(text, "/") || absl::StrContains(text, "/@");
  if (!id.ok() || id->kind != AssetId::Kind::kName || id->version != 0 ||
      (!insists && (IsFile(text) || IsReadable(text)))) {
    return std::nullopt;
  }
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const bool may_be_asset = !insists && absl::StrContains(id->text, '/');
  if (may_be_asset) {
    absl::Status described = client.Describe(id->text).status();
    if (absl::IsUnavailable(described)) return described;
    if (!absl::IsNotFound(described)) return std::nullopt;
  }
  absl::StatusOr<Page<v1::VersionInfo>> page = client.ListAssets(id->text);
  if (page.ok()) std::erase_if(page->items, [&](const v1::VersionInfo& it) { return !IsUnder(id->text, it.name()); });
  if (may_be_asset && (!page.ok() || page->items.empty())) return std::nullopt;
  KEYREEL_RETURN_IF_ERROR(page.status());
  return FolderListing{id->text, id->label, std::move(page->items)};
}

void DropResults(const FolderChange& change, FolderListing& folder) {
  if (change.destination.empty() || !IsUnder(folder.name, change.destination)) return;
  std::erase_if(folder.assets, [&](const v1::VersionInfo& it) { return IsUnder(change.destination, it.name()); });
}

absl::StatusOr<PlannedUpload> PlanFolderChange(Session& session, const FolderListing& folder,
                                               const v1::VersionInfo& asset, const FolderChange& change) {
  const bool in_place = change.destination.empty() || NameKey(change.destination) == NameKey(folder.name);
  const std::string message = MessageOf(change);
  if (in_place && !change.once.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
    KEYREEL_ASSIGN_OR_RETURN(const uint32_t done, About(asset.name(), FindMessage(client, asset, message)));
    if (done != 0) {
      session.Note(
          absl::StrCat(asset.name(), ": version ", done, " did this already. Another --message does it again."));
      return Settled(asset);
    }
  }
  const std::string name = in_place ? "" : absl::StrCat(change.destination, "/", RestOfName(folder.name, asset.name()));
  if (!in_place) {
    KEYREEL_ASSIGN_OR_RETURN(const auto result, FindEditedResult(session, asset, name, message));
    if (result) return Settled(*result);
  }
  absl::StatusOr<LoadedBundle> source = LoadBundle(session, asset.id(), change.reading);
  if (!source.ok()) return About(asset.name(), source.status());
  source->label = asset.name();
  KEYREEL_ASSIGN_OR_RETURN(Changed changed, change.change(session, *source));
  return PlanChange(session, *source, std::move(changed), name, message);
}

}  // namespace keyreel
